#pragma once

/// \file
/// A file of SMILES as a streamed factor. It needs what rdkit.hpp and fingerprint_cache.hpp need.

#include <atl/ext/fingerprint_cache.hpp>
#include <atl/ext/rdkit.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

namespace atl {

/// The compound library in `source`, a .smi file: no header, and on each line a SMILES, which a space or tab
/// ends. Level `i` is line `i`, counted from 0. The fingerprints are made when the file `cache` is missing or
/// out of date, and read from there. A line without a valid SMILES is an `input_error` that names it.
template <class Kind = morgan>
factor smiles_library(std::string name, const std::filesystem::path& source,
                      const std::filesystem::path& cache, const Kind& kind = {}, const execution& run = {}) {
  const auto fill = [&](cache_file& out) {
    constexpr std::size_t lines_at_once = 16'384;
    const auto total = std::filesystem::file_size(source);
    std::ifstream in(source, std::ios::binary);
    in.exceptions(std::ios::badbit);
    for (std::size_t first = 0, done = 0; in; first += lines_at_once) {
      const auto refuse = [&](std::size_t index, const std::string& text, const std::string& reason) {
        std::string message = source.string() + ", line " + std::to_string(first + index + 1);
        throw input_error(
            message.append(": '").append(text).append("' is not a valid SMILES: ").append(reason));
      };
      std::vector<std::string> smiles;
      for (std::string line; smiles.size() < lines_at_once && std::getline(in, line);) {
        done += line.size() + 1;
        smiles.push_back(line.substr(0, line.find_first_of(" \t\r")));
        if (smiles.back().empty()) refuse(smiles.size() - 1, line, "the line must start with one");
      }
      try {
        const auto packed = fingerprints_of(smiles, kind, {.threads = run.threads, .stop = run.stop});
        out.append(std::span(packed));
      } catch (const smiles_error& error) {
        refuse(error.index, smiles[error.index], error.faults.front().reason);
      }
      run.report("bytes of SMILES", std::min<std::size_t>(done, total), total);
    }
  };
  return cached_factor(std::move(name), cache_file::open(cache, source, recipe_of(kind), fill, run),
                       kind.bits);
}

}  // namespace atl

#pragma once

/// \file
/// Fingerprints from SMILES. Link RDKit's Fingerprints, SmilesParse, GraphMol, DataStructs and RDGeneral.

// First, since it prepares Boost for RDKit.
#include <atl/ext/smiles.hpp>

#include <DataStructs/ExplicitBitVect.h>
#include <GraphMol/Fingerprints/AtomPairGenerator.h>
#include <GraphMol/Fingerprints/FingerprintGenerator.h>
#include <GraphMol/Fingerprints/MorganGenerator.h>
#include <RDGeneral/versions.h>

#include <atl/error.hpp>
#include <atl/execution.hpp>
#include <atl/ext/structure_bits.hpp>
#include <atl/space/factor.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace atl {

/// Circular fingerprints: a bit for each atom's surroundings, and further bits for stereochemistry.
struct morgan {
  unsigned radius = 2;        ///< How many bonds the surroundings reach.
  std::uint32_t bits = 1024;  ///< The length of a fingerprint.

  /// RDKit's generator for these settings.
  [[nodiscard]] std::unique_ptr<RDKit::FingerprintGenerator<std::uint32_t>> generator() const {
    detail::require(bits >= 1, "morgan: bits must be at least 1");
    return std::unique_ptr<RDKit::FingerprintGenerator<std::uint32_t>>(
        RDKit::MorganFingerprint::getMorganGenerator<std::uint32_t>(
            radius, /*countSimulation=*/false, /*includeChirality=*/true, /*useBondTypes=*/true,
            /*onlyNonzeroInvariants=*/false, nullptr, nullptr, bits));
  }
};

/// Atom-pair fingerprints: bits for each two kinds of atom at a distance, and for how often they occur.
/// Further bits stand for ions, metals and stereochemistry.
struct atom_pair {
  unsigned min_distance = 1;  ///< In bonds.
  unsigned max_distance = 3;  ///< In bonds, at most 30.
  std::uint32_t bits = 2048;  ///< The length of a fingerprint.

  /// RDKit's generator for these settings.
  [[nodiscard]] std::unique_ptr<RDKit::FingerprintGenerator<std::uint32_t>> generator() const {
    detail::require(bits >= 8, "atom_pair: bits must be at least 8");
    detail::require(min_distance <= max_distance && max_distance <= 30,
                    "atom_pair: the distances must satisfy min_distance <= max_distance <= 30");
    return std::unique_ptr<RDKit::FingerprintGenerator<std::uint32_t>>(
        RDKit::AtomPair::getAtomPairGenerator<std::uint32_t>(min_distance, max_distance,
                                                             /*includeChirality=*/false, /*use2D=*/true,
                                                             nullptr,
                                                             /*useCountSimulation=*/true, bits));
  }
};

/// Text that differs whenever the fingerprints might, for `cache_file`.
inline std::string recipe_of(const morgan& kind) {
  return std::string("RDKit ") + RDKit::rdkitVersion + " stereo morgan " + std::to_string(kind.radius) + ' ' +
         std::to_string(kind.bits);
}

/// Text that differs whenever the fingerprints might, for `cache_file`.
inline std::string recipe_of(const atom_pair& kind) {
  return std::string("RDKit ") + RDKit::rdkitVersion + " stereo ion atom pair " +
         std::to_string(kind.min_distance) + ' ' + std::to_string(kind.max_distance) + ' ' +
         std::to_string(kind.bits);
}

/// An entry of a list that is not the SMILES of a valid molecule.
struct smiles_fault {
  std::size_t index;   ///< Counted from 0.
  std::string reason;  ///< As `read_smiles` gives it.
};

/// Thrown for text that is not the SMILES of a valid molecule.
struct smiles_error : input_error {
  /// For the entries `found` of a list, the first of which is `text`.
  smiles_error(std::vector<smiles_fault> found, const std::string& text)
      : input_error("entry " + std::to_string(found.at(0).index) + " is not a valid SMILES: '" + text +
                    "': " + found[0].reason),
        index(found[0].index),
        faults(std::move(found)) {}

  std::size_t index;                 ///< The first bad entry, counted from 0.
  std::vector<smiles_fault> faults;  ///< All of them, in order.
};

/// The packed fingerprints of `smiles`, `words_for(kind.bits)` words each. `kind` is `morgan` or `atom_pair`.
/// An empty SMILES sets no bit. Throws `smiles_error` if any is bad.
template <class Kind = morgan>
std::vector<std::uint64_t> fingerprints_of(std::span<const std::string> smiles, const Kind& kind = {},
                                           const execution& run = {}) {
  constexpr std::size_t chunk = 128;
  const std::size_t words = words_for(kind.bits);
  const std::size_t chunks = (smiles.size() + chunk - 1) / chunk;
  std::vector<std::uint64_t> packed(smiles.size() * words);
  std::vector<std::vector<smiles_fault>> faults(chunks);

  parallel_for("fingerprints", chunks, run, [&](std::size_t step, std::size_t) {
    const auto generator = kind.generator();
    std::vector<int> set_bits;
    for (std::size_t i = step * chunk; i < std::min(smiles.size(), (step + 1) * chunk); ++i) {
      if (smiles[i].empty()) continue;
      auto [molecule, reason] = read_smiles(smiles[i]);
      if (!molecule) {
        faults[step].push_back({i, std::move(reason)});
        continue;
      }
      const detail::bit_marker out{std::span(packed).subspan(i * words, words), kind.bits};
      detail::mark_stereochemistry(*molecule, out);
      if constexpr (std::same_as<Kind, atom_pair>) detail::mark_ions(*molecule, out);
      std::unique_ptr<ExplicitBitVect>(generator->getFingerprint(*molecule))->getOnBits(set_bits);
      for (const int bit : set_bits) out.set(static_cast<std::size_t>(bit));
    }
  });
  std::vector<smiles_fault> all;
  for (const auto& some : faults) all.insert(all.end(), some.begin(), some.end());
  if (!all.empty()) throw smiles_error(all, smiles[all.front().index]);
  return packed;
}

/// A factor whose `levels` are the molecules `smiles`. A level with an empty SMILES, such as no reagent or
/// Pd/C, gets a bit of its own after the fingerprint, so that it resembles no other. Past 1,024 of them the
/// bits repeat.
template <class Kind = morgan>
factor smiles_factor(std::string name, std::vector<std::string> levels, std::span<const std::string> smiles,
                     const Kind& kind = {}, const execution& run = {}) {
  detail::require(!smiles.empty() && kind.bits > 0, "smiles_factor needs at least one SMILES and one bit");
  constexpr std::size_t most_own_bits = 1024;
  const std::size_t words = words_for(kind.bits);
  const auto packed = fingerprints_of(smiles, kind, run);
  const std::size_t bits =
      kind.bits + std::min(most_own_bits, static_cast<std::size_t>(std::ranges::count(smiles, "")));
  std::vector<std::uint64_t> widened(smiles.size() * words_for(bits));
  for (std::size_t i = 0, blanks = 0; i < smiles.size(); ++i) {
    const detail::bit_marker out{std::span(widened).subspan(i * words_for(bits), words_for(bits)), bits};
    std::copy_n(packed.data() + i * words, words, out.words.data());
    if (smiles[i].empty()) out.set(kind.bits + blanks++ % most_own_bits);
  }
  return factor::fingerprints(std::move(name), std::move(levels), bits, std::move(widened));
}

}  // namespace atl

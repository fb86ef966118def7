#pragma once

/// \file
/// Fingerprints from SMILES. Link RDKit's Fingerprints, SmilesParse, GraphMol, DataStructs and RDGeneral.

// RDKit includes Boost.MPL, whose enum arithmetic before Boost 1.81 is an error to clang 16 to 19.
#if defined(__clang__) && __clang_major__ >= 16 && __clang_major__ <= 19
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#include <boost/mpl/integral_c.hpp>
#pragma clang diagnostic pop
#endif

#include <DataStructs/ExplicitBitVect.h>
#include <GraphMol/Fingerprints/AtomPairGenerator.h>
#include <GraphMol/Fingerprints/FingerprintGenerator.h>
#include <GraphMol/Fingerprints/MorganGenerator.h>
#include <GraphMol/RWMol.h>
#include <GraphMol/SmilesParse/SmilesParse.h>
#include <RDGeneral/versions.h>

#include <atl/error.hpp>
#include <atl/execution.hpp>
#include <atl/space/factor.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace atl {

/// Circular fingerprints: a bit for each atom's surroundings.
struct morgan {
  unsigned radius = 2;        ///< How many bonds the surroundings reach.
  std::uint32_t bits = 1024;  ///< The length of a fingerprint.

  /// RDKit's generator for these settings.
  [[nodiscard]] std::unique_ptr<RDKit::FingerprintGenerator<std::uint32_t>> generator() const {
    detail::require(bits >= 1, "morgan: bits must be at least 1");
    return std::unique_ptr<RDKit::FingerprintGenerator<std::uint32_t>>(
        RDKit::MorganFingerprint::getMorganGenerator<std::uint32_t>(
            radius, /*countSimulation=*/false, /*includeChirality=*/false, /*useBondTypes=*/true,
            /*onlyNonzeroInvariants=*/false, nullptr, nullptr, bits));
  }
};

/// Atom-pair fingerprints: bits for each two kinds of atom at a distance, and for how often they occur.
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
  return std::string("RDKit ") + RDKit::rdkitVersion + " morgan " + std::to_string(kind.radius) + ' ' +
         std::to_string(kind.bits);
}

/// Text that differs whenever the fingerprints might, for `cache_file`.
inline std::string recipe_of(const atom_pair& kind) {
  return std::string("RDKit ") + RDKit::rdkitVersion + " atom pair " + std::to_string(kind.min_distance) +
         ' ' + std::to_string(kind.max_distance) + ' ' + std::to_string(kind.bits);
}

/// Thrown for text that is not the SMILES of a valid molecule.
struct smiles_error : input_error {
  /// For entry `position` of a list, which is `text`.
  smiles_error(std::size_t position, const std::string& text)
      : input_error("entry " + std::to_string(position) + " is not a valid SMILES: '" + text + "'"),
        index(position) {}

  std::size_t index;  ///< The first bad entry, counted from 0.
};

/// The molecule that `smiles` spells, or null if there is none.
inline std::unique_ptr<RDKit::ROMol> parse_smiles(const std::string& smiles) {
  // RDKit stops at other characters and would return the molecule up to there.
  if (!std::ranges::all_of(smiles, [](char c) { return c >= ' ' && c <= '~'; })) return nullptr;
  RDKit::SmilesParserParams settings;
  settings.parseName = false;  // Or "CC O" would be ethane, named O.
  try {
    return std::unique_ptr<RDKit::ROMol>(RDKit::SmilesToMol(smiles, settings));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return nullptr;
  }
}

/// The packed fingerprints of `smiles`, `words_for(kind.bits)` words each. `kind` is `morgan` or `atom_pair`.
/// An empty SMILES means "no reagent" and sets no bit. Throws `smiles_error` for the first bad one.
template <class Kind = morgan>
std::vector<std::uint64_t> fingerprints_of(std::span<const std::string> smiles, const Kind& kind = {},
                                           const execution& run = {}) {
  constexpr std::size_t chunk = 128;
  const std::size_t words = words_for(kind.bits);
  const std::size_t chunks = (smiles.size() + chunk - 1) / chunk;
  std::vector<std::uint64_t> packed(smiles.size() * words);
  std::vector<std::size_t> first_bad(chunks, smiles.size());
  // Chunks start in order, so skipping those after a fault never hides an earlier one.
  std::atomic<std::size_t> faulty_chunk{chunks};

  parallel_for("fingerprints", chunks, run, [&](std::size_t step, std::size_t) {
    if (step > faulty_chunk) return;
    const auto generator = kind.generator();
    std::vector<int> set_bits;
    for (std::size_t i = step * chunk; i < std::min(smiles.size(), (step + 1) * chunk); ++i) {
      if (smiles[i].empty()) continue;
      const auto molecule = parse_smiles(smiles[i]);
      if (!molecule) {
        first_bad[step] = i;
        faulty_chunk = step;
        return;
      }
      std::unique_ptr<ExplicitBitVect>(generator->getFingerprint(*molecule))->getOnBits(set_bits);
      for (const int bit : set_bits)
        packed[i * words + static_cast<std::size_t>(bit / 64)] |= std::uint64_t{1} << bit % 64;
    }
  });
  if (faulty_chunk < chunks) {
    const std::size_t bad = std::ranges::min(first_bad);
    throw smiles_error(bad, smiles[bad]);
  }
  return packed;
}

namespace detail {

/// For each row of `packed`, how many earlier rows equal it.
inline std::vector<std::size_t> earlier_copies(const std::vector<std::uint64_t>& packed, std::size_t words) {
  const auto row = [&](std::size_t i) { return std::span(packed).subspan(i * words, words); };
  const auto order = atl::detail::sorted_order(packed.size() / words, [&](std::size_t a, std::size_t b) {
    return std::ranges::lexicographical_compare(row(a), row(b));
  });
  std::vector<std::size_t> copies(order.size());
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (std::ranges::equal(row(order[i]), row(order[i - 1]))) copies[order[i]] = copies[order[i - 1]] + 1;
  }
  return copies;
}

}  // namespace detail

/// A factor whose `levels` are the molecules `smiles`. Levels with the same fingerprint, such as two
/// enantiomers, are numbered in a few bits after it, so that every learner can tell them apart.
template <class Kind = morgan>
factor smiles_factor(std::string name, std::vector<std::string> levels, std::span<const std::string> smiles,
                     const Kind& kind = {}, const execution& run = {}) {
  detail::require(!smiles.empty() && kind.bits > 0, "smiles_factor needs at least one SMILES and one bit");
  const std::size_t words = words_for(kind.bits);
  const auto packed = fingerprints_of(smiles, kind, run);
  const auto copies = detail::earlier_copies(packed, words);
  const std::size_t bits = kind.bits + static_cast<std::size_t>(std::bit_width(std::ranges::max(copies)));
  std::vector<std::uint64_t> numbered(smiles.size() * words_for(bits));
  for (std::size_t i = 0; i < smiles.size(); ++i) {
    std::uint64_t* const row = numbered.data() + i * words_for(bits);
    std::copy_n(packed.data() + i * words, words, row);
    for (std::size_t bit = kind.bits; bit < bits; ++bit)
      row[bit / 64] |= std::uint64_t{copies[i] >> (bit - kind.bits) & 1} << bit % 64;
  }
  return factor::fingerprints(std::move(name), std::move(levels), bits, std::move(numbered));
}

}  // namespace atl

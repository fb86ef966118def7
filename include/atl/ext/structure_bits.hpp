#pragma once

/// \file
/// Bits for what RDKit's fingerprints leave out or weigh too lightly: handedness and ions.

#include <atl/ext/smiles.hpp>
#include <atl/random.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

namespace atl::detail {

// Sets bits of one fingerprint, at places that follow from a feature's key.
struct bit_marker {
  std::span<std::uint64_t> words;
  std::size_t bits;

  void set(std::size_t bit) const { words[bit / 64] |= std::uint64_t{1} << bit % 64; }

  // Tanimoto similarity counts bits, so `weight` of them make a feature count that many times.
  void mark(std::uint64_t key, std::size_t weight) const {
    for (std::size_t i = 0; i < weight; ++i) set(derive_seed(key, i) % bits);
  }
};

// Whether a stereocentre's neighbours run clockwise, when ranked by what lies next to it. R and S would not
// do: a distant sulfur can swap them within one family of ligands that all have the same shape.
inline std::optional<bool> runs_clockwise(const RDKit::ROMol& molecule, const RDKit::Atom& centre) {
  const auto tag = centre.getChiralTag();
  if (tag != RDKit::Atom::CHI_TETRAHEDRAL_CW && tag != RDKit::Atom::CHI_TETRAHEDRAL_CCW) return std::nullopt;
  std::vector<std::tuple<int, bool, double, unsigned>> ranks;  // in the order that the tag refers to
  for (const auto* const bond : molecule.atomBonds(&centre)) {
    const auto* const next = bond->getOtherAtom(&centre);
    double bonds_to_heteroatoms = 0;
    for (const auto* const onward : molecule.atomBonds(next)) {
      if (onward != bond && onward->getOtherAtom(next)->getAtomicNum() != 6)
        bonds_to_heteroatoms += onward->getBondTypeAsDouble();
    }
    unsigned priority = 0;
    next->getPropIfPresent(RDKit::common_properties::_CIPRank, priority);
    ranks.emplace_back(next->getAtomicNum(), molecule.getRingInfo()->numBondRings(bond->getIdx()) > 0,
                       bonds_to_heteroatoms, priority);
  }
  bool clockwise = tag == RDKit::Atom::CHI_TETRAHEDRAL_CW;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (ranks[j] == ranks[i]) return std::nullopt;
      if (ranks[j] < ranks[i]) clockwise = !clockwise;
    }
  }
  return clockwise;
}

inline void mark_stereochemistry(const RDKit::ROMol& molecule, const bit_marker& out) {
  // A ligand sets some 40 other bits. With fewer than these, its mirror image is its nearest neighbour, and
  // a model cannot carry the sign of an ee over to a new ligand.
  constexpr std::size_t hand_weight = 24, detail_weight = 4;
  for (const auto* const atom : molecule.atoms()) {
    const auto clockwise = runs_clockwise(molecule, *atom);
    if (!clockwise) continue;
    const auto hand = derive_seed(*clockwise ? 1 : 2, static_cast<std::uint64_t>(atom->getAtomicNum()));
    std::uint64_t neighbours = 0;
    for (const auto* const next : molecule.atomNeighbors(atom))
      neighbours += derive_seed(hand, static_cast<std::uint64_t>(next->getAtomicNum()));
    out.mark(hand, hand_weight);
    out.mark(neighbours, detail_weight);
  }
  for (const auto* const bond : molecule.bonds()) {
    if (bond->getStereo() > RDKit::Bond::STEREOANY)
      out.mark(derive_seed(3, static_cast<std::uint64_t>(bond->getStereo())), detail_weight);
  }
}

// Atom pairs see no lone atom and no charge, and take all metals for one element.
inline void mark_ions(const RDKit::ROMol& molecule, const bit_marker& out) {
  constexpr std::size_t ion_weight = 4;  // as many bits as a frequent pair sets
  for (const auto* const atom : molecule.atoms()) {
    int charge = atom->getFormalCharge();
    const auto cancels = [&](const RDKit::Atom* next) { return next->getFormalCharge() * charge < 0; };
    for (const auto* const next : molecule.atomNeighbors(atom))
      charge = cancels(next) ? 0 : charge;  // as in a nitro group
    if (charge == 0 && atom->getDegree() > 0 && !is_metal(*atom)) continue;
    const auto element = derive_seed(4, static_cast<std::uint64_t>(atom->getAtomicNum()));
    out.mark(derive_seed(element, static_cast<std::uint64_t>(charge)), ion_weight);
  }
}

}  // namespace atl::detail

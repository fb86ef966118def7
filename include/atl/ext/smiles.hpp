#pragma once

/// \file
/// SMILES as RDKit's molecules. Link as for rdkit.hpp.

// RDKit includes Boost.MPL, whose enum arithmetic before Boost 1.81 is an error to clang 16 to 19.
#if defined(__clang__) && __clang_major__ >= 16 && __clang_major__ <= 19
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#include <boost/mpl/integral_c.hpp>
#pragma clang diagnostic pop
#endif

#include <GraphMol/MolOps.h>
#include <GraphMol/RWMol.h>
#include <GraphMol/SanitException.h>
#include <GraphMol/SmilesParse/SmilesParse.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace atl {

namespace detail {

inline bool is_metal(const RDKit::Atom& atom) {
  constexpr std::array others{0,  1,  2,  5,  6,  7,  8,  9,  10, 14, 15, 16,
                              17, 18, 33, 34, 35, 36, 52, 53, 54, 85, 86};
  return !std::ranges::binary_search(others, atom.getAtomicNum());
}

inline bool has_too_many_bonds(RDKit::Atom& atom) {
  try {
    atom.updatePropertyCache(/*strict=*/true);
    return false;
  } catch (const RDKit::MolSanitizeException&) {
    return true;
  }
}

// Chemists draw a donor's bond to a metal as a plain one, which RDKit counts towards the donor's valence.
// Pyridine's nitrogen passes that count but spoils its ring, so `aromatic` takes in all aromatic donors.
inline void make_dative(RDKit::RWMol& molecule, bool aromatic) {
  for (auto* const bond : molecule.bonds()) {
    auto *donor = bond->getBeginAtom(), *metal = bond->getEndAtom();
    if (is_metal(*donor)) std::swap(donor, metal);
    if (bond->getBondType() != RDKit::Bond::SINGLE || is_metal(*donor) || !is_metal(*metal)) continue;
    if (!has_too_many_bonds(*donor) && !(aromatic && donor->getIsAromatic() && donor->getAtomicNum() != 6))
      continue;
    bond->setBondType(RDKit::Bond::DATIVE);
    bond->setBeginAtomIdx(donor->getIdx());
    bond->setEndAtomIdx(metal->getIdx());
  }
}

}  // namespace detail

/// A molecule, or else why there is none.
struct parsed_smiles {
  std::unique_ptr<RDKit::ROMol> molecule{};  ///< Null if the text is no valid SMILES.
  std::string reason{};                      ///< Set in that case.
};

/// The molecule that `smiles` spells. Plain bonds to a metal become dative where the valence needs it.
inline parsed_smiles read_smiles(const std::string& smiles) {
  // RDKit stops at other characters and would return the molecule up to there.
  if (!std::ranges::all_of(smiles, [](char c) { return c >= ' ' && c <= '~'; }))
    return {nullptr, "it has a character that is not plain ASCII"};
  RDKit::SmilesParserParams settings;
  settings.parseName = false;  // Or "CC O" would be ethane, named O.
  enum class bonds { as_drawn, dative, aromatic_dative };
  std::string reason;
  for (const bonds attempt : {bonds::as_drawn, bonds::dative, bonds::aromatic_dative}) {
    settings.sanitize = settings.removeHs = attempt == bonds::as_drawn;
    try {
      std::unique_ptr<RDKit::RWMol> molecule(RDKit::SmilesToMol(smiles, settings));
      if (!molecule) return {nullptr, "RDKit cannot parse it; check its symbols, brackets and ring closures"};
      if (attempt != bonds::as_drawn) {
        detail::make_dative(*molecule, attempt == bonds::aromatic_dative);
        RDKit::MolOps::sanitizeMol(*molecule);
        RDKit::MolOps::removeHs(*molecule);
        RDKit::MolOps::assignStereochemistry(*molecule, /*cleanIt=*/true);
      }
      return {std::move(molecule), {}};
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      reason = error.what();
    }
  }
  return {nullptr, reason.substr(0, reason.find('\n'))};
}

/// The molecule of `read_smiles`, or null if there is none.
inline std::unique_ptr<RDKit::ROMol> parse_smiles(const std::string& smiles) {
  return read_smiles(smiles).molecule;
}

}  // namespace atl

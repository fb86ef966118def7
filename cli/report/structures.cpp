#include "report/structures.hpp"

#include <atl/ext/rdkit.hpp>

// After the adapter, which prepares Boost for RDKit.
#include <GraphMol/Depictor/RDDepictor.h>
#include <GraphMol/MolDraw2D/MolDraw2DSVG.h>

#include "report/chart.hpp"
#include "table/limits.hpp"

namespace atl::cli {

markup structure_of(const std::string& smiles) {
  constexpr int width = 172, height = 130;
  constexpr unsigned most_atoms = 150;
  if (smiles.empty() || smiles.size() > limits::smiles_bytes) return {};
  // An extension after a space can carry free text, which must not reach the page.
  const auto molecule = parse_smiles(smiles.substr(0, smiles.find(' ')));
  if (!molecule || molecule->getNumAtoms() == 0 || molecule->getNumAtoms() > most_atoms) return {};

  // RDKit's own layout piles up the arms of bulky ligands, and CoordGen has none for H2.
  RDDepict::preferCoordGen = molecule->getNumHeavyAtoms() > 0;
  RDKit::MolDraw2DSVG canvas(width, height);
  auto& options = canvas.drawOptions();
  RDKit::assignBWPalette(options.atomColourPalette);
  options.clearBackground = false;
  options.includeMetadata = false;
  options.flagCloseContactsDist = -1;
  options.bondLineWidth = 1.2;
  options.fixedBondLength = 20;
  options.minFontSize = 9;
  canvas.drawMolecule(*molecule);
  const std::string document = canvas.getDrawingText();
  const auto content = document.find('>', document.find("<svg")) + 1;
  return drawing({width, height}, smiles, {document.substr(content)});
}

}  // namespace atl::cli

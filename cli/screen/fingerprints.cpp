#include "screen/fingerprints.hpp"

#include <atl/ext/rdkit.hpp>

#include "table/limits.hpp"
#include "table/messages.hpp"
#include "table/text.hpp"

namespace atl::cli {

std::optional<fingerprint_kind> fingerprint_kind_named(std::string_view name) {
  if (fold_heading(name) == "morgan") return fingerprint_kind::morgan;
  if (fold_heading(name) == "atompair") return fingerprint_kind::atom_pair;
  return std::nullopt;
}

factor fingerprint_factor(const std::string& name, std::span<const reagent> reagents, fingerprint_kind kind,
                          const execution& run) {
  std::vector<std::string> names, smiles;
  for (const auto& entry : reagents) {
    if (entry.smiles.size() > limits::smiles_bytes)
      refuse("{}: the SMILES is longer than the limit of {} characters", entry.place, limits::smiles_bytes);
    names.push_back(entry.name);
    smiles.push_back(entry.smiles);
  }
  try {
    return kind == fingerprint_kind::morgan ? smiles_factor(name, std::move(names), smiles, morgan{}, run)
                                            : smiles_factor(name, std::move(names), smiles, atom_pair{}, run);
  } catch (const smiles_error& error) {
    const auto& entry = reagents[error.index];
    refuse("{}: {} is not a valid SMILES; leave the cell blank for \"no reagent\"", entry.place,
           in_quotes(entry.smiles));
  }
}

}  // namespace atl::cli

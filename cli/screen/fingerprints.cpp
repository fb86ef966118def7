#include "screen/fingerprints.hpp"

#include <atl/ext/features.hpp>
#include <atl/ext/rdkit.hpp>

#include "table/limits.hpp"
#include "table/messages.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

template <class Use>
auto with_settings(fingerprint_kind kind, Use use) {
  return kind == fingerprint_kind::morgan ? use(morgan{}) : use(atom_pair{});
}

/// The result of `make(smiles, settings)`, with the place added to any fault.
template <class Make>
auto from_smiles(std::span<const reagent> reagents, fingerprint_kind kind, Make make) {
  std::vector<std::string> smiles;
  for (const auto& entry : reagents) {
    if (entry.smiles.size() > limits::smiles_bytes)
      refuse("{}: the SMILES is longer than the limit of {} characters", entry.place, limits::smiles_bytes);
    smiles.push_back(entry.smiles);
  }
  try {
    return with_settings(kind, [&](const auto& settings) { return make(smiles, settings); });
  } catch (const smiles_error& error) {
    fault_list faults;
    for (const auto& [index, reason] : error.faults)
      faults.add(fmt::format("{}: {} is not a valid SMILES: {}", reagents[index].place,
                             in_quotes(reagents[index].smiles), reason));
    faults.add(
        "Correct each, or leave its cell blank. In campaign.toml, { file = \"...\", skip_bad_smiles = true } "
        "retires them all");
    faults.raise();
    throw;
  }
}

}  // namespace

std::optional<fingerprint_kind> fingerprint_kind_named(std::string_view name) {
  if (fold_heading(name) == "morgan") return fingerprint_kind::morgan;
  if (fold_heading(name) == "atompair") return fingerprint_kind::atom_pair;
  return std::nullopt;
}

std::size_t bits_of(fingerprint_kind kind) {
  return with_settings(kind, [](const auto& settings) { return settings.bits; });
}

std::string recipe_of(fingerprint_kind kind) {
  return with_settings(kind, [](const auto& settings) { return atl::recipe_of(settings); });
}

bool is_usable_smiles(const std::string& smiles) {
  return smiles.empty() || (smiles.size() <= limits::smiles_bytes && parse_smiles(smiles));
}

std::vector<std::uint64_t> packed_fingerprints(std::span<const reagent> reagents, fingerprint_kind kind,
                                               const execution& run) {
  return from_smiles(reagents, kind, [&](const auto& smiles, const auto& settings) {
    return fingerprints_of(smiles, settings, run);
  });
}

factor fingerprint_factor(const std::string& name, std::span<const reagent> reagents, fingerprint_kind kind,
                          const execution& run) {
  std::vector<std::string> names;
  for (const auto& entry : reagents) names.push_back(entry.name);
  auto structures = from_smiles(reagents, kind, [&](const auto& smiles, const auto& settings) {
    return smiles_factor(name, std::move(names), smiles, settings, run);
  });
  const std::size_t columns = reagents.front().descriptors.size();
  if (columns == 0) return structures;
  std::vector<float> numbers;
  for (const auto& entry : reagents) {
    const auto end = numbers.size() + columns;
    numbers.insert(numbers.end(), entry.descriptors.begin(), entry.descriptors.end());
    numbers.resize(end, NAN);  // A level that only a source has.
  }
  return with_numbers(structures, numbers);
}

}  // namespace atl::cli

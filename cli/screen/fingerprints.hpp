#pragma once

#include <atl/execution.hpp>
#include <atl/space/factor.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "screen/reagent_table.hpp"

namespace atl::cli {

enum class fingerprint_kind { morgan, atom_pair };

/// The kind called "morgan" or "atom-pair".
std::optional<fingerprint_kind> fingerprint_kind_named(std::string_view name);

/// The length of a fingerprint.
std::size_t bits_of(fingerprint_kind kind);
/// Text that differs whenever the fingerprints might.
std::string recipe_of(fingerprint_kind kind);

/// Whether `packed_fingerprints` would take it.
bool is_usable_smiles(const std::string& smiles);

/// The fingerprints of `reagents`, one after another. Bad SMILES are an error with their places.
std::vector<std::uint64_t> packed_fingerprints(std::span<const reagent> reagents, fingerprint_kind kind,
                                               const execution& run);

/// The factor whose levels are `reagents`, described by their SMILES and any descriptors.
factor fingerprint_factor(const std::string& name, std::span<const reagent> reagents, fingerprint_kind kind,
                          const execution& run);

}  // namespace atl::cli

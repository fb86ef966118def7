#pragma once

#include <atl/execution.hpp>
#include <atl/space/factor.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "screen/reagent_table.hpp"

namespace atl::cli {

enum class fingerprint_kind { morgan, atom_pair };

/// The kind called "morgan" or "atom-pair".
std::optional<fingerprint_kind> fingerprint_kind_named(std::string_view name);

/// The factor whose levels are `reagents`, described by their SMILES. A bad one is an error with its place.
factor fingerprint_factor(const std::string& name, std::span<const reagent> reagents, fingerprint_kind kind,
                          const execution& run);

}  // namespace atl::cli

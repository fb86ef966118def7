#pragma once

#include <string>
#include <vector>

#include "campaign/folder.hpp"

namespace atl::cli {

/// How `accept` in campaign.toml names a result: "plate 2, well B4", or "by hand, 850".
std::string accept_name(const experiment& run);
/// How it names a whole plate: "plate 2".
std::string accept_name(std::size_t plate);

/// For each experiment, whether `accept` names it or its plate. An entry that names no result is an error.
std::vector<bool> accepted_experiments(const campaign_folder& folder);

}  // namespace atl::cli

#pragma once

#include <atl/campaign.hpp>

#include "campaign/folder.hpp"
#include "engines/engine.hpp"

namespace atl::cli {

using campaign_loop = campaign<any_strategy>;

/// The library's campaign, told all that the folder holds: sources, results and pending wells.
campaign_loop open_loop(const campaign_folder& folder);

/// The number, limits and controls of the folder's next plate. It leaves out controls that would use up a
/// limit, since they would keep every plate at their own levels.
ask_options next_plate(const campaign_folder& folder, const execution& run);

}  // namespace atl::cli

#pragma once

#include <atl/study/backtest.hpp>
#include <span>
#include <string>

#include "campaign/folder.hpp"
#include "commands/commands.hpp"

namespace atl::cli {

/// The page on where a campaign stands.
std::string campaign_report(const campaign_folder& folder, const execution& run);

/// The page for `results`, which has one entry per strategy in `arguments`. It replays random picks for
/// comparison, unless they are among those.
std::string backtest_report(const backtest_arguments& arguments, const loaded_screen& loaded,
                            const backtest_options& options, std::span<const backtest_result> results);

}  // namespace atl::cli

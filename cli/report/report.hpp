#pragma once

#include <atl/study/backtest.hpp>
#include <span>
#include <string>

#include "campaign/loop.hpp"
#include "screen/screen.hpp"

namespace atl::cli {

/// The page on where a campaign stands.
std::string campaign_report(const campaign_folder& folder, const campaign_loop& loop, const execution& run);

/// What was replayed, and how.
struct replay_setup {
  screen_options screen;
  goal aim;
  std::vector<std::string> strategies;
  backtest_options options;
};

/// The page for `results`, which has one entry per strategy in `setup`. It replays random picks for
/// comparison, unless they are among those.
std::string backtest_report(const replay_setup& setup, const loaded_screen& loaded,
                            std::span<const backtest_result> results);

}  // namespace atl::cli

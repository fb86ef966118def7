#pragma once

#include <atl/ready/goal.hpp>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "screen/screen.hpp"

/// The `atl` command: files, options and reports around the library.
namespace atl::cli {

/// What every command that replays a finished screen takes.
struct replay_options {
  screen_options screen;
  std::uint64_t seed = 0;
  unsigned threads = 0;
};

struct backtest_arguments {
  replay_options replay;
  goal aim = goal::hits;
  std::optional<double> hit;
  std::vector<std::string> strategies{"auto"};
  double beta = 0.5;
  std::optional<std::size_t> initial;  ///< By default one batch, or none if there is a source.
  std::size_t batch = 24;
  std::size_t rounds = 7;
  std::size_t repeats = 20;
  bool forecasts = false;
  std::vector<std::string> rows, columns;  ///< The factors of a plate's grid.
  std::filesystem::path trace, report;
};

/// What every command on a campaign's folder takes.
struct folder_options {
  std::filesystem::path folder;
  unsigned threads = 0;
};

void run_backtest(const backtest_arguments& arguments);
void run_new(const std::filesystem::path& folder);
/// `confirm` of the `batch` wells repeat the best reactions. With no `batch`, only the controls join them.
void run_suggest(const folder_options& options, std::optional<std::size_t> batch, std::size_t confirm);
void run_predict(const folder_options& options, std::optional<std::size_t> top);
void run_status(const folder_options& options, bool as_json);
void run_report(const folder_options& options);

}  // namespace atl::cli

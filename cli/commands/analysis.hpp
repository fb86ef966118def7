#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "commands/commands.hpp"

namespace atl::cli {

/// Each fold or group takes a fit of its own. docs/analyses.md states the same figures.
inline constexpr std::size_t most_folds = 1000;
inline constexpr std::size_t most_groups = 100;

struct validate_arguments {
  replay_options replay;
  std::vector<std::string> strategies{"auto"};
  std::size_t folds = 10;
  std::string leave_out;  ///< A factor whose levels are the folds.
  bool controls = false;
};

void run_validate(const validate_arguments& arguments);
/// The groups are the values in the column `options.screen.group_by`.
void run_transfer(const replay_options& options);

}  // namespace atl::cli

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "campaign/plate_files.hpp"

namespace atl::cli {

/// One reaction that was planned or run, however many files mention it.
struct experiment {
  std::optional<plate_well> where;  ///< None if it was run by hand.
  reaction levels;
  well_state state = well_state::pending;
  double outcome = 0;    ///< Only if it is done.
  std::int8_t side = 0;  ///< 1 if the outcome is only a lower bound, and -1 if an upper one.
};

/// The experiments in `sheets`: first those on plates, by plate and well, then those run by hand.
/// Rows that contradict each other are an error. Numbers that `books` lack become levels that are not
/// offered.
std::vector<experiment> reconcile(std::span<const plate_sheet> sheets, std::span<level_book> books,
                                  notes& remarks);

}  // namespace atl::cli

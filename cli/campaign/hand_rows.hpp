#pragma once

#include <span>
#include <vector>

#include "campaign/reconcile.hpp"

namespace atl::cli {

/// The experiments in the rows without plate and well. Each row is one, except in a sheet whose results all
/// stand in another: that is a copy, and is named in `remarks`.
std::vector<experiment> hand_experiments(std::span<const plate_sheet> sheets, std::span<level_book> books,
                                         notes& remarks);

}  // namespace atl::cli

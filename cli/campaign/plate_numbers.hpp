#pragma once

// Which plate a file is about, where its rows do not say.

#include <optional>
#include <span>
#include <string_view>

#include "campaign/plate_files.hpp"

namespace atl::cli {

/// The number in a name such as "lcms plate-007 copy.csv". A date, as in "Plate_240115.csv", is none.
std::optional<std::size_t> plate_in_name(std::string_view name);

/// Gives each sheet that `lacks_plate` the one plate that it can be about: that of which it is a copy, or
/// else the only one with pending wells.
void settle_plates(std::span<plate_sheet> sheets, notes& remarks);

}  // namespace atl::cli

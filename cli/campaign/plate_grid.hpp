#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/grid.hpp"

namespace atl::cli {

/// Values that a sheet lays out as the plate: 1, 2, 3 across the top, and A, B, C down the side.
struct plate_block {
  std::string title;  ///< Its corner, and the row above it.
  grid cells;         ///< The columns "well" and "value", with the sheet's own row numbers.
};

/// The blocks in `sheet`, from the top down and from left to right.
std::vector<plate_block> plate_blocks(const grid& sheet);

}  // namespace atl::cli

#pragma once

// Signs that a sort or a paste has left the header in the wrong place.

#include <cstddef>
#include <optional>

#include "table/grid.hpp"

namespace atl::cli {

/// A row above row `header` that is data rather than a title, if there is one.
std::optional<std::size_t> data_above(const grid& cells, std::size_t header);

}  // namespace atl::cli

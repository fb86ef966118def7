#pragma once

#include <cstddef>
#include <limits>
#include <string_view>

#include "table/grid.hpp"

namespace atl::cli {

/// Splits CSV `bytes` at the separator of `cells` and appends the rows, until `cells` has `most_rows`.
/// After an error, `cells` holds the rows before the faulty one.
void read_csv(std::string_view bytes, grid& cells,
              std::size_t most_rows = std::numeric_limits<std::size_t>::max());

}  // namespace atl::cli

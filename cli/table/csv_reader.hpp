#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

#include "table/grid.hpp"

namespace atl::cli {

/// Splits CSV `bytes` at the separator of `cells` and appends the rows, until `cells` has `most_rows`.
/// After an error, `cells` holds the rows before the faulty one.
void read_csv(std::string_view bytes, grid& cells,
              std::size_t most_rows = std::numeric_limits<std::size_t>::max());

/// Moves rows from the front of `bytes` to `cells` until at most `reserve` bytes are left, which is thus the
/// longest row that it can read whole. The file has `rows_before` earlier rows. Returns the number of the
/// last.
std::size_t read_csv_part(std::string& bytes, grid& cells, std::size_t rows_before, std::size_t reserve);

}  // namespace atl::cli

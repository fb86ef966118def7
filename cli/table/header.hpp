#pragma once

// Which rows of a sheet make its header.

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "table/grid.hpp"

namespace atl::cli {

/// Headings as `fold_heading` gives them.
using heading_set = std::set<std::string>;

heading_set folded_headings(std::span<const std::string> headings);

/// How many of `wanted` a row has.
std::size_t headings_in(const grid& cells, std::size_t row, const heading_set& wanted);

struct header_guess {
  std::size_t row = 0;
  std::size_t matches = 0;
  std::size_t width = 0;  ///< Counted to 3: enough to tell a header from a title or a "key, value" line.

  [[nodiscard]] bool beats(const header_guess& other) const {
    return std::pair(matches, width) > std::pair(other.matches, other.width);
  }
};

/// The row near the top that has the most of `wanted`.
header_guess find_header(const grid& cells, const heading_set& wanted);

struct header_rows {
  std::size_t first = 0, last = 0;
  std::vector<std::string> headings;  ///< One per column.
};

/// The header at `row`, with the other half of a two-row header and any row of units or types.
header_rows read_header(const grid& cells, std::size_t row, const heading_set& wanted);

}  // namespace atl::cli

#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace atl::cli {

/// A place on a plate. Rows and columns count from 0, so A1 is {0, 0}.
struct well {
  std::size_t row = 0, column = 0;

  auto operator<=>(const well&) const = default;
  [[nodiscard]] std::string name() const;
};

/// The well called "A1", "a01" or "AF48".
std::optional<well> parse_well(std::string_view text);

/// The number in "3", "003" or "plate-003".
std::optional<std::size_t> parse_plate_number(std::string_view text);

/// The rows and columns of a plate.
struct plate_shape {
  std::size_t rows = 0, columns = 0;

  /// The standard plate with exactly this many wells.
  static std::optional<plate_shape> standard(std::size_t wells);
  /// The smallest of the 24-, 96-, 384- and 1536-well plates, or of larger ones like them, with enough wells.
  static plate_shape holding(std::size_t wells);

  [[nodiscard]] std::size_t wells() const { return rows * columns; }
  [[nodiscard]] bool has(well at) const { return at.row < rows && at.column < columns; }
};

}  // namespace atl::cli

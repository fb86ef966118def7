#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "campaign/settings.hpp"
#include "campaign/well.hpp"
#include "screen/level_book.hpp"
#include "screen/rows.hpp"

namespace atl::cli {

struct plate_well {
  std::size_t plate = 0;
  well at;

  auto operator<=>(const plate_well&) const = default;
  [[nodiscard]] std::string name() const { return fmt::format("plate {}, well {}", plate, at.name()); }
};

/// What one row says about one factor: a named level, or a number that a copy may have rounded.
struct stated_level {
  level named = 0;
  number value;

  /// A number that `book` lacks becomes a level that is not offered.
  level in(level_book& book) const { return book.numeric() ? book.add(value.value) : named; }

  [[nodiscard]] bool agrees_with(const stated_level& other) const {
    return named == other.named && value.agrees_with(other.value);
  }
};

/// One row of a file in plates/.
struct plate_row {
  std::optional<plate_well> where;  ///< None if it was run by hand.
  std::vector<std::optional<stated_level>> levels;
  reading result;
  std::string place;
};

/// A CSV file in plates/, or one sheet of a workbook there.
struct plate_sheet {
  std::string file_name;
  std::vector<plate_row> rows;
  bool lacks_plate = false;  ///< Its rows have wells, but no plate until `settle_plates`.
};

struct plate_files {
  std::vector<plate_sheet> sheets;
  std::size_t last_plate = 0;  ///< The highest plate number in any row or file name.
};

/// What `atl suggest` calls the file of a plate.
std::string plate_file_name(std::size_t number);

/// Reads every table in `folder`, which need not exist yet.
plate_files read_plate_files(const std::filesystem::path& folder, const settings& config,
                             std::span<level_book> books, notes& remarks);

}  // namespace atl::cli

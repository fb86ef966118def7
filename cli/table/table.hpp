#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/grid.hpp"

namespace atl::cli {

/// A header and the rows of data below it. Rows count from 0 and leave out empty ones.
class table {
 public:
  /// The header is the row near the top of `cells` that has the most of the `expected` headings.
  table(grid cells, std::span<const std::string> expected);

  [[nodiscard]] const std::string& origin() const { return cells_.origin(); }
  [[nodiscard]] char separator() const { return cells_.separator(); }
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  /// One per column; blank where a column has none.
  [[nodiscard]] const std::vector<std::string>& headings() const { return headings_; }
  /// The header alone, for further rows to be added to.
  [[nodiscard]] grid header() const;
  /// How many of the expected headings the header has.
  [[nodiscard]] std::size_t matches() const { return matches_; }

  /// The column with this heading, exactly or else as `fold_heading` sees it. Two that fit are an error.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view heading) const;
  /// Like `find`, but a missing column is an error that lists the others.
  [[nodiscard]] std::size_t require(std::string_view heading) const;

  /// The cell as it is. Most callers want `text` or a `number_reader`.
  [[nodiscard]] cell at(std::size_t row, std::size_t column) const { return cells_.at(rows_[row], column); }
  /// The cell's text. A date or a failed formula is an error.
  [[nodiscard]] std::string_view text(std::size_t row, std::size_t column) const;

  /// The row's number as a spreadsheet shows it.
  [[nodiscard]] std::size_t row_number(std::size_t row) const { return cells_.row_number(rows_[row]); }
  /// "file, row 7".
  [[nodiscard]] std::string place(std::size_t row) const;
  /// "file, row 7, column yield".
  [[nodiscard]] std::string place(std::size_t row, std::size_t column) const;

 private:
  void check_width(std::size_t row, std::size_t header_fields) const;
  void check_quotes(std::size_t row, std::size_t header_fields) const;
  void check_last_row() const;

  grid cells_;
  std::vector<std::string> headings_;
  std::multimap<std::string, std::size_t> columns_;  ///< By folded heading.
  std::vector<std::size_t> rows_;
  std::size_t header_row_ = 0;
  std::size_t matches_ = 0;
};

/// As `table::place`.
std::string place_of_row(const std::string& origin, std::size_t number);

/// The separator that gives CSV `bytes` the best header. Under a lone heading there is none, so "1,4-dioxane"
/// stays whole.
char find_separator(std::string_view bytes, std::span<const std::string> expected);

/// Whether the file's extension says that it is a workbook. Anything else is read as CSV.
bool is_workbook(const std::filesystem::path& file);

/// The table of a CSV file, or one per non-empty sheet of a workbook, from the file's `bytes`. Never empty.
std::vector<table> parse_tables(std::string_view bytes, const std::filesystem::path& file,
                                std::span<const std::string> expected, std::string_view sheet = {});

/// The one table that `file` holds: the named sheet, or else the only one with any `expected` heading.
/// `how_to_choose` tells the user how to name a sheet.
table read_table(const std::filesystem::path& file, std::span<const std::string> expected,
                 std::string_view sheet = {}, std::string_view how_to_choose = "keep one of them");

}  // namespace atl::cli

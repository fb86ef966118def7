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
#include "table/messages.hpp"

namespace atl::cli {

/// What the user says about how to read a file.
struct table_format {
  std::string sheet;
  std::string encoding;                        ///< Blank for UTF-8.
  std::map<std::string, std::string> columns;  ///< By the name that the caller expects: the file's heading.
  /// By the file's heading: patterns for the cells of rows to leave out.
  std::map<std::string, std::vector<std::string>> ignore;

  /// `expected` as the file spells them.
  [[nodiscard]] std::vector<std::string> spelt(std::span<const std::string> expected) const;
};

/// A header and the rows of data below it. Rows count from 0 and leave out empty ones.
class table {
 public:
  /// The header is the row near the top of `cells` that has the most of the `expected` headings.
  table(grid cells, std::span<const std::string> expected, const table_format& format = {});

  /// Refuses a table whose layout would be misread. It is due before the rows are used, and not sooner,
  /// since the other sheets of a workbook may look as they like.
  void check() const;
  /// Names the rows that a spreadsheet does not show.
  void note_hidden(notes& remarks) const;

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
  /// The text of that error.
  [[nodiscard]] std::string lacks(std::string_view heading) const;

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
  void index_headings();
  void apply(const table_format& format);
  void check_semicolons(std::size_t row, std::size_t header_fields) const;
  void check_width(std::size_t row, std::size_t header_fields) const;
  void check_quotes(std::size_t row, std::size_t header_fields) const;
  void check_last_row() const;

  grid cells_;
  std::vector<std::string> headings_;
  std::multimap<std::string, std::size_t> columns_;  ///< By folded heading.
  std::vector<std::size_t> rows_;
  std::size_t header_row_ = 0, first_header_row_ = 0;
  std::optional<std::string> fault_;  ///< For `check`.
  std::size_t matches_ = 0;
};

/// As `table::place`.
std::string place_of_row(const std::string& origin, std::size_t number);

/// The separator that gives CSV `bytes` the best header. Under a lone heading there is none, so "1,4-dioxane"
/// stays whole.
char find_separator(std::string_view bytes, std::span<const std::string> expected);

/// Whether the file's extension says that it is a workbook. Anything else is read as CSV.
bool is_workbook(const std::filesystem::path& file);

/// The cells of a CSV file, or of each non-empty sheet of a workbook, from the file's `bytes`. Never empty.
std::vector<grid> parse_sheets(std::string_view bytes, const std::filesystem::path& file,
                               std::span<const std::string> expected, const table_format& format);

/// The same as tables. Only the first with the most `expected` headings has been checked.
std::vector<table> parse_tables(std::string_view bytes, const std::filesystem::path& file,
                                std::span<const std::string> expected, const table_format& format = {});

/// The one table that `file` holds: the named sheet, or else the only one with any, or with every, `expected`
/// heading. `how_to_choose` tells the user how to name a sheet.
table read_table(const std::filesystem::path& file, std::span<const std::string> expected,
                 const table_format& format = {}, std::string_view how_to_choose = "keep one of them");

}  // namespace atl::cli

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/limits.hpp"

namespace atl::cli {

enum class cell_kind : std::uint8_t {
  text,
  number,   ///< A workbook's number, spelt with a decimal point. A percent format gives "85%".
  date,     ///< A workbook's date or time.
  failure,  ///< A workbook's error value, or a formula that was saved without its result.
};

struct cell {
  std::string_view text;
  cell_kind kind = cell_kind::text;

  [[nodiscard]] bool blank() const { return text.empty(); }
};

/// The filled cells of one CSV file or sheet, before any row is known to be the header. It holds no empty
/// rows.
class grid {
 public:
  /// A cell whose text the grid holds. Many places may share one.
  struct stored_cell {
    std::uint32_t offset = 0;
    std::uint16_t size = 0;
    std::uint16_t column = 0;
    cell_kind kind = cell_kind::text;
  };

  /// `origin` names the file, and the sheet if there is one, in messages.
  explicit grid(std::string origin, char separator = 0);

  /// Raises the limit on row numbers, for one part of a longer table.
  void allow_rows(std::size_t most) { most_rows_ = most; }

  /// Cleans and keeps the text of a cell in the row that a spreadsheet numbers `row_number`.
  stored_cell store(std::string_view bytes, cell_kind kind, std::size_t row_number, std::size_t column);
  /// Appends a row of filled cells in column order. `fields` also counts the blank fields of a CSV line.
  void add_row(std::size_t row_number, std::span<const stored_cell> cells, std::size_t fields = 0);

  /// Marks the last row as hidden, if it has this number. An empty row is never the last.
  void hide_last_row(std::size_t number) {
    if (!rows_.empty() && rows_.back().number == number) rows_.back().hidden = true;
  }

  [[nodiscard]] bool is_hidden(std::size_t row) const { return rows_[row].hidden; }
  [[nodiscard]] const std::string& origin() const { return origin_; }
  /// The separator of a CSV file, or 0 for a sheet.
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  [[nodiscard]] std::size_t row_number(std::size_t row) const { return rows_[row].number; }
  [[nodiscard]] std::size_t fields(std::size_t row) const { return rows_[row].fields; }
  [[nodiscard]] std::span<const stored_cell> filled(std::size_t row) const;
  [[nodiscard]] cell view(const stored_cell& stored) const;
  [[nodiscard]] cell at(std::size_t row, std::size_t column) const;

  std::string sheet_name;
  bool hidden = false;  ///< The whole sheet.

 private:
  struct row_entry {
    std::uint32_t end;  ///< One past its last cell.
    std::uint32_t number;
    std::uint32_t fields;
    bool hidden = false;
  };

  std::string origin_;
  char separator_;
  std::size_t most_rows_ = limits::rows;
  std::string text_;
  std::vector<stored_cell> cells_;
  std::vector<row_entry> rows_;
};

}  // namespace atl::cli

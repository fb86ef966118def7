#include "table/misplaced_rows.hpp"

#include <algorithm>
#include <map>

#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

/// What the first rows below a header hold in each of its columns.
class row_shape {
 public:
  row_shape(const grid& cells, std::size_t header)
      : cells_(cells), rows_(std::min<std::size_t>(cells.rows() - header - 1, 100)) {
    for (const auto& heading : cells.filled(header)) {
      auto& seen = columns_[heading.column];
      for (auto row = header + 1; row <= header + rows_; ++row) {
        const auto value = cells.at(row, heading.column);
        if (!value.blank()) ++(number_reader::is_number(value) ? seen.numbers : seen.words);
      }
    }
  }

  /// Whether `row` fills the columns that the others all do, with the same kinds of cell.
  [[nodiscard]] bool fits(std::size_t row) const {
    const auto has_heading = [&](const auto& stored) { return columns_.contains(stored.column); };
    return std::ranges::all_of(cells_.filled(row), has_heading) &&
           std::ranges::all_of(columns_, [&](const auto& entry) {
             const auto value = cells_.at(row, entry.first);
             const auto [numbers, words] = entry.second;
             if (value.blank()) return rows_ == 0 || numbers + words < rows_;
             return numbers + words == 0 || (number_reader::is_number(value) ? numbers : words) > 0;
           });
  }

 private:
  struct counts {
    std::size_t numbers = 0, words = 0;
  };

  const grid& cells_;
  std::size_t rows_;
  std::map<std::size_t, counts> columns_;
};

bool is_sorted_by(const grid& cells, std::size_t column) {
  for (std::size_t row = 1; row < cells.rows(); ++row)
    if (fold(cells.at(row, column).text) < fold(cells.at(row - 1, column).text)) return false;
  return true;
}

}  // namespace

std::optional<std::size_t> data_above(const grid& cells, std::size_t header) {
  if (header == 0) return std::nullopt;
  const row_shape shape(cells, header);
  const auto is_number = [&](const auto& stored) { return number_reader::is_number(cells.view(stored)); };
  std::size_t fitting = 0;
  for (std::size_t row = 0; row < header; ++row) {
    if (!shape.fits(row)) continue;
    // A title, or a line of "key, value", has fewer cells.
    if (cells.filled(row).size() >= 3 && std::ranges::any_of(cells.filled(row), is_number)) return row;
    ++fitting;
  }
  // A spreadsheet cannot tell the header of a table of words, and sorts it with the rest.
  const bool sorted_in =
      header >= 2 && fitting == header && is_sorted_by(cells, cells.filled(header)[0].column);
  return sorted_in ? std::optional<std::size_t>(0) : std::nullopt;
}

}  // namespace atl::cli

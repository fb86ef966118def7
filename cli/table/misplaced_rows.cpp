#include "table/misplaced_rows.hpp"

#include <algorithm>
#include <compare>
#include <map>

#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

constexpr std::size_t rows_sampled = 100;

/// What the first rows below a header hold in each of its columns.
class row_shape {
 public:
  row_shape(const grid& cells, std::size_t header)
      : cells_(cells), rows_(std::min(cells.rows() - header - 1, rows_sampled)) {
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

/// Whether a cell of `row` comes again in its column, in the first rows below the header.
bool recurs_below(const grid& cells, std::size_t row, std::size_t header) {
  for (auto other = header + 1; other < std::min(cells.rows(), header + 1 + rows_sampled); ++other)
    for (const auto& stored : cells.filled(row))
      if (cells.at(other, stored.column).text == cells.view(stored).text) return true;
  return false;
}

/// Whether the first column is a sorted list of names with the heading among them, and no phrase above it.
bool is_sorted_in(const grid& cells, std::size_t header) {
  const auto key = [&](std::size_t row) { return cells.at(row, cells.filled(header)[0].column).text; };
  bool rises = true, falls = true;
  std::ptrdiff_t spaces_above = 0, spaces_below = 1;
  for (std::size_t row = 0; row < cells.rows() && (rises || falls); ++row) {
    auto& spaces = row < header ? spaces_above : spaces_below;
    spaces = std::max(spaces, std::ranges::count(key(row), ' '));
    if (row == 0) continue;
    const auto step = fold(key(row)) <=> fold(key(row - 1));
    rises = rises && std::is_gt(step);
    falls = falls && std::is_lt(step);
  }
  return (rises || falls) && spaces_above <= spaces_below;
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
    if (cells.filled(row).size() >= 3 && std::ranges::any_of(cells.filled(row), is_number) &&
        (header + 1 == cells.rows() || recurs_below(cells, row, header)))
      return row;
    ++fitting;
  }
  // A spreadsheet cannot tell the header of a table of words, and sorts it with the rest. A lone cell is a
  // title.
  const bool lone = header == 1 && cells.filled(0).size() == 1;
  return !lone && fitting == header && is_sorted_in(cells, header) ? std::optional<std::size_t>(0)
                                                                   : std::nullopt;
}

}  // namespace atl::cli

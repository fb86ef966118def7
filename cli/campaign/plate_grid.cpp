#include "campaign/plate_grid.hpp"

#include <algorithm>
#include <array>

#include "campaign/well.hpp"
#include "table/number.hpp"

namespace atl::cli {
namespace {

bool is_count(const cell& value, std::size_t count) {
  const auto found = parse_number(value.text);
  return found && found->value == static_cast<double>(count);
}

std::optional<std::size_t> plate_row_named(std::string_view label) {
  const auto first = parse_well(std::string(label) + "1");
  return first && first->column == 0 && label.back() != '0' ? std::optional(first->row) : std::nullopt;
}

/// The sheet's columns in which row `top` counts 1, 2, 3 after the corner in column `left`. Empty columns may
/// lie between them.
std::vector<std::size_t> counted_columns(const grid& sheet, std::size_t top, std::size_t left) {
  const auto cells = sheet.filled(top);
  std::vector<std::size_t> columns;
  for (auto each = std::ranges::upper_bound(cells, left, {}, &grid::stored_cell::column);
       each != cells.end() && is_count(sheet.view(*each), columns.size() + 1); ++each)
    columns.push_back(each->column);
  return columns;
}

/// A line without a letter ends a block, so the block must not go on below it.
void refuse_further_rows(const grid& sheet, std::size_t end, std::size_t left) {
  const auto last = plate_row_named(sheet.at(end - 1, left).text).value_or(0);
  for (auto row = end + 1; row < sheet.rows(); ++row) {
    const auto letter = plate_row_named(sheet.at(row, left).text);
    if (letter == 0U) return;
    if (letter == last + 1)
      refuse("{}: a line without a row's letter interrupts the plate; keep one line for each row",
             place_of_row(sheet.origin(), sheet.row_number(end)));
  }
}

/// The block whose corner is in row `top` and column `left`, and whose wells are in `columns`.
plate_block read_block(const grid& sheet, std::size_t top, std::size_t left,
                       std::span<const std::size_t> columns) {
  const std::size_t width = columns.size();
  plate_block block{std::string(sheet.at(top, left).text), grid(sheet.origin())};
  if (is_count(sheet.at(top, columns.back() + 2), width + 2))
    refuse("{}: the plate's columns lack the number {}", place_of_row(sheet.origin(), sheet.row_number(top)),
           width + 1);
  block.cells.hidden = sheet.hidden;
  // The last row of another block is no title.
  for (auto column = left; top > 0 && column <= columns.back(); ++column) {
    if (column == left && !sheet.at(top - 1, left + 1).blank() &&
        plate_row_named(sheet.at(top - 1, left).text))
      break;
    if (const auto above = sheet.at(top - 1, column); !above.blank())
      block.title.append(" ").append(above.text);
  }
  const auto add = [&](std::size_t row, std::string_view name, const cell& value) {
    const auto number = sheet.row_number(row);
    block.cells.add_row(number, std::array{block.cells.store(name, cell_kind::text, number, 0),
                                           block.cells.store(value.text, value.kind, number, 1)});
    if (sheet.is_hidden(row)) block.cells.hide_last_row(number);
  };
  add(top, "well", {"value"});
  for (auto row = top + 1; row < sheet.rows(); ++row) {
    const auto letter = plate_row_named(sheet.at(row, left).text);
    if (!letter) {
      refuse_further_rows(sheet, row, left);
      break;
    }
    for (std::size_t column = 0; column < width; ++column) {
      const auto value = sheet.at(row, columns[column]);
      if (!value.blank()) add(row, well{*letter, column}.name(), value);
    }
    // An unquoted decimal comma shifts the rest of its line.
    if (sheet.separator() == ',' && sheet.filled(row).back().column >= sheet.fields(top))
      refuse(
          "{}: more cells than the plate has columns; a number with a decimal comma needs quotes around it",
          place_of_row(sheet.origin(), sheet.row_number(row)));
  }
  return block;
}

}  // namespace

std::vector<plate_block> plate_blocks(const grid& sheet) {
  constexpr std::size_t fewest_columns = 3;
  std::vector<plate_block> blocks;
  for (std::size_t top = 0; top + 1 < sheet.rows(); ++top) {
    for (const auto& stored : sheet.filled(top)) {
      if (stored.column == 0 || !is_count(sheet.view(stored), 1)) continue;
      const std::size_t left = stored.column - 1U;
      if (plate_row_named(sheet.at(top + 1, left).text) != 0U) continue;
      if (const auto columns = counted_columns(sheet, top, left); columns.size() >= fewest_columns)
        blocks.push_back(read_block(sheet, top, left, columns));
    }
  }
  return blocks;
}

}  // namespace atl::cli

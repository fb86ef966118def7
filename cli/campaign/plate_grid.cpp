#include "campaign/plate_grid.hpp"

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

/// The block whose corner is in row `top` and column `left`, and that has `width` columns of wells.
plate_block read_block(const grid& sheet, std::size_t top, std::size_t left, std::size_t width) {
  plate_block block{std::string(sheet.at(top, left).text), grid(sheet.origin())};
  if (is_count(sheet.at(top, left + width + 2), width + 2))
    refuse("{}: the plate's columns lack the number {}", place_of_row(sheet.origin(), sheet.row_number(top)),
           width + 1);
  block.cells.hidden = sheet.hidden;
  // The last row of another block is no title.
  for (auto column = left; top > 0 && column <= left + width; ++column) {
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
    if (!letter) break;
    for (std::size_t column = 0; column < width; ++column) {
      const auto value = sheet.at(row, left + 1 + column);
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
      std::size_t width = 1;
      while (is_count(sheet.at(top, left + 1 + width), width + 1)) ++width;
      if (width >= fewest_columns && plate_row_named(sheet.at(top + 1, left).text) == 0U)
        blocks.push_back(read_block(sheet, top, left, width));
    }
  }
  return blocks;
}

}  // namespace atl::cli

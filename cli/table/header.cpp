#include "table/header.hpp"

#include <algorithm>

#include "table/limits.hpp"
#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

bool is_unit_or_type(std::string_view text) {
  static const std::set<std::string> types{"-",           "unit",       "units",  "type",    "data",
                                           "metadata",    "text",       "string", "str",     "category",
                                           "categorical", "continuous", "number", "numeric", "float",
                                           "double",      "int",        "integer"};
  if ((text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']')))
    text = text.substr(1, text.size() - 2);
  return is_unit(text) || types.contains(fold(text));
}

/// One unit must stand above a number, since a reagent may well be called "K".
bool is_row_of_units(const grid& cells, std::size_t row, const std::vector<std::string>& headings) {
  bool above_number = false;
  for (const auto& stored : cells.filled(row)) {
    const auto text = cells.view(stored).text;
    if (stored.column < headings.size() && text == headings[stored.column]) continue;  // Merged downwards.
    if (!is_unit_or_type(text)) return false;
    for (auto below = row + 1; (text != "-" || cells.filled(row).size() > 1) &&
                               below < std::min(cells.rows(), row + limits::rows_above_header);
         ++below)
      above_number = above_number || number_reader::is_number(cells.at(below, stored.column));
  }
  return above_number;
}

/// Whether `row` has no numbers, and has a wanted heading that `headings` lack or have in the same column.
bool continues_header(const grid& cells, std::size_t row, const std::vector<std::string>& headings,
                      const heading_set& wanted) {
  const auto known = folded_headings(headings);
  bool continues = false;
  for (const auto& stored : cells.filled(row)) {
    if (number_reader::is_number(cells.view(stored))) return false;
    const auto heading = fold_heading(cells.view(stored).text);
    if (!wanted.contains(heading)) continue;
    const auto present = stored.column < headings.size() ? fold_heading(headings[stored.column]) : "";
    if (heading != present && (known.contains(heading) || wanted.contains(present))) return false;
    continues = true;
  }
  return continues;
}

}  // namespace

heading_set folded_headings(std::span<const std::string> headings) {
  heading_set all;
  for (const auto& heading : headings) all.insert(fold_heading(heading));
  return all;
}

std::size_t headings_in(const grid& cells, std::size_t row, const heading_set& wanted) {
  heading_set found;
  for (const auto& stored : cells.filled(row))
    if (auto heading = fold_heading(cells.view(stored).text); wanted.contains(heading))
      found.insert(std::move(heading));
  return found.size();
}

header_guess find_header(const grid& cells, const heading_set& wanted) {
  header_guess best;
  for (std::size_t row = 0; row < std::min(cells.rows(), limits::rows_above_header + 1); ++row) {
    const header_guess guess{row, headings_in(cells, row, wanted),
                             std::min<std::size_t>(cells.filled(row).size(), 3)};
    if (guess.beats(best)) best = guess;
    if (best.matches == wanted.size() && best.width == 3) break;
  }
  return best;
}

header_rows read_header(const grid& cells, std::size_t row, const heading_set& wanted) {
  header_rows header{row, row, {}};
  // The lower heading wins its column, unless it is a unit or the upper one is wanted. But a row above the
  // best one may be a line of "key, value", so it displaces nothing but units.
  const auto join = [&](std::size_t other) {
    for (const auto& stored : cells.filled(other)) {
      if (stored.column >= header.headings.size()) header.headings.resize(stored.column + std::size_t{1});
      auto& heading = header.headings[stored.column];
      const auto text = cells.view(stored).text;
      const bool wins = other < row ? is_unit_or_type(heading)
                                    : wanted.contains(fold_heading(text)) ||
                                          (!wanted.contains(fold_heading(heading)) && !is_unit_or_type(text));
      if (heading.empty() || wins) heading = text;
    }
  };
  join(row);
  if (row > 0 && cells.filled(row - 1).size() > 1 && cells.row_number(row - 1) + 1 == cells.row_number(row) &&
      continues_header(cells, row - 1, header.headings, wanted)) {
    join(--header.first);
  } else if (row + 1 < cells.rows() && continues_header(cells, row + 1, header.headings, wanted)) {
    join(++header.last);
  }
  if (header.last + 1 < cells.rows() && is_row_of_units(cells, header.last + 1, header.headings))
    ++header.last;
  return header;
}

}  // namespace atl::cli

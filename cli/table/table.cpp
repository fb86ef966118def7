#include "table/table.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "table/csv_reader.hpp"
#include "table/files.hpp"
#include "table/limits.hpp"
#include "table/messages.hpp"
#include "table/misplaced_rows.hpp"
#include "table/number.hpp"
#include "table/text.hpp"
#include "table/xlsx_reader.hpp"

namespace atl::cli {
namespace {

struct header_guess {
  std::size_t row = 0;
  std::size_t matches = 0;
  std::size_t width = 0;  ///< Counted to 3: enough to tell a header from a title or a "key, value" line.

  [[nodiscard]] bool beats(const header_guess& other) const {
    return std::pair(matches, width) > std::pair(other.matches, other.width);
  }
};

using heading_set = std::set<std::string>;

heading_set folded(std::span<const std::string> headings) {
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

bool same_cells(const grid& cells, std::size_t a, std::size_t b) {
  return std::ranges::equal(cells.filled(a), cells.filled(b), [&](const auto& x, const auto& y) {
    return x.column == y.column && fold_heading(cells.view(x).text) == fold_heading(cells.view(y).text);
  });
}

}  // namespace

table::table(grid cells, std::span<const std::string> expected) : cells_(std::move(cells)) {
  if (cells_.rows() == 0) refuse("{}: the file is empty", origin());
  const auto wanted = folded(expected);
  const auto header = find_header(cells_, wanted);
  header_row_ = header.row;
  matches_ = header.matches;
  headings_.resize(cells_.filled(header.row).back().column + std::size_t{1});
  for (const auto& stored : cells_.filled(header.row)) {
    headings_[stored.column] = cells_.view(stored).text;
    columns_.emplace(fold_heading(headings_[stored.column]), stored.column);
  }
  for (auto row = header.row + 1; row < cells_.rows(); ++row) {
    const bool starts_as_header =
        columns_.contains(fold_heading(cells_.view(cells_.filled(row).front()).text));
    if (starts_as_header && same_cells(cells_, row, header.row))
      continue;  // Joined files repeat their header.
    if (starts_as_header && headings_in(cells_, row, wanted) > 1)
      refuse("{}: a second header, which differs from that in row {}; give each table a file of its own",
             place_of_row(origin(), cells_.row_number(row)), cells_.row_number(header.row));
    rows_.push_back(row);
  }
  if (matches_ == 0) return;  // Not the table that the caller wants, which is the error to report.
  if (const auto row = data_above(cells_, header.row))
    refuse(
        "{}: this looks like data, but the header is below it, in row {}; move the header to the top, or "
        "delete the rows above it",
        place_of_row(origin(), cells_.row_number(*row)), cells_.row_number(header.row));
  for (std::size_t row = 0; separator() != 0 && row < rows(); ++row) {
    check_width(row, cells_.fields(header.row));
    check_quotes(row, cells_.fields(header.row));
  }
  check_last_row();
}

/// An unquoted separator inside a value shifts the rest of its line, and 85,5 would be read as 85.
void table::check_width(std::size_t row, std::size_t header_fields) const {
  const auto fields = cells_.fields(rows_[row]);
  if (fields <= header_fields) return;
  const auto filled = cells_.filled(rows_[row]);
  const auto is_split_number = [&](const auto& whole, const auto& fraction) {
    const auto joined = fmt::format("{},{}", cells_.view(whole).text, cells_.view(fraction).text);
    return fraction.column == whole.column + 1 && parse_number(joined, ',');
  };
  const bool may_have_shifted =
      separator() == ',' && std::ranges::adjacent_find(filled, is_split_number) != filled.end();
  if (filled.back().column >= header_fields || may_have_shifted)
    refuse(
        "{}: {} cells under a header of {}; a value that holds the separator, such as a number with a "
        "decimal comma, needs quotes around it",
        place(row), fields, header_fields);
}

/// Two stray quotes, such as ditto marks, make one valid cell of all the rows between them.
void table::check_quotes(std::size_t row, std::size_t header_fields) const {
  for (const auto& stored : cells_.filled(rows_[row])) {
    const auto text = cells_.view(stored).text;
    if (header_fields > 2 && text.ends_with(separator()) &&
        std::cmp_greater_equal(std::ranges::count(text, separator()), header_fields - 1))
      refuse("{}: a stray quote (\") swallows the next row; remove it", place(row));
  }
}

void table::check_last_row() const {
  if (rows() < 2) return;
  const auto label = cells_.view(cells_.filled(rows_.back()).front()).text;
  const auto column = cells_.filled(rows_.back()).front().column;
  auto word = fold(label);
  if (word.ends_with(':')) word.pop_back();
  if (word != "total" && word != "sum" && word != "mean" && word != "average") return;
  for (std::size_t row = 0; row + 1 < rows(); ++row)
    if (at(row, column).text == label) return;
  refuse("{}: {} looks like a summary of the rows above; delete that row", place(rows() - 1),
         in_quotes(label));
}

std::optional<std::size_t> table::find(std::string_view heading) const {
  std::vector<std::size_t> exact, loose;
  for (auto [each, end] = columns_.equal_range(fold_heading(heading)); each != end; ++each) {
    if (headings_[each->second] == heading) exact.push_back(each->second);
    loose.push_back(each->second);
  }
  const auto& fits = exact.empty() ? loose : exact;
  if (fits.size() > 1)
    refuse("{}: columns {} and {} are both called {}; rename one", origin(), fits[0] + 1, fits[1] + 1,
           in_quotes(heading));
  return fits.empty() ? std::nullopt : std::optional(fits[0]);
}

std::size_t table::require(std::string_view heading) const {
  if (const auto column = find(heading)) return *column;
  auto named = headings_;
  std::erase(named, "");
  refuse("{}: no column is called {}; the columns are {}", origin(), in_quotes(heading), list_of(named));
}

std::string_view table::text(std::size_t row, std::size_t column) const {
  const auto value = at(row, column);
  if (value.kind == cell_kind::date)
    refuse(
        "{}: the spreadsheet turned this cell into a date; format it as a number or as text and type it "
        "again",
        place(row, column));
  if (value.kind == cell_kind::failure)
    refuse("{}: the formula has no usable result ({}); open the workbook, mend the cell and save it",
           place(row, column), in_quotes(value.text));
  return value.text;
}

grid table::header() const {
  grid copy(origin(), separator());
  const auto number = cells_.row_number(header_row_);
  std::vector<grid::stored_cell> row;
  for (const auto& stored : cells_.filled(header_row_))
    row.push_back(copy.store(cells_.view(stored).text, stored.kind, number, stored.column));
  copy.add_row(number, row, cells_.fields(header_row_));
  return copy;
}

std::string place_of_row(const std::string& origin, std::size_t number) {
  return fmt::format("{}, row {}", origin, number);
}

std::string table::place(std::size_t row) const { return place_of_row(origin(), row_number(row)); }

std::string table::place(std::size_t row, std::size_t column) const {
  return fmt::format("{}, column {}", place(row), in_quotes(headings_[column]));
}

char find_separator(std::string_view bytes, std::span<const std::string> expected) {
  const auto wanted = folded(expected);
  char best = ',';
  header_guess best_header;
  for (const char separator : {',', ';', '\t'}) {
    grid top("", separator);
    try {
      read_csv(bytes, top, limits::rows_above_header + 1);
    } catch (const input_error&) {
      // The rows before the fault are enough to judge by. If this separator wins, the full pass reports it.
      if (top.rows() == 0) continue;
    }
    const auto header = find_header(top, wanted);
    if (!header.beats(best_header)) continue;
    best_header = header;
    best = top.fields(header.row) == 1 ? '\n' : separator;
  }
  return best;
}

bool is_workbook(const std::filesystem::path& file) {
  const auto extension = fold(file.extension().string());
  return extension == ".xlsx" || extension == ".xlsm";
}

std::vector<table> parse_tables(std::string_view bytes, const std::filesystem::path& file,
                                std::span<const std::string> expected, std::string_view sheet) {
  std::vector<table> tables;
  if (is_workbook(file)) {
    for (auto& cells : read_xlsx(bytes, file.string(), sheet))
      tables.emplace_back(std::move(cells), expected);
    if (tables.empty()) refuse("{}: the {} is empty", file.string(), sheet.empty() ? "workbook" : "sheet");
    return tables;
  }
  if (!sheet.empty()) refuse("{}: only an .xlsx workbook has sheets", file.string());
  grid cells(file.string(), find_separator(bytes, expected));
  read_csv(bytes, cells);
  tables.emplace_back(std::move(cells), expected);
  return tables;
}

table read_table(const std::filesystem::path& file, std::span<const std::string> expected,
                 std::string_view sheet, std::string_view how_to_choose) {
  auto tables = parse_tables(read_file(file, limits::file_bytes), file, expected, sheet);
  const auto is_other = [](const table& candidate) { return candidate.matches() == 0; };
  if (!std::ranges::all_of(tables, is_other)) std::erase_if(tables, is_other);
  if (tables.size() == 1) return std::move(tables.front());
  std::string sheets;
  for (const auto& candidate : tables) sheets += "\n  " + candidate.origin();
  refuse("{}: several sheets could hold the table; {}:{}", file.string(), how_to_choose, sheets);
}

}  // namespace atl::cli

#include "table/table.hpp"

#include <algorithm>
#include <utility>

#include "table/csv_reader.hpp"
#include "table/files.hpp"
#include "table/header.hpp"
#include "table/limits.hpp"
#include "table/messages.hpp"
#include "table/misplaced_rows.hpp"
#include "table/number.hpp"
#include "table/text.hpp"
#include "table/xlsx_reader.hpp"

namespace atl::cli {
namespace {

bool same_cells(const grid& cells, std::size_t a, std::size_t b) {
  return std::ranges::equal(cells.filled(a), cells.filled(b), [&](const auto& x, const auto& y) {
    return x.column == y.column && fold_heading(cells.view(x).text) == fold_heading(cells.view(y).text);
  });
}

}  // namespace

table::table(grid cells, std::span<const std::string> expected, const table_format& format)
    : cells_(std::move(cells)) {
  if (cells_.rows() == 0) refuse("{}: the file is empty", origin());
  const auto wanted = folded_headings(format.spelt(expected));
  header_row_ = find_header(cells_, wanted).row;
  auto header = read_header(cells_, header_row_, wanted);
  first_header_row_ = header.first;
  headings_ = std::move(header.headings);
  index_headings();
  matches_ = static_cast<std::size_t>(
      std::ranges::count_if(wanted, [&](const auto& heading) { return columns_.contains(heading); }));
  for (auto row = header.last + 1; row < cells_.rows(); ++row) {
    const bool starts_as_header =
        columns_.contains(fold_heading(cells_.view(cells_.filled(row).front()).text));
    if (starts_as_header && same_cells(cells_, row, header_row_))
      continue;  // Joined files repeat their header.
    if (starts_as_header && !fault_ && headings_in(cells_, row, wanted) > 1)
      fault_ = fmt::format(
          "{}: a second header, which differs from that in row {}; give each table a file of its own",
          place_of_row(origin(), cells_.row_number(row)), cells_.row_number(header_row_));
    rows_.push_back(row);
  }
  apply(format);
}

void table::index_headings() {
  columns_.clear();
  for (std::size_t column = 0; column < headings_.size(); ++column)
    if (!headings_[column].empty()) columns_.emplace(fold_heading(headings_[column]), column);
}

void table::apply(const table_format& format) {
  const auto named_column = [&](const std::string& heading) {
    auto column = find(heading);
    // An instrument's "Area" is not its "Area %".
    if (column && heading.find('%') != heading.npos && headings_[*column].find('%') == heading.npos)
      column.reset();
    if (!column) fault_ = lacks(heading);
    return column;
  };
  for (const auto& rule : format.ignore) {
    const auto column = named_column(rule.first);
    std::erase_if(rows_, [&](std::size_t row) {
      return column && std::ranges::any_of(rule.second, [&](const std::string& pattern) {
               return fits_pattern(cells_.at(row, *column).text, pattern);
             });
    });
  }
  std::map<std::size_t, std::string> renamed;
  for (const auto& [name, heading] : format.columns) {
    if (const auto column = named_column(heading)) renamed[*column] = name;
    // A column that happens to have the name is not the one that the user means.
    for (auto [each, end] = columns_.equal_range(fold_heading(name)); each != end; ++each)
      renamed.try_emplace(each->second, "");
  }
  for (const auto& [column, name] : renamed) headings_[column] = name;
  index_headings();
}

void table::check() const {
  if (fault_) refuse("{}", *fault_);
  if (matches_ == 0) return;  // Not the table that the caller wants, which is the error to report.
  if (const auto row = data_above(cells_, first_header_row_))
    refuse(
        "{}: this looks like data, but the header is below it, in row {}; move the header to the top, or "
        "delete the rows above it",
        place_of_row(origin(), cells_.row_number(*row)), cells_.row_number(header_row_));
  for (std::size_t row = 0; separator() != 0 && row < rows(); ++row) {
    check_semicolons(row, cells_.fields(header_row_));
    check_width(row, cells_.fields(header_row_));
    check_quotes(row, cells_.fields(header_row_));
  }
  check_last_row();
}

/// Where semicolons are the custom, a file with commas opens in one column. What is then typed beside it is
/// saved behind a semicolon or a tab, at the end of the last cell.
void table::check_semicolons(std::size_t row, std::size_t header_fields) const {
  if (separator() != ',') return;
  const auto last = at(row, header_fields - 1).text;
  const auto mark = last.find_first_of(";\t");
  if (mark == last.npos || last.find_first_not_of(";\t", mark) == last.npos) return;
  if (mark == 0 || headings_.back().find_first_of(";\t") != std::string::npos ||
      parse_number(last.substr(0, mark)))
    refuse(
        "{}: {} was typed beside a comma-separated file that had opened in one column. Split that column at "
        "the commas (Data, Text to Columns), and put the values under their heading",
        place(row), in_quotes(last.substr(last.find_first_not_of(";\t", mark))));
}

void table::note_hidden(notes& remarks) const {
  if (cells_.hidden) remarks.push_back(fmt::format("{}: the sheet is hidden, but counts", origin()));
  constexpr std::size_t most_named = 20;
  std::size_t count = 0;
  std::string numbers;
  for (const auto row : rows_)
    if (cells_.is_hidden(row) && ++count <= most_named)
      numbers += fmt::format("{}{}", count > 1 ? ", " : "", cells_.row_number(row));
  if (count > 0)
    remarks.push_back(fmt::format("{}: counted {}: row {}{}", origin(), count_of(count, "hidden row"),
                                  numbers, count > most_named ? " and more" : ""));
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
  refuse("{}", lacks(heading));
}

std::string table::lacks(std::string_view heading) const {
  auto named = headings_;
  std::erase(named, "");
  return fmt::format("{}: no column is called {}; the columns are {}", origin(), in_quotes(heading),
                     list_of(named));
}

std::string_view table::text(std::size_t row, std::size_t column) const {
  const auto value = at(row, column);
  if (value.kind == cell_kind::date)
    refuse(
        "{}: the spreadsheet turned this cell into a date or a time; format it as a number or as text and "
        "type it "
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
  const auto wanted = folded_headings(expected);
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

std::vector<std::string> table_format::spelt(std::span<const std::string> expected) const {
  std::vector<std::string> headings;
  for (const auto& name : expected) headings.push_back(columns.contains(name) ? columns.at(name) : name);
  return headings;
}

std::vector<grid> parse_sheets(std::string_view bytes, const std::filesystem::path& file,
                               std::span<const std::string> expected, const table_format& format) {
  std::vector<grid> sheets;
  if (is_workbook(file)) {
    sheets = read_xlsx(bytes, file.string(), format.sheet);
    if (sheets.empty())
      refuse("{}: the {} is empty", file.string(), format.sheet.empty() ? "workbook" : "sheet");
    return sheets;
  }
  if (!format.sheet.empty()) refuse("{}: only an .xlsx workbook has sheets", file.string());
  const auto decoded =
      format.encoding.empty() ? "" : decode(std::string(bytes), format.encoding, file.string());
  const auto text = format.encoding.empty() ? bytes : std::string_view(decoded);
  read_csv(text, sheets.emplace_back(file.string(), find_separator(text, format.spelt(expected))));
  return sheets;
}

std::vector<table> parse_tables(std::string_view bytes, const std::filesystem::path& file,
                                std::span<const std::string> expected, const table_format& format) {
  std::vector<table> tables;
  for (auto& cells : parse_sheets(bytes, file, expected, format))
    tables.emplace_back(std::move(cells), expected, format);
  std::ranges::max_element(tables, {}, &table::matches)->check();
  return tables;
}

table read_table(const std::filesystem::path& file, std::span<const std::string> expected,
                 const table_format& format, std::string_view how_to_choose) {
  auto tables = parse_tables(read_file(file, limits::file_bytes), file, expected, format);
  for (const std::size_t least : {std::size_t{1}, expected.size()}) {
    const auto is_other = [&](const table& candidate) { return candidate.matches() < least; };
    if (!std::ranges::all_of(tables, is_other)) std::erase_if(tables, is_other);
  }
  if (tables.size() == 1) return std::move(tables.front());
  std::string sheets;
  for (const auto& candidate : tables) sheets += "\n  " + candidate.origin();
  refuse("{}: several sheets could hold the table; {}:{}", file.string(), how_to_choose, sheets);
}

}  // namespace atl::cli

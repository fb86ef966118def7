#include "campaign/plate_files.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "campaign/file_kinds.hpp"
#include "campaign/plate_grid.hpp"
#include "campaign/plate_numbers.hpp"
#include "table/files.hpp"
#include "table/limits.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

namespace fs = std::filesystem;

bool has_heading(std::string_view text, std::string_view heading) {
  return fold_heading(text).find(fold_heading(heading)) != std::string::npos;
}

/// Whether the title of a block says nothing about what its values are.
bool is_neutral(std::string_view title) {
  return std::ranges::all_of(words_of(title), [](const std::string& word) {
    return is_digits(word) || word.starts_with("plate") || word == "row" || word == "well" || word == "col" ||
           word == "column";
  });
}

/// Whether a folded heading is another way to write "plate" or "well".
bool names_location(std::string heading) {
  static const std::set<std::string> endings{"",    "s",        "#",        "id",     "no",    "nr",
                                             "num", "number",   "name",     "label",  "index", "barcode",
                                             "pos", "position", "location", "address"};
  std::erase_if(heading, [](char c) { return c == '.' || c == ':'; });
  return std::ranges::any_of(std::array<std::string_view, 2>{"plate", "well"}, [&](std::string_view word) {
    return heading.starts_with(word) && endings.contains(heading.substr(word.size()));
  });
}

class plate_reader {
 public:
  plate_reader(const settings& config, std::span<level_book> books, notes& remarks)
      : config_(config), books_(books), remarks_(remarks) {}

  void read(const fs::path& file) {
    static const std::set<std::string> tables{".csv", ".tsv", ".tab", ".xlsx", ".xlsm"},
        other_spreadsheets{".xls", ".xlsb", ".ods", ".fods", ".numbers"};
    const auto extension = fold((file.extension() == ".gz" ? file.stem() : file).extension().string());
    if (is_placeholder(file))
      refuse(
          "{}: this stands in for a file that is not downloaded and may hold results; download it, or move "
          "it out of this folder",
          file.string());
    file_name_ = clean_text(file.filename().string()).value_or("");
    if (is_litter(file.filename().string())) return;
    const bool is_imported = choose_import(file);
    if (other_spreadsheets.contains(extension) && !is_imported)
      refuse(
          "{}: atl cannot read {} files, and this one may hold results; save it as .xlsx or CSV and move the "
          "original out of this folder",
          file.string(), extension);
    if (fs::is_symlink(file) && !fs::exists(file)) refuse("{}: the link leads nowhere", file.string());
    names_plates_ = false;
    if (fs::is_regular_file(file) && (is_imported || tables.contains(extension) || extension == ".txt")) {
      read_table_file(file, extension == ".txt" && !is_imported);
    } else {
      remarks_.push_back(fmt::format("{}: not read, as it is not a CSV or .xlsx file", file.string()));
    }
    // The rows know better than the name, but the next plate must not need this very name.
    if (const auto named = plate_in_name(file_name_);
        named && (!names_plates_ || file_name_ == plate_file_name(*named)))
      found_.last_plate = std::max(found_.last_plate, *named);
  }

  plate_files take() { return std::move(found_); }

 private:
  bool choose_import(const fs::path& file) {
    import_ = {};
    for (const auto& each : config_.imports) {
      if (!each.covers(file_name_)) continue;
      if (!import_.files.empty())
        refuse("{}: fits the [[import]] at {} and that at {}; narrow one", file.string(), import_.place,
               each.place);
      import_ = each;
    }
    return !import_.files.empty();
  }

  /// A .txt file may be Excel's tab-separated text, or somebody's notes.
  void read_table_file(const fs::path& file, bool may_be_notes) {
    const auto bytes = read_file(file, limits::file_bytes);
    if (bytes.empty() &&
        (!may_be_notes || has_heading(file_name_, "plate") || has_heading(file_name_, "result")))
      refuse(
          "{}: the file is empty, as it is where a cloud drive has not downloaded it; download it or delete "
          "it",
          file.string());
    auto expected = headings_for(books_, {"plate", "well", config_.outcome.name});
    if (import_.pattern) expected.push_back(import_.id);
    std::vector<grid> sheets;
    try {
      sheets = parse_sheets(bytes, file, expected, import_.format);
      for (const auto& sheet : sheets)
        if (sheet.rows() == 0) refuse("{}: the file is empty", sheet.origin());
    } catch (const input_error& error) {
      if (!may_be_notes || may_hold_results(bytes, config_.outcome.name)) throw;
      return remarks_.push_back(fmt::format("not read: {}", error.what()));
    }

    bool has_results = false;
    std::vector<table> others;
    std::vector<std::string> titles;
    for (const auto& cells : sheets) {
      table sheet(cells, expected, import_.format);
      if (holds_results(sheet) && !is_summary(cells, sheet, sheets.size())) {
        read_sheet(sheet, plate_in_name(cells.sheet_name));
      } else if (!read_blocks(is_workbook(file) ? cells : split_as_grid(file, bytes), sheets.size() == 1,
                              titles)) {
        others.push_back(std::move(sheet));
        continue;
      }
      has_results = true;
    }
    if (!has_results && !titles.empty())
      refuse(
          "{0}: no grid of wells is headed {1}, only {2}. Put {1} in the corner of the right one, or say so "
          "in campaign.toml:\n"
          "  [[import]]\n  files = {3}\n  columns = {{ {1} = {4} }}",
          file.string(), in_quotes(config_.outcome.name), list_of(titles), in_quotes(file_name_),
          in_quotes(titles.front()));
    if (!has_results && (!may_be_notes || others.front().matches() > 1))
      refuse_closest(*std::ranges::max_element(others, {}, &table::matches));
    for (const auto& sheet : others)
      remarks_.push_back(fmt::format("{}: not read, as it is no table of results", sheet.origin()));
  }

  /// The separator of a grid shows in the numbers of its columns, and not in a title such as "yield".
  [[nodiscard]] grid split_as_grid(const fs::path& file, std::string_view bytes) const {
    return std::move(
        parse_sheets(bytes, file, std::vector<std::string>{"1", "2", "3"}, import_.format).front());
  }

  /// Its rows would count as run by hand, on top of the wells that they sum up.
  static bool is_summary(const grid& cells, const table& sheet, std::size_t sheets) {
    return sheets > 1 && has_heading(cells.sheet_name, "summary") && !sheet.find("well");
  }

  /// Reads the grids of a sheet that are of the outcome, if any. `titles` gains those of the others.
  bool read_blocks(const grid& cells, bool is_only_sheet, std::vector<std::string>& titles) {
    const auto& outcome = config_.outcome.name;
    const auto heading = import_.format.spelt(std::span(&outcome, 1)).front();
    auto blocks = plate_blocks(cells);
    const bool all_outcomes = has_heading(cells.sheet_name, heading) || is_only_sheet;
    bool has_results = false;
    for (auto& [title, wells] : blocks) {
      const bool named_by_file = blocks.size() == 1 && is_only_sheet && has_heading(file_name_, heading);
      if (!has_heading(title, heading) && !named_by_file && !(all_outcomes && is_neutral(title))) {
        titles.push_back(clean_text(title).value_or(""));
        continue;
      }
      const auto named = plate_in_name(title);
      read_sheet(table(std::move(wells), std::vector<std::string>{"well", outcome},
                       {.columns = {{outcome, "value"}}}),
                 named ? named : plate_in_name(cells.sheet_name));
      has_results = true;
    }
    return has_results;
  }

  [[noreturn]] void refuse_closest(const table& sheet) const {
    sheet.check();
    constexpr std::string_view advice = "An [[import]] in campaign.toml can say which column is which";
    if (!sheet.find(config_.outcome.name)) refuse("{}. {}", sheet.lacks(config_.outcome.name), advice);
    std::vector<std::string> missing;
    for (const auto& book : books_)
      if (!sheet.find(book.name())) missing.push_back(book.name());
    refuse(R"({}: results need the columns "plate" and "well", or else every factor, but there is no {}. {})",
           sheet.origin(), list_of(missing), advice);
  }

  [[nodiscard]] bool holds_results(const table& sheet) const {
    const auto has_column = [&](const level_book& book) { return sheet.find(book.name()).has_value(); };
    return sheet.find(config_.outcome.name) &&
           (sheet.find("well") || import_.pattern || std::ranges::all_of(books_, has_column));
  }

  /// `titled` is the plate that the name of the sheet or the title of the table gives.
  void read_sheet(const table& sheet, std::optional<std::size_t> titled) {
    sheet.check();
    sheet.note_hidden(remarks_);
    // Results pasted beside the blank column, under "Yield (%)" say, would otherwise be passed over.
    if (std::ranges::count(sheet.headings(), fold_heading(config_.outcome.name), fold_heading) > 1)
      refuse("{}: several columns could be {}; keep the results in one and rename the others", sheet.origin(),
             in_quotes(config_.outcome.name));
    const row_reader reader(sheet, books_, sheet.require(config_.outcome.name), &config_.read_as);
    const auto plate_column = sheet.find("plate"), well_column = sheet.find("well");
    const auto id_column = import_.pattern ? std::optional(sheet.require(import_.id)) : std::nullopt;
    if (!plate_column && !id_column && !import_.plate) refuse_other_locations(sheet, well_column.has_value());
    const auto implied = import_.plate ? import_.plate : titled ? titled : plate_in_name(file_name_);

    plate_sheet read{.file_name = file_name_};
    const auto read_row = [&](std::size_t row) {
      plate_row entry{.levels = stated_levels(sheet, reader, row),
                      .result = reader.outcome(row),
                      .place = sheet.place(row)};
      id_pattern::location at{std::string(plate_column ? sheet.text(row, *plate_column) : ""),
                              std::string(well_column ? sheet.text(row, *well_column) : "")};
      note_plate(parse_plate_number(at.plate));
      const auto is_stated = [](const auto& stated) { return stated.has_value(); };
      // An instrument's empty well, or a remark below the table.
      if (entry.result.state == well_state::pending && std::ranges::none_of(entry.levels, is_stated)) return;
      if (id_column) at = locate_sample(sheet, row, *id_column, at.plate);
      if (at.plate.empty() && !at.well.empty() && !plate_column) {
        read.lacks_plate = !implied;
        at.plate = std::to_string(implied.value_or(0));
      }
      if (!at.plate.empty() || !at.well.empty()) entry.where = locate(at.plate, at.well, entry.place);
      if (entry.where) note_plate(entry.where->plate);
      read.rows.push_back(std::move(entry));
    };
    fault_list faults;
    for (std::size_t row = 0; row < sheet.rows(); ++row) faults.attempt([&] { read_row(row); });
    faults.raise();
    found_.sheets.push_back(std::move(read));
  }

  void note_plate(std::optional<std::size_t> number) {
    names_plates_ = names_plates_ || number;
    found_.last_plate = std::max(found_.last_plate, number.value_or(0));
  }

  [[nodiscard]] id_pattern::location locate_sample(const table& sheet, std::size_t row, std::size_t column,
                                                   const std::string& plate) const {
    auto found = import_.pattern->match(sheet.text(row, column));
    if (!found)
      refuse(
          "{}: {} does not fit the pattern {}; if it is a blank or a standard, list it under ignore in the "
          "[[import]]",
          sheet.place(row, column), in_quotes(sheet.text(row, column)), in_quotes(import_.pattern->text()));
    if (found->plate.empty()) found->plate = plate;
    return *found;
  }

  /// Rows under "Plate ID" and "Well ID" would count as run by hand, on top of the wells that they are.
  void refuse_other_locations(const table& sheet, bool has_wells) const {
    for (const auto& heading : sheet.headings()) {
      const auto folded = fold_heading(heading);
      const auto is_this = [&](const level_book& book) { return fold_heading(book.name()) == folded; };
      if (folded == fold_heading(config_.outcome.name) || std::ranges::any_of(books_, is_this)) continue;
      if (names_location(folded) && !(has_wells && folded.starts_with("well")))
        refuse(
            R"({}: if the column {} says where a reaction was, call the columns "plate" and "well", or name them in an [[import]]; if these )"
            "reactions were run by hand, give it another name",
            sheet.origin(), in_quotes(heading));
    }
  }

  std::vector<std::optional<stated_level>> stated_levels(const table& sheet, const row_reader& reader,
                                                         std::size_t row) {
    std::vector<std::optional<stated_level>> levels(books_.size());
    for (std::size_t f = 0; f < books_.size(); ++f) {
      if (!reader.states(row, f)) continue;
      levels[f] = books_[f].numeric() ? stated_level{.value = reader.value(row, f, books_[f])}
                                      : stated_level{.named = reader.known_level(row, f, books_[f])};
      if (books_[f].numeric()) refuse_lost_decimals(levels[f]->value.value, books_[f], sheet, row);
    }
    return levels;
  }

  /// Where the point groups thousands, a spreadsheet reads 0.125 as 125.
  static void refuse_lost_decimals(double value, const level_book& book, const table& sheet,
                                   std::size_t row) {
    const auto& listed = book.listed_values();
    if (std::ranges::count(listed, value) > 0) return;
    for (const double each : listed)
      if (each != std::floor(each) && fmt::format("{:.3f}", each) == format_number(each) &&
          std::round(each * 1000) == value)
        refuse(
            "{0}: the {1} {2} is not on offer, but {3} is, and a spreadsheet that uses decimal commas turns "
            "one into the other. "
            "Correct it; if {2} was really run, add it to the levels in campaign.toml",
            sheet.place(row), book.name(), format_number(value), format_number(each));
  }

  static plate_well locate(std::string_view plate, std::string_view at, const std::string& place) {
    if (plate.empty() || at.empty())
      refuse("{}: the row has no {}; give both plate and well, or neither for a reaction run by hand", place,
             plate.empty() ? "plate" : "well");
    const auto number = parse_plate_number(plate);
    if (!number)
      refuse("{}: {} is not a plate number up to {}", place, in_quotes(plate), limits::plate_number);
    const auto parsed = parse_well(at);
    if (!parsed) refuse("{}: {} is not a well such as A1", place, in_quotes(at));
    return {*number, *parsed};
  }

  const settings& config_;
  std::span<level_book> books_;
  notes& remarks_;
  plate_files found_;
  // Of the file that is being read:
  std::string file_name_;
  import_setting import_;
  bool names_plates_ = false;
};

}  // namespace

std::string plate_file_name(std::size_t number) { return fmt::format("plate-{:03}.csv", number); }

plate_files read_plate_files(const fs::path& folder, const settings& config, std::span<level_book> books,
                             notes& remarks) {
  if (!fs::exists(fs::symlink_status(folder))) return {};
  if (!fs::is_directory(folder)) refuse("{} must be a folder", folder.string());
  std::set<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) files.insert(entry.path());
  plate_reader reader(config, books, remarks);
  fault_list faults;
  for (const auto& file : files) faults.attempt([&] { reader.read(file); });
  faults.raise();
  auto found = reader.take();
  settle_plates(found.sheets, remarks);
  return found;
}

}  // namespace atl::cli

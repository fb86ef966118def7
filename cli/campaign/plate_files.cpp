#include "campaign/plate_files.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "table/files.hpp"
#include "table/limits.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

namespace fs = std::filesystem;

/// Hidden files, and the lock and scratch files of Excel, LibreOffice and editors.
bool is_litter(const std::string& name) {
  return name.starts_with('.') || name.starts_with("~$") || name.ends_with('~') || name.ends_with(".tmp") ||
         fold(name) == "thumbs.db" || fold(name) == "desktop.ini";
}

/// The number in a name such as "plate-007 copy.csv", or 0.
std::size_t plate_in_file_name(const std::string& name) {
  constexpr std::string_view word = "plate";
  auto at = name.size();
  if (fold(name.substr(0, word.size())) == word) at = name.find_first_not_of("-_ ", word.size());
  const auto rest = std::string_view(name).substr(std::min(at, name.size()));
  return parse_plate_number({rest.begin(), std::ranges::find_if_not(rest, is_digit)}).value_or(0);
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
    const auto extension = fold(file.extension().string());
    found_.last_plate = std::max(found_.last_plate, plate_in_file_name(file.filename().string()));
    if (other_spreadsheets.contains(extension))
      refuse(
          "{}: atl cannot read {} files, and this one may hold results; save it as .xlsx or CSV and move the "
          "original out of this folder",
          file.string(), extension);
    if (fs::is_symlink(file) && !fs::exists(file)) refuse("{}: the link leads nowhere", file.string());
    if (fs::is_regular_file(file) && tables.contains(extension)) return read_sheets(file, parse(file));
    if (fs::is_regular_file(file) && extension == ".txt") return read_text(file);
    remarks_.push_back(fmt::format("{}: not read, as it is not a CSV or .xlsx file", file.string()));
  }

  plate_files take() { return std::move(found_); }

 private:
  [[nodiscard]] std::vector<table> parse(const fs::path& file) const {
    return parse_tables(read_file(file, limits::file_bytes), file,
                        headings_for(books_, {"plate", "well", config_.outcome.name}));
  }

  /// A .txt file may be Excel's tab-separated text, or somebody's notes.
  void read_text(const fs::path& file) {
    std::vector<table> sheets;
    try {
      sheets = parse(file);
    } catch (const input_error& error) {
      return remarks_.push_back(fmt::format("not read: {}", error.what()));
    }
    if (sheets.front().matches() > 1) return read_sheets(file, sheets);
    remarks_.push_back(fmt::format("{}: not read, as it has no table of results", file.string()));
  }

  [[nodiscard]] bool holds_results(const table& sheet) const {
    const auto has_column = [&](const level_book& book) { return sheet.find(book.name()).has_value(); };
    return sheet.find(config_.outcome.name) &&
           (sheet.find("well") || std::ranges::all_of(books_, has_column));
  }

  void read_sheets(const fs::path& file, const std::vector<table>& sheets) {
    if (std::ranges::none_of(sheets, [&](const table& sheet) { return holds_results(sheet); })) {
      const auto& closest = *std::ranges::max_element(sheets, {}, &table::matches);
      std::ignore = closest.require(config_.outcome.name);
      std::vector<std::string> missing;
      for (const auto& book : books_)
        if (!closest.find(book.name())) missing.push_back(book.name());
      refuse(R"({}: results need the columns "plate" and "well", or else every factor, but there is no {})",
             closest.origin(), list_of(missing));
    }
    for (const auto& sheet : sheets) {
      if (holds_results(sheet)) {
        read_sheet(file, sheet);
      } else {
        remarks_.push_back(
            fmt::format("{}: not read, as it lacks {} or the columns that say which reaction it is",
                        sheet.origin(), in_quotes(config_.outcome.name)));
      }
    }
  }

  void read_sheet(const fs::path& file, const table& sheet) {
    // Results pasted beside the blank column, under "Yield (%)" say, would otherwise be passed over.
    if (std::ranges::count(sheet.headings(), fold_heading(config_.outcome.name), fold_heading) > 1)
      refuse("{}: several columns could be {}; keep the results in one and rename the others", sheet.origin(),
             in_quotes(config_.outcome.name));
    const row_reader reader(sheet, books_, sheet.require(config_.outcome.name), &config_.read_as);
    const auto plate_column = sheet.find("plate"), well_column = sheet.find("well");
    if (!plate_column && !well_column) refuse_other_locations(sheet);
    plate_sheet read{.file_name = clean_text(file.filename().string()).value_or("")};
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
      plate_row entry{
          .levels = stated_levels(reader, row), .result = reader.outcome(row), .place = sheet.place(row)};
      const auto plate = plate_column ? sheet.text(row, *plate_column) : "";
      const auto at = well_column ? sheet.text(row, *well_column) : "";
      found_.last_plate = std::max(found_.last_plate, parse_plate_number(plate).value_or(0));
      const auto is_stated = [](const auto& stated) { return stated.has_value(); };
      // An instrument's empty well, or a remark below the table.
      if (entry.result.state == well_state::pending && std::ranges::none_of(entry.levels, is_stated))
        continue;
      if (!plate.empty() || !at.empty()) entry.where = locate(plate, at, entry.place);
      read.rows.push_back(std::move(entry));
    }
    found_.sheets.push_back(std::move(read));
  }

  /// Rows under "Plate ID" and "Well ID" would count as run by hand, on top of the wells that they are.
  void refuse_other_locations(const table& sheet) const {
    for (const auto& heading : sheet.headings()) {
      const auto folded = fold_heading(heading);
      const auto is_this = [&](const level_book& book) { return fold_heading(book.name()) == folded; };
      if (folded == fold_heading(config_.outcome.name) || std::ranges::any_of(books_, is_this)) continue;
      if (names_location(folded))
        refuse(
            R"({}: if the column {} says where a reaction was, call the columns "plate" and "well"; if these )"
            "reactions were run by hand, give it another name",
            sheet.origin(), in_quotes(heading));
    }
  }

  std::vector<std::optional<stated_level>> stated_levels(const row_reader& reader, std::size_t row) {
    std::vector<std::optional<stated_level>> levels(books_.size());
    for (std::size_t f = 0; f < books_.size(); ++f) {
      if (!reader.states(row, f)) continue;
      levels[f] = books_[f].numeric() ? stated_level{.value = reader.value(row, f)}
                                      : stated_level{.named = reader.known_level(row, f, books_[f])};
    }
    return levels;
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
};

}  // namespace

plate_files read_plate_files(const fs::path& folder, const settings& config, std::span<level_book> books,
                             notes& remarks) {
  if (!fs::exists(fs::symlink_status(folder))) return {};
  if (!fs::is_directory(folder)) refuse("{} must be a folder", folder.string());
  std::set<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder))
    if (!is_litter(entry.path().filename().string())) files.insert(entry.path());
  plate_reader reader(config, books, remarks);
  for (const auto& file : files) reader.read(file);
  return reader.take();
}

}  // namespace atl::cli

#include "screen/screen.hpp"

#include <algorithm>
#include <unordered_map>

#include "screen/class_names.hpp"
#include "screen/column_roles.hpp"
#include "screen/named_outcome.hpp"
#include "screen/rows.hpp"
#include "table/limits.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

namespace fs = std::filesystem;

struct spelling {
  std::string_view text;
  std::size_t first_row = 0;
  std::size_t count = 0;
};

/// The distinct cells of a column in the rows that have an outcome, in the order of the file.
std::vector<spelling> spellings_in(const table& rows, std::size_t column, const screen_options& options) {
  const auto outcome = rows.require(options.outcome);
  std::vector<spelling> found;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const auto result = rows.at(row, outcome).text;
    const auto word = options.read_as.meanings.find(fold(result));
    if (result.empty() || state_named(result) ||
        (word != options.read_as.meanings.end() && word->second.state != well_state::done))
      continue;
    const auto text = rows.text(row, column);
    const auto [entry, added] = positions.try_emplace(text, found.size());
    if (added) found.push_back({text, row});
    ++found[entry->second].count;
  }
  if (found.size() > limits::levels)
    refuse("{}: {} has more than the limit of {} levels", rows.origin(), rows.headings()[column],
           limits::levels);
  return found;
}

/// A numeric column in which values hardly recur would give the answer away, or only add noise.
void check_is_factor(const table& rows, std::size_t column, std::span<const spelling> cells,
                     const std::string& outcome) {
  constexpr std::size_t many_singles = 5, many_values = 20, rows_per_value = 4;
  std::size_t singles = 0, results = 0;
  for (const auto& each : cells) {
    results += each.count;
    if (says_missing(each.text)) continue;
    if (!number_reader::is_number({split_marks(each.text).digits})) return;
    singles += each.count == 1 ? 1 : 0;
  }
  const auto& heading = rows.headings()[column];
  if ((singles >= many_singles && rows_per_value * singles > results) ||
      (cells.size() >= many_values && rows_per_value * cells.size() > results) ||
      is_outcome_heading(heading, outcome))
    refuse("{}: column {} looks like an index or a second outcome; name the factors with --factors",
           rows.origin(), in_quotes(heading));
}

/// By heading, so that neither the order of the columns nor that of --factors matters.
std::vector<std::size_t> factor_columns(const table& rows, const screen_options& options, notes& remarks) {
  const auto outcome = rows.require(options.outcome);
  const auto group = options.group_by.empty() ? outcome : rows.require(options.group_by);
  std::vector<std::size_t> columns;
  fault_list faults;
  for (const auto& name : options.factors) {
    const auto column = rows.require(name);
    if (column == outcome) refuse("{} cannot be both the outcome and a factor", in_quotes(name));
    if (std::ranges::count(columns, column) != 0) refuse("--factors names {} twice", in_quotes(name));
    columns.push_back(column);
  }
  for (std::size_t column = 0; options.factors.empty() && column < rows.headings().size(); ++column) {
    const auto& heading = rows.headings()[column];
    if (heading.empty() || column == outcome || column == group || columns.size() > limits::factors) continue;
    if (is_notes_heading(heading)) {
      remarks.push_back(fmt::format("{}: not used as a factor", heading));
      continue;
    }
    faults.attempt([&] {
      check_is_factor(rows, rows.require(heading), spellings_in(rows, column, options), options.outcome);
    });
    columns.push_back(column);
  }
  faults.raise();
  if (columns.empty()) refuse("{}: there is no column to use as a factor", rows.origin());
  if (columns.size() > limits::factors)
    refuse("{}: more than the limit of {} factors; name them with --factors", rows.origin(), limits::factors);
  std::ranges::sort(columns, {}, [&](std::size_t column) {
    return std::pair(fold_heading(rows.headings()[column]), rows.headings()[column]);
  });
  return columns;
}

/// The file `heading`.csv or .xlsx among the reagent tables, in any letter case.
std::optional<fs::path> find_reagent_table(const screen_options& options, const std::string& heading) {
  const auto folder = options.reagents.empty() ? options.file.parent_path() : options.reagents;
  std::vector<fs::path> fits;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    auto file = folder / entry.path().filename();
    if (fold_heading(file.stem().string()) != fold_heading(heading)) continue;
    if (fold(file.extension().string()) != ".csv" && !is_workbook(file)) continue;
    if (fs::equivalent(file, options.file, unreadable)) continue;
    if (file.filename() == heading + ".csv") return file;
    fits.push_back(file);
  }
  std::ranges::sort(fits);
  if (fits.size() > 1)
    refuse("both {} and {} could be the table of {}; keep one", fits[0].string(), fits[1].string(), heading);
  return fits.empty() ? std::nullopt : std::optional(fits[0]);
}

/// Keeps one of the spellings that differ only in case and spaces, if it is clear that the others are slips.
void drop_slips(std::vector<spelling>& cells, const table& rows, const std::string& heading, notes& remarks) {
  const auto without_spaces = [](std::string_view text) {
    std::string letters(text);
    std::erase(letters, ' ');
    return letters;
  };
  std::ranges::sort(cells, [](const auto& a, const auto& b) {
    return std::tie(b.count, a.text) < std::tie(a.count, b.text);
  });
  std::unordered_map<std::string, spelling> usual;
  std::vector<spelling> kept;
  for (const auto& each : cells) {
    const auto [entry, added] = usual.try_emplace(fold(each.text), each);
    const auto& common = entry->second;
    if (added) {
      kept.push_back(each);
    } else if (2 * each.count <= common.count || without_spaces(each.text) == without_spaces(common.text)) {
      remarks.push_back(
          fmt::format("{}: read {} as {}", heading, in_quotes(each.text), in_quotes(common.text)));
    } else {
      refuse(
          "{}: {} {} differs only in case from {} at {}. If they are one level, spell them alike; if not, "
          "list both in a reagent table {}.csv",
          rows.place(each.first_row), heading, in_quotes(each.text), in_quotes(common.text),
          rows.place(common.first_row), heading);
    }
  }
  cells = std::move(kept);
}

/// Whether the cells are numbers, with or without a unit. Numbers with gaps are an error, unless
/// `gaps_allowed`.
bool holds_quantities(const table& rows, std::size_t column, std::span<const spelling> cells,
                      bool gaps_allowed) {
  std::size_t numbers = 0;
  for (const auto& each : cells) {
    const auto [digits, unit, side] = split_marks(each.text);
    // Without a space, "3h" and "3g" are the labels of compounds.
    const bool is_label =
        !unit.empty() && digits.size() + unit.size() == each.text.size() && !unit.starts_with("°");
    if (side == 0 && !is_label && number_reader::is_number({digits})) {
      ++numbers;
    } else if (!says_missing(each.text)) {
      return false;
    }
  }
  if (numbers == cells.size()) return true;
  if (numbers < 2 || gaps_allowed) return false;
  fault_list faults;
  for (const auto& each : cells)
    if (says_missing(each.text))
      faults.add(
          fmt::format("{}: {} stands in {} of a column of numbers. Fill in the number or delete the row; if "
                      "the numbers are only labels, use --features one-hot",
                      rows.place(each.first_row, column),
                      each.text.empty() ? "a blank" : in_quotes(each.text), count_of(each.count, "row")));
  faults.raise();
  return false;
}

level_book book_for(const table& rows, std::size_t column, const screen_options& options, notes& remarks) {
  const auto& heading = rows.headings()[column];
  const bool is_smiles = fold_heading(heading) == "smiles";
  if (const auto file = is_smiles ? std::nullopt : find_reagent_table(options, heading))
    return {heading,
            read_reagent_table(*file, {.kind = options.features, .is_preference = true, .factor = heading})};

  auto cells = spellings_in(rows, column, options);
  // Numbers under a heading such as "ligand id" are labels.
  const bool labels = options.features == feature_kind::one_hot || is_index_heading(heading);
  if (holds_quantities(rows, column, cells, labels))
    return {heading, std::span<const double>{}, labels ? feature_kind::one_hot : feature_kind::descriptors};
  if (const auto blank = std::ranges::find(cells, "", &spelling::text); blank != cells.end())
    remarks.push_back(fmt::format("{}: blank in {}, which counts as a level of its own", heading,
                                  count_of(blank->count, "row")));

  reagent_table own{.origin = rows.origin(), .names_are_smiles = is_smiles_heading(heading)};
  if (is_smiles ? options.features != feature_kind::one_hot
                : own.names_are_smiles && options.features == feature_kind::smiles)
    own.kind = feature_kind::smiles;
  if (!own.names_are_smiles) drop_slips(cells, rows, heading, remarks);
  for (const auto& each : cells)
    own.reagents.push_back({.name = std::string(each.text),
                            .smiles = std::string(own.names_are_smiles ? each.text : ""),
                            .place = rows.place(each.first_row)});
  return {heading, std::move(own)};
}

}  // namespace

loaded_screen load_screen(const screen_options& options, const execution& run) {
  if (!options.reagents.empty() && !fs::is_directory(options.reagents))
    refuse("--reagents: {} is not a folder", options.reagents.string());
  auto expected = options.factors;
  expected.push_back(options.outcome);
  const auto rows = read_table(options.file, expected, {.sheet = options.sheet}, "name one with --sheet");
  notes remarks;
  rows.note_hidden(remarks);
  std::vector<level_book> books;
  for (const auto column : factor_columns(rows, options, remarks))
    books.push_back(book_for(rows, column, options, remarks));

  // The candidates are the screen's rows, whatever a reagent table says is available.
  for (auto& book : books)
    for (level index = 0; index < book.size(); ++index) book.set_offered(index, false);
  auto words = options.read_as;
  words.classes = classes_in(rows, rows.require(options.outcome), words, options.classes);
  const row_reader reader(rows, books, rows.require(options.outcome), &words);
  observations as_read;
  std::vector<std::size_t> rows_read;
  reaction levels(books.size());
  fault_list faults;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    faults.attempt([&] {
      const auto [state, outcome, side, label] = reader.outcome(row);
      if (state != well_state::done) return;
      for (std::size_t f = 0; f < books.size(); ++f) {
        levels[f] = reader.known_level(row, f, books[f]);
        books[f].set_offered(levels[f], true);
      }
      as_read.add(levels, {.outcome = outcome.value, .side = side});
      rows_read.push_back(row);
    });
  }
  faults.raise();
  if (as_read.empty())
    refuse("{}: there are no results in column {}", rows.origin(), in_quotes(options.outcome));
  if (as_read.size() < rows.rows())
    remarks.push_back(fmt::format("{}: left out {} without a result", rows.origin(),
                                  count_of(rows.rows() - as_read.size(), "row")));

  std::vector<observations> sources;
  sources.reserve(options.sources.size());
  for (const auto& file : options.sources)
    sources.push_back(read_source({.file = file, .outcome = options.outcome}, books, words, remarks));

  finished_factors finished(books, options.fingerprint, run);
  remarks.insert(remarks.end(), finished.remarks.begin(), finished.remarks.end());
  for (auto& source : sources) source = renumber(source, finished);
  for (std::size_t f = 0; f < books.size(); ++f)
    remarks.push_back(fmt::format("{}: {}", books[f].name(), finished.details[f].encoding));

  observations results;
  for (std::size_t i = 0; i < as_read.size(); ++i)
    results.add(finished.renumber(as_read.reactions()[i]), as_read[i]);
  const auto order = results.by_reaction();
  const auto declared = with_named_range(
      {.name = options.outcome, .minimize = options.minimize, .classes = words.classes}, results.outcomes());
  declared.validate();
  remarks.push_back(describe(propose(declared, results)));
  loaded_screen loaded{.data = {.factors = std::move(finished.factors),
                                .rows = results.select(order),
                                .sources = std::move(sources),
                                .outcome = declared},
                       .details = std::move(finished.details),
                       .remarks = std::move(remarks)};
  const auto group = options.group_by.empty() ? std::nullopt : rows.find(options.group_by);
  for (const auto i : order) {
    loaded.file_rows.push_back(rows_read[i]);
    if (group) loaded.groups.emplace_back(rows.text(rows_read[i], *group));
  }
  return loaded;
}

}  // namespace atl::cli

#include "screen/rows.hpp"

#include <algorithm>
#include <cmath>

#include "screen/class_names.hpp"
#include "table/limits.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

std::vector<std::optional<std::size_t>> find_columns(const table& source, std::span<const level_book> books) {
  std::vector<std::optional<std::size_t>> columns;
  for (const auto& book : books) columns.push_back(source.find(book.name()));
  return columns;
}

std::vector<std::size_t> numeric_columns(std::span<const level_book> books,
                                         std::span<const std::optional<std::size_t>> columns,
                                         std::optional<std::size_t> outcome_column) {
  std::vector<std::size_t> numeric;
  if (outcome_column) numeric.push_back(*outcome_column);
  for (std::size_t f = 0; f < books.size(); ++f)
    if (books[f].numeric() && columns[f]) numeric.push_back(*columns[f]);
  return numeric;
}

number within_limit(number found, const table& source, std::size_t row, std::size_t column) {
  if (std::abs(found.value) > limits::magnitude)
    refuse("{}: larger than the limit of {}", source.place(row, column), limits::magnitude);
  return found;
}

level source_level(const table& rows, const row_reader& reader, std::size_t row, std::size_t f,
                   level_book& book) {
  if (!reader.column(f)) return book.not_recorded();
  const auto name = rows.text(row, *reader.column(f));
  if (book.numeric()) return says_missing(name) ? book.not_recorded() : reader.known_level(row, f, book);
  if (const auto known = book.find(name)) return *known;
  if (says_missing(name)) return book.not_recorded();
  if (const auto near = book.near_name(name))
    refuse(
        "{}: is the {} {} the same as {}? If so, spell it alike, or put it in a column \"aliases\" of the "
        "reagent table. If not, "
        "give it a row of its own there, with available = no",
        rows.place(row), book.name(), in_quotes(name), in_quotes(*near));
  return book.add_unlisted(name, rows.place(row));
}

/// A name that only the source has may be a synonym of one that it lacks.
void note_synonyms(const observations& found, std::size_t f, const level_book& book, std::size_t listed,
                   notes& remarks) {
  constexpr std::size_t most_levels = 1000;
  if (book.numeric() || listed > most_levels) return;
  const auto used = found.reactions().view().column(f);
  std::vector<std::string> absent;
  for (level index = 0; index < listed; ++index)
    if (std::ranges::find(used, index) == used.end()) absent.push_back(book.level_name(index));
  if (!absent.empty())
    remarks.back() += fmt::format(
        ". It lacks {}; a column \"aliases\" in the reagent table joins two names for one reagent",
        list_of(absent, 8));
}

[[noreturn]] void refuse_word(std::string_view word, const std::string& place, const outcome_words& known) {
  if (known.from_options)
    refuse(
        "{0}: {1} is not a number. Correct it, leave the cell blank, or say what it means:\n"
        "  --read-as {1}=0     if no product was detected\n  --read-as {1}=lost  if it was not determined",
        place, in_quotes(word));
  std::string line = "read_as = { ";
  for (const auto& [other, meaning] : known.meanings)
    line += fmt::format(
        "{} = {}, ", in_quotes(other),
        meaning.state == well_state::done && meaning.side == 0 ? meaning.text() : in_quotes(meaning.text()));
  refuse(
      "{0}: {1} is not a number, \"lost\" or \"skip\". Correct it, or say what it means with one line at the "
      "top of campaign.toml{2}:\n  {3}{1} = 0 }}       # if no product was detected\n"
      "  {3}{1} = \"lost\" }}  # if it was not determined",
      place, in_quotes(word), known.meanings.empty() ? "" : ", in place of the present read_as", line);
}

}  // namespace

std::string reading::text() const {
  if (!label.empty()) return label;
  if (state == well_state::done) return (side > 0 ? ">" : side < 0 ? "<" : "") + format_number(outcome.value);
  return state == well_state::lost ? "lost" : "skip";
}

std::optional<well_state> state_named(std::string_view word) {
  const auto folded = fold(word);
  if (folded == "lost") return well_state::lost;
  if (folded == "skip" || folded == "skipped") return well_state::skipped;
  return std::nullopt;
}

void define_word(outcome_words& words, const std::string& word, const std::string& meaning,
                 const std::string& place) {
  if (word.empty() || state_named(word) || number_reader::is_number({word}))
    refuse("{}: {} already has a meaning", place, in_quotes(word));
  reading read{state_named(meaning).value_or(well_state::done)};
  if (read.state == well_state::done) {
    const auto marked = split_marks(meaning);
    const auto value = parse_number(marked.digits);
    if (!value || !marked.unit.empty() || std::abs(value->value) > limits::magnitude)
      refuse(
          R"({}: {} must be a number, a bound such as "<1", "lost" or "skip"; a word with points in it needs quotes: "n.d." = 0)",
          place, in_quotes(word));
    read.outcome.value = value->value;
    read.side = marked.side;
  }
  // Marked as a percentage, since it is on the campaign's scale whatever the rest of its plate is.
  read.outcome.percent = true;
  if (!words.meanings.try_emplace(fold(word), read).second)
    refuse("{}: read_as defines {} twice", place, in_quotes(word));
}

row_reader::row_reader(const table& source, std::span<const level_book> books,
                       std::optional<std::size_t> outcome_column, const outcome_words* words)
    : source_(source),
      columns_(find_columns(source, books)),
      outcome_column_(outcome_column),
      words_(words),
      numbers_(source, numeric_columns(books, columns_, outcome_column)) {}

bool row_reader::states(std::size_t row, std::size_t factor) const {
  return columns_[factor] && !source_.at(row, *columns_[factor]).blank();
}

/// Whether any number in the column lies within those on offer, as it would if they had the same unit.
bool row_reader::reaches_listed(std::size_t column, const level_book& book) const {
  if (book.listed_values().empty()) return true;
  const auto [known, added] = reaches_listed_.try_emplace(column, false);
  const auto [low, high] = std::ranges::minmax(book.listed_values());
  for (std::size_t row = 0; added && !known->second && row < source_.rows(); ++row) {
    const auto found = numbers_.find(row, column, split_marks(source_.at(row, column).text).digits);
    known->second = found && found->value >= low && found->value <= high;
  }
  return known->second;
}

number row_reader::value(std::size_t row, std::size_t factor, level_book& book) const {
  const auto column = *columns_[factor];
  const auto marked = split_marks(source_.text(row, column));
  const auto found =
      marked.unit.empty() || marked.side != 0 ? std::nullopt : numbers_.find(row, column, marked.digits);
  if (found) {
    book.use_unit(marked.unit, source_.place(row, column));
    if (!reaches_listed(column, book))
      refuse(
          "{}: these numbers lie outside those in campaign.toml, so {} may be another unit; write them in "
          "its unit, as bare numbers",
          source_.place(row, column), in_quotes(marked.unit));
  }
  return within_limit(found ? *found : numbers_.require(row, column), source_, row, column);
}

level row_reader::known_level(std::size_t row, std::size_t factor, level_book& book) const {
  if (book.numeric()) return book.add(value(row, factor, book).value);
  const auto name = source_.text(row, *columns_[factor]);
  const auto known = book.find(name);
  if (!known) book.refuse_name(name, source_.place(row));
  return *known;
}

reading row_reader::class_in(std::size_t row) const {
  const auto text = source_.at(row, *outcome_column_).text;
  const auto& classes = words_->classes;
  // Marked as a percentage, so that no position is taken for a fraction and scaled.
  if (const auto found = class_named(classes, text))
    return {well_state::done, {.value = static_cast<double>(*found), .percent = true}, 0, classes[*found]};
  const auto word = words_->meanings.find(fold(text));
  if (word != words_->meanings.end() && word->second.state != well_state::done) return word->second;
  refuse(R"({}: {} is not one of the classes {}, nor "lost" or "skip")", source_.place(row, *outcome_column_),
         in_quotes(text), list_of(classes, 12));
}

reading row_reader::outcome(std::size_t row) const {
  if (!outcome_column_) return {};
  const auto column = *outcome_column_;
  const auto [text, kind] = source_.at(row, column);
  if (text.empty()) return {};
  if (const auto state = state_named(text)) return {*state};
  if (words_ && !words_->classes.empty()) return class_in(row);
  if (words_ && kind != cell_kind::date)
    if (const auto word = words_->meanings.find(fold(text)); word != words_->meanings.end())
      return word->second;
  const auto marked = split_marks(source_.text(row, column));
  if (const auto found = marked.unit.empty() ? numbers_.find(row, column, marked.digits) : std::nullopt)
    return {well_state::done, within_limit(*found, source_, row, column), marked.side};
  if (!marked.unit.empty() && number_reader::is_number({marked.digits}))
    refuse("{}: {} has a unit; write the outcomes as bare numbers, all in one unit",
           source_.place(row, column), in_quotes(text));
  if (looks_like_date(text))
    refuse(
        "{}: {} is not a number. If the spreadsheet turned one into a date, format the column as numbers and "
        "type it again",
        source_.place(row, column), in_quotes(text));
  refuse_word(text, source_.place(row, column), words_ ? *words_ : outcome_words{});
}

std::vector<std::string> headings_for(std::span<const level_book> books, std::vector<std::string> others) {
  std::vector<std::string> headings;
  for (const auto& book : books) headings.push_back(book.name());
  headings.insert(headings.end(), std::make_move_iterator(others.begin()),
                  std::make_move_iterator(others.end()));
  return headings;
}

std::string unlisted_note(const level_book& book, std::size_t known_before, const std::string& origin) {
  return fmt::format("{}: only in {}, so known but not offered: {}", book.name(), origin,
                     list_of(book.names_from(known_before), limits::unlisted_levels));
}

observations read_source(const source_file& source, std::span<level_book> books, const outcome_words& words,
                         notes& remarks) {
  const auto rows = read_table(
      source.file, headings_for(books, {source.outcome}), source.format,
      words.from_options ? "save the one you mean as its own file" : "name one with sheet = \"...\"");
  rows.note_hidden(remarks);
  const row_reader reader(rows, books, rows.require(source.outcome), &words);
  std::vector<std::string> missing;
  for (std::size_t f = 0; f < books.size(); ++f)
    if (!reader.column(f) && !source.fixed.contains(f)) missing.push_back(books[f].name());
  if (missing.size() == books.size())
    refuse("{}: no column is one of the factors {}", rows.origin(), list_of(missing));
  if (!missing.empty())
    remarks.push_back(fmt::format("{} has no column for {}", rows.origin(), list_of(missing)));

  std::vector<std::size_t> known_before;
  for (const auto& book : books) known_before.push_back(book.size());
  observations found;
  reaction levels(books.size());
  fault_list faults;
  std::vector<std::size_t> blanks(books.size());
  const auto read_level = [&](std::size_t row, std::size_t f) {
    const auto fixed = source.fixed.find(f);
    const bool is_fixed = fixed != source.fixed.end();
    levels[f] =
        is_fixed && !reader.states(row, f) ? fixed->second : source_level(rows, reader, row, f, books[f]);
    if (is_fixed && levels[f] != fixed->second)
      refuse("{}: the {} is {}, but campaign.toml fixes it at {}", rows.place(row), books[f].name(),
             in_quotes(books[f].level_name(levels[f])), in_quotes(books[f].level_name(fixed->second)));
    if (reader.column(f) && books[f].is_not_recorded(levels[f])) ++blanks[f];
  };
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    reading result;
    faults.attempt([&] { result = reader.outcome(row); });
    if (result.state != well_state::done) continue;
    for (std::size_t f = 0; f < books.size(); ++f) faults.attempt([&] { read_level(row, f); });
    found.add(levels, {.outcome = result.outcome.value, .side = result.side});
  }
  faults.raise();
  if (found.empty())
    refuse("{}: the source has no results in column {}", rows.origin(), in_quotes(source.outcome));
  if (found.size() < rows.rows())
    remarks.push_back(fmt::format("{}: left out {} without a result", rows.origin(),
                                  count_of(rows.rows() - found.size(), "row")));
  for (std::size_t f = 0; f < books.size(); ++f) {
    if (blanks[f] > 0)
      remarks.push_back(
          fmt::format("{}: the {} is not recorded in {}, which teach only about the other factors",
                      rows.origin(), books[f].name(), count_of(blanks[f], "row")));
    if (books[f].names_from(known_before[f]).empty()) continue;
    remarks.push_back(unlisted_note(books[f], known_before[f], rows.origin()));
    note_synonyms(found, f, books[f], known_before[f], remarks);
  }
  return found;
}

observations renumber(const observations& found, const finished_factors& factors) {
  observations renumbered;
  for (std::size_t row = 0; row < found.size(); ++row)
    renumbered.add(factors.renumber(found.reactions()[row]), found[row]);
  return renumbered.canonical();
}

}  // namespace atl::cli

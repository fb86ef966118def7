#include "screen/rows.hpp"

#include <cmath>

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
  if (book.numeric()) return name.empty() ? book.not_recorded() : reader.known_level(row, f, book);
  if (const auto known = book.find(name)) return *known;
  return name.empty() ? book.not_recorded() : book.add_unlisted(name, rows.place(row));
}

[[noreturn]] void refuse_word(std::string_view word, const std::string& place, const outcome_words& known) {
  std::string line = "read_as = { ";
  for (const auto& [other, meaning] : known)
    line += fmt::format("{} = {}, ", in_quotes(other),
                        meaning.state == well_state::done ? meaning.text() : in_quotes(meaning.text()));
  refuse(
      "{0}: {1} is not a number, \"lost\" or \"skip\". Correct it, or say what it means with one line at the "
      "top of campaign.toml{2}:\n  {3}{1} = 0 }}       # if no product was detected\n"
      "  {3}{1} = \"lost\" }}  # if it was not determined",
      place, in_quotes(word), known.empty() ? "" : ", in place of the present read_as", line);
}

}  // namespace

std::string reading::text() const {
  if (state == well_state::done) return format_number(outcome.value);
  return state == well_state::lost ? "lost" : "skip";
}

std::optional<well_state> state_named(std::string_view word) {
  const auto folded = fold(word);
  if (folded == "lost") return well_state::lost;
  if (folded == "skip" || folded == "skipped") return well_state::skipped;
  return std::nullopt;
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

number row_reader::value(std::size_t row, std::size_t factor) const {
  return within_limit(numbers_.require(row, *columns_[factor]), source_, row, *columns_[factor]);
}

level row_reader::known_level(std::size_t row, std::size_t factor, level_book& book) const {
  if (book.numeric()) return book.add(value(row, factor).value);
  const auto name = source_.text(row, *columns_[factor]);
  const auto known = book.find(name);
  if (!known) book.refuse_name(name, source_.place(row));
  return *known;
}

reading row_reader::outcome(std::size_t row) const {
  if (!outcome_column_) return {};
  const auto column = *outcome_column_;
  const auto [text, kind] = source_.at(row, column);
  if (text.empty()) return {};
  if (const auto state = state_named(text)) return {*state};
  if (words_ && kind != cell_kind::date)
    if (const auto word = words_->find(fold(text)); word != words_->end()) return word->second;
  if (const auto found = numbers_.find(row, column))
    return {well_state::done, within_limit(*found, source_, row, column)};
  if (looks_like_date(text))
    refuse(
        "{}: {} is not a number. If the spreadsheet turned one into a date, format the column as numbers and "
        "type it again",
        source_.place(row, column), in_quotes(text));
  if (!words_)
    refuse("{}: {} is not a number; write a number, or leave the cell blank if there is no result",
           source_.place(row, column), in_quotes(text));
  refuse_word(text, source_.place(row, column), *words_);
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

observations read_source(const source_file& source, std::span<level_book> books, const outcome_words* words,
                         notes& remarks) {
  const auto rows =
      read_table(source.file, headings_for(books, {source.outcome}), source.sheet,
                 words ? "name one with sheet = \"...\"" : "save the one you mean as its own file");
  const row_reader reader(rows, books, rows.require(source.outcome), words);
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
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const auto [state, outcome] = reader.outcome(row);
    if (state != well_state::done) continue;
    for (std::size_t f = 0; f < books.size(); ++f) {
      const auto fixed = source.fixed.find(f);
      const bool is_fixed = fixed != source.fixed.end();
      levels[f] =
          is_fixed && !reader.states(row, f) ? fixed->second : source_level(rows, reader, row, f, books[f]);
      if (is_fixed && levels[f] != fixed->second)
        refuse("{}: the {} is {}, but campaign.toml fixes it at {}", rows.place(row), books[f].name(),
               in_quotes(books[f].level_name(levels[f])), in_quotes(books[f].level_name(fixed->second)));
    }
    found.add(levels, {.outcome = outcome.value});
  }
  if (found.empty())
    refuse("{}: the source has no results in column {}", rows.origin(), in_quotes(source.outcome));
  if (found.size() < rows.rows())
    remarks.push_back(fmt::format("{}: left out {} without a result", rows.origin(),
                                  count_of(rows.rows() - found.size(), "row")));
  for (std::size_t f = 0; f < books.size(); ++f)
    if (!books[f].names_from(known_before[f]).empty())
      remarks.push_back(unlisted_note(books[f], known_before[f], rows.origin()));
  return found;
}

observations renumber(const observations& found, const finished_factors& factors) {
  observations renumbered;
  for (std::size_t row = 0; row < found.size(); ++row)
    renumbered.add(factors.renumber(found.reactions()[row]), found[row]);
  return renumbered.canonical();
}

}  // namespace atl::cli

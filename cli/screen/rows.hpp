#pragma once

#include <atl/outcome/observations.hpp>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "screen/level_book.hpp"
#include "table/messages.hpp"
#include "table/number.hpp"
#include "table/table.hpp"

namespace atl::cli {

enum class well_state { pending, done, lost, skipped };

/// What an outcome cell says.
struct reading {
  well_state state = well_state::pending;
  number outcome;        ///< Only if it is done.
  std::int8_t side = 0;  ///< As in `atl::result`.
  std::string label{};   ///< The name of its class, if it has one.

  /// Whether the two are equal, or one is a rounded copy of the other.
  [[nodiscard]] bool agrees_with(const reading& other) const {
    return state == other.state && side == other.side && outcome.agrees_with(other.outcome);
  }
  /// The number, bound or class, "lost" or "skip". Not for a pending well.
  [[nodiscard]] std::string text() const;
};

/// What words such as "n.d." stand for.
struct outcome_words {
  std::map<std::string, reading> meanings;  ///< By folded spelling.
  bool from_options = false;                ///< Whether `--read-as` defines them, and not campaign.toml.
  std::vector<std::string>
      classes{};  ///< If there are any, a result is one of these, and reads as its position.
};

/// The state that "lost" or "skip" names.
std::optional<well_state> state_named(std::string_view word);

/// Defines what `word` means: a number, a bound such as "<1", "lost" or "skip". `place` is for messages.
void define_word(outcome_words& words, const std::string& word, const std::string& meaning,
                 const std::string& place);

/// Reads the levels and the outcome from rows of a table, which must outlive it.
class row_reader {
 public:
  /// A factor may lack a column.
  row_reader(const table& source, std::span<const level_book> books,
             std::optional<std::size_t> outcome_column, const outcome_words* words);

  [[nodiscard]] const std::optional<std::size_t>& column(std::size_t factor) const {
    return columns_[factor];
  }
  /// Whether the row says anything about the factor.
  [[nodiscard]] bool states(std::size_t row, std::size_t factor) const;
  /// The value of a numeric factor, which may have a unit.
  [[nodiscard]] number value(std::size_t row, std::size_t factor, level_book& book) const;
  /// The level of a factor. An unknown name is an error; a new number becomes a level that is not offered.
  level known_level(std::size_t row, std::size_t factor, level_book& book) const;
  [[nodiscard]] reading outcome(std::size_t row) const;

 private:
  [[nodiscard]] reading class_in(std::size_t row) const;
  [[nodiscard]] bool reaches_listed(std::size_t column, const level_book& book) const;

  const table& source_;
  std::vector<std::optional<std::size_t>> columns_;
  std::optional<std::size_t> outcome_column_;
  const outcome_words* words_;
  number_reader numbers_;
  mutable std::map<std::size_t, bool> reaches_listed_;  ///< By column, once it is known.
};

/// The names of the factors, followed by `others`: the headings to look for in a table.
std::vector<std::string> headings_for(std::span<const level_book> books,
                                      std::vector<std::string> others = {});

/// Lists the levels that the file `origin` added to a book that had `known_before` levels.
std::string unlisted_note(const level_book& book, std::size_t known_before, const std::string& origin);

/// An earlier screen to learn from.
struct source_file {
  std::filesystem::path file;
  table_format format;
  std::string outcome;
  std::map<std::size_t, level> fixed;  ///< By factor: the level that all its rows had.
};

/// The results in a source, in the levels of `books`, which gain the levels that only the source has.
observations read_source(const source_file& source, std::span<level_book> books, const outcome_words& words,
                         notes& remarks);

/// `found` in the levels of the finished factors, in an order that depends on its content alone.
observations renumber(const observations& found, const finished_factors& factors);

}  // namespace atl::cli

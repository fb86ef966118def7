#include "campaign/reconcile.hpp"

#include <algorithm>
#include <map>

#include "table/text.hpp"

namespace atl::cli {
namespace {

std::string as_text(const stated_level& stated, const level_book& book) {
  return book.numeric() ? format_number(stated.value.value) : in_quotes(book.level_name(stated.named));
}

level level_of(const stated_level& stated, level_book& book) {
  return book.numeric() ? book.add(stated.value.value) : stated.named;
}

/// The rows that speak of one well.
class well_rows {
 public:
  void add(const plate_row& row, std::size_t sheet) { rows_.push_back({&row, sheet}); }

  [[nodiscard]] experiment merge(std::span<level_book> books) const {
    experiment merged{.where = rows_.front().row->where};
    for (std::size_t f = 0; f < books.size(); ++f) merged.levels.push_back(merge_level(f, books));
    const auto result = merge_result();
    merged.state = result.state;
    merged.outcome = result.outcome.value;
    return merged;
  }

 private:
  struct entry {
    const plate_row* row;
    std::size_t sheet;
  };

  /// The most precise of the values that `value_of` finds, after checking that the others agree with it.
  template <class ValueOf, class Agree, class Describe>
  [[nodiscard]] const plate_row* most_precise(std::string_view what, ValueOf value_of, Agree agree,
                                              Describe shown) const {
    const entry* best = nullptr;
    for (const auto& each : rows_)
      if (value_of(*each.row) && (!best || value_of(*each.row)->step < value_of(*best->row)->step))
        best = &each;
    if (!best) return nullptr;
    for (const auto& each : rows_) {
      if (!value_of(*each.row)) continue;
      // Only a copy can be a rounding: one sheet that differs from itself holds two measurements.
      const bool same_digits = value_of(*each.row)->value == value_of(*best->row)->value;
      if (agree(*each.row, *best->row) && (same_digits || each.sheet != best->sheet)) continue;
      refuse(
          "{} has two different {}: {} at {}, and {} at {}. Correct one; a repeat run by hand needs a row "
          "without plate and well",
          each.row->where->name(), what, shown(*best->row), best->row->place, shown(*each.row),
          each.row->place);
    }
    return best->row;
  }

  [[nodiscard]] level merge_level(std::size_t f, std::span<level_book> books) const {
    const auto* const best = most_precise(
        "levels of " + books[f].name(),
        [&](const plate_row& row) { return row.levels[f] ? &row.levels[f]->value : nullptr; },
        [&](const plate_row& a, const plate_row& b) { return a.levels[f]->agrees_with(*b.levels[f]); },
        [&](const plate_row& row) { return as_text(*row.levels[f], books[f]); });
    if (best) return level_of(*best->levels[f], books[f]);
    const auto& first = *rows_.front().row;
    refuse(
        "{}: no row in any file gives the factor {} for {}; check the plate and the well, or add that column",
        first.place, in_quotes(books[f].name()), first.where->name());
  }

  [[nodiscard]] reading merge_result() const {
    const auto* const best = most_precise(
        "outcomes",
        [](const plate_row& row) {
          return row.result.state != well_state::pending ? &row.result.outcome : nullptr;
        },
        [](const plate_row& a, const plate_row& b) {
          return a.result.state == b.result.state && a.result.outcome.agrees_with(b.result.outcome);
        },
        [](const plate_row& row) { return row.result.text(); });
    return best ? best->result : reading{};
  }

  std::vector<entry> rows_;
};

using by_value = std::multimap<double, number>;

/// Removes and returns the outcome in `known` that `outcome` is a copy of.
std::optional<number> take_match(by_value& known, const number& outcome, bool exactly) {
  const auto above = known.lower_bound(outcome.value);
  for (const auto near : {above == known.begin() ? known.end() : std::prev(above), above}) {
    if (near == known.end()) continue;
    const auto match = near->second;
    if (exactly ? match.value != outcome.value : !match.agrees_with(outcome)) continue;
    known.erase(near);
    return match.step <= outcome.step ? match : outcome;
  }
  return std::nullopt;
}

/// Adds to `known` those of one sheet's outcomes that are not copies. Equal ones pair off before rounded
/// ones.
void unite(by_value& known, std::vector<number> outcomes) {
  by_value united;
  for (const bool exactly : {true, false}) {
    std::erase_if(outcomes, [&](const number& outcome) {
      const auto match = take_match(known, outcome, exactly);
      if (match) united.emplace(match->value, *match);
      return match.has_value();
    });
  }
  for (const auto& outcome : outcomes) united.emplace(outcome.value, outcome);
  known.merge(united);
}

std::size_t count_in(const std::vector<reading>& results, well_state state) {
  return static_cast<std::size_t>(std::ranges::count(results, state, &reading::state));
}

/// What each sheet says about one reaction that was run by hand.
class hand_rows {
 public:
  void add(const reading& result, std::size_t sheet) { by_sheet_[sheet].push_back(result); }

  void merge(const reaction& levels, std::vector<experiment>& experiments) const {
    const auto before = experiments.size();
    for (const auto& entry : united_outcomes())
      experiments.push_back({.levels = levels, .state = well_state::done, .outcome = entry.first});
    std::size_t lost = 0, skipped = 0, rows = 0;
    for (const auto& [sheet, results] : by_sheet_) {
      lost = std::max(lost, count_in(results, well_state::lost));
      skipped = std::max(skipped, count_in(results, well_state::skipped));
      rows = std::max(rows, results.size());
    }
    experiments.insert(experiments.end(), lost, {.levels = levels, .state = well_state::lost});
    experiments.insert(experiments.end(), skipped, {.levels = levels, .state = well_state::skipped});
    // A filled cell in one file beats a blank in another, so only the rows left over are pending.
    if (experiments.size() < before + rows) experiments.resize(before + rows, {.levels = levels});
  }

 private:
  [[nodiscard]] by_value united_outcomes() const {
    const auto key = [](const number& outcome) { return std::pair(outcome.value, outcome.step); };
    std::vector<std::vector<number>> sheets;
    for (const auto& [sheet, results] : by_sheet_) {
      auto& outcomes = sheets.emplace_back();
      for (const auto& result : results)
        if (result.state == well_state::done) outcomes.push_back(result.outcome);
      std::ranges::sort(outcomes, {}, key);
    }
    // By content, so that the names of the files do not matter.
    std::ranges::sort(sheets, [&](const auto& a, const auto& b) {
      return std::ranges::lexicographical_compare(a, b, {}, key, key);
    });
    by_value known;
    for (auto& outcomes : sheets) unite(known, std::move(outcomes));
    return known;
  }

  std::map<std::size_t, std::vector<reading>> by_sheet_;
};

reaction hand_reaction(const plate_row& row, std::span<level_book> books) {
  reaction levels;
  for (std::size_t f = 0; f < books.size(); ++f) {
    if (!row.levels[f])
      refuse("{}: the row has no plate and well, so it was run by hand and needs its {}", row.place,
             books[f].name());
    levels.push_back(level_of(*row.levels[f], books[f]));
  }
  return levels;
}

}  // namespace

std::vector<experiment> reconcile(std::span<const plate_sheet> sheets, std::span<level_book> books) {
  std::map<plate_well, well_rows> wells;
  std::map<reaction, hand_rows> by_hand;
  for (std::size_t sheet = 0; sheet < sheets.size(); ++sheet) {
    for (const auto& row : sheets[sheet].rows) {
      if (row.where) {
        wells[*row.where].add(row, sheet);
      } else {
        by_hand[hand_reaction(row, books)].add(row.result, sheet);
      }
    }
  }
  std::vector<experiment> experiments;
  experiments.reserve(wells.size());
  for (const auto& [where, rows] : wells) experiments.push_back(rows.merge(books));
  for (const auto& [levels, rows] : by_hand) rows.merge(levels, experiments);
  return experiments;
}

}  // namespace atl::cli

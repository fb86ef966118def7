#include "campaign/reconcile.hpp"

#include <algorithm>
#include <map>

#include "campaign/hand_rows.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

std::string as_text(const stated_level& stated, const level_book& book) {
  return book.numeric() ? format_number(stated.value.value) : in_quotes(book.level_name(stated.named));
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
    merged.side = result.side;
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
    if (best) return best->levels[f]->in(books[f]);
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
        [](const plate_row& a, const plate_row& b) { return a.result.agrees_with(b.result); },
        [](const plate_row& row) { return row.result.text(); });
    return best ? best->result : reading{};
  }

  std::vector<entry> rows_;
};

}  // namespace

std::vector<experiment> reconcile(std::span<const plate_sheet> sheets, std::span<level_book> books,
                                  notes& remarks) {
  std::map<plate_well, well_rows> wells;
  for (std::size_t sheet = 0; sheet < sheets.size(); ++sheet)
    for (const auto& row : sheets[sheet].rows)
      if (row.where) wells[*row.where].add(row, sheet);
  auto by_hand = hand_experiments(sheets, books, remarks);
  std::vector<experiment> experiments;
  fault_list faults;
  for (const auto& entry : wells) faults.attempt([&] { experiments.push_back(entry.second.merge(books)); });
  faults.raise();
  std::ranges::move(by_hand, std::back_inserter(experiments));
  return experiments;
}

}  // namespace atl::cli

#include "campaign/hand_rows.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "table/text.hpp"

namespace atl::cli {
namespace {

struct hand_result {
  reaction levels;
  reading result;

  [[nodiscard]] auto key() const {
    return std::tie(levels, result.state, result.side, result.outcome.value, result.outcome.step);
  }
};

/// The filled rows of one sheet, sorted.
struct hand_sheet {
  std::string file_name;
  std::vector<hand_result> results;
};

reaction hand_reaction(const plate_row& row, std::span<level_book> books) {
  reaction levels;
  for (std::size_t f = 0; f < books.size(); ++f) {
    if (!row.levels[f])
      refuse("{}: the row has no plate and well, so it was run by hand and needs its {}", row.place,
             books[f].name());
    levels.push_back(row.levels[f]->in(books[f]));
  }
  return levels;
}

/// For each result of `sheet`, its twin in `original`, if it has one. Equal ones pair off before rounded
/// ones.
std::vector<hand_result*> twins_in(hand_sheet& original, const hand_sheet& sheet) {
  std::vector<hand_result*> twins(sheet.results.size());
  std::vector<bool> taken(original.results.size());
  for (const bool exactly : {true, false}) {
    for (std::size_t i = 0; i < twins.size(); ++i) {
      const auto& [levels, result] = sheet.results[i];
      for (auto& other : std::ranges::equal_range(original.results, levels, {}, &hand_result::levels)) {
        if (twins[i]) break;
        const auto at = static_cast<std::size_t>(&other - original.results.data());
        if (taken[at] || !other.result.agrees_with(result) ||
            (exactly && other.result.outcome.value != result.outcome.value))
          continue;
        taken[at] = true;
        twins[i] = &other;
      }
    }
  }
  return twins;
}

/// If `sheet` is a copy of all or part of `original`, gives that its further digits and returns true.
bool absorb(hand_sheet& original, const hand_sheet& sheet) {
  const auto twins = twins_in(original, sheet);
  if (std::ranges::count(twins, nullptr) > 0) return false;
  // One result that rounds to another is a good repeat. Several are no chance.
  if (twins.size() == 1 && twins[0]->result.outcome.value != sheet.results[0].result.outcome.value)
    return false;
  for (std::size_t i = 0; i < twins.size(); ++i)
    if (sheet.results[i].result.outcome.step < twins[i]->result.outcome.step)
      twins[i]->result = sheet.results[i].result;
  return true;
}

std::vector<hand_sheet> without_copies(std::vector<hand_sheet> sheets, notes& remarks) {
  // By content, so that the names of the files do not matter. A copy is never longer than its original.
  std::ranges::stable_sort(sheets, [](const hand_sheet& a, const hand_sheet& b) {
    if (a.results.size() != b.results.size()) return a.results.size() > b.results.size();
    return std::ranges::lexicographical_compare(a.results, b.results, {}, &hand_result::key,
                                                &hand_result::key);
  });
  std::vector<hand_sheet> originals;
  for (auto& sheet : sheets) {
    const auto original =
        std::ranges::find_if(originals, [&](hand_sheet& each) { return absorb(each, sheet); });
    if (original != originals.end()) {
      remarks.push_back(
          fmt::format("{}: its results run by hand are a copy of those in {}, so they count once",
                      sheet.file_name, original->file_name));
      continue;
    }
    for (auto& other : originals) {
      const auto twins = twins_in(other, sheet);
      if (const auto shared = twins.size() - static_cast<std::size_t>(std::ranges::count(twins, nullptr));
          shared > 0)
        remarks.push_back(
            fmt::format("{} and {} agree on {} run by hand, but neither is a copy, so both count",
                        other.file_name, sheet.file_name, count_of(shared, "result")));
    }
    originals.push_back(std::move(sheet));
  }
  return originals;
}

}  // namespace

std::vector<experiment> hand_experiments(std::span<const plate_sheet> sheets, std::span<level_book> books,
                                         notes& remarks) {
  std::vector<hand_sheet> filled;
  std::map<reaction, std::size_t> open;  // The most rows that any one sheet has.
  fault_list faults;
  for (const auto& sheet : sheets) {
    hand_sheet own{sheet.file_name, {}};
    std::map<reaction, std::size_t> rows;
    for (const auto& row : sheet.rows) {
      if (row.where) continue;
      faults.attempt([&] {
        auto levels = hand_reaction(row, books);
        open[levels] = std::max(open[levels], ++rows[levels]);
        if (row.result.state != well_state::pending) own.results.push_back({std::move(levels), row.result});
      });
    }
    std::ranges::sort(own.results, {}, &hand_result::key);
    if (!own.results.empty()) filled.push_back(std::move(own));
  }
  faults.raise();

  std::vector<experiment> experiments;
  for (const auto& sheet : without_copies(std::move(filled), remarks)) {
    for (const auto& [levels, result] : sheet.results) {
      experiments.push_back(
          {.levels = levels, .state = result.state, .outcome = result.outcome.value, .side = result.side});
      // A filled cell in one file beats a blank in another, so only the rows left over are pending.
      if (open[levels] > 0) --open[levels];
    }
  }
  for (const auto& [levels, count] : open) experiments.insert(experiments.end(), count, {.levels = levels});
  return experiments;
}

}  // namespace atl::cli

#pragma once

// Finds single results that were mistyped.

#include <atl/outcome/outcome.hpp>
#include <atl/review/findings.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace atl::detail {

// Sets aside the results whose value meets `is_stray`, unless they are accepted or nothing else is
// left.
inline void doubt_wells(review& found, function_ref<bool(double)> is_stray, std::optional<double> counts_as) {
  const observations& results = found.trusted;
  const auto stays = [&](const result& each) { return each.accepted || !is_stray(each.outcome); };
  if (std::ranges::all_of(results.results(), stays) || std::ranges::none_of(results.results(), stays)) return;
  for (std::size_t row = 0; row < results.size(); ++row) {
    const reaction_view levels = results.reactions()[row];
    if (!stays(results[row]))
      found.wells.push_back({{levels.begin(), levels.end()}, results[row], counts_as});
  }
  found.trusted = results.where(stays);
}

// Whether a model of every other result foresees the rest, which it cannot if they are only noise.
inline bool shows_pattern(const observations& results, const outcome& measured, foreteller foretell) {
  constexpr double least_explained = 0.15;  // of the variance; a model of noise explains none
  bool turn = false;
  const observations sorted = results.select(results.by_reaction());
  const observations known = sorted.where([&](const result&) { return turn = !turn; });
  turn = true;
  const observations unseen = sorted.where([&](const result&) { return turn = !turn; });
  double usual = 0, errors = 0, spread = 0;
  for (const result& each : known.results())
    usual += measured.learnt(each.outcome) / static_cast<double>(known.size());
  const auto predictions = foretell(known, unseen.reactions());
  for (std::size_t row = 0; row < unseen.size(); ++row) {
    errors += std::pow(measured.learnt(unseen[row].outcome) - predictions[row].mean, 2);
    spread += std::pow(measured.learnt(unseen[row].outcome) - usual, 2);
  }
  return errors < (1 - least_explained) * spread;
}

// Where the range is open, one or two results can still lie absurdly far past all others. `outwards` is 1 for
// the good end of the learnt scale and -1 for the bad one.
inline void doubt_outliers(review& found, const outcome& measured, double outwards, foreteller foretell) {
  constexpr std::size_t results_per_outlier = 12, most_outliers = 2;
  // In lengths of the others' span. A slipped decimal point puts a good result 4 to 20 of them out.
  constexpr double least_slip = 4, most_slip = 20, most_jump = 200;
  // If half of the others lie in this share of their span, or a quarter tie for the worst, most reactions
  // fail. A jump is then what is sought, up to `most_jump` spans.
  constexpr double failing_share = 0.1;

  const std::size_t most = std::min(most_outliers, found.trusted.size() / results_per_outlier);
  if (most == 0) return;
  std::vector<double> values = found.trusted.outcomes();
  for (double& each : values) each = outwards * measured.learnt(each);
  std::ranges::sort(values);
  for (std::size_t count = most; count > 0; --count) {
    const double first = values[values.size() - count], nearest = values[values.size() - count - 1];
    const double span = nearest - values.front();
    if (!(span > 0) || first - values.front() < least_slip * span) continue;
    const auto is_stray = [&](double value) { return outwards * measured.learnt(value) >= first; };
    const auto is_stray_result = [&](const result& each) { return is_stray(each.outcome); };
    const observations strays = found.trusted.where(is_stray_result);
    // A replicate confirms a result, and a 0 is a reaction that failed.
    if ((count == 2 && same_reaction(strays.reactions()[0], strays.reactions()[1])) || strays[0].outcome == 0)
      return;
    const double spans = (first - values.front()) / span;
    const bool mostly_failing = values[values.size() / 2] - values.front() < failing_share * span ||
                                values[values.size() / 4] == values.front();
    if (outwards > 0 && mostly_failing && spans <= most_jump) continue;
    const bool mistyped =
        spans <= most_slip
            ? outwards > 0
            : shows_pattern(found.trusted.where(std::not_fn(is_stray_result)), measured, foretell);
    if (mistyped) return doubt_wells(found, is_stray, measured.told(outwards * nearest));
  }
}

inline void review_wells(review& found, const outcome& measured, foreteller foretell) {
  const outcome_range range = measured.bounds().range;
  if (!measured.strict)
    doubt_wells(found, [&](double value) { return !range.is_near(measured.learnt(value)); }, {});
  if (measured.is_log()) doubt_wells(found, [](double value) { return value < 0; }, {});
  if (std::isinf(range.high)) doubt_outliers(found, measured, 1, foretell);
  if (std::isinf(range.low)) doubt_outliers(found, measured, -1, foretell);
}

}  // namespace atl::detail

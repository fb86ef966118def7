#pragma once

#include <atl/outcome/observations.hpp>
#include <atl/outcome/outcome.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace atl {

namespace detail {

// Whether results span so many decades that their ratios must be what matters.
inline bool spans_decades(std::vector<double> values, bool minimize) {
  constexpr std::size_t least_results = 8;
  // A value under the limit of detection, or a -999 for "not measured", must not undo the scale.
  constexpr std::size_t most_unloggable = 2, results_per_unloggable_if_minimised = 10;
  const std::size_t allowed =
      minimize ? std::max(most_unloggable, values.size() / results_per_unloggable_if_minimised)
               : most_unloggable;
  // A code is one whole number. Other negative results are measurements.
  const double lowest = values.empty() ? 0 : std::ranges::min(values);
  const auto is_code = [&](double value) { return value == 0 || (value < 0 && value == std::round(lowest)); };
  if (std::erase_if(values, is_code) > allowed) return false;
  // On a plain scale, low results look alike. That hides the best ones if lower is better, so two decades
  // decide it. If higher is better, a screen with traces and a few good yields has to stay plain.
  constexpr double ratio_if_minimised = 1e2, ratio_if_maximised = 1e4, top_over_median_if_maximised = 1e2;
  if (values.size() < least_results || std::ranges::min(values) < 0) return false;
  if (std::ranges::max(values) < ratio_if_minimised * std::ranges::min(values)) return false;
  std::ranges::sort(values);
  const std::size_t strays = std::min<std::size_t>(2, values.size() / least_results);  // at each end
  const double low = values[strays], high = values[values.size() - 1 - strays];
  if (minimize) return high >= ratio_if_minimised * low;
  return high >= ratio_if_maximised * low && high >= top_over_median_if_maximised * values[values.size() / 2];
}

}  // namespace detail

/// `declared`, with what it leaves open filled in from `results` and marked in `outcome::presumed`. This
/// screen's results decide; those of earlier screens stand in while it has none, and help to show that an
/// outcome is 0/1. An outcome with a declared end is never presumed to be 0/1.
///
/// | Presumed | If |
/// |---|---|
/// | 0/1 | All results are 0 or 1, and three or more are 1 |
/// | A limit at 0 | No result crosses 0, and three or more pile up at it or crowd against it |
/// | A log scale | Eight or more results, all but a few above 0, span 2 decades if minimised or else 4 |
inline outcome propose(outcome declared, const observations& results) {
  if (!declared.classes.empty()) return declared;
  std::vector<double> own;
  own.reserve(results.size());
  for (const result& each : results.results()) {
    if (each.source == 0) own.push_back(each.outcome);
  }
  if (own.empty()) own = results.outcomes();
  const detail::bounds_evidence evidence(own);
  outcome_bounds shown = evidence.bounds();
  if (!shown.binary && evidence.only_zeros_and_ones()) {
    if (const auto pooled = detail::bounds_evidence(results.outcomes()).bounds(); pooled.binary)
      shown = pooled;
  }

  const bool open = declared.range == outcome_range{};
  if (!declared.binary)
    declared.binary = declared.presumed.binary = shown.binary && open && !declared.is_log();
  if (declared.is_binary()) {
    declared.range = declared.presumed.binary ? shown.range : outcome_range{0, 1};
    declared.log = false;
    return declared;
  }
  const bool bounded = std::isfinite(declared.range.high) || declared.hit.value_or(1) <= 0;
  const auto is_signed = [](const result& each) { return each.accepted && each.outcome < 0; };
  if (!declared.log)
    declared.log = declared.presumed.log = !bounded && std::ranges::none_of(results.results(), is_signed) &&
                                           detail::spans_decades(own, declared.minimize);
  if (declared.presumed.log && std::erase_if(own, [](double value) { return value <= 0; }) > 0 &&
      !own.empty())
    declared.presumed.least_logged = std::ranges::min(own) / 2;
  if (!declared.is_log() && !shown.binary) {
    const outcome_range stated = declared.range;
    if (std::isinf(stated.low) && shown.range.low < stated.high) declared.range.low = shown.range.low;
    if (std::isinf(stated.high) && shown.range.high > stated.low) declared.range.high = shown.range.high;
    declared.presumed.range = declared.range != stated;
  }
  return declared;
}

}  // namespace atl

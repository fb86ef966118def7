#pragma once

#include <atl/outcome/observations.hpp>
#include <atl/outcome/outcome.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace atl {

namespace detail {

// Whether results above 0 span so many decades that their ratios must be what matters.
inline bool spans_decades(std::vector<double> values, bool minimize) {
  constexpr std::size_t least_results = 8;
  // On a plain scale, low results look alike. That hides the best ones if lower is better, so two decades
  // decide it. If higher is better, a screen with traces and a few good yields has to stay plain.
  constexpr double ratio_if_minimised = 1e2, ratio_if_maximised = 1e4, top_over_median_if_maximised = 1e2;
  if (values.size() < least_results || std::ranges::min(values) <= 0) return false;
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
/// | A log scale | Eight or more results are all above 0, and span 2 decades if minimised or else 4 |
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
  if (!declared.log)
    declared.log = declared.presumed.log = !bounded && detail::spans_decades(own, declared.minimize);
  if (!declared.is_log() && !shown.binary) {
    const outcome_range stated = declared.range;
    if (std::isinf(stated.low) && shown.range.low < stated.high) declared.range.low = shown.range.low;
    if (std::isinf(stated.high) && shown.range.high > stated.low) declared.range.high = shown.range.high;
    declared.presumed.range = declared.range != stated;
  }
  return declared;
}

/// What policies are given: this screen's `results` and then the `earlier` ones, which must be in canonical
/// order, on the learnt scale of `measured` and with its bounds. An earlier screen with a result of 0 or less
/// must have measured something else than a log outcome, so it only has its direction changed.
inline observations learnt_results(const outcome& measured, observations results,
                                   const observations& earlier) {
  std::vector<std::uint32_t> plain_sources;
  for (std::size_t row = 0; measured.is_log() && row < earlier.size(); ++row) {
    if (earlier[row].outcome <= 0) plain_sources.push_back(earlier[row].source);
  }
  const auto convert = [&](result& each) {
    const bool plain = std::ranges::binary_search(plain_sources, each.source);
    each.outcome = plain ? measured.sign() * each.outcome : measured.learnt(each.outcome);
    if (measured.minimize) each.side = static_cast<std::int8_t>(-each.side);
  };
  observations data = std::move(results).transformed(convert).canonical();
  data.append(earlier.transformed(convert));
  data.state_bounds(measured.bounds());
  return data;
}

}  // namespace atl

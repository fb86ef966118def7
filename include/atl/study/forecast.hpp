#pragma once

#include <atl/campaign.hpp>
#include <atl/detail/normal.hpp>
#include <atl/study/screen.hpp>
#include <atl/study/statistics.hpp>
#include <atl/study/status.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace atl {

/// What a forecast needs to know about the outcome.
struct forecast_options {
  std::optional<double> hit{};  ///< The outcome that counts as a hit; by default `hit_threshold`.
};

/// What one more plate is expected to bring. For a log outcome, the gain and the sds are of its natural log.
struct plate_forecast {
  std::size_t wells = 0;     ///< The size of the plate; 0 if no candidate is left.
  double hit = 0;            ///< The outcome that counts as a hit.
  double expected_hits = 0;  ///< New hits.
  double expected_gain = 0;  ///< By how much the best outcome improves.
  double mean_sd = 0;        ///< The model's root-mean-square doubt about the wells.
  double outcome_sd = 0;     ///< The spread of the outcomes so far.
  /// How many of the candidates that are left are expected to beat the best result by a tenth. Only `advise`
  /// sets it.
  double clearly_better = 0;

  /// For finding hits: whether at least one is expected, or one per 24 wells on a smaller plate.
  [[nodiscard]] bool promises_hits() const {
    return wells > 0 && expected_hits >= std::min(1.0, static_cast<double>(wells) / 24);
  }
  /// For finding the best: whether the gain exceeds 5% of the outcomes' spread.
  [[nodiscard]] bool promises_gain() const { return wells > 0 && expected_gain >= 0.05 * outcome_sd; }
  /// For mapping: whether the doubt about the next wells exceeds a quarter of the outcomes' spread.
  [[nodiscard]] bool promises_insight() const { return wells > 0 && mean_sd >= 0.25 * outcome_sd; }
};

namespace detail {

// A model's normal errors miss both the crowding under a ceiling and rare winners. So the model only says how
// many wells will join the best few results; the spacing of those, as an exponential tail, says how far they
// reach.
inline double expected_gain(std::vector<double> outcomes, const std::vector<prediction>& wells) {
  std::ranges::sort(outcomes, std::greater{});
  const std::size_t few = std::min<std::size_t>(5, outcomes.size() - 1);
  double excess = 0, joining = 0, foreseen = 0;
  for (std::size_t i = 0; i < few; ++i) excess += outcomes[i] - outcomes[few];
  for (const prediction& each : wells) {
    const double margin = each.mean - outcomes[few];
    joining += each.uncertainty > 0 ? normal_cdf(margin / each.uncertainty) : static_cast<double>(margin > 0);
    foreseen = std::max(foreseen, each.mean - outcomes[0]);
  }
  const auto count = static_cast<double>(few);
  return std::max(foreseen, excess / count * std::log1p(joining / count));
}

// A gain fades as it nears a limit that is `room` away.
inline double faded(double gain, double room) {
  if (std::isinf(room)) return gain;
  return room > 0 ? -room * std::expm1(-gain / room) : 0;
}

// By how many uncertainties a prediction lies on the good side of `threshold`.
inline double lead_over(const outcome& measured, const prediction& told, double threshold) {
  const prediction found = measured.learnt(told);
  if (found.uncertainty > 0) return (found.mean - measured.learnt(threshold)) / found.uncertainty;
  return measured.reaches(told.mean, threshold) ? HUGE_VAL : -HUGE_VAL;
}

inline double expected_hits(const outcome& measured, std::span<const prediction> wells, double hit,
                            double shift) {
  const auto reached_by = [&](double value) { return measured.reaches(value, hit) ? 1.0 : 0.0; };
  const auto [low, high] = measured.range;
  double hits = 0;
  for (const prediction& each : wells) {
    hits += measured.is_binary() ? std::lerp(reached_by(low), reached_by(high), each.mean - low)
                                 : normal_cdf(lead_over(measured, each, hit) + shift);
  }
  return hits;
}

// Errors are not normal: most picks do a little better than predicted, and a few fail badly. So each lead is
// shifted by as much as would have made the last plate's forecast come true. The usual shift counts as a well
// or two beside that plate. Both were set on `bench/quality forecasts`.
inline double lead_shift(const outcome& measured, const std::optional<foresight>& last_plate, double hit) {
  constexpr double usual_shift = 0.15, usual_weight = 1.5, farthest = 2;
  if (!last_plate) return usual_shift;
  const auto found = static_cast<double>(
      std::ranges::count_if(last_plate->observed, [&](double each) { return measured.reaches(each, hit); }));
  double low = -farthest, high = farthest;
  while (high - low > 1e-3) {
    const double shift = (low + high) / 2;
    const double excess = expected_hits(measured, last_plate->predicted, hit, shift) - found;
    (excess + usual_weight * (shift - usual_shift) > 0 ? high : low) = shift;
  }
  return low;
}

// The forecast for some `wells`, given the `outcomes` so far that they are to be compared with.
inline std::optional<plate_forecast> forecast_from(const outcome& measured, std::vector<double> outcomes,
                                                   std::vector<prediction> wells,
                                                   const std::optional<foresight>& last_plate) {
  if (summarize(outcomes).sd == 0) return std::nullopt;
  plate_forecast next{.wells = wells.size(), .hit = hit_threshold(measured, outcomes)};
  next.expected_hits = expected_hits(measured, wells, next.hit, lead_shift(measured, last_plate, next.hit));
  for (double& each : outcomes) each = measured.learnt(each);
  for (prediction& each : wells) each = measured.learnt(each);
  next.outcome_sd = summarize(outcomes).sd;
  for (const prediction& each : wells) next.mean_sd += each.sd * each.sd / static_cast<double>(wells.size());
  next.mean_sd = std::sqrt(next.mean_sd);
  if (measured.is_binary()) return next;
  constexpr double negligible_gain = 1e-3;  // in sds of the outcomes
  const double gain =
      faded(expected_gain(outcomes, wells), measured.bounds().range.high - std::ranges::max(outcomes));
  next.expected_gain = gain < negligible_gain * next.outcome_sd ? 0 : gain;
  return next;
}

}  // namespace detail

/// Forecasts the reactions `wells`. Nothing until this screen has two different outcomes.
template <class Strategy>
std::optional<plate_forecast> forecast(const campaign<Strategy>& loop, reaction_span wells,
                                       const forecast_options& options = {}, const execution& run = {}) {
  outcome measured = loop.outcome();
  if (options.hit) measured.hit = options.hit;
  return detail::forecast_from(measured, loop.review(run).trusted.outcomes(), loop.predict(wells, run),
                               check_last_plate(loop, run));
}

/// Forecasts the plate that `loop.ask(wells, how)` would give.
template <class Strategy>
std::optional<plate_forecast> forecast(const campaign<Strategy>& loop, std::size_t wells,
                                       const forecast_options& options = {}, const ask_options& how = {}) {
  if (summarize(loop.results().outcomes()).sd == 0) return std::nullopt;
  return forecast(loop, loop.preview(wells, how).reactions, options, how.run);
}

}  // namespace atl

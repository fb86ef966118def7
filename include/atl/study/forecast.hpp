#pragma once

#include <atl/campaign.hpp>
#include <atl/detail/normal.hpp>
#include <atl/study/screen.hpp>
#include <atl/study/statistics.hpp>

#include <cmath>
#include <optional>
#include <vector>

namespace atl {

/// What one more plate is expected to bring.
struct plate_forecast {
  std::size_t wells = 0;     ///< The size of the plate; 0 if no candidate is left.
  double hit = 0;            ///< The outcome that counts as a hit.
  double expected_hits = 0;  ///< New hits.
  double expected_gain = 0;  ///< By how much the best outcome improves.
  double mean_sd = 0;        ///< The model's root-mean-square doubt about the wells.
  double outcome_sd = 0;     ///< The spread of the outcomes so far.

  /// For finding hits: whether at least one is expected, or one per 24 wells on a smaller plate.
  [[nodiscard]] bool promises_hits() const {
    return wells > 0 && expected_hits >= std::min(1.0, static_cast<double>(wells) / 24);
  }
  /// For finding the best: whether the gain exceeds 5% of the outcomes' spread.
  [[nodiscard]] bool promises_gain() const { return wells > 0 && expected_gain >= 0.05 * outcome_sd; }
  /// For mapping: whether the doubt about the next wells exceeds a quarter of the outcomes' spread.
  [[nodiscard]] bool promises_insight() const { return wells > 0 && mean_sd >= 0.25 * outcome_sd; }
};

/// Forecasts the plate that `loop.ask(wells, how)` would give. `hit` defaults to `default_hit` of the results
/// so far. Nothing until this screen has two different outcomes.
template <class Strategy>
std::optional<plate_forecast> forecast(const campaign<Strategy>& loop, std::size_t wells,
                                       std::optional<double> hit = {}, const ask_options& how = {}) {
  const observations results = loop.results();
  const auto outcomes = results.outcomes();
  const double spread = summarize(outcomes).sd;
  if (spread == 0) return std::nullopt;
  const bool minimize = loop.options().minimize;
  const double sign = minimize ? -1 : 1;
  const double best = minimize ? std::ranges::min(outcomes) : std::ranges::max(outcomes);
  const auto predictions = loop.predict(loop.preview(wells, how), how.run);
  plate_forecast next{
      .wells = predictions.size(), .hit = hit ? *hit : default_hit(outcomes, minimize), .outcome_sd = spread};

  const auto reaches = [&](double mean, double sd, double outcome) {
    return sd > 0 ? detail::normal_cdf(sign * (mean - outcome) / sd)
                  : (is_hit(mean, outcome, minimize) ? 1.0 : 0.0);
  };
  const auto [low, high] = std::ranges::minmax(outcomes);
  for (const prediction& each : predictions) {
    const double share = std::clamp((each.mean - low) / (high - low), 0.0, 1.0);
    const double as_class = share * reaches(high, 0, next.hit) + (1 - share) * reaches(low, 0, next.hit);
    next.expected_hits += results.binary() ? as_class : reaches(each.mean, each.uncertainty, next.hit);
    next.mean_sd += each.sd * each.sd / static_cast<double>(predictions.size());
    // The wells of a plate are alike and their errors go together, so the most promising one stands for all.
    if (!results.binary())
      next.expected_gain =
          std::max(next.expected_gain, detail::positive_part(sign * (each.mean - best), each.uncertainty));
  }
  next.mean_sd = std::sqrt(next.mean_sd);
  return next;
}

}  // namespace atl

#pragma once

#include <atl/campaign.hpp>
#include <atl/detail/normal.hpp>
#include <atl/study/screen.hpp>
#include <atl/study/statistics.hpp>

#include <cmath>
#include <optional>
#include <vector>

namespace atl {

/// What a forecast needs to know about the outcome.
struct forecast_options {
  std::optional<double> hit{};  ///< The outcome that counts as a hit; by default `hit_threshold`.
};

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

namespace detail {

// A model's normal errors miss both the crowding under a ceiling and rare winners. So the model only says how
// many wells will join the best few results; the spacing of those, as an exponential tail, says how far they
// reach.
inline double expected_gain(std::vector<double> outcomes, const std::vector<prediction>& wells, double sign) {
  for (double& each : outcomes) each *= sign;
  std::ranges::sort(outcomes, std::greater{});
  const std::size_t few = std::min<std::size_t>(5, outcomes.size() - 1);
  double excess = 0, joining = 0, foreseen = 0;
  for (std::size_t i = 0; i < few; ++i) excess += outcomes[i] - outcomes[few];
  for (const prediction& each : wells) {
    const double margin = sign * each.mean - outcomes[few];
    joining += each.uncertainty > 0 ? normal_cdf(margin / each.uncertainty) : static_cast<double>(margin > 0);
    foreseen = std::max(foreseen, sign * each.mean - outcomes[0]);
  }
  const auto count = static_cast<double>(few);
  return std::max(foreseen, excess / count * std::log1p(joining / count));
}

// A gain fades as it nears a limit that is `room` away.
inline double faded(double gain, double room) {
  if (std::isinf(room)) return gain;
  return room > 0 ? -room * std::expm1(-gain / room) : 0;
}

inline double chance_of_reaching(const outcome& measured, const prediction& told, double threshold) {
  const auto reached_by = [&](double value) { return measured.reaches(value, threshold) ? 1.0 : 0.0; };
  if (measured.is_binary()) {
    const double chance_of_high = told.mean - measured.range.low;
    return std::lerp(reached_by(measured.range.low), reached_by(measured.range.high), chance_of_high);
  }
  const prediction found = measured.learnt(told);
  if (!(found.uncertainty > 0)) return reached_by(told.mean);
  return normal_cdf((found.mean - measured.learnt(threshold)) / found.uncertainty);
}

}  // namespace detail

/// Forecasts the reactions `wells`. Nothing until this screen has two different outcomes.
template <class Strategy>
std::optional<plate_forecast> forecast(const campaign<Strategy>& loop, reaction_span wells,
                                       const forecast_options& options = {}, const execution& run = {}) {
  const observations results = loop.results();
  const auto outcomes = results.outcomes();
  const double spread = summarize(outcomes).sd;
  if (spread == 0) return std::nullopt;
  const outcome measured = loop.outcome();
  const double sign = measured.sign();
  const auto predictions = loop.predict(wells, run);
  plate_forecast next{.wells = predictions.size(),
                      .hit = options.hit ? *options.hit : hit_threshold(measured, outcomes),
                      .outcome_sd = spread};
  for (const prediction& each : predictions) {
    next.expected_hits += detail::chance_of_reaching(measured, each, next.hit);
    next.mean_sd += each.sd * each.sd / static_cast<double>(predictions.size());
  }
  const auto [low, high] = std::ranges::minmax(outcomes);
  const double room = measured.minimize ? low - measured.range.low : measured.range.high - high;
  if (!measured.is_binary())
    next.expected_gain = detail::faded(detail::expected_gain(outcomes, predictions, sign), room);
  next.mean_sd = std::sqrt(next.mean_sd);
  return next;
}

/// Forecasts the plate that `loop.ask(wells, how)` would give.
template <class Strategy>
std::optional<plate_forecast> forecast(const campaign<Strategy>& loop, std::size_t wells,
                                       const forecast_options& options = {}, const ask_options& how = {}) {
  if (summarize(loop.results().outcomes()).sd == 0) return std::nullopt;
  return forecast(loop, loop.preview(wells, how).reactions, options, how.run);
}

}  // namespace atl

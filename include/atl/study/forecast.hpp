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
  std::optional<double>
      hit{};                ///< The outcome that counts as a hit; by default `default_hit` of the results.
  bool percentage = false;  ///< Whether the outcome ends at 100, or at 0 when minimising.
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

// A gain fades as it nears a limit that is `room` away. A result past the limit shows that there is none.
inline double faded(double gain, double room) {
  if (room < 0) return gain;
  return room > 0 ? -room * std::expm1(-gain / room) : 0;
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
  const bool minimize = loop.options().minimize;
  const double sign = minimize ? -1 : 1;
  const auto predictions = loop.predict(wells, run);
  plate_forecast next{.wells = predictions.size(),
                      .hit = options.hit ? *options.hit : default_hit(outcomes, minimize),
                      .outcome_sd = spread};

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
  }
  if (!results.binary()) next.expected_gain = detail::expected_gain(outcomes, predictions, sign);
  if (options.percentage) next.expected_gain = detail::faded(next.expected_gain, minimize ? low : 100 - high);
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

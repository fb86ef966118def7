#pragma once

#include <atl/detail/normal.hpp>
#include <atl/learner/concepts.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

namespace atl {

/// How a Gaussian process's latent value z, noise included, becomes an outcome: `centre + scale z`, held
/// within the limits that apply. A 0/1 outcome is `high` where z > 0 and `low` elsewhere.
///
/// A yield cannot fall below 0 however bad the conditions are. Reading a zero as "this or worse" lets one
/// smooth latent function fit both the dead and the productive parts of a screen.
struct outcome_link {
  double centre = 0;     ///< The mean outcome.
  double scale = 1;      ///< The outcomes' sd.
  double low = 0;        ///< The lower limit, if any.
  double high = 0;       ///< The upper limit, if any.
  bool floor = false;    ///< Whether `low` applies: outcomes pile up there, or approach 0 from above.
  bool ceiling = false;  ///< Whether `high` applies, likewise.
  bool binary = false;   ///< Whether the outcome is 0/1.

  /// The link that suits at least one result.
  static outcome_link of(const observations& data) {
    const auto outcomes = data.outcomes();
    const auto [low, high] = std::ranges::minmax(outcomes);
    if (data.binary()) return {.low = std::min(low, 0.0), .high = std::min(low, 0.0) + 1, .binary = true};
    outcome_link link{.centre = low, .scale = std::max(std::abs(low) / 2, 1e-30), .low = low, .high = high};
    if (low == high) return link;
    const auto count = static_cast<double>(outcomes.size());
    const auto piled = [&](double at) {
      return static_cast<double>(std::ranges::count(outcomes, at)) >= std::max(3.0, 0.03 * count);
    };
    link.floor = piled(low);
    link.ceiling = piled(high);
    for (const double outcome : outcomes) link.centre += (outcome - low) / count;
    double squares = 0;
    for (const double outcome : outcomes) squares += std::pow((outcome - link.centre) / (high - low), 2);
    link.scale = (high - low) * std::sqrt(squares / (count - 1));
    // Outcomes that come near 0 but never cross it are most likely amounts, which cannot.
    if (!link.floor && low >= 0 && link.centre < 3 * link.scale)
      std::tie(link.floor, link.low) = std::pair(true, 0.0);
    if (!link.ceiling && high <= 0 && -link.centre < 3 * link.scale)
      std::tie(link.ceiling, link.high) = std::pair(true, 0.0);
    return link;
  }

  /// The latent value of an outcome, or the bound on it.
  [[nodiscard]] double latent(double outcome) const { return binary ? 0 : (outcome - centre) / scale; }

  /// -1 if the outcome says only that z is at most `latent(outcome)`, 1 if at least, and otherwise 0.
  [[nodiscard]] int side(double outcome) const {
    if (binary) return outcome > low ? 1 : -1;
    if (floor && outcome <= low) return -1;
    return ceiling && outcome >= high ? 1 : 0;
  }

  /// Whether the mean outcome needs no variance.
  [[nodiscard]] bool linear() const { return !binary && !floor && !ceiling; }

  /// The outcome's mean and spread, given the latent mean and variance and the variance of the noise.
  [[nodiscard]] prediction predict(double mean, double variance, double noise) const {
    const double spread = std::sqrt(variance + noise);
    const double doubt = variance / (variance + noise);
    if (binary) {
      const double chance = detail::normal_cdf(mean / spread);
      const double flips = chance * (1 - chance);
      // The share of the variance that is doubt about the chance; exact where the chance is a half.
      return {low + chance, std::sqrt(flips * std::asin(doubt) * 2 / std::numbers::pi), std::sqrt(flips)};
    }
    // The first two moments of a standard normal value that is held within the limits.
    double first = 0;
    double second = 1;
    const auto hold = [&](double limit, double sign) {
      const double at = sign * (latent(limit) - mean) / spread;
      const double beyond = detail::normal_cdf(at);
      const double density = detail::normal_pdf(at);
      first += sign * (at * beyond + density);
      second += (at * at - 1) * beyond + at * density;
    };
    if (floor) hold(low, 1);
    if (ceiling) hold(high, -1);
    const double sd = scale * spread * std::sqrt(std::max(second - first * first, 0.0));
    const double expected = centre + scale * (mean + spread * first);
    return {std::clamp(expected, floor ? low : -HUGE_VAL, ceiling ? high : HUGE_VAL), sd * std::sqrt(doubt),
            sd};
  }
};

}  // namespace atl

#pragma once

#include <atl/detail/normal.hpp>
#include <atl/outcome/observations.hpp>
#include <atl/outcome/prediction.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace atl {

/// How a Gaussian process's latent value z, noise included, becomes an outcome: `centre + scale z`, held
/// within the limits that apply. A 0/1 outcome is `high` where z > 0 and `low` elsewhere.
///
/// A yield cannot fall below 0 however bad the conditions are. Reading a zero as "this or worse" lets one
/// smooth latent function fit both the dead and the productive parts of a screen.
struct outcome_link {
  double centre = 0;      ///< The mean outcome.
  double scale = 1;       ///< The outcomes' sd.
  double low = 0;         ///< The lower limit, if any.
  double high = 0;        ///< The upper limit, if any.
  bool floor = false;     ///< Whether `low` applies.
  bool ceiling = false;   ///< Whether `high` applies.
  bool binary = false;    ///< Whether the outcome is 0/1.
  bool presumed = false;  ///< Whether a limit may be wrong. It then takes nothing off the uncertainty.

  /// The link that suits at least one result.
  static outcome_link of(const observations& data) {
    const auto [range, is_binary, is_presumed] = data.bounds();
    if (is_binary) return {.low = range.low, .high = range.high, .binary = true};
    outcome_link link{.low = range.low,
                      .high = range.high,
                      .floor = std::isfinite(range.low),
                      .ceiling = std::isfinite(range.high),
                      .presumed = is_presumed};
    std::vector<double> outcomes = data.outcomes();
    for (double& each : outcomes) each = std::clamp(each, range.low, range.high);
    const auto [least, most] = std::ranges::minmax(outcomes);
    link.centre = least;
    if (least == most) {
      // Equal results say nothing of how far others may differ.
      link.scale = link.floor && link.ceiling ? (range.high - range.low) / 4
                   : least != 0               ? std::abs(least) / 2
                                              : 1;
      return link;
    }
    // In units of the spread, so that neither tiny nor huge outcomes leave the range of a double.
    const auto count = static_cast<double>(outcomes.size());
    for (const double each : outcomes) link.centre += (each - least) / count;
    double squares = 0;
    for (const double each : outcomes) squares += std::pow((each - link.centre) / (most - least), 2);
    link.scale = (most - least) * std::sqrt(squares / (count - 1));
    return link;
  }

  /// The latent value of an outcome, or the bound on it.
  [[nodiscard]] double latent(double outcome) const {
    return binary ? 0 : (within_limits(outcome) - centre) / scale;
  }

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
    constexpr double out_of_reach = 8;  // in sds; such a limit changes nothing that a double can hold
    double first = 0;
    double second = 1;
    const auto hold = [&](double limit, double sign) {
      const double at = sign * (latent(limit) - mean) / spread;
      if (at < -out_of_reach) return;
      const double beyond = detail::normal_cdf(at);
      const double density = detail::normal_pdf(at);
      first += sign * (at * beyond + density);
      second += (at * at - 1) * beyond + at * density;
    };
    if (floor) hold(low, 1);
    if (ceiling) hold(high, -1);
    const double sd = scale * spread * std::sqrt(std::max(second - first * first, 0.0));
    return {within_limits(centre + scale * (mean + spread * first)), sd * std::sqrt(doubt),
            presumed ? scale * spread : sd};
  }

 private:
  [[nodiscard]] double within_limits(double outcome) const {
    return std::clamp(outcome, floor ? low : -HUGE_VAL, ceiling ? high : HUGE_VAL);
  }
};

}  // namespace atl

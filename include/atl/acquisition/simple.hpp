#pragma once

#include <atl/acquisition/concepts.hpp>
#include <atl/error.hpp>

#include <cmath>

namespace atl {

/// Picks the highest means.
struct greedy {
  constexpr double operator()(double mean, double /*sd*/) const { return mean; }  ///< The mean.
  /// Needs no sd.
  static constexpr acquisition_traits traits() { return {.needs_sd = false, .monotone = true}; }
};

/// Picks what the model is least sure of.
struct variance {
  /// The sd, which ranks alike.
  constexpr double operator()(double /*mean*/, double sd) const { return sd; }
  static constexpr acquisition_traits traits() { return {.monotone = true}; }  ///< Monotone.
};

/// Upper confidence bound.
struct ucb {
  double beta = 0.5;  ///< The weight of the sd; finite and at least 0.

  constexpr double operator()(double mean, double sd) const { return mean + beta * sd; }  ///< mean + beta sd.
  /// Monotone.
  [[nodiscard]] constexpr acquisition_traits traits() const {
    return {.needs_sd = beta != 0, .monotone = true};
  }
  /// Throws if `beta` is out of range.
  void validate() const {
    detail::require(std::isfinite(beta) && beta >= 0, "ucb: beta must be finite and at least 0");
  }
};

/// Thompson sampling with an independent draw for each candidate. The more candidates there are, the luckier
/// the luckiest is, so a large pool calls for a `spread` below 1.
struct thompson {
  double spread = 1;  ///< What the sd is multiplied by; finite and at least 0.

  /// A draw from N(mean, (spread sd)^2).
  double operator()(double mean, double sd, const acquisition_context& context, reaction_view row) const {
    return mean + spread * sd * context.normal(row);
  }
  /// Throws if `spread` is out of range.
  void validate() const {
    detail::require(std::isfinite(spread) && spread >= 0, "thompson: spread must be finite and at least 0");
  }
};

/// Picks uniformly. It is not called `random`, which POSIX has taken.
struct random_picks {
  constexpr double operator()(double /*mean*/, double /*sd*/) const { return 0; }  ///< Everything ties.
  /// Needs no model.
  static constexpr acquisition_traits traits() { return {.needs_model = false, .needs_sd = false}; }
};

static_assert(acquisition<greedy> && acquisition<variance> && acquisition<ucb> && acquisition<thompson> &&
              acquisition<random_picks>);

}  // namespace atl

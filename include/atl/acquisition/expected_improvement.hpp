#pragma once

#include <atl/acquisition/concepts.hpp>
#include <atl/detail/normal.hpp>

namespace atl {

/// Picks by how far a candidate is expected to exceed the best outcome so far.
struct expected_improvement {
  /// E[max(y - best, 0)] for y ~ N(mean, sd^2). Where that underflows to 0, or there is no best yet,
  /// candidates rank by their mean, below all others.
  double operator()(double mean, double sd, const acquisition_context& context) const {
    if (!context.best) return mean;
    const double gain = detail::positive_part(mean - *context.best, sd);
    return gain > 0 ? gain : mean - *context.best;
  }

  static constexpr acquisition_traits traits() { return {.monotone = true}; }  ///< Monotone.
};

static_assert(acquisition<expected_improvement>);

}  // namespace atl

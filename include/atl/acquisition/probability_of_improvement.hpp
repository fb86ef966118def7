#pragma once

#include <atl/acquisition/concepts.hpp>
#include <atl/detail/normal.hpp>

namespace atl {

/// Picks by the chance that a candidate exceeds the best outcome so far, by however little.
struct probability_of_improvement {
  /// P(y > best) for y ~ N(mean, sd^2). Where that is 0, or there is no best yet, candidates rank by their
  /// mean, below all others.
  double operator()(double mean, double sd, const acquisition_context& context) const {
    if (!context.best) return mean;
    const double lead = mean - *context.best;
    const double chance = sd > 0 ? detail::normal_cdf(lead / sd) : static_cast<double>(lead > 0);
    return chance > 0 ? chance : lead;
  }
};

static_assert(acquisition<probability_of_improvement>);

}  // namespace atl

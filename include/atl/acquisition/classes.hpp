#pragma once

#include <atl/acquisition/concepts.hpp>
#include <atl/model/classes.hpp>

#include <algorithm>
#include <cmath>
#include <span>

namespace atl {

/// Scores a candidate, with 0 or more, from the chances that a `classifier` gives to two or more classes.
/// A lambda will do.
template <class A>
concept class_acquisition = !acquisition<A> && std::copy_constructible<A> &&
                            std::is_invocable_r_v<double, const A&, std::span<const double>>;

/// Picks where the two likeliest classes are closest.
struct margin {
  /// 1 less the gap between the two greatest chances.
  constexpr double operator()(std::span<const double> chances) const {
    double first = 0, second = 0;
    for (const double chance : chances) {
      second = std::max(second, std::min(first, chance));
      first = std::max(first, chance);
    }
    return std::max(1 - (first - second), 0.0);
  }
};

/// Picks where the chances are spread most evenly over all classes.
struct entropy {
  /// Shannon's entropy, in nats.
  double operator()(std::span<const double> chances) const {
    double sum = 0;
    for (const double chance : chances) sum -= chance > 0 && chance < 1 ? chance * std::log(chance) : 0;
    return sum;
  }
};

static_assert(class_acquisition<margin> && class_acquisition<entropy>);

namespace detail {

// A view of a model of classes whose sd is the score of its chances. With `variance` as the acquisition, any
// batch policy can pick from it, and `conditional` shrinks the score as it would shrink doubt.
template <class M, class A>
struct scored_classes {
  const M* fitted;
  const A* scorer;

  [[nodiscard]] double cost(bool with_sd) const { return cost_of(*fitted, with_sd); }

  [[nodiscard]] auto prepare(const scan_plan& plan) const {
    // While one class is known, all candidates tie. A score above 0 lets `conditional` spread them out.
    return from_chances(*fitted, plan, [scorer = scorer](std::span<const double> chances) {
      const double score = chances.size() > 1 ? (*scorer)(chances) : 1;
      return prediction{score, score, score};
    });
  }

  [[nodiscard]] auto covariance(const space& where, reaction_span rows, const execution& run) const
    requires covariance_model<M>
  {
    return fitted->covariance(where, rows, run);
  }
};

}  // namespace detail
}  // namespace atl

#pragma once

#include <atl/space/reaction.hpp>

#include <concepts>
#include <optional>
#include <type_traits>

namespace atl {

/// What an acquisition may know besides a candidate's mean and sd. Higher is always better here.
struct acquisition_context {
  std::optional<double> best{};  ///< The best outcome in this screen so far, if any.
  std::uint64_t seed = 0;        ///< Differs from plate to plate, and follows from the campaign's seed.

  /// Random numbers that depend on `seed` and the candidate alone, so on neither the threads nor the order.
  [[nodiscard]] random_engine random(reaction_view row) const {
    return random_engine(hash_reaction(seed, row));
  }
  /// A candidate's own normal number, with mean 0 and sd 1.
  [[nodiscard]] double normal(reaction_view row) const { return random(row).normal(); }
};

/// What the search may assume about an acquisition.
struct acquisition_traits {
  bool needs_model = true;  ///< If false, no model is fitted and picks are uniform.
  bool needs_sd = true;     ///< If false, the sd is not computed and 0 is passed.
  /// Whether the score ignores the reaction and never falls as mean or sd rise. Exact search needs that.
  bool monotone = false;
};

/// Scores a candidate from `(mean, sd)`, `(mean, sd, context)` or `(mean, sd, context, reaction)`; the
/// highest scores are picked. A lambda will do. An optional `traits()` member lets the search save work.
template <class A>
concept acquisition =
    std::copy_constructible<A> &&
    (std::is_invocable_r_v<double, const A&, double, double> ||
     std::is_invocable_r_v<double, const A&, double, double, const acquisition_context&> ||
     std::is_invocable_r_v<double, const A&, double, double, const acquisition_context&, reaction_view>);

/// Calls an acquisition with as many of the arguments as it takes.
template <acquisition A>
double acquire(const A& policy, double mean, double sd, const acquisition_context& context,
               reaction_view row) {
  if constexpr (requires { policy(mean, sd, context, row); }) {
    return policy(mean, sd, context, row);
  } else if constexpr (requires { policy(mean, sd, context); }) {
    return policy(mean, sd, context);
  } else {
    return policy(mean, sd);
  }
}

/// The `traits()` of an acquisition, or the cautious defaults.
template <acquisition A>
constexpr acquisition_traits traits_of(const A& policy) {
  if constexpr (requires { policy.traits(); }) {
    return policy.traits();
  } else {
    return {};
  }
}

}  // namespace atl

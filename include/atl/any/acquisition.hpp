#pragma once

#include <atl/acquisition.hpp>

#include <variant>

namespace atl {

/// Any built-in acquisition of a mean and an sd, chosen at run time. A strategy that takes it is compiled
/// once for all of them.
struct any_acquisition {
  /// The acquisition.
  std::variant<greedy, variance, ucb, expected_improvement, random_picks, thompson,
               probability_of_improvement>
      chosen{};

  /// The score of `chosen`.
  double operator()(double mean, double sd, const acquisition_context& context,
                    reaction_view row = {}) const {
    return std::visit([&](const auto& policy) { return acquire(policy, mean, sd, context, row); }, chosen);
  }
  /// The traits of `chosen`.
  [[nodiscard]] acquisition_traits traits() const {
    return std::visit([](const auto& policy) { return traits_of(policy); }, chosen);
  }
};

static_assert(acquisition<any_acquisition>);

}  // namespace atl

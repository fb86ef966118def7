#pragma once

#include <atl/space/observations.hpp>
#include <atl/space/space.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace atl {

/// A finished screen, for replaying and cross-validating.
struct screen {
  std::vector<factor> factors{};        ///< They cover the levels of the sources too.
  observations rows{};                  ///< Every reaction run, with its outcome. A reaction may repeat.
  std::vector<observations> sources{};  ///< Earlier screens to transfer from.
  bool minimize = false;                ///< Whether lower outcomes are better.
};

/// Whether `outcome` is at least as good as `threshold`.
constexpr bool is_hit(double outcome, double threshold, bool minimize) {
  return minimize ? outcome <= threshold : outcome >= threshold;
}

/// The outcome that the best 5% of `outcomes` reach. If that would make every outcome a hit, the next better
/// one.
inline double default_hit(std::vector<double> outcomes, bool minimize) {
  detail::require(!outcomes.empty(), "there are no outcomes to take the best 5% of");
  std::ranges::sort(outcomes, [&](double a, double b) { return minimize ? a < b : a > b; });
  std::size_t last = (outcomes.size() + 19) / 20 - 1;
  while (last > 0 && outcomes[last] == outcomes.back()) --last;
  return outcomes[last];
}

}  // namespace atl

#pragma once

#include <atl/outcome/observations.hpp>
#include <atl/outcome/proposal.hpp>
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
  bool minimize = false;                ///< Short for `outcome.minimize`.
  atl::outcome outcome{};               ///< What was measured, as far as it is known.

  /// `outcome`, with `minimize` applied.
  [[nodiscard]] atl::outcome declared() const {
    atl::outcome whole = outcome;
    whole.minimize = whole.minimize || minimize;
    return whole;
  }

  /// `declared()`, completed by `propose` from all rows.
  [[nodiscard]] atl::outcome measured() const { return propose(declared(), rows); }
};

/// The outcome that makes a hit: as declared, or else what the best 5% of `outcomes` reach. If that would
/// make every outcome a hit, it is the next better one.
inline double hit_threshold(const outcome& measured, std::vector<double> outcomes) {
  if (measured.hit) return *measured.hit;
  detail::require(!outcomes.empty(), "there are no outcomes to take the best 5% of");
  std::ranges::sort(outcomes);
  if (measured.sign() > 0) std::ranges::reverse(outcomes);
  std::size_t last = (outcomes.size() + 19) / 20 - 1;
  while (last > 0 && outcomes[last] == outcomes.back()) --last;
  return outcomes[last];
}

}  // namespace atl

#pragma once

#include <atl/uncertainty/concepts.hpp>

namespace atl {

/// Doubt as the model's own sd, such as a Gaussian process's posterior sd.
struct posterior {
  /// Fits the learner once.
  template <posterior_learner L>
  [[nodiscard]] auto estimate(const L& settings, const space& where, const observations& data,
                              const fit_context& context) const {
    return settings.fit(where, data, context);
  }

  /// Fails to compile, saying why, if the policy does not go with `L`.
  template <class L>
  static constexpr bool explain() {
    static_assert(posterior_learner<L>,
                  "atl: posterior needs a learner that gives its own sd (gaussian_process or committee)");
    return posterior_learner<L>;
  }
};

}  // namespace atl

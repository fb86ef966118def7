#pragma once

#include <atl/uncertainty/concepts.hpp>

namespace atl {

/// Doubt as the spread over the trees of one forest.
struct tree_variance {
  /// Fits the forest, whose scan yields mean and spread in one pass.
  template <tree_learner L>
  [[nodiscard]] auto estimate(const L& settings, const space& where, const observations& data,
                              const fit_context& context) const {
    return settings.fit(where, data, context);
  }

  /// Fails to compile, saying why, if the policy does not go with `L`.
  template <class L>
  static constexpr bool explain() {
    static_assert(tree_learner<L>,
                  "atl: tree_variance needs a learner made of trees (forest or stump_ensemble)");
    return tree_learner<L>;
  }
};

}  // namespace atl

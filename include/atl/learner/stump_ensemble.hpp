#pragma once

#include <tuple>

#include <atl/learner/forest.hpp>

namespace atl {

/// The settings of a `stump_ensemble`.
struct stump_options {
  std::size_t trees = 5;               ///< From 1 to 100,000.
  std::size_t features_per_split = 0;  ///< As in `forest_options`.
  bool bootstrap = true;               ///< As in `forest_options`.
};

/// A forest of one-split trees, which Shim et al. 2022 found to transfer best. It is additive over factors.
class stump_ensemble {
 public:
  stump_ensemble() : stump_ensemble(stump_options{}) {}
  /// Throws if an option is out of range.
  explicit stump_ensemble(const stump_options& options)
      : options_(options),
        forest_({.trees = options.trees,
                 .max_depth = 1,
                 .features_per_split = options.features_per_split,
                 .bootstrap = options.bootstrap}) {}

  [[nodiscard]] const stump_options& options() const { return options_; }  ///< The settings.
  [[nodiscard]] std::size_t trees() const { return options_.trees; }       ///< The number of stumps.

  /// As `forest::varies_with_seed`.
  [[nodiscard]] bool varies_with_seed() const { return forest_.varies_with_seed(); }

  /// The same settings with another number of stumps.
  [[nodiscard]] stump_ensemble with_trees(std::size_t count) const {
    return stump_ensemble({count, options_.features_per_split, options_.bootstrap});
  }

  /// As `forest::fit`.
  [[nodiscard]] forest_model fit(const space& where, const observations& data,
                                 const fit_context& context) const {
    return forest_.fit(where, data, context);
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(options_); }

 private:
  stump_options options_;
  forest forest_;
};

static_assert(tree_learner<stump_ensemble>);

}  // namespace atl

#pragma once

#include <tuple>

#include <atl/update/concepts.hpp>

namespace atl {

/// The settings of `combined_reweighting`.
struct reweighting_options {
  double target_weight = 5;  ///< How many source results one of this screen counts as; from 0.001 to 1000.
  std::size_t trees_per_batch = 3;  ///< Trees added per batch, if the learner has trees; at most 1000.
};

/// Refits to the earlier screens and this one together, with more weight on this one (Shim et al. 2022).
class combined_reweighting {
 public:
  combined_reweighting() = default;
  /// Throws if an option is out of range.
  explicit combined_reweighting(const reweighting_options& options) : options_(options) {
    detail::require(options.target_weight >= 1e-3 && options.target_weight <= 1e3,
                    "combined_reweighting: target_weight must be from 0.001 to 1000");
    detail::require(options.trees_per_batch <= 1000,
                    "combined_reweighting: trees_per_batch must be at most 1000");
  }

  [[nodiscard]] const reweighting_options& options() const { return options_; }  ///< The settings.

  /// The model of the weighted `data`.
  template <class Trainer>
  [[nodiscard]] auto update(Trainer& fitter, const observations& data) const {
    const std::size_t batches = batches_of(data).size();
    if (batches == 0) return fitter.fit(fitter.settings(), data, source_key);
    const observations weighted = data.transformed([&](result& each) {
      if (each.source == 0) each.weight = std::clamp(each.weight * options_.target_weight, 1e-9, 1e9);
    });
    if constexpr (tree_learner<typename Trainer::learner_type>) {
      const auto& settings = fitter.settings();
      return fitter.fit(settings.with_trees(settings.trees() + options_.trees_per_batch * batches), weighted,
                        batches);
    } else {
      return fitter.fit(fitter.settings(), weighted, batches);
    }
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(options_); }

 private:
  reweighting_options options_;
};

}  // namespace atl

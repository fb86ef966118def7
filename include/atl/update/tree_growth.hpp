#pragma once

#include <atl/update/concepts.hpp>

#include <algorithm>
#include <span>
#include <tuple>

namespace atl {

/// The settings of `tree_growth`.
struct growth_options {
  std::size_t trees_per_batch = 3;  ///< From 1 to 1000.
};

/// Keeps the trees of the earlier screens and adds a few for each batch, fitted to that batch alone (Shim et
/// al. 2022). Without an earlier screen, the first batches are pooled until their outcomes differ.
class tree_growth {
 public:
  tree_growth() = default;
  /// Throws if an option is out of range.
  explicit tree_growth(const growth_options& options) : options_(options) {
    detail::require(options.trees_per_batch >= 1 && options.trees_per_batch <= 1000,
                    "tree_growth: trees_per_batch must be from 1 to 1000");
  }

  [[nodiscard]] const growth_options& options() const { return options_; }  ///< The settings.

  /// All trees, in batch order. A late or corrected result rebuilds only its own batch's trees.
  template <class Trainer>
    requires tree_learner<typename Trainer::learner_type> && appendable_model<typename Trainer::model_type>
  [[nodiscard]] auto update(Trainer& fitter, const observations& data) const {
    const auto batches = batches_of(data);
    const auto own =
        std::span(data.results().begin(), std::ranges::upper_bound(data.results(), 0U, {}, &result::source));
    const bool has_source = own.size() < data.size();
    const std::size_t pooled = has_source ? 0 : batches_until_varied(data, batches);
    const auto grow = [&](std::size_t first, std::size_t last) -> const auto& {
      const auto begin = std::ranges::lower_bound(own, batches[first], {}, &result::batch);
      const auto end = std::ranges::upper_bound(own, batches[last], {}, &result::batch);
      const std::size_t count = last - first + 1;
      return fitter.fit_once(fitter.settings().with_trees(options_.trees_per_batch * count), data,
                             static_cast<std::size_t>(begin - own.begin()),
                             static_cast<std::size_t>(end - begin),
                             batches[last] + (std::uint64_t{count} << 32));
    };
    auto grown = has_source ? fitter.fit_once(fitter.settings(), data, own.size(), data.size() - own.size(),
                                              source_key)
                            : grow(0, pooled - 1);
    for (std::size_t i = pooled; i < batches.size(); ++i) grown.append(grow(i, i));
    return grown;
  }

  /// Fails to compile, saying why, if the policy does not go with `L`.
  template <class L>
  static constexpr bool explain() {
    static_assert(tree_learner<L>,
                  "atl: tree_growth needs a learner made of trees (forest or stump_ensemble)");
    return tree_learner<L>;
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(options_); }

 private:
  static std::size_t batches_until_varied(const observations& data,
                                          const std::vector<batch_number>& batches) {
    const auto other = std::ranges::find_if(
        data.results(), [&](const result& each) { return each.outcome != data[0].outcome; });
    if (other == data.results().end()) return batches.size();
    return static_cast<std::size_t>(std::ranges::upper_bound(batches, other->batch) - batches.begin());
  }

  growth_options options_;
};

}  // namespace atl

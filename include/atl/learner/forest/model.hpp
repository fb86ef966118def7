#pragma once

#include <atl/learner/forest/additive_scan.hpp>
#include <atl/learner/forest/costs.hpp>
#include <atl/learner/forest/sliced_scan.hpp>
#include <atl/learner/forest/tile_scan.hpp>
#include <atl/learner/forest/traversal_scan.hpp>
#include <atl/learner/forest/tree.hpp>
#include <atl/learner/forest/tree_bounds.hpp>
#include <atl/model/concepts.hpp>

#include <optional>
#include <tuple>
#include <utility>
#include <variant>

namespace atl {

/// Fitted trees. `mean` is their plain mean, `sd` their population sd, and `uncertainty` adds the variance
/// left within leaves. Means are resolved to about (trees x 1e-9) of the range of the leaves.
class forest_model {
 public:
  /// Takes at least one tree.
  explicit forest_model(tree_list trees) : trees_(std::move(trees)) {
    detail::require(trees_.size() > 0, "a forest needs at least one tree");
  }

  [[nodiscard]] const tree_list& trees() const { return trees_; }  ///< The trees.
  /// Adds the trees of another forest. All trees count equally.
  void append(const forest_model& other) { trees_.append(other.trees_); }

  /// False unless the forest was grown with `one_hot`, or on levels that features cannot tell apart.
  [[nodiscard]] bool needs_training_rows() const { return trees_.splits_on_identity(); }

  /// About the nanoseconds per reaction in a large product.
  [[nodiscard]] double cost(bool /*with_sd*/) const { return detail::forest_costs(trees_).per_reaction(); }

  /// How many tiles of a product a block should have.
  static constexpr std::size_t tiles_per_block = detail::tile_scan::most_tiles;

  /// A predictor with whichever of four kernels suits the plan. All give the same means.
  [[nodiscard]] auto prepare(const scan_plan& plan) const {
    return [kernel = choose_kernel(plan)](reaction_span rows, estimates out) {
      std::visit([&](const auto& scan) { scan(rows, out); }, kernel);
    };
  }

  /// Bounds for branch and bound over the product of `allowed`; none if a factor has over 4096 levels or the
  /// tables would pass 256 MB.
  [[nodiscard]] std::optional<detail::tree_bounds> bounds(const space& where,
                                                          const std::vector<level_set>& allowed) const {
    check_shape(trees_.shape, where);
    if (!detail::forest_costs(trees_).bounds_fit(where)) return std::nullopt;
    return detail::tree_bounds(trees_, where, allowed);
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(trees_); }

 private:
  using kernel_type =
      std::variant<detail::additive_scan, detail::traversal_scan, detail::sliced_scan, detail::tile_scan>;

  [[nodiscard]] kernel_type choose_kernel(const scan_plan& plan) const {
    check_shape(trees_.shape, plan.space);
    using enum detail::forest_costs::kernel;
    const auto cheapest = detail::forest_costs(trees_).cheapest_kernel(plan);
    if (cheapest == additive) return detail::additive_scan(trees_, plan.space);
    if (cheapest == tiles) return detail::tile_scan(trees_, plan.space, *plan.grid);
    if (cheapest == slices) return detail::sliced_scan(trees_, plan.space);
    return detail::traversal_scan(trees_, plan);
  }

  tree_list trees_;
};

}  // namespace atl

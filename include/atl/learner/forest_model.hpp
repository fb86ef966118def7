#pragma once

#include <atl/detail/tree/additive_scan.hpp>
#include <atl/detail/tree/sliced_scan.hpp>
#include <atl/detail/tree/tile_scan.hpp>
#include <atl/detail/tree/traversal_scan.hpp>
#include <atl/detail/tree/tree_bounds.hpp>
#include <atl/learner/concepts.hpp>
#include <atl/learner/tree.hpp>

#include <cmath>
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

  /// About the nanoseconds per reaction in a large product.
  [[nodiscard]] double cost(bool /*with_sd*/) const {
    if (largest_tree() <= 2) return 8;
    return 5 + static_cast<double>(trees_.size()) * (0.1 + std::sqrt(leaves_per_tree()) / 120);
  }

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
    if (!tables_fit(where)) return std::nullopt;
    return detail::tree_bounds(trees_, where, allowed);
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(trees_); }

 private:
  using kernel_type =
      std::variant<detail::additive_scan, detail::traversal_scan, detail::sliced_scan, detail::tile_scan>;

  [[nodiscard]] double leaves_per_tree() const {
    return static_cast<double>(trees_.leaves.size()) / static_cast<double>(trees_.size());
  }

  [[nodiscard]] std::size_t largest_tree() const {
    std::size_t leaves = 0;
    for (std::size_t t = 0; t < trees_.size(); ++t) leaves = std::max(leaves, trees_[t].leaves.size());
    return leaves;
  }

  [[nodiscard]] bool tables_fit(const space& where) const {
    std::size_t bytes = 0;
    for (const factor& each : where.factors()) bytes += each.size() / 4 + 8;
    return std::ranges::all_of(where.factors(), detail::is_narrow) &&
           bytes * trees_.leaves.size() <= std::size_t{256} << 20;
  }

  // Compares rough nanoseconds per tree.
  [[nodiscard]] kernel_type choose_kernel(const scan_plan& plan) const {
    const auto& factors = plan.space.factors();
    if (largest_tree() <= 2 && std::ranges::all_of(factors, detail::is_narrow))
      return detail::additive_scan(trees_, plan.space);

    const auto rows = static_cast<double>(plan.rows);
    const auto trees = static_cast<double>(trees_.size());
    const double leaves = leaves_per_tree();
    const double lane_cost = std::sqrt(16.0 / detail::simd::lanes);
    const bool plain = factors.size() == 1 && factors[0].kind() == encoding::descriptors;
    const double by_traversal = rows * (1 + std::log2(leaves)) * (plain ? 2 : 3);

    double numbering = 2000 / trees + 5 * leaves;
    double answers = 0;
    double tests = 0;
    for (const factor& each : factors) {
      const auto size = static_cast<double>(each.size());
      const auto width = static_cast<double>(each.width());
      const bool has_thresholds = each.kind() == encoding::descriptors;
      const bool sorted = has_thresholds && each.size() > detail::level_tests::most_ranked_levels;
      numbering += sorted ? 60 * leaves : (has_thresholds ? 2 * size : 1) * width / trees;
      answers += (has_thresholds ? 8 * std::min(size, 512.0) : 10) * width / trees;
      tests += has_thresholds ? std::min(size * width, leaves * trees) : width;
    }
    if (tests > 1e6) return detail::traversal_scan(trees_, plan.space);  // the answers take 64 bytes each
    const double per_slice =
        150 + answers + lane_cost * (3 * tests / trees + leaves * (leaves > 800 ? 2.5 : 1.5));
    const double by_slices = largest_tree() <= detail::sliced_scan::most_leaves
                                 ? numbering + std::ceil(rows / detail::slice::rows) * per_slice
                                 : HUGE_VAL;

    if (plan.grid != nullptr) {
      const auto tile = static_cast<double>(plan.grid->tile().size());
      const auto met = [&](double count) {
        return std::pow(leaves, std::min(1.0, std::log(count + 1) / std::log(rows + 2)));
      };
      const double per_tile = (answers / 16 + tests / trees + 20 * met(32 * tile)) / 32 +
                              lane_cost * (20 + 2 * met(tile) + tile / 12);
      const double by_tiles = numbering + answers + rows / tile * per_tile;
      if (by_tiles < std::min(by_slices, by_traversal))
        return detail::tile_scan(trees_, plan.space, *plan.grid);
    }
    if (by_slices < by_traversal) return detail::sliced_scan(trees_, plan.space);
    return detail::traversal_scan(trees_, plan.space);
  }

  tree_list trees_;
};

}  // namespace atl

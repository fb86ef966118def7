#pragma once

#include <atl/learner/forest/costs.hpp>
#include <atl/learner/forest/sliced_scan.hpp>
#include <atl/learner/forest/traversal_scan.hpp>

#include <algorithm>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace atl {

namespace detail {

// Counts the votes of all trees, with a kernel that finds their leaves.
class vote_scan {
 public:
  vote_scan(const tree_list& trees, std::size_t classes, const scan_plan& plan)
      : trees_(&trees), classes_(classes), kernel_(choose_kernel(trees, plan)) {
    std::int32_t mixed = 0;
    votes_.reserve(trees.leaves.size());
    for (const double leaf : trees.leaves)
      votes_.push_back(leaf == mixed_leaf ? ~mixed++ : static_cast<std::int32_t>(leaf));
  }

  void operator()(reaction_span rows, std::span<double> chances) const {
    std::ranges::fill(chances, 0);
    const auto count = [votes = votes_.data(), shares = trees_->shares.data(), sums = chances.data(),
                        classes = classes_](std::size_t row, std::size_t leaf) {
      const std::int32_t vote = votes[leaf];
      if (vote >= 0) [[likely]] {
        sums[row * classes + static_cast<std::size_t>(vote)] += 1;
        return;
      }
      for (std::size_t k = 0; k < classes; ++k)
        sums[row * classes + k] += shares[static_cast<std::size_t>(~vote) * classes + k];
    };
    std::visit([&](const auto& scan) { scan.for_each_leaf(rows, count); }, kernel_);
    for (double& chance : chances) chance /= static_cast<double>(trees_->size());
  }

 private:
  using kernel_type = std::variant<traversal_scan, sliced_scan>;

  static kernel_type choose_kernel(const tree_list& trees, const scan_plan& plan) {
    check_shape(trees.shape, plan.space);
    if (forest_costs(trees).cheapest_kernel({plan.space, plan.rows}) == forest_costs::kernel::traversal)
      return traversal_scan(trees, plan);
    return sliced_scan(trees, plan.space);
  }

  const tree_list* trees_;
  std::size_t classes_;
  kernel_type kernel_;
  std::vector<std::int32_t> votes_;  // by leaf: its class, or ~ its position among the mixed leaves
};

}  // namespace detail

/// Trees that vote on a class, inside a `classifier`. A class's chance is its mean share in the leaves that a
/// reaction reaches.
class vote_model {
 public:
  /// Takes at least one tree, whose leaves are positions below `classes` or else `mixed_leaf`.
  vote_model(tree_list trees, std::size_t classes) : trees_(std::move(trees)), classes_(classes) {
    detail::require(trees_.size() > 0, "a forest needs at least one tree");
    const auto known = [&](double leaf) { return leaf >= mixed_leaf && leaf < static_cast<double>(classes); };
    const auto mixed = static_cast<std::size_t>(std::ranges::count(trees_.leaves, mixed_leaf));
    detail::require(std::ranges::all_of(trees_.leaves, known) && trees_.shares.size() == mixed * classes,
                    "forest: the leaves do not match the classes");
  }

  [[nodiscard]] const tree_list& trees() const { return trees_; }  ///< The trees.
  /// As `forest_model::needs_training_rows`.
  [[nodiscard]] bool needs_training_rows() const { return trees_.splits_on_identity(); }

  /// About the nanoseconds per reaction.
  [[nodiscard]] double cost(bool /*with_sd*/) const {
    constexpr double per_tree = 3;  // from `bench/speed classes/Predict`
    return per_tree * static_cast<double>(trees_.size());
  }

  /// As `gives_chances` describes it.
  [[nodiscard]] detail::vote_scan prepare_chances(const scan_plan& plan) const {
    return {trees_, classes_, plan};
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(trees_, classes_); }

 private:
  tree_list trees_;
  std::size_t classes_;
};

}  // namespace atl

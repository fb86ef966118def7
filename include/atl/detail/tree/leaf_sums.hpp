#pragma once

#include <atl/detail/simd.hpp>
#include <atl/learner/concepts.hpp>
#include <atl/learner/tree.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace atl::detail {

// Leaf values as integers, scaled so that one per tree adds up to at most 2^30. Integer sums are exact, so
// every kernel gives the same mean and equal means tie exactly.
struct leaf_values {
  std::vector<std::int32_t> steps;
  double origin;
  double step = 1;
  double trees;
  double noise_variance;

  explicit leaf_values(const tree_list& list)
      : steps(list.leaves.size()),
        trees(static_cast<double>(list.size())),
        noise_variance(list.residual / trees) {
    const auto [low, high] = std::ranges::minmax(list.leaves);
    origin = low;
    if (high - low > 1e-290) step = std::ldexp(1.0, std::ilogb((high - low) * trees) - 29);
    const double per_step = 1 / step;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      steps[i] = (static_cast<std::int32_t>((list.leaves[i] - origin) * per_step * 2) + 1) / 2;
    }
  }

  [[nodiscard]] double mean(std::int32_t sum) const { return origin + step * (sum / trees); }
};

// Mean and variance over trees in one pass, for a block of reactions. Squares are taken about the first
// tree's value, so that trees that agree give exactly 0.
class leaf_sums {
 public:
  explicit leaf_sums(std::size_t vectors) : cells_(vectors) {}

  void add(std::size_t tree, std::size_t vector, simd::ints values) {
    cell& sums = cells_[vector];
    if (tree == 0) sums.first = values;
    const simd::floats offset = simd::to_floats(values - sums.first);
    sums.sum += values;
    sums.squares += offset * offset;
  }

  // Writes `count` results from vector `vector` on, to rows `row` on.
  void write(const leaf_values& scale, std::size_t vector, std::size_t count, estimates out,
             std::size_t row) const {
    const auto per_tree = static_cast<float>(1 / scale.trees);
    const auto trees = static_cast<std::int32_t>(scale.trees);
    for (std::size_t done = 0; done < count; done += simd::lanes) {
      const cell& sums = cells_[vector++];
      const simd::floats offset = simd::to_floats(sums.sum - sums.first * trees) * per_tree;
      const simd::floats spread =
          simd::sqrt(simd::max(sums.squares * per_tree - offset * offset, simd::floats{}));
      for (std::size_t lane = 0; lane < std::min(simd::lanes, count - done); ++lane, ++row) {
        out.mean[row] = scale.mean(sums.sum[lane]);
        if (!out.sd.empty()) out.sd[row] = scale.step * spread[lane];
        if (!out.uncertainty.empty())
          out.uncertainty[row] = std::sqrt(out.sd[row] * out.sd[row] + scale.noise_variance);
      }
    }
  }

 private:
  struct cell {
    simd::ints first, sum;
    simd::floats squares;
  };
  std::vector<cell> cells_;
};

}  // namespace atl::detail

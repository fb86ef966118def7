#pragma once

#include <atl/learner/forest/slice.hpp>
#include <atl/learner/forest/tree.hpp>
#include <atl/model/concepts.hpp>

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
      : steps(list.leaves.size() + simd::table_step),
        trees(static_cast<double>(list.size())),
        noise_variance(list.residual / trees) {
    const auto& leaves = list.leaves;
    constexpr std::size_t lanes = simd::lanes / 2;
    // Calls `visit(index, vector)`. The last vector is padded with the last leaf.
    const auto for_each_vector = [from = leaves.data(), size = leaves.size()](auto visit) {
      std::size_t i = 0;
      for (; i + lanes <= size; i += lanes) visit(i, simd::load<simd::doubles>(from + i));
      simd::doubles rest;
      for (std::size_t lane = 0; lane < lanes; ++lane) rest[lane] = from[std::min(i + lane, size - 1)];
      visit(i, rest);
    };
    simd::doubles lows = leaves[0] - simd::doubles{};
    simd::doubles highs = lows;
    for_each_vector([&](std::size_t, simd::doubles values) {
      lows = simd::min(lows, values);
      highs = simd::max(highs, values);
    });
    origin = std::ranges::min(std::bit_cast<std::array<double, lanes>>(lows));
    const double range = std::ranges::max(std::bit_cast<std::array<double, lanes>>(highs)) - origin;
    if (range > 1e-290) step = std::ldexp(1.0, std::ilogb(range * trees) - 29);
    for_each_vector(
        [low = origin, per_half_step = 2 / step, into = steps.data()](std::size_t i, simd::doubles values) {
          const auto halves = __builtin_convertvector((values - low) * per_half_step, simd::half_ints);
          simd::store(into + i, halves - (halves >> 1));
        });
  }

  [[nodiscard]] double mean(std::int32_t sum) const { return origin + step * (sum / trees); }
};

// Mean and variance over trees in one pass, for a block of reactions. Squares are taken about the first
// tree's value, so that trees that agree give exactly 0.
class leaf_sums {
 public:
  explicit leaf_sums(std::size_t vectors) : cells_(vectors) {}

  void add(std::size_t tree, std::size_t vector, simd::ints values) {
    if (tree == 0) cells_[vector].first = values;
    cells_[vector].add(values);
  }

  // Adds a tree to `count` vectors from `first` on. Each row gets the entry of `values` whose index has its
  // bits in `planes`: 8 of them, or 16 for over 256 values. `values` is padded as `simd::look_up` needs.
  void add(std::size_t tree, std::size_t first, std::size_t count, const slice* planes,
           std::span<const std::int32_t> values) {
    const auto add_each = [&, cells = &cells_[first]](auto of_row) {
      for (std::size_t v = 0; tree == 0 && v < count; ++v) cells[v].first = of_row(v * simd::lanes);
      for (std::size_t v = 0; v < count; ++v) cells[v].add(of_row(v * simd::lanes));
    };
    const std::int32_t* table = values.data();
    if (values.size() == 1) return add_each([all = simd::broadcast(table[0])](std::size_t) { return all; });
    alignas(64) std::array<std::uint8_t, slice::rows> low;
    write_bytes(planes, low.data());
    if (values.size() <= simd::table_step)
      return add_each([&](std::size_t row) { return simd::look_up(table, simd::table_step, &low[row]); });
    if (values.size() <= 256)
      return add_each([&](std::size_t row) { return simd::look_up(table, values.size(), &low[row]); });
    alignas(64) std::array<std::uint8_t, slice::rows> high;
    write_bytes(planes + 8, high.data());
    add_each([&](std::size_t row) {
      return simd::generate([&](std::size_t lane) { return table[low[row + lane] | high[row + lane] << 8]; });
    });
  }

  // Writes `count` results from vector `vector` on, to rows `row` on.
  void write(const leaf_values& scale, std::size_t vector, std::size_t count, estimates out,
             std::size_t row) const {
    const auto per_tree = static_cast<float>(1 / scale.trees);
    const auto trees = static_cast<std::int32_t>(scale.trees);
    for (std::size_t done = 0; done < count; done += simd::lanes, row += simd::lanes) {
      // A loop of fixed length over local arrays is one that compilers vectorise.
      const auto put = [&](std::span<double> into, auto of_lane) {
        std::array<double, simd::lanes> found;
        for (std::size_t lane = 0; lane < simd::lanes; ++lane) found[lane] = of_lane(lane);
        if (count - done >= simd::lanes) return simd::store(&into[row], found);
        std::copy_n(found.data(), count - done, &into[row]);
      };
      const cell& sums = cells_[vector++];
      put(out.mean, [&](std::size_t lane) { return scale.mean(sums.sum[lane]); });
      if (out.sd.empty()) continue;
      const simd::floats offset = simd::to_floats(sums.sum - sums.first * trees) * per_tree;
      const simd::floats variance = simd::multiply_add(-offset, offset, sums.squares * per_tree);
      const simd::floats spread = simd::sqrt(simd::max(variance, simd::floats{}));
      put(out.sd, [&](std::size_t lane) { return scale.step * spread[lane]; });
      for (std::size_t i = row; !out.uncertainty.empty() && i < row + std::min(simd::lanes, count - done);
           ++i)
        out.uncertainty[i] = std::sqrt(out.sd[i] * out.sd[i] + scale.noise_variance);
    }
  }

 private:
  struct cell {
    simd::ints first, sum;
    simd::floats squares;

    void add(simd::ints values) {
      const simd::floats offset = simd::to_floats(values - first);
      sum += values;
      squares = simd::multiply_add(offset, offset, squares);
    }
  };
  std::vector<cell> cells_;
};

}  // namespace atl::detail

#pragma once

#include <atl/learner/forest/level_tests.hpp>
#include <atl/learner/forest/sliced_scan.hpp>
#include <atl/learner/forest/tile_scan.hpp>
#include <atl/model/concepts.hpp>

#include <algorithm>
#include <cmath>

namespace atl::detail {

// What it costs to score with some trees. Times are rough nanoseconds with AVX-512, fitted to the rows of
// `bench/speed forest/Scan`. A wrong figure picks a slower kernel, but all kernels give the same means.
class forest_costs {
 public:
  enum class kernel { additive, traversal, slices, tiles };

  explicit forest_costs(const tree_list& trees)
      : trees_(static_cast<double>(trees.size())),
        leaves_(static_cast<double>(trees.leaves.size()) / trees_) {
    for (std::size_t t = 0; t < trees.size(); ++t)
      most_leaves_ = std::max(most_leaves_, trees[t].leaves.size());
  }

  // In a large product. A tile meets about the square root of a tree's leaves.
  [[nodiscard]] double per_reaction() const {
    constexpr double for_stumps = 8, overhead = 5, per_tree = 0.1, per_leaf_met = 1.0 / 120;
    return only_stumps() ? for_stumps : overhead + trees_ * (per_tree + per_leaf_met * std::sqrt(leaves_));
  }

  // Whether the tables of `tree_bounds` are affordable.
  [[nodiscard]] bool bounds_fit(const space& where) const {
    constexpr double most_bytes = 256 << 20;
    std::size_t bytes_per_leaf = 0;
    for (const factor& each : where.factors()) bytes_per_leaf += each.size() / 4 + sizeof(std::uint64_t);
    return std::ranges::all_of(where.factors(), is_narrow) &&
           static_cast<double>(bytes_per_leaf) * leaves_ * trees_ <= most_bytes;
  }

  [[nodiscard]] kernel cheapest_kernel(const scan_plan& plan) const {
    if (only_stumps() && std::ranges::all_of(plan.space.factors(), is_narrow)) return kernel::additive;
    const test_costs tests = cost_of_tests(plan.space);
    constexpr double most_tests = 1e6;  // their answers take 64 bytes each
    if (tests.count > most_tests) return kernel::traversal;
    const auto rows = static_cast<double>(plan.rows);
    const double by_traversal = traversal_time(plan.space, rows), by_slices = slice_time(tests, rows);
    if (plan.grid != nullptr && tile_time(tests, rows, static_cast<double>(plan.grid->tile().size())) <
                                    std::min(by_slices, by_traversal))
      return kernel::tiles;
    return by_slices < by_traversal ? kernel::slices : kernel::traversal;
  }

 private:
  // All times below are per tree.
  struct test_costs {
    double numbering;  // to find the distinct tests, once
    double answering;  // to answer them for one slice of rows
    double count;      // of the distinct tests in the whole forest
  };

  [[nodiscard]] bool only_stumps() const { return most_leaves_ <= 2; }
  // Narrower vectors cost less than their width suggests, since part of the work is scalar.
  static double vector_slowdown() { return std::sqrt(16.0 / simd::lanes); }

  [[nodiscard]] test_costs cost_of_tests(const space& where) const {
    constexpr double setup = 2000, number_leaf = 5, sort_leaf = 60, rank_value = 2;
    constexpr double answer_value = 8, answer_bit = 10;
    test_costs costs{setup / trees_ + number_leaf * leaves_, 0, 0};
    for (const factor& each : where.factors()) {
      const auto levels = static_cast<double>(each.size()), columns = static_cast<double>(each.width());
      if (each.kind() != encoding::descriptors) {
        costs.numbering += columns / trees_;
        costs.answering += answer_bit * columns / trees_;
        costs.count += columns;
        continue;
      }
      const bool sorted = each.size() > level_tests::most_ranked_levels;
      costs.numbering += sorted ? sort_leaf * leaves_ : rank_value * levels * columns / trees_;
      costs.answering += answer_value * std::min<double>(levels, slice::rows) * columns / trees_;
      costs.count += std::min(levels * columns, leaves_ * trees_);
    }
    return costs;
  }

  [[nodiscard]] double traversal_time(const space& where, double rows) const {
    constexpr double step_in_matrix = 1.5, step_in_factors = 3;
    const bool is_matrix = where.width() == 1 && where[0].kind() == encoding::descriptors;
    return rows * (1 + std::log2(leaves_)) * (is_matrix ? step_in_matrix : step_in_factors);
  }

  [[nodiscard]] double slice_time(const test_costs& tests, double rows) const {
    if (most_leaves_ > sliced_scan::most_leaves) return HUGE_VAL;
    constexpr double overhead = 150, per_test = 3, per_cached_leaf = 1.5, per_leaf = 2.5, cached_leaves = 800;
    const double by_leaves = leaves_ * (leaves_ > cached_leaves ? per_leaf : per_cached_leaf);
    const double per_slice =
        overhead + tests.answering + vector_slowdown() * (per_test * tests.count / trees_ + by_leaves);
    return tests.numbering + std::ceil(rows / slice::rows) * per_slice;
  }

  [[nodiscard]] double tile_time(const test_costs& tests, double rows, double tile_rows) const {
    constexpr double tiles = tile_scan::most_tiles, per_box = 20, overhead = 20, per_leaf = 2,
                     per_row = 1.0 / 12;
    // All rows together meet every leaf, and one row meets one.
    const auto leaves_met = [&](double count) {
      return std::pow(leaves_, std::min(1.0, std::log(count + 1) / std::log(rows + 2)));
    };
    const double per_block = tests.answering * tiles / slice::rows + tests.count / trees_ +
                             per_box * leaves_met(tiles * tile_rows);
    const double per_tile =
        per_block / tiles +
        vector_slowdown() * (overhead + per_leaf * leaves_met(tile_rows) + per_row * tile_rows);
    return tests.numbering + tests.answering + rows / tile_rows * per_tile;
  }

  double trees_;
  double leaves_;  // per tree
  std::size_t most_leaves_ = 0;
};

}  // namespace atl::detail

#pragma once

#include <atl/detail/simd.hpp>
#include <atl/detail/sort.hpp>
#include <atl/learner/forest/tree.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <vector>

namespace atl::detail {

// Walks the rows of a matrix down trees that split on its columns alone. Siblings lie side by side and a leaf
// leads to itself, so a step is three loads, a comparison and an addition. Rows take a few steps at a time,
// in groups whose loads overlap, and those that have reached a leaf then drop out.
class matrix_walk {
 public:
  explicit matrix_walk(const tree_list& trees)
      : trees_(&trees),
        steps_(trees.nodes.size() + trees.leaves.size()),
        columns_(steps_.size()),
        links_(steps_.size()) {
    for (std::size_t t = 0; t < trees.size(); ++t) {
      const auto nodes = trees[t].nodes;
      const std::size_t first = first_place(t);
      // The children of node i have the places 2i + 1 and 2i + 2.
      const auto place = [&](std::size_t at, std::int32_t link) {
        const auto node = static_cast<std::uint32_t>(std::max(link, 0));
        const std::array<step, 2> choices{{{ordered_bits(nodes[node].threshold), 2 * node + 1},
                                           {never_passed, static_cast<std::uint32_t>(at)}}};
        steps_[first + at] = choices[link < 0 ? 1 : 0];
        columns_[first + at] = nodes[node].column;
        links_[first + at] = link;
      };
      if (nodes.empty()) {
        steps_[first] = {never_passed, 0};
        links_[first] = ~0;
        continue;
      }
      place(0, 0);
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        place(2 * i + 1, nodes[i].child[0]);
        place(2 * i + 2, nodes[i].child[1]);
      }
    }
  }

  // Calls `arrive(tree, leaves)` for each tree, with ~ the leaf of each row, padded to whole vectors.
  template <class Arrive>
  void walk(const factor& source, reaction_span rows, Arrive arrive) const {
    const std::size_t width = source.width();
    std::vector<std::uint32_t> keys(rows.size() * width);
    std::vector<walker> at_root(rows.size() + group), moving(rows.size() + group);
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      std::ranges::transform(source.values(rows[row][0]), &keys[row * width],
                             [](float value) { return ordered_bits(value); });
      at_root[row] = {&keys[row * width], row, 0};
    }
    std::vector<std::int32_t> leaves(simd::vectors_for(rows.size()) * simd::lanes, ~0);
    for (std::size_t t = 0; t < trees_->size(); ++t) {
      // Few rows of a tree reach a leaf before a balanced one would end.
      const auto depth = static_cast<std::size_t>(std::bit_width((*trees_)[t].nodes.size()));
      std::size_t count = advance(t, at_root.data(), rows.size(), depth, moving.data(), leaves.data());
      while (count > 0) count = advance(t, moving.data(), count, later_steps, moving.data(), leaves.data());
      arrive(t, leaves.data());
    }
  }

 private:
  struct step {
    std::uint32_t threshold;  // as `ordered_bits`
    std::uint32_t left;       // the place of the left child, within the tree
  };
  struct walker {
    const std::uint32_t* keys;  // its features, as `ordered_bits`
    std::uint32_t row, place;
  };
  static constexpr std::size_t group = 8;  // as many as the registers hold
  // More steps between checks are wasted on rows that have arrived; set on `bench/speed classes/Predict`.
  static constexpr std::size_t later_steps = 3;
  static constexpr std::uint32_t never_passed = std::numeric_limits<std::uint32_t>::max();

  [[nodiscard]] std::size_t first_place(std::size_t t) const {
    return trees_->first_node(t) + trees_->first_leaf(t);
  }

  // Moves `count` walkers on by `depth` steps, writes to `kept` those that are not at a leaf, and counts
  // them.
  std::size_t advance(std::size_t t, walker* from, std::size_t count, std::size_t depth, walker* kept,
                      std::int32_t* leaves) const {
    const step* steps = &steps_[first_place(t)];
    const std::uint32_t* columns = &columns_[first_place(t)];
    const std::int32_t* links = &links_[first_place(t)];
    // The last group is filled with copies of the last walker, which are never kept.
    if (count > 0) std::fill_n(from + count, group - 1, from[count - 1]);
    walker* end = kept;
    for (std::size_t first = 0; first < count; first += group, from += group) {
      std::array<std::size_t, group> at;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < group; ++i) at[i] = from[i].place;
      for (std::size_t left = depth; left > 0; --left) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < group; ++i) {
          at[i] = steps[at[i]].left + (from[i].keys[columns[at[i]]] > steps[at[i]].threshold ? 1U : 0U);
          asm("" : "+r"(at[i]));  // scalar loads beat the gathers that a compiler would choose
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < group; ++i) {
        const std::int32_t link = leaves[from[i].row] = links[at[i]];
        *end = {from[i].keys, from[i].row, static_cast<std::uint32_t>(at[i])};
        end += static_cast<std::size_t>(link >= 0) & static_cast<std::size_t>(first + i < count);
      }
    }
    return static_cast<std::size_t>(end - kept);
  }

  const tree_list* trees_;
  std::vector<step> steps_;
  std::vector<std::uint32_t> columns_;
  std::vector<std::int32_t> links_;  // as `tree_node::child`
};

}  // namespace atl::detail

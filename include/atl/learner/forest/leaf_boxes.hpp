#pragma once

#include <atl/learner/forest/level_tests.hpp>

#include <vector>

namespace atl::detail {

// The levels of each factor that reach each leaf, as bits. All factors must be narrow.
class leaf_boxes {
 public:
  leaf_boxes(const tree_list& trees, const space& where) : trees_(trees), tests_(trees, where), offsets_(1) {
    for (std::size_t f = 0; f < where.width(); ++f) {
      const auto levels = all_levels(where[f]);
      for (std::size_t first = 0; first < levels.size(); first += 64) {
        const auto part = std::span(levels).subspan(first, std::min<std::size_t>(64, levels.size() - first));
        tests_.answer(f, part, right_.emplace_back(tests_.count_of(f)).data());
      }
      offsets_.push_back(right_.size());
    }
  }

  // Where each factor's levels start in a box, in words; the last entry is the size of a box.
  [[nodiscard]] const std::vector<std::size_t>& offsets() const { return offsets_; }

  // The parts of the box `whole` that reach the leaves of a tree, one after another.
  [[nodiscard]] std::vector<std::uint64_t> of_tree(std::size_t index,
                                                   std::span<const std::uint64_t> whole) const {
    const std::size_t size = whole.size();
    const tree_view tree = trees_[index];
    std::vector<std::uint64_t> leaves(tree.leaves.size() * size);
    std::vector<std::uint64_t> nodes(tree.nodes.size() * size);
    std::ranges::copy(whole, tree.nodes.empty() ? leaves.data() : nodes.data());
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      const std::size_t f = tree.nodes[i].factor;
      const std::size_t test = tests_.nodes()[trees_.first_node(index) + i].test - tests_.first_of(f);
      for (const std::size_t side : {0U, 1U}) {
        const std::int32_t child = tree.nodes[i].child[side];
        std::uint64_t* box = child < 0 ? &leaves[static_cast<std::size_t>(~child) * size]
                                       : &nodes[static_cast<std::size_t>(child) * size];
        std::copy_n(&nodes[i * size], size, box);
        for (std::size_t w = offsets_[f]; w < offsets_[f + 1]; ++w)
          box[w] &= side == 1 ? right_[w][test].bits : ~right_[w][test].bits;
      }
    }
    return leaves;
  }

 private:
  const tree_list& trees_;
  level_tests tests_;
  std::vector<std::size_t> offsets_;
  std::vector<std::vector<word_set>> right_;  // by word of a box, then test of that word's factor
};

}  // namespace atl::detail

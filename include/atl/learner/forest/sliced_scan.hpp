#pragma once

#include <atl/learner/forest/leaf_sums.hpp>
#include <atl/learner/forest/level_tests.hpp>

#include <array>
#include <vector>

namespace atl::detail {

// Scores a slice of reactions, one per bit of a vector, with one bitwise operation per node.
//
// Let beyond[j] be the reactions whose leaf is j or later. A node that divides leaves [first, last) at
// `middle` gives beyond[middle] = goes right ? beyond[first] : beyond[last]. The XOR of beyond[j] over all j
// with k trailing zeros is bit k of the Gray code of each reaction's leaf.
class sliced_scan {
 public:
  static constexpr std::size_t most_leaves = 0xffff;

  // Nodes are put in breadth-first order, so that each seldom waits for the result of the one before.
  sliced_scan(const tree_list& trees, const space& where)
      : trees_(&trees), values_(trees), tests_(trees, where), program_(trees.nodes.size() + 1) {
    for (std::size_t t = 0; t < trees.size(); ++t) {
      const auto nodes = std::span(tests_.nodes()).subspan(trees.first_node(t), trees[t].nodes.size());
      largest_ = std::max(largest_, nodes.size() + 1);
      // Until a step is reached, its `test` holds the index of its node.
      step* steps = &program_[trees.first_node(t)];
      steps[0] = {0, 0, 0, static_cast<std::uint16_t>(nodes.size() + 1)};
      for (std::size_t i = 0, end = 1; i < nodes.size(); ++i) {
        const auto [index, first, unknown, last] = steps[i];
        const auto [left, right] = nodes[index].child;
        const auto middle =
            static_cast<std::uint16_t>(right < 0 ? ~right : first + right - static_cast<std::int32_t>(index));
        steps[i] = {nodes[index].test, first, middle, last};
        steps[end] = {static_cast<std::uint32_t>(left), first, 0, middle};
        end += left >= 0 ? 1U : 0U;
        steps[end] = {static_cast<std::uint32_t>(right), middle, 0, last};
        end += right >= 0 ? 1U : 0U;
      }
    }
  }

  void operator()(reaction_span block, estimates out) const {
    for_each_slice(block, [&](std::size_t row, std::size_t count, const slice* answers, slice* beyond) {
      const std::size_t vectors = simd::vectors_for(count);
      leaf_sums sums(vectors);
      for (std::size_t t = 0; t < trees_->size(); ++t) {
        sums.add(t, 0, vectors, find_leaves(t, answers, beyond).data(),
                 {&values_.steps[trees_->first_leaf(t)], (*trees_)[t].leaves.size()});
      }
      sums.write(values_, 0, count, out, row);
    });
  }

  // As `traversal_scan::for_each_leaf`.
  template <class Visit>
  void for_each_leaf(reaction_span block, Visit visit) const {
    for_each_slice(block, [&](std::size_t row, std::size_t count, const slice* answers, slice* beyond) {
      alignas(64) std::array<std::uint8_t, slice::rows> low, high;
      for (std::size_t t = 0; t < trees_->size(); ++t) {
        const auto planes = find_leaves(t, answers, beyond);
        const std::size_t first = trees_->first_leaf(t);
        write_bytes(planes.data(), low.data());
        if ((*trees_)[t].leaves.size() <= 256) {
          for (std::size_t i = 0; i < count; ++i) visit(row + i, first + low[i]);
          continue;
        }
        write_bytes(planes.data() + 8, high.data());
        for (std::size_t i = 0; i < count; ++i) visit(row + i, first + low[i] + std::size_t{256} * high[i]);
      }
    });
  }

 private:
  struct step {
    std::uint32_t test;
    std::uint16_t first, middle, last;
  };

  // Calls `use(first row, rows, answers to the tests, room for find_leaves)`.
  template <class Use>
  void for_each_slice(reaction_span block, Use use) const {
    std::vector<slice> answers(tests_.size());
    std::vector<slice> beyond(largest_ + 1);
    for (std::size_t row = 0; row < block.size(); row += slice::rows) {
      const reaction_span rows = block.slice(row, slice::rows);
      for (std::size_t f = 0; f < rows.width(); ++f)
        tests_.answer(f, rows.column(f), answers.data() + tests_.first_of(f));
      use(row, rows.size(), answers.data(), beyond.data());
    }
  }

  // Plane k has the reactions whose leaf has bit k. Only 8 are set for a tree of up to 256 leaves.
  [[nodiscard]] std::array<slice, 16> find_leaves(std::size_t t, const slice* answers, slice* beyond) const {
    const std::size_t nodes = (*trees_)[t].nodes.size();
    beyond[0] = slice::of([] { return ~simd::words{}; });
    beyond[nodes + 1] = {};
    const auto choose = [](auto right, auto first, auto last) { return (right & first) | (~right & last); };
    for (const step node : std::span(program_).subspan(trees_->first_node(t), nodes))
      beyond[node.middle] = slice::of(choose, answers[node.test], beyond[node.first], beyond[node.last]);
    // Bit k of the leaf is the XOR of the Gray bits from k up.
    std::array<slice, 16> planes;
    slice parity{};
    for (std::size_t k = nodes < 256 ? 8 : 16; k-- > 0;) {
      for (std::size_t j = std::size_t{1} << k; j <= nodes; j += std::size_t{2} << k)
        parity = slice::of(std::bit_xor{}, parity, beyond[j]);
      planes[k] = parity;
    }
    return planes;
  }

  const tree_list* trees_;
  leaf_values values_;
  level_tests tests_;
  std::vector<step> program_;
  std::size_t largest_ = 0;
};

}  // namespace atl::detail

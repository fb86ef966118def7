#pragma once

#include <atl/detail/bits.hpp>
#include <atl/detail/simd.hpp>
#include <atl/learner/tree.hpp>
#include <atl/space/space.hpp>

#include <numeric>
#include <span>
#include <vector>

namespace atl::detail {

inline constexpr std::size_t most_tabled_levels = 4096;

inline bool is_narrow(const factor& each) {
  return each.size() <= most_tabled_levels && each.size() * each.width() <= 1U << 24;
}

// The distinct questions that a forest asks. On a narrow factor a question is a set of levels: those that go
// right.
class level_tests {
 public:
  struct test {
    std::uint32_t factor;
    std::uint32_t column;
    std::size_t first_word;
  };

  // Factors with descriptors must be narrow.
  level_tests(const tree_list& trees, const space& where) : of_node_(trees.nodes.size()) {
    std::vector<table> tables;
    tables.reserve(where.width());
    for (const factor& each : where.factors()) {
      tables.emplace_back(each);
      words_.push_back(is_narrow(each) ? words_for(each.size()) : 0);
      const std::size_t first = whole_box_.size();
      whole_box_.resize(first + words_.back());
      for (std::size_t l = 0; is_narrow(each) && l < each.size(); ++l) set_bit(&whole_box_[first], l);
    }
    for (std::size_t i = 0; i < of_node_.size(); ++i) {
      const tree_node& node = trees.nodes[i];
      std::uint32_t& known = tables[node.factor].slot(node);
      if (known == 0) {
        tests_.push_back({node.factor, node.column, sets_.size()});
        sets_.resize(sets_.size() + words_[node.factor]);
        if (words_[node.factor] != 0) tables[node.factor].mark_right(node, &sets_[tests_.back().first_word]);
        known = static_cast<std::uint32_t>(tests_.size());
      }
      of_node_[i] = known - 1;
    }
  }

  [[nodiscard]] const std::vector<test>& tests() const { return tests_; }
  [[nodiscard]] std::uint32_t of_node(std::size_t node) const { return of_node_[node]; }
  [[nodiscard]] std::span<const std::uint64_t> right_levels(const test& asked) const {
    return {sets_.data() + asked.first_word, words_[asked.factor]};
  }

  // Where each factor's levels start in a box, in words; the last entry is the size of a box.
  [[nodiscard]] std::vector<std::size_t> box_offsets() const {
    std::vector<std::size_t> offsets(words_.size() + 1);
    std::partial_sum(words_.begin(), words_.end(), offsets.begin() + 1);
    return offsets;
  }

  // For each leaf of a tree, the levels of each factor that reach it. All factors must be narrow.
  [[nodiscard]] std::vector<std::uint64_t> leaf_boxes(const tree_list& trees, std::size_t index) const {
    const auto offsets = box_offsets();
    const std::size_t size = offsets.back();
    const tree_view tree = trees[index];
    std::vector<std::uint64_t> leaves(tree.leaves.size() * size);
    std::vector<std::uint64_t> nodes(tree.nodes.size() * size);
    std::ranges::copy(whole_box_, tree.nodes.empty() ? leaves.data() : nodes.data());
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      const test& asked = tests_[of_node_[trees.first_node(index) + i]];
      const auto right = right_levels(asked);
      for (const std::size_t side : {0U, 1U}) {
        const std::int32_t child = tree.nodes[i].child[side];
        std::uint64_t* box = child < 0 ? &leaves[static_cast<std::size_t>(~child) * size]
                                       : &nodes[static_cast<std::size_t>(child) * size];
        std::copy_n(&nodes[i * size], size, box);
        for (std::size_t w = 0; w < right.size(); ++w)
          box[offsets[asked.factor] + w] &= side == 1 ? right[w] : ~right[w];
      }
    }
    return leaves;
  }

 private:
  // Numbers the questions about one factor without hashing: a threshold is known by how many levels exceed
  // it.
  struct table {
    const factor& source;
    std::size_t width;
    std::size_t stride = 0;
    std::vector<float> by_column;
    std::vector<std::uint64_t> bits;
    std::vector<std::uint32_t> slots;  // 1 + the test's index

    explicit table(const factor& each) : source(each), width(each.width()) {
      if (each.kind() == encoding::descriptors) {
        stride = simd::vectors_for(each.size() + 1) * simd::lanes;
        by_column.assign(width * stride, std::numeric_limits<float>::infinity());
        for (level l = 0; l < each.size(); ++l) {
          for (std::size_t c = 0; c < width; ++c) by_column[c * stride + l] = each.values(l)[c];
        }
      } else if (each.kind() == encoding::fingerprints && is_narrow(each)) {
        std::vector<level> all(each.size());
        std::iota(all.begin(), all.end(), level{0});
        bits = each.bits(all);
      }
      slots.resize(by_column.size() + width);
    }

    std::uint32_t& slot(const tree_node& node) {
      if (node.column >= width || stride == 0) {
        const std::size_t index = by_column.size() + node.column;
        if (index >= slots.size()) slots.resize(index + 1);
        return slots[index];
      }
      std::size_t index = node.column * stride;
      for (std::size_t l = 0; l < stride; l += simd::lanes) {
        const auto left =
            simd::at_least(simd::broadcast(node.threshold), simd::load(&by_column[node.column * stride + l]));
        index += static_cast<std::size_t>(std::popcount(left));
      }
      return slots[index];
    }

    void mark_right(const tree_node& node, std::uint64_t* set) const {
      if (node.column >= width) return set_bit(set, node.column - width);
      for (std::size_t l = 0, size = source.size(); l < size; ++l) {
        const bool right = stride != 0 ? by_column[node.column * stride + l] > node.threshold
                                       : test_bit(&bits[l * words_for(width)], node.column);
        set[l / 64] |= std::uint64_t{right} << l % 64;
      }
    }
  };

  std::vector<std::uint32_t> of_node_;
  std::vector<std::size_t> words_;
  std::vector<std::uint64_t> whole_box_;
  std::vector<test> tests_;
  std::vector<std::uint64_t> sets_;
};

}  // namespace atl::detail

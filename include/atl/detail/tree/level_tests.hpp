#pragma once

#include <atl/detail/bits.hpp>
#include <atl/detail/tree/slice.hpp>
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

inline std::vector<std::uint64_t> all_bits(const factor& source) {
  std::vector<level> all(source.size());
  std::iota(all.begin(), all.end(), level{0});
  return source.bits(all);
}

// If the factor has fingerprints, that of `value` is number `row` of `bits`.
inline bool goes_right(const tree_node& node, const factor& source, level value, const std::uint64_t* bits,
                       std::size_t row) {
  if (node.column >= source.width()) return node.column - source.width() == value;
  if (source.kind() == encoding::descriptors) return source.values(value)[node.column] > node.threshold;
  return test_bit(bits + row * words_for(source.width()), node.column);
}

// For each of the `levels` of factor `f`, the rows that have it.
inline std::vector<slice> slices_by_level(reaction_span rows, std::size_t f, std::size_t levels) {
  std::vector<slice> by_level(levels);
  for (std::size_t row = 0; row < rows.size(); ++row) by_level[rows[row][f]].insert(row);
  return by_level;
}

// A `tree_node` whose question is known by its number.
struct test_node {
  std::uint32_t test;
  std::array<std::int32_t, 2> child;
};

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
  level_tests(const tree_list& trees, const space& where) : nodes_(trees.nodes.size()) {
    std::vector<table> tables;
    tables.reserve(where.width());
    for (const factor& each : where.factors()) {
      tables.emplace_back(each);
      words_.push_back(is_narrow(each) ? words_for(each.size()) : 0);
      const std::size_t first = whole_box_.size();
      whole_box_.resize(first + words_.back());
      for (std::size_t l = 0; is_narrow(each) && l < each.size(); ++l) set_bit(&whole_box_[first], l);
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const tree_node& node = trees.nodes[i];
      std::uint32_t& known = tables[node.factor].slot(node);
      if (known == 0) {
        tests_.push_back({node.factor, node.column, sets_.size()});
        sets_.resize(sets_.size() + words_[node.factor]);
        if (words_[node.factor] != 0) tables[node.factor].mark_right(node, &sets_[tests_.back().first_word]);
        known = static_cast<std::uint32_t>(tests_.size());
      }
      nodes_[i] = {known - 1, node.child};
    }
  }

  [[nodiscard]] const std::vector<test>& tests() const { return tests_; }
  [[nodiscard]] const std::vector<test_node>& nodes() const { return nodes_; }
  [[nodiscard]] std::span<const std::uint64_t> right_levels(const test& asked) const {
    return {sets_.data() + asked.first_word, words_[asked.factor]};
  }

  // The rows that go right, given those that have each level.
  [[nodiscard]] slice right_rows(const test& asked, const std::vector<slice>& by_level) const {
    slice right{};
    for_each_bit(right_levels(asked), [&](std::size_t l) { right.unite(by_level[l]); });
    return right;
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
      const test& asked = tests_[nodes_[trees.first_node(index) + i].test];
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
        bits = all_bits(each);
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
        index += simd::count(left);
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

  std::vector<test_node> nodes_;
  std::vector<std::size_t> words_;
  std::vector<std::uint64_t> whole_box_;
  std::vector<test> tests_;
  std::vector<std::uint64_t> sets_;
};

}  // namespace atl::detail

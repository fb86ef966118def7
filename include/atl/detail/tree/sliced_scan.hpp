#pragma once

#include <atl/detail/tree/leaf_sums.hpp>
#include <atl/detail/tree/level_tests.hpp>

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
  static constexpr std::size_t slice = simd::lanes * 32;
  static constexpr std::size_t most_leaves = 0xffff;

  sliced_scan(const tree_list& trees, const space& where)
      : trees_(&trees), space_(&where), values_(trees), tests_(trees, where), program_(trees.nodes.size()) {
    std::vector<std::array<std::uint16_t, 2>> ranges;
    for (std::size_t t = 0; t < trees.size(); ++t) {
      const auto nodes = trees[t].nodes;
      largest_ = std::max(largest_, nodes.size() + 1);
      ranges.resize(nodes.size() + 1);
      ranges[0] = {0, static_cast<std::uint16_t>(nodes.size() + 1)};
      for (std::size_t i = 0, offset = trees.first_node(t); i < nodes.size(); ++i) {
        const auto [first, last] = ranges[i];
        const std::int32_t right = nodes[i].child[1];
        const auto middle =
            static_cast<std::uint16_t>(right < 0 ? ~right : first + right - static_cast<std::int32_t>(i));
        program_[offset + i] = {tests_.of_node(offset + i), first, middle, last};
        // A leaf's negative index wraps around to the spare entry.
        ranges[std::min(static_cast<std::size_t>(nodes[i].child[0]), nodes.size())] = {first, middle};
        ranges[std::min(static_cast<std::size_t>(right), nodes.size())] = {middle, last};
      }
    }
  }

  void operator()(reaction_span block, estimates out) const {
    std::vector<bitset> answers(tests_.tests().size());
    std::vector<bitset> beyond(largest_ + 1);
    for (std::size_t row = 0; row < block.size(); row += slice) {
      const reaction_span rows = block.slice(row, slice);
      answer(rows, answers);
      leaf_sums sums(slice / simd::lanes);
      for (std::size_t t = 0; t < trees_->size(); ++t) add_tree(t, answers.data(), beyond.data(), sums);
      sums.write(values_, 0, rows.size(), out, row);
    }
  }

 private:
  struct bitset {
    simd::words bits;
  };
  struct step {
    std::uint32_t test;
    std::uint16_t first, middle, last;
  };

  // Turns 64 words of each of `slice` fingerprints into 64 bitsets over reactions.
  static void transpose(bitset* rows) {
    std::uint64_t low = 0xffffffff;
    for (std::size_t half = 32; half != 0; half /= 2, low ^= low << half) {
      for (std::size_t i = 0; i < 64; i = (i + half + 1) & ~half) {
        const simd::words swapped = (rows[i].bits >> half ^ rows[i + half].bits) & low;
        rows[i].bits ^= swapped << half;
        rows[i + half].bits ^= swapped;
      }
    }
  }

  // For each test, the reactions that go right.
  void answer(reaction_span rows, std::vector<bitset>& answers) const {
    std::vector<std::vector<bitset>> tables(space_->width());
    const auto by_bit = [](const factor& each) {
      return each.kind() == encoding::fingerprints && (each.size() > 64 || !is_narrow(each));
    };
    for (std::size_t f = 0; f < tables.size(); ++f) {
      const factor& each = (*space_)[f];
      auto& table = tables[f];
      if (by_bit(each)) {
        const auto bits = each.bits(rows.column(f));
        const std::size_t words = words_for(each.width());
        table.resize(words * 64);
        for (std::size_t w = 0; w < words; ++w) {
          for (std::size_t row = 0; row < rows.size(); ++row)
            table[w * 64 + row % 64].bits[row / 64] = bits[row * words + w];
          transpose(&table[w * 64]);
        }
      } else if (is_narrow(each)) {
        table.resize(each.size());
        for (std::size_t row = 0; row < rows.size(); ++row)
          table[rows[row][f]].bits[row / 64] |= std::uint64_t{1} << row % 64;
      }
    }
    for (std::size_t i = 0; i < answers.size(); ++i) {
      const auto& asked = tests_.tests()[i];
      const factor& each = (*space_)[asked.factor];
      simd::words right{};
      if (is_narrow(each) && !by_bit(each)) {
        for_each_bit(tests_.right_levels(asked),
                     [&](std::size_t l) { right |= tables[asked.factor][l].bits; });
      } else if (asked.column < each.width()) {
        right = tables[asked.factor][asked.column].bits;
      } else {
        const std::size_t wanted = asked.column - each.width();
        for (std::size_t row = 0; row < rows.size(); ++row) {
          if (rows[row][asked.factor] == wanted) right[row / 64] |= std::uint64_t{1} << row % 64;
        }
      }
      answers[i].bits = right;
    }
  }

  void add_tree(std::size_t t, const bitset* answers, bitset* beyond, leaf_sums& sums) const {
    const std::size_t nodes = (*trees_)[t].nodes.size();
    beyond[0].bits = ~simd::words{};
    beyond[nodes + 1].bits = simd::words{};
    for (const step& node : std::span(program_).subspan(trees_->first_node(t), nodes)) {
      const simd::words right = answers[node.test].bits;
      beyond[node.middle].bits = (right & beyond[node.first].bits) | (~right & beyond[node.last].bits);
    }
    // Bit k of the leaf is the XOR of the Gray bits from k up.
    const auto planes = static_cast<std::size_t>(std::bit_width(nodes));
    std::array<std::array<std::uint64_t, slice / 64>, 16> plane;
    simd::words parity{};
    for (std::size_t k = planes; k-- > 0;) {
      for (std::size_t j = std::size_t{1} << k; j <= nodes; j += std::size_t{2} << k)
        parity ^= beyond[j].bits;
      simd::store(plane[k].data(), parity);
    }
    const std::int32_t* steps = &values_.steps[trees_->first_leaf(t)];
    constexpr std::size_t at_once = 8;
    for (std::size_t first = 0; first < slice / simd::lanes; first += at_once) {
      std::array<simd::ints, at_once> leaf{};
      for (std::size_t k = 0; k < planes; ++k) {
        const simd::ints bit = simd::broadcast(std::int32_t{1} << k);
#pragma GCC unroll 8
        for (std::size_t v = 0; v < at_once; ++v)
          leaf[v] = simd::or_where(simd::mask_at(plane[k].data(), first + v), leaf[v], bit);
      }
#pragma GCC unroll 8
      for (std::size_t v = 0; v < at_once; ++v) sums.add(t, first + v, simd::gather(steps, leaf[v]));
    }
  }

  const tree_list* trees_;
  const space* space_;
  leaf_values values_;
  level_tests tests_;
  std::vector<step> program_;
  std::size_t largest_ = 0;
};

}  // namespace atl::detail

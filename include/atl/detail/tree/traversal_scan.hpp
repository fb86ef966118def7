#pragma once

#include <atl/detail/bits.hpp>
#include <atl/detail/tree/leaf_sums.hpp>

#include <numeric>
#include <vector>

namespace atl::detail {

// Walks every reaction down every tree. It needs no cache, so it serves continuous features and small scans.
// All reactions take one step at a time, which leaves no branch to mispredict and overlaps the cache misses.
class traversal_scan {
 public:
  traversal_scan(const tree_list& trees, const space& where)
      : trees_(&trees), space_(&where), values_(trees) {}

  void operator()(reaction_span rows, estimates out) const {
    const factor& only = (*space_)[0];
    if (space_->width() == 1 && only.kind() == encoding::descriptors && !identity_splits_) {
      std::vector<const float*> features(rows.size());
      for (std::size_t row = 0; row < rows.size(); ++row) features[row] = only.values(rows[row][0]).data();
      return scan(rows.size(), out, [start = features.data()](std::size_t row, const tree_node& node) {
        return start[row][node.column] > node.threshold;
      });
    }
    std::vector<std::vector<std::uint64_t>> bits(space_->width());
    for (std::size_t f = 0; f < bits.size(); ++f) {
      if ((*space_)[f].kind() == encoding::fingerprints) bits[f] = (*space_)[f].bits(rows.column(f));
    }
    scan(rows.size(), out, [&](std::size_t row, const tree_node& node) {
      const factor& source = (*space_)[node.factor];
      const level value = rows[row][node.factor];
      if (node.column >= source.width()) return node.column - source.width() == value;
      if (source.kind() == encoding::descriptors) return source.values(value)[node.column] > node.threshold;
      return test_bit(&bits[node.factor][row * words_for(source.width())], node.column);
    });
  }

 private:
  template <class GoesRight>
  void scan(std::size_t count, estimates out, GoesRight goes_right) const {
    const std::size_t vectors = simd::vectors_for(count);
    leaf_sums sums(vectors);
    std::vector<std::int32_t> at(vectors * simd::lanes, ~0);
    std::vector<std::uint32_t> moving(count);
    for (std::size_t t = 0; t < trees_->size(); ++t) {
      const auto nodes = (*trees_)[t].nodes;
      std::fill_n(at.data(), count, nodes.empty() ? ~0 : 0);
      std::iota(moving.begin(), moving.end(), 0U);
      for (std::size_t left = nodes.empty() ? 0 : count; left > 0;) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < left; ++i) {
          const std::uint32_t row = moving[i];
          const tree_node& node = nodes[static_cast<std::size_t>(at[row])];
          const std::int32_t next = node.child[goes_right(row, node) ? 1 : 0];
          at[row] = next;
          moving[kept] = row;
          kept += next >= 0 ? 1U : 0U;
        }
        left = kept;
      }
      const std::int32_t* steps = &values_.steps[trees_->first_leaf(t)];
      for (std::size_t v = 0; v < vectors; ++v)
        sums.add(t, v, simd::gather(steps, ~simd::load<simd::ints>(&at[v * simd::lanes])));
    }
    sums.write(values_, 0, count, out, 0);
  }

  const tree_list* trees_;
  const space* space_;
  leaf_values values_;
  bool identity_splits_ = std::ranges::any_of(
      trees_->nodes, [&](const tree_node& node) { return node.column >= (*space_)[node.factor].width(); });
};

}  // namespace atl::detail

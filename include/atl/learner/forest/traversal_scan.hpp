#pragma once

#include <atl/learner/forest/features.hpp>
#include <atl/learner/forest/leaf_sums.hpp>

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
      return goes_right(node, (*space_)[node.factor], rows[row][node.factor], bits[node.factor].data(), row);
    });
  }

 private:
  struct walker {
    std::uint32_t row, node;
  };

  template <class GoesRight>
  void scan(std::size_t count, estimates out, GoesRight goes_right) const {
    const std::size_t vectors = simd::vectors_for(count);
    leaf_sums sums(vectors);
    std::vector<std::int32_t> at(vectors * simd::lanes, ~0);
    std::vector<walker> moving(count);
    for (std::size_t t = 0; t < trees_->size(); ++t) {
      const auto nodes = (*trees_)[t].nodes;
      if (nodes.empty()) std::ranges::fill(at, ~0);
      for (std::uint32_t row = 0; row < count; ++row) moving[row] = {row, 0};
      for (walker* end = moving.data() + (nodes.empty() ? 0 : count); end != moving.data();) {
        walker* kept = moving.data();
        for (const auto [row, index] : std::span(moving.data(), end)) {
          const tree_node& node = nodes[index];
          const std::int32_t next = at[row] = node.child[goes_right(row, node) ? 1 : 0];
          *kept = {row, static_cast<std::uint32_t>(next)};
          kept += next >= 0 ? 1 : 0;
        }
        end = kept;
      }
      const std::int32_t* steps = &values_.steps[trees_->first_leaf(t)];
      for (std::size_t v = 0; v < vectors; ++v)
        sums.add(t, v, simd::generate([&](std::size_t lane) { return steps[~at[v * simd::lanes + lane]]; }));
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

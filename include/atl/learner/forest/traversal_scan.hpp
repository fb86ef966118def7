#pragma once

#include <atl/learner/forest/features.hpp>
#include <atl/learner/forest/leaf_sums.hpp>
#include <atl/learner/forest/matrix_walk.hpp>

#include <optional>
#include <vector>

namespace atl::detail {

// Walks every reaction down every tree. It needs no cache, so it serves continuous features and small scans.
// All reactions take one step at a time, which leaves no branch to mispredict and overlaps the cache misses.
class traversal_scan {
 public:
  traversal_scan(const tree_list& trees, const scan_plan& plan)
      : trees_(&trees), space_(&plan.space), values_(trees) {
    // Laying a node out again costs about as much as four steps, and a row takes about ten.
    const bool repays = plan.rows * trees.size() > trees.nodes.size() / 2;
    const factor& first = plan.space[0];
    const auto in_matrix = [&](const tree_node& node) { return node.column < first.width(); };
    if (repays && plan.space.width() == 1 && first.kind() == encoding::descriptors &&
        std::ranges::all_of(trees.nodes, in_matrix))
      matrix_.emplace(trees);
  }

  void operator()(reaction_span rows, estimates out) const {
    const std::size_t vectors = simd::vectors_for(rows.size());
    leaf_sums sums(vectors);
    walk(rows, [&](std::size_t t, const std::int32_t* at) {
      const std::int32_t* steps = &values_.steps[trees_->first_leaf(t)];
      for (std::size_t v = 0; v < vectors; ++v)
        sums.add(t, v, simd::generate([&](std::size_t lane) { return steps[~at[v * simd::lanes + lane]]; }));
    });
    sums.write(values_, 0, rows.size(), out, 0);
  }

  // Calls `visit(row, leaf)` for each row and tree, with the leaf's position among those of all trees.
  template <class Visit>
  void for_each_leaf(reaction_span rows, Visit visit) const {
    walk(rows, [&](std::size_t t, const std::int32_t* at) {
      const std::size_t first = trees_->first_leaf(t);
      for (std::size_t row = 0; row < rows.size(); ++row)
        visit(row, first + static_cast<std::size_t>(~at[row]));
    });
  }

 private:
  struct walker {
    std::uint32_t row, node;
  };
  // Gets each tree and, for each row, ~ its leaf in that tree. Those are padded to whole vectors.
  using arrival = function_ref<void(std::size_t, const std::int32_t*)>;

  void walk(reaction_span rows, arrival arrive) const {
    if (matrix_) return matrix_->walk((*space_)[0], rows, arrive);
    std::vector<std::vector<std::uint64_t>> bits(space_->width());
    for (std::size_t f = 0; f < bits.size(); ++f) {
      if ((*space_)[f].kind() == encoding::fingerprints) bits[f] = (*space_)[f].bits(rows.column(f));
    }
    scan(rows.size(), arrive, [&](std::size_t row, const tree_node& node) {
      return goes_right(node, (*space_)[node.factor], rows[row][node.factor], bits[node.factor].data(), row);
    });
  }

  template <class GoesRight>
  void scan(std::size_t count, arrival arrive, GoesRight goes_right) const {
    std::vector<std::int32_t> at(simd::vectors_for(count) * simd::lanes, ~0);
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
      arrive(t, at.data());
    }
  }

  const tree_list* trees_;
  const space* space_;
  leaf_values values_;
  std::optional<matrix_walk> matrix_;
};

}  // namespace atl::detail

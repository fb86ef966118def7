#pragma once

#include <atl/model/shape.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace atl {

/// A split. Reactions whose feature is at most `threshold` go to `child[0]`, the others to `child[1]`.
///
/// A `column` below the factor's `width()` is a descriptor or a fingerprint bit. Column `width() + l` is 1
/// for level `l` and 0 for all others.
struct tree_node {
  std::uint32_t factor = 0;             ///< The position of the factor in the space.
  std::uint32_t column = 0;             ///< The feature within the factor.
  float threshold = 0;                  ///< 0.5 for a 0/1 feature.
  std::array<std::int32_t, 2> child{};  ///< The index of a node, or `~leaf` for a leaf.

  bool operator==(const tree_node&) const = default;  ///< Exact equality.
};

/// One tree of a `tree_list`. Nodes are in preorder and leaves in left-to-right order; there is one more leaf
/// than nodes.
struct tree_view {
  std::span<const tree_node> nodes;  ///< Empty if the tree is one leaf.
  std::span<const double> leaves;    ///< The weighted mean outcome of each leaf.
};

/// In a tree of classes, the value of a leaf that holds several. Other leaves have the position of their
/// class.
inline constexpr double mixed_leaf = -1;

/// Trees in flat arrays.
struct tree_list {
  std::vector<tree_node> nodes{};        ///< The nodes of all trees.
  std::vector<double> leaves{};          ///< The leaves of all trees.
  std::vector<std::size_t> node_ends{};  ///< For each tree, where its nodes end.
  double residual = 0;                   ///< The variance left within leaves, summed over trees.
  std::vector<factor_shape> shape{};     ///< What the trees were fitted on.
  std::vector<float> shares{};           ///< For each `mixed_leaf` in order, the share of each class.

  bool operator==(const tree_list&) const = default;                   ///< Exact equality.
  [[nodiscard]] std::size_t size() const { return node_ends.size(); }  ///< The number of trees.
  /// Where the nodes of tree `index` start.
  [[nodiscard]] std::size_t first_node(std::size_t index) const {
    return index == 0 ? 0 : node_ends[index - 1];
  }
  /// Where the leaves of tree `index` start.
  [[nodiscard]] std::size_t first_leaf(std::size_t index) const { return first_node(index) + index; }

  /// The tree at `index`.
  tree_view operator[](std::size_t index) const {
    const std::size_t count = node_ends[index] - first_node(index);
    return {{nodes.data() + first_node(index), count}, {leaves.data() + first_leaf(index), count + 1}};
  }

  /// Whether a split may ask for a level by its index, and not by its features.
  [[nodiscard]] bool splits_on_identity() const {
    return shape.empty() || std::ranges::any_of(nodes, [&](const tree_node& node) {
             return node.column >= shape[node.factor].width;
           });
  }

  /// Makes room for `trees` trees with `splits` nodes in all.
  void reserve(std::size_t trees, std::size_t splits) {
    nodes.reserve(splits);
    leaves.reserve(splits + trees);
    node_ends.reserve(trees);
  }

  /// Adds the trees of another list.
  void append(const tree_list& other) {
    for (const std::size_t end : other.node_ends) node_ends.push_back(nodes.size() + end);
    nodes.insert(nodes.end(), other.nodes.begin(), other.nodes.end());
    leaves.insert(leaves.end(), other.leaves.begin(), other.leaves.end());
    shares.insert(shares.end(), other.shares.begin(), other.shares.end());
    residual += other.residual;
  }
};

}  // namespace atl

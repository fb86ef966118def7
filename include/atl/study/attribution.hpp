#pragma once

#include <atl/campaign.hpp>
#include <atl/detail/sort.hpp>
#include <atl/learner/forest/model.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace atl {

/// The name of a column that a tree splits on: a descriptor's name, "bit 17" or "is XPhos".
inline std::string feature_name(const factor& owner, std::size_t column) {
  if (column >= owner.width()) return "is " + owner.level_name(static_cast<level>(column - owner.width()));
  return owner.kind() == encoding::descriptors ? owner.columns()[column] : "bit " + std::to_string(column);
}

/// How often trees split on one feature.
struct feature_use {
  std::size_t factor = 0;  ///< The position of its factor.
  std::size_t column = 0;  ///< As `tree_node::column`.
  std::size_t splits = 0;  ///< At least 1.
};

/// What some trees split on.
struct tree_use {
  std::size_t trees = 0;                        ///< How many trees were counted.
  std::vector<std::size_t> splits_by_factor{};  ///< One count per factor.
  std::vector<feature_use> features{};          ///< The most used first.
};

/// Counts the splits in the trees from `first` on.
inline tree_use count_splits(const space& where, const forest_model& fitted, std::size_t first = 0) {
  const tree_list& trees = fitted.trees();
  detail::require(first <= trees.size(), "count_splits: first is past the last tree");
  tree_use use{trees.size() - first, std::vector<std::size_t>(where.width())};
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> counts;
  for (const tree_node& node : std::span(trees.nodes).subspan(trees.first_node(first))) {
    detail::require(node.factor < where.width(), "count_splits: the model belongs to another space");
    ++use.splits_by_factor[node.factor];
    ++counts[{node.factor, node.column}];
  }
  for (const auto& [feature, splits] : counts)
    use.features.push_back({feature.first, feature.second, splits});
  detail::stable_sort(use.features, std::greater(), &feature_use::splits);
  return use;
}

/// The trees that one round brought.
struct round_use {
  batch_number batch = 0;  ///< The round's batch, or 0 for the model of the earlier screens.
  tree_use added;          ///< The trees that the model of the round before did not have.
};

/// Which factors and features each round's new trees use (Shim et al. 2022, Fig. 5B). Under `tree_growth` a
/// round adds a few trees; under `refit` all of them are new.
template <class Strategy>
  requires std::same_as<typename Strategy::model_type, forest_model>
std::vector<round_use> splits_by_round(const campaign<Strategy>& loop, const execution& run = {}) {
  std::vector<batch_number> batches = batches_of(loop.results().canonical());
  if (loop.records().sources > 0 && (batches.empty() || batches[0] != 0)) batches.insert(batches.begin(), 0);
  std::vector<round_use> rounds;
  tree_list before;
  for (const batch_number batch : batches) {
    ledger records = loop.records();
    records.results = records.results.where([&](const result& each) { return each.batch <= batch; });
    const campaign then(std::move(records), loop.strategy(), loop.options());
    const forest_model& fitted = *then.model(run);
    const tree_list& trees = fitted.trees();
    std::size_t kept = 0;
    while (kept < std::min(before.size(), trees.size()) &&
           std::ranges::equal(before[kept].nodes, trees[kept].nodes) &&
           std::ranges::equal(before[kept].leaves, trees[kept].leaves))
      ++kept;
    rounds.push_back({batch, count_splits(loop.space(), fitted, kept == before.size() ? kept : 0)});
    before = trees;
  }
  return rounds;
}

}  // namespace atl

#pragma once

#include <atl/detail/sort.hpp>
#include <atl/study/attribution.hpp>

#include <algorithm>
#include <cmath>
#include <locale>
#include <map>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

namespace atl {

/// "If this feature is above the threshold, add `effect` to the prediction."
struct rule {
  std::size_t factor = 0;  ///< The position of the factor.
  std::size_t column = 0;  ///< As `tree_node::column`.
  float threshold = 0;     ///< 0.5 for a 0/1 feature.
  double effect = 0;       ///< What the rule adds.
  std::size_t stumps = 0;  ///< How many stumps make this split.

  /// Whether the rule holds for a level of its factor.
  [[nodiscard]] bool holds(const space& where, level value) const {
    const atl::factor& owner = where[factor];
    owner.check(value);
    const auto bits =
        owner.kind() == encoding::fingerprints ? owner.bits({&value, 1}) : std::vector<std::uint64_t>();
    return detail::goes_right({.column = static_cast<std::uint32_t>(column), .threshold = threshold}, owner,
                              value, bits.data(), 0);
  }

  /// The rule in words, such as "+0.12 if base: pKa > 10.5 (DBU, MTBD)". At most `most_names` levels are
  /// named.
  [[nodiscard]] std::string describe(const space& where, std::size_t most_names = 6) const {
    const atl::factor& owner = where[factor];
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(3);
    text << std::showpos << effect << std::noshowpos << " if " << owner.name();
    if (column >= owner.width()) return text.str() + ' ' + feature_name(owner, column);
    text.precision(5);
    text << (owner.kind() == encoding::descriptors ? ": " : " has ") << feature_name(owner, column);
    if (owner.kind() == encoding::descriptors) text << " > " << threshold;
    std::size_t count = 0;
    for (level value = 0; value < owner.size() && most_names > 0; ++value) {
      if (holds(where, value) && ++count <= most_names)
        text << (count == 1 ? " (" : ", ") << owner.level_name(value);
    }
    if (count > most_names) text << " and " << count - most_names << " more";
    return text.str() + (count > 0 ? ")" : "");
  }
};

/// A stump ensemble in other words: its prediction is `baseline` plus the effect of each rule that holds.
struct rule_list {
  double baseline = 0;      ///< The prediction where no rule holds.
  std::vector<rule> rules;  ///< The largest effect first.
};

/// The rules of a model whose trees have at most one split; throws for deeper ones. Equal splits are merged.
inline rule_list rules_of(const forest_model& fitted) {
  const tree_list& trees = fitted.trees();
  const auto count = static_cast<double>(trees.size());
  rule_list list;
  std::map<std::tuple<std::size_t, std::size_t, float>, rule> merged;
  for (std::size_t t = 0; t < trees.size(); ++t) {
    const auto [nodes, leaves] = trees[t];
    detail::require(nodes.size() <= 1, "rules_of: a tree has more than one split");
    list.baseline += leaves[0] / count;
    if (nodes.empty()) continue;
    const tree_node& split = nodes[0];
    rule& same = merged
                     .try_emplace({split.factor, split.column, split.threshold},
                                  rule{split.factor, split.column, split.threshold})
                     .first->second;
    same.effect += (leaves[1] - leaves[0]) / count;
    ++same.stumps;
  }
  for (const auto& entry : merged) list.rules.push_back(entry.second);
  detail::stable_sort(list.rules, {}, [](const rule& each) { return -std::abs(each.effect); });
  return list;
}

}  // namespace atl

#pragma once

#include <atl/detail/stable_sort.hpp>
#include <atl/space/exclusion.hpp>
#include <atl/space/grid.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <vector>

namespace atl::detail {

// Counts and lists the combinations that no exclusion bans, without building the product.
// The factors that rules mention come first, so a dead end shows before the free factors multiply it.
class exclusion_walk {
 public:
  exclusion_walk(const std::vector<level_set>& levels, const std::vector<exclusion>& rules)
      : levels_(levels),
        rules_(rules),
        order_(levels.size()),
        last_depth_(rules.size()),
        known_(levels.size()) {
    std::vector<std::size_t> mentions(levels.size());
    for (const auto& rule : rules) {
      for (const auto& each : rule.conditions) ++mentions[each.factor];
    }
    std::iota(order_.begin(), order_.end(), std::size_t{0});
    detail::stable_sort(order_, std::greater{}, [&](std::size_t f) { return mentions[f]; });
    for (std::size_t depth = 0; depth < order_.size(); ++depth) {
      for (std::size_t r = 0; r < rules.size(); ++r) {
        if (std::ranges::count(rules[r].conditions, order_[depth], &condition::factor) > 0)
          last_depth_[r] = depth;
      }
    }
  }

  std::uint64_t count() { return count_from(0, all_rules()); }

  // Calls `visit(reaction)` until it returns false. Each factor starts at a level that `seed` sets.
  template <class Visit>
  void visit(std::uint64_t seed, Visit visit) const {
    reaction row(levels_.size());
    visit_from(0, all_rules(), seed, row, visit);
  }

 private:
  using rule_set = std::vector<std::uint32_t>;

  [[nodiscard]] rule_set all_rules() const {
    rule_set rules(rules_.size());
    std::iota(rules.begin(), rules.end(), 0U);
    return rules;
  }

  // Keeps the rules that can still match after choosing `value`; false if one has matched in full.
  bool narrow(const rule_set& alive, std::size_t depth, level value, rule_set& left) const {
    left.clear();
    for (const std::uint32_t r : alive) {
      const auto fails = [&](const condition& each) {
        return each.factor == order_[depth] && !each.accepts(value);
      };
      if (std::ranges::any_of(rules_[r].conditions, fails)) continue;
      if (last_depth_[r] == depth) return false;
      left.push_back(r);
    }
    return true;
  }

  std::uint64_t count_from(std::size_t depth, const rule_set& alive) {
    if (alive.empty()) {
      std::uint64_t free = 1;
      for (; depth < order_.size(); ++depth) free *= levels_[order_[depth]].size();
      return free;
    }
    if (const auto found = known_[depth].find(alive); found != known_[depth].end()) return found->second;
    const level_set& set = levels_[order_[depth]];
    std::uint64_t total = 0;
    rule_set left;
    for (std::size_t i = 0; i < set.size(); ++i) {
      if (narrow(alive, depth, set[i], left)) total += count_from(depth + 1, left);
    }
    return known_[depth][alive] = total;
  }

  template <class Visit>
  bool visit_from(std::size_t depth, const rule_set& alive, std::uint64_t seed, reaction& row,
                  Visit& visit) const {
    if (depth == order_.size()) return visit(reaction_view(row));
    const level_set& set = levels_[order_[depth]];
    rule_set left;
    for (std::size_t i = 0; i < set.size(); ++i) {
      const level value = row[order_[depth]] = set[(i + (seed >> 1)) % set.size()];
      if (narrow(alive, depth, value, left) &&
          !visit_from(depth + 1, left, derive_seed(seed, value), row, visit))
        return false;
    }
    return true;
  }

  const std::vector<level_set>& levels_;
  const std::vector<exclusion>& rules_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> last_depth_;
  std::vector<std::map<rule_set, std::uint64_t>> known_;
};

}  // namespace atl::detail

#pragma once

#include <atl/detail/sort.hpp>
#include <atl/random.hpp>
#include <atl/space/exclusion.hpp>
#include <atl/space/level_set.hpp>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <vector>

namespace atl::detail {

// Counts and lists the combinations that no exclusion bans, without building the product.
// The factors that rules mention come first, so a dead end shows before the free factors multiply it.
class exclusion_walk {
 public:
  exclusion_walk(const std::vector<level_set>& levels, const std::vector<exclusion>& rules)
      : levels_(levels), rules_(rules), last_depth_(rules.size()), known_(levels.size()) {
    std::vector<std::size_t> mentions(levels.size());
    for (const auto& rule : rules) {
      for (const auto& each : rule.conditions) ++mentions[each.factor];
    }
    order_ =
        sorted_order(levels.size(), [&](std::size_t a, std::size_t b) { return mentions[a] > mentions[b]; });
    for (std::size_t depth = 0; depth < order_.size(); ++depth) {
      for (std::size_t r = 0; r < rules.size(); ++r) {
        if (std::ranges::count(rules[r].conditions, order_[depth], &condition::factor) > 0)
          last_depth_[r] = depth;
      }
    }
  }

  // Nothing if counting takes more than `budget` tests of a rule; it can take exponentially many.
  std::optional<std::uint64_t> count(std::uint64_t budget) {
    work_ = 0;
    const std::uint64_t total = count_from(0, all_rules(), budget);
    return work_ > budget ? std::nullopt : std::optional(total);
  }

  // Knuth's unbiased estimate of the size of a tree: the mean, over random descents, of the product of the
  // choices that were open. Unlike a uniform draw, it still works where almost everything is banned.
  double estimate(std::uint64_t budget) {
    random_engine random(0);
    double total = 0, descents = 0;
    for (work_ = 0; descents < 100 || work_ < budget; ++descents) total += descend(random);
    return total / descents;
  }

  // Calls `visit(reaction)` until it returns false. Each factor starts at a level that `seed` sets.
  template <class Visit>
  void visit(std::uint64_t seed, Visit visit) {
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

  // The allowed levels that `rules` name at this depth, ascending. The rules treat all others alike.
  std::vector<level> named(const rule_set& rules, std::size_t depth) {
    std::vector<level> values;
    for (const std::uint32_t r : rules) {
      for (const condition& each : rules_[r].conditions) {
        if (each.factor == order_[depth]) values.insert(values.end(), each.levels.begin(), each.levels.end());
      }
    }
    sort_unique(values);
    std::erase_if(values, [&](level value) { return !levels_[order_[depth]].contains(value); });
    work_ += (values.size() + 1) * (rules.size() + 16);  // 16 stands for the bookkeeping
    return values;
  }

  // The allowed levels that complete a rule, ascending. Only the few rules that end here need a look.
  std::vector<level> banned_levels(const rule_set& alive, std::size_t depth) {
    rule_set ending, left;
    std::ranges::copy_if(alive, std::back_inserter(ending),
                         [&](std::uint32_t r) { return last_depth_[r] == depth; });
    auto banned = named(ending, depth);
    std::erase_if(banned, [&](level value) { return narrow(ending, depth, value, left); });
    return banned;
  }

  std::uint64_t count_from(std::size_t depth, const rule_set& alive, std::uint64_t budget) {
    if (alive.empty()) {
      std::uint64_t free = 1;
      for (; depth < order_.size(); ++depth) free *= levels_[order_[depth]].size();
      return free;
    }
    if (work_ > budget) return 0;
    if (const auto found = known_[depth].find(alive); found != known_[depth].end()) return found->second;
    rule_set left;
    const auto below = [&](level value) {
      return narrow(alive, depth, value, left) ? count_from(depth + 1, left, budget) : 0;
    };
    const auto values = named(alive, depth);
    const std::uint64_t others = levels_[order_[depth]].size() - values.size();
    std::uint64_t total = others > 0 ? others * below(std::numeric_limits<level>::max()) : 0;
    for (const level value : values) total += below(value);
    if (work_ <= budget) known_[depth][alive] = total;
    return total;
  }

  double descend(random_engine& random) {
    double choices = 1;
    rule_set alive = all_rules(), left;
    for (std::size_t depth = 0; depth < order_.size(); ++depth) {
      const level_set& set = levels_[order_[depth]];
      const auto banned = banned_levels(alive, depth);
      work_ += 2 * alive.size();
      if (banned.size() == set.size()) return 0;
      choices *= static_cast<double>(set.size() - banned.size());
      level value = set[random.below(set.size())];
      while (std::ranges::binary_search(banned, value)) value = set[random.below(set.size())];
      narrow(alive, depth, value, left);
      alive.swap(left);
    }
    return choices;
  }

  template <class Visit>
  bool visit_from(std::size_t depth, const rule_set& alive, std::uint64_t seed, reaction& row, Visit& visit) {
    if (depth == order_.size()) {
      ++visited_;
      return visit(reaction_view(row));
    }
    const auto known = known_[depth].find(alive);
    if (known != known_[depth].end() && known->second == 0) return true;
    const std::uint64_t before = visited_;
    const level_set& set = levels_[order_[depth]];
    const auto banned = banned_levels(alive, depth);
    rule_set left;
    for (std::size_t i = 0; i < set.size(); ++i) {
      const level value = row[order_[depth]] = set[(i + (seed >> 1)) % set.size()];
      if (std::ranges::binary_search(banned, value)) continue;
      narrow(alive, depth, value, left);
      if (!visit_from(depth + 1, left, derive_seed(seed, value), row, visit)) return false;
    }
    // The same rules would lead to this dead end under every other prefix.
    if (visited_ == before) known_[depth][alive] = 0;
    return true;
  }

  const std::vector<level_set>& levels_;
  const std::vector<exclusion>& rules_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> last_depth_;
  std::vector<std::map<rule_set, std::uint64_t>> known_;  // by depth: the completions that rules leave
  std::uint64_t work_ = 0;
  std::uint64_t visited_ = 0;
};

}  // namespace atl::detail

#pragma once

#include <atl/batch/plate_limits.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <vector>

namespace atl::detail {

struct plate_order {
  std::size_t count;
  const plate_limits& limits;
  reaction_span fixed;                        // wells already on the plate
  reaction_span history;                      // run or pending
  std::vector<std::vector<level>> newcomers;  // by factor: levels that are owed a well
  std::uint64_t seed;
};

// Builds a plate from calls of `pick(pool, count, wells so far, share of the work)` on narrowed pools, so
// that no batch policy needs to know about limits, shares or new reagents.
template <class Pick>
class plate_planner {
 public:
  plate_planner(const plate_order& order, Pick pick) : order_(order), pick_(std::move(pick)) {}

  selection plan(const pool& candidates) const {
    if (order_.limits.max_levels.empty()) return fill(candidates);
    auto factors = limited_factors(candidates.space());
    selection draft = fill(candidates);
    if (std::ranges::all_of(factors, [&](const auto& each) { return obeys(draft.reactions, each); }))
      return draft;
    for (auto& each : factors)
      rank_levels(each, candidates.levels()[each.index], draft.reactions, candidates.space());
    reaction_list anchors(draft.reactions.view().slice(0, 16));
    anchors.append(candidates.sample(64, order_.seed));
    return fill(within_limits(candidates, factors, draft.reactions.size(), anchors));
  }

 private:
  static std::map<level, std::size_t> uses(reaction_span rows, std::size_t f) {
    std::map<level, std::size_t> counts;
    for (const auto row : rows) ++counts[row[f]];
    return counts;
  }

  [[nodiscard]] std::vector<limited_factor> limited_factors(const space& where) const {
    std::vector<limited_factor> factors;
    for (const auto& [name, most] : order_.limits.max_levels) {
      limited_factor each{where.index_of(name), most};
      for (const auto& used : uses(order_.fixed, each.index)) each.ranking.push_back(used.first);
      each.fixed = each.ranking.size();
      if (most == 0) throw input_error("max_levels of '" + name + "' must be at least 1");
      if (each.fixed > most) {
        throw input_error("max_levels allows " + std::to_string(most) + " of '" + name +
                          "', but the control wells alone use " + std::to_string(each.fixed));
      }
      factors.push_back(std::move(each));
    }
    return factors;
  }

  static bool obeys(reaction_span rows, const limited_factor& each) {
    auto counts = uses(rows, each.index);
    for (const level value : each.ranking) ++counts[value];
    return counts.size() <= each.most;
  }

  // After the fixed levels: the newcomers, leaving one place open, then those that an unlimited plate uses
  // most and earliest. The levels of `per` take turns instead.
  void rank_levels(limited_factor& each, const level_set& set, reaction_span draft,
                   const space& where) const {
    std::map<level, double> demand;
    for (std::size_t i = 0; i < draft.size(); ++i)
      demand[draft[i][each.index]] += 1 / static_cast<double>(i + draft.size());
    if (order_.limits.per == where[each.index].name()) {
      for (const auto& [value, count] : uses(order_.history, each.index))
        demand[value] -= static_cast<double>(count);
    }
    std::vector<level> rest;
    for (std::size_t i = 0; i < set.size(); ++i) {
      if (std::ranges::count(each.ranking, set[i]) == 0) rest.push_back(set[i]);
    }
    std::ranges::sort(rest, std::greater{}, [&](level value) {
      const auto found = demand.find(value);
      return std::pair(found == demand.end() ? 0 : found->second, derive_seed(order_.seed, value));
    });
    std::size_t places = each.most - std::min(each.most, each.fixed + 1);
    std::vector<level> later;
    for (const level value : rest) {
      const bool owed = places > 0 && std::ranges::count(order_.newcomers[each.index], value) > 0;
      (owed ? each.ranking : later).push_back(value);
      places -= owed ? 1 : 0;
    }
    each.ranking.insert(each.ranking.end(), later.begin(), later.end());
  }

  void add(selection& plate, const pool& candidates, std::size_t count, double share = 1) const {
    if (count == 0) return;
    const selection more = pick_(candidates, count, plate.reactions, share);
    plate.reactions.append(more.reactions);
    plate.proven = plate.proven && more.proven;
  }

  selection fill(const pool& candidates) const {
    selection plate;
    seat_newcomers(plate, candidates);
    if (order_.limits.per) {
      share_wells(plate, candidates.without(plate.reactions),
                  candidates.space().index_of(*order_.limits.per));
    } else if (plate.reactions.empty()) {
      add(plate, candidates, order_.count);
    } else {
      add(plate, candidates.without(plate.reactions), order_.count - plate.reactions.size());
    }
    return plate;
  }

  // A newcomer gets its own well if there is room, since two unknowns in one well are hard to tell apart.
  void seat_newcomers(selection& plate, const pool& candidates) const {
    std::size_t total = 0;
    for (const auto& levels : order_.newcomers) total += levels.size();
    if (total == 0) return;
    auto waiting = order_.newcomers;
    for (std::size_t f = 0; f < waiting.size(); ++f) {
      const bool has_share = order_.limits.per == candidates.space()[f].name();
      while (!has_share && !waiting[f].empty() && plate.reactions.size() < order_.count) {
        pool options = candidates.restricted(f, waiting[f]);
        if (options.count_up_to(1) == 0) break;
        const auto narrow = [&](std::size_t other, const std::vector<level>& levels) {
          pool fewer = options.restricted(other, levels);
          if (fewer.count_up_to(1) > 0) options = std::move(fewer);
        };
        if (order_.limits.per) {
          const std::size_t per = candidates.space().index_of(*order_.limits.per);
          narrow(per, least_seated(plate.reactions, per, candidates.levels()[per]));
        }
        for (std::size_t other = f + 1; total > order_.count / 2 && other < waiting.size(); ++other)
          narrow(other, waiting[other]);
        const std::size_t before = plate.reactions.size();
        add(plate, options, 1);
        if (plate.reactions.size() == before) break;
        for (std::size_t other = 0; other < waiting.size(); ++other)
          std::erase(waiting[other], plate.reactions[before][other]);
      }
    }
  }

  static std::vector<level> least_seated(reaction_span wells, std::size_t f, const level_set& set) {
    auto seated = uses(wells, f);
    std::map<std::size_t, std::vector<level>> by_count;
    for (std::size_t i = 0; i < set.size(); ++i) by_count[seated[set[i]]].push_back(set[i]);
    return by_count.begin()->second;
  }

  // Each next well goes to the level with the fewest on this plate, then the fewest ever, that still has
  // candidates.
  void share_wells(selection& plate, const pool& candidates, std::size_t f) const {
    auto seated = uses(plate.reactions, f);
    auto past = uses(order_.history, f);
    std::set<std::tuple<std::size_t, std::size_t, std::uint64_t, level>> turns;
    for (std::size_t i = 0; i < candidates.levels()[f].size(); ++i) {
      const level value = candidates.levels()[f][i];
      turns.emplace(seated[value], past[value], derive_seed(order_.seed, value), value);
    }
    std::map<level, std::size_t> room;
    std::map<level, std::size_t> shares;
    for (std::size_t left = order_.count - plate.reactions.size(); left > 0 && !turns.empty();) {
      const auto [wells, before, tie, value] = turns.extract(turns.begin()).value();
      if (!room.contains(value)) room[value] = candidates.restricted(f, {value}).count_up_to(left);
      if (shares[value] == room[value]) continue;
      ++shares[value];
      --left;
      turns.emplace(wells + 1, before, tie, value);
    }
    std::erase_if(shares, [](const auto& each) { return each.second == 0; });
    for (const auto& [value, count] : shares)
      add(plate, candidates.restricted(f, {value}), count, 1 / static_cast<double>(shares.size()));
  }

  const plate_order& order_;
  Pick pick_;
};

}  // namespace atl::detail

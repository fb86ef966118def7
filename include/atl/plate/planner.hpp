#pragma once

#include <atl/plate/grid_chooser.hpp>
#include <atl/plate/limits.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

namespace atl::detail {

struct plate_order {
  std::size_t count;
  const plate_limits& limits;
  reaction_span fixed;                        // wells already on the plate
  reaction_span history;                      // run or pending
  std::vector<std::vector<level>> newcomers;  // by factor: levels that are owed a well, ascending
  std::uint64_t seed;
};

// Builds a plate from calls of `pick(pool, count, wells so far, share of the work)` on narrowed pools, so
// that no batch policy needs to know about limits, shares or new reagents.
//
// It first drafts a plate that ignores `max_levels`. If the draft breaks a limit, its wells vote on the
// levels to keep, and the plate is filled again from those levels alone. Filling gives one well to each
// newcomer, a level that no well has tried, and shares the rest equally between the levels of `per`.
// For a grid, a longer draft chooses the rows and columns, and each block is then filled from its own pool.
class plate_planner {
 public:
  using picker = function_ref<selection(const pool&, std::size_t, reaction_span, double)>;

  plate_planner(const plate_order& order, picker pick) : order_(order), pick_(pick) {}

  selection plan(const pool& candidates) const {
    if (order_.limits.max_levels.empty()) return lay(candidates);
    auto factors = limited_factors(candidates.space());
    selection draft = fill(candidates);
    if (order_.limits.grid.empty() &&
        std::ranges::all_of(factors, [&](const auto& each) { return obeys(draft.reactions, each); }))
      return draft;
    auto weights = weigh(draft.reactions, candidates);
    for (auto& each : factors) {
      rank_levels(each, candidates, draft.reactions, weights);
      mute_dropped(weights, draft.reactions, each);
    }
    reaction_list anchors(draft.reactions.view().slice(0, 16));
    anchors.append(candidates.sample(64, order_.seed));
    return lay(within_limits(candidates, factors, draft.reactions.size(), anchors));
  }

 private:
  [[nodiscard, gnu::cold]] std::vector<limited_factor> limited_factors(const space& where) const {
    std::vector<limited_factor> factors;
    for (const auto& [name, most] : order_.limits.max_levels) {
      limited_factor each{where.index_of(name), most};
      each.ranking = order_.fixed.column(each.index);
      sort_unique(each.ranking);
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
    auto levels = rows.column(each.index);
    levels.insert(levels.end(), each.ranking.begin(), each.ranking.end());
    sort_unique(levels);
    return levels.size() <= each.most;
  }

  // The weight of each drafted well's vote. Earlier wells are the more wanted, so the first counts about
  // twice as much as the last. If a level of `per` has had under half the wells of another, its wells
  // outweigh all others; otherwise exclusions could keep that level off every plate.
  [[nodiscard, gnu::cold]] std::vector<double> weigh(reaction_span draft, const pool& candidates) const {
    std::vector<double> weights(draft.size());
    for (std::size_t i = 0; i < draft.size(); ++i) weights[i] = 1 / static_cast<double>(i + draft.size());
    if (!order_.limits.per || order_.limits.max_levels.contains(*order_.limits.per)) return weights;
    const std::size_t f = candidates.space().index_of(*order_.limits.per);
    const level_set& set = candidates.levels()[f];
    const auto past = uses_within(set, order_.history, f);
    const std::size_t most = std::ranges::max(past);
    for (std::size_t i = 0; i < draft.size(); ++i) {
      if (set.contains(draft[i][f]) && 2 * past[set.position_of(draft[i][f])] < most) weights[i] += 1;
    }
    return weights;
  }

  // Ranks the levels of a limited factor. Those of the fixed wells come first. Newcomers follow, but leave
  // one place for the model's choice. The rest go by their votes, except that for the factor `per` the level
  // with the fewest wells so far comes first.
  [[gnu::cold]] void rank_levels(limited_factor& each, const pool& candidates, reaction_span draft,
                                 std::span<const double> weights) const {
    const level_set& set = candidates.levels()[each.index];
    std::vector<double> demand(set.size());
    for (std::size_t i = 0; i < draft.size(); ++i) {
      const level value = draft[i][each.index];
      if (set.contains(value)) demand[set.position_of(value)] += weights[i];
    }
    if (order_.limits.per == candidates.space()[each.index].name()) {
      const auto past = uses_within(set, order_.history, each.index);
      for (std::size_t i = 0; i < set.size(); ++i) demand[i] -= static_cast<double>(past[i]);
    }
    const auto by_demand = sorted_order(set.size(), [&](std::size_t a, std::size_t b) {
      if (demand[a] != demand[b]) return demand[a] > demand[b];
      return derive_seed(order_.seed, set[a]) > derive_seed(order_.seed, set[b]);
    });
    std::size_t places = each.most - std::min(each.most, each.fixed + 1);
    std::vector<level> later;
    for (const std::size_t i : by_demand) {
      const level value = set[i];
      if (std::ranges::count(each.ranking, value) > 0) continue;
      const bool owed = places > 0 && is_newcomer(each.index, value);
      // A level that is banned or used up must not hold a place.
      if ((owed || later.size() < each.most) &&
          candidates.restricted(each.index, {value}).count_up_to(1) == 0)
        continue;
      (owed ? each.ranking : later).push_back(value);
      places -= owed ? 1 : 0;
    }
    each.ranking.insert(each.ranking.end(), later.begin(), later.end());
  }

  // Wells that one limit has ruled out only break ties for the next. The favourite solvent and the favourite
  // temperature may otherwise make a pair that no drafted well has, such as one whose good wells are all run.
  static void mute_dropped(std::span<double> weights, reaction_span draft, const limited_factor& each) {
    constexpr double tie_break = 1e-3;
    const auto kept = std::span(each.ranking).first(std::min(each.most, each.ranking.size()));
    for (std::size_t i = 0; i < draft.size(); ++i) {
      if (std::ranges::count(kept, draft[i][each.index]) == 0) weights[i] *= tie_break;
    }
  }

  [[nodiscard]] bool is_newcomer(std::size_t f, level value) const {
    return std::ranges::binary_search(order_.newcomers[f], value);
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

  selection lay(const pool& candidates) const {
    return order_.limits.grid.empty() || order_.count == 0 ? fill(candidates) : fill_grid(candidates);
  }

  [[gnu::cold]] selection fill_grid(const pool& candidates) const {
    const auto& grid = order_.limits.grid;
    for (const auto& name : grid.rows) {
      if (std::ranges::count(grid.columns, name) > 0)
        throw input_error("'" + name + "' cannot be in both the rows and the columns");
    }
    // A grid cannot hold just the best wells, so the draft must rank the next best too. Its time grows with
    // its square.
    constexpr std::size_t depth = 8, long_draft = 768;
    plate_order longer = order_;
    longer.count =
        candidates.count_up_to(std::min(depth * order_.count, std::max(long_draft, 2 * order_.count)));
    selection owed;
    seat_newcomers(owed, candidates);
    selection draft = plate_planner(longer, pick_).fill(candidates);
    if (draft.reactions.empty()) return draft;
    const auto per =
        order_.limits.per ? std::optional(candidates.space().index_of(*order_.limits.per)) : std::nullopt;
    grid_chooser chooser(candidates, grid, order_.count, draft.reactions,
                         worths(draft.reactions, owed.reactions.size(), per));
    if (per) {
      const level_set& set = candidates.levels()[*per];
      chooser.share(*per, [&set, past = uses_within(set, order_.history, *per)](level value) {
        return past[set.position_of(value)];
      });
    }
    selection plate{.proven = draft.proven};
    for (const auto& block : chooser.blocks()) fill_block(plate, block, per);
    return plate;
  }

  // The worth of each drafted well falls with its rank, which under `per` counts within its level. The first
  // `owed` wells are those of newcomers.
  [[nodiscard]] std::vector<double> worths(reaction_span draft, std::size_t owed,
                                           std::optional<std::size_t> per) const {
    // The worth falls by e over one plate's wells. A slower fall fills the grid with middling wells, and a
    // faster one builds it around a few; both found fewer hits in the backtests of docs/public-screens.md.
    const auto fall = static_cast<double>(order_.count);
    constexpr double newcomer = 3;  // outweighs the best well, but not an empty one
    std::map<level, double> ranks;
    for (const auto well : draft) ranks[per ? well[*per] : 0] = 0;
    std::vector<double> found;
    for (const auto well : draft) {
      const double rank = ranks[per ? well[*per] : 0]++ * static_cast<double>(ranks.size());
      found.push_back(found.size() < owed ? newcomer : std::exp(-rank / fall));
    }
    return found;
  }

  // Wells go one at a time while a free factor has a newcomer to seat, or wells to share.
  void fill_block(selection& plate, const grid_block& block, std::optional<std::size_t> per) const {
    const std::size_t end = plate.reactions.size() + block.wells;
    for (std::size_t before = end; before != plate.reactions.size() && plate.reactions.size() < end;) {
      before = plate.reactions.size();
      pool options = block.candidates.without(plate.reactions);
      std::size_t count = end - before;
      const auto narrow = [&](std::size_t f, const std::vector<level>& levels) {
        if (levels.empty() || options.levels()[f].size() == 1) return;
        pool fewer = options.restricted(f, levels);
        if (fewer.count_up_to(1) == 0) return;
        options = std::move(fewer);
        count = 1;
      };
      if (per) narrow(*per, least_seated(plate.reactions, *per, block.candidates.levels()[*per]));
      for (std::size_t f = 0; f < order_.newcomers.size(); ++f) {
        auto waiting = order_.newcomers[f];
        for (const auto well : plate.reactions) std::erase(waiting, well[f]);
        narrow(f, waiting);
      }
      add(plate, options, count, static_cast<double>(count) / static_cast<double>(order_.count));
    }
  }

  // A newcomer gets its own well if there is room, since two unknowns in one well are hard to tell apart.
  [[gnu::cold]] void seat_newcomers(selection& plate, const pool& candidates) const {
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

  // How many of `rows` have each level of `set`.
  static std::vector<std::size_t> uses_within(const level_set& set, reaction_span rows, std::size_t f) {
    std::vector<std::size_t> counts(set.size());
    for (const auto row : rows) {
      if (set.contains(row[f])) ++counts[set.position_of(row[f])];
    }
    return counts;
  }

  static std::vector<level> least_seated(reaction_span wells, std::size_t f, const level_set& set) {
    const auto seated = uses_within(set, wells, f);
    const std::size_t fewest = std::ranges::min(seated);
    std::vector<level> levels;
    for (std::size_t i = 0; i < set.size(); ++i) {
      if (seated[i] == fewest) levels.push_back(set[i]);
    }
    return levels;
  }

  // Deals the remaining wells to the levels of factor `f` in rounds. In each round, a level gets a well
  // unless it already has more than the others or has run out of candidates. Levels with fewer wells on
  // earlier plates are served first, so they get the odd wells of the last round.
  [[gnu::cold]] void share_wells(selection& plate, const pool& candidates, std::size_t f) const {
    const level_set& set = candidates.levels()[f];
    const auto seated = uses_within(set, plate.reactions, f);
    const auto past = uses_within(set, order_.history, f);
    auto turns = sorted_order(set.size(), [&](std::size_t a, std::size_t b) {
      if (past[a] != past[b]) return past[a] < past[b];
      if (is_newcomer(f, set[a]) != is_newcomer(f, set[b])) return is_newcomer(f, set[a]);
      return derive_seed(order_.seed, set[a]) < derive_seed(order_.seed, set[b]);
    });
    std::vector<std::size_t> room(set.size());
    std::vector<std::size_t> shares(set.size());
    std::size_t left = order_.count - plate.reactions.size();
    for (std::size_t wells = 0, open = 1; left > 0 && open > 0; ++wells) {
      open = 0;
      for (const std::size_t i : turns) {
        if (left > 0 && seated[i] == wells) room[i] = candidates.restricted(f, {set[i]}).count_up_to(left);
        const bool takes = left > 0 && shares[i] < room[i];
        if (takes) {
          ++shares[i];
          --left;
        }
        if (takes || seated[i] > wells) turns[open++] = i;
      }
      turns.resize(open);
    }
    const auto sharing = std::ssize(shares) - std::ranges::count(shares, 0U);
    for (std::size_t i = 0; i < set.size(); ++i) {
      if (shares[i] > 0)
        add(plate, candidates.restricted(f, {set[i]}), shares[i], 1 / static_cast<double>(sharing));
    }
  }

  const plate_order& order_;
  picker pick_;
};

}  // namespace atl::detail

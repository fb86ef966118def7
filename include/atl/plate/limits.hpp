#pragma once

#include <atl/plate/grid.hpp>
#include <atl/search/request.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace atl {

/// What one plate can hold. The limits work with every batch policy.
struct plate_limits {
  /// By factor name, the most levels on the plate: one temperature, say, or 8 ligands.
  std::map<std::string, std::size_t> max_levels{};
  /// A factor whose levels share the wells equally, so that the goal is pursued for each of them.
  std::optional<std::string> per{};
  /// Factors with one level to a row or a column. `arrange` then gives the places of the wells. The plate is
  /// short if no grid has a candidate for each well, and `per` shares whole rows or columns if it is one of
  /// the factors.
  plate_grid grid{};

  /// Whether `wells` keep to `max_levels`.
  [[nodiscard]] bool allow(const space& where, reaction_span wells) const {
    return std::ranges::all_of(max_levels, [&](const auto& limit) {
      auto levels = wells.column(where.index_of(limit.first));
      detail::sort_unique(levels);
      return levels.size() <= limit.second;
    });
  }
};

namespace detail {

// One factor under `max_levels`: the first `most` levels of `ranking` are on the plate, and the first `fixed`
// must be.
struct limited_factor {
  std::size_t index;
  std::size_t most;
  std::size_t fixed = 0;
  std::vector<level> ranking{};
};

inline pool on_plate(pool candidates, const std::vector<limited_factor>& factors) {
  for (const auto& each : factors) {
    const std::span kept = std::span(each.ranking).first(std::min(each.most, each.ranking.size()));
    candidates = candidates.restricted(each.index, {kept.begin(), kept.end()});
  }
  return candidates;
}

// Swaps levels in, the most wanted first, for as long as that makes room. Returns the room reached.
[[gnu::cold]] inline std::size_t make_room(const pool& candidates, std::vector<limited_factor>& factors,
                                           std::size_t count, std::size_t& trials) {
  std::size_t room = on_plate(candidates, factors).count_up_to(count);
  for (bool improved = true; improved;) {
    improved = false;
    for (auto& each : factors) {
      for (std::size_t in = each.most; in < each.ranking.size(); ++in) {
        for (std::size_t out = each.most; out-- > each.fixed && room < count && trials > 0; --trials) {
          std::swap(each.ranking[in], each.ranking[out]);
          const std::size_t gained = on_plate(candidates, factors).count_up_to(count);
          if (gained <= room) std::swap(each.ranking[in], each.ranking[out]);
          improved = improved || gained > room;
          room = std::max(room, gained);
        }
      }
    }
  }
  return room;
}

// The pool cut down to the most wanted levels that leave `count` candidates. If swaps from the top of the
// rankings get stuck, it starts again from the levels of each of `anchors`.
[[gnu::cold]] inline pool within_limits(const pool& candidates, const std::vector<limited_factor>& factors,
                                        std::size_t count, reaction_span anchors) {
  std::size_t trials = 20'000;
  std::size_t most_room = 0;
  for (std::size_t start = 0; start <= anchors.size() && trials > 0; ++start) {
    auto tried = factors;
    for (auto& each : tried) {
      if (start == 0 || each.fixed == each.most) continue;
      const auto first = each.ranking.begin() + static_cast<std::ptrdiff_t>(each.fixed);
      const auto found = std::find(first, each.ranking.end(), anchors[start - 1][each.index]);
      if (found != each.ranking.end()) std::rotate(first, found, found + 1);
    }
    most_room = std::max(most_room, make_room(candidates, tried, count, trials));
    if (most_room == count) return on_plate(candidates, tried);
  }
  std::string limits;
  for (const auto& each : factors)
    limits += (limits.empty() ? "" : ", ") + candidates.space()[each.index].name() + " = " +
              std::to_string(each.most);
  throw input_error("max_levels (" + limits + ") leaves room for " + std::to_string(most_room) +
                    " new reactions on one plate, but " + std::to_string(count) +
                    " are needed: ask for fewer or raise a limit");
}

}  // namespace detail
}  // namespace atl

#pragma once

#include <atl/plate/grid.hpp>
#include <atl/space/pool.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

namespace atl::detail {

// Where the rows of one key meet the columns of another.
struct grid_block {
  pool candidates;
  std::size_t wells;
};

// Chooses the rows and columns of a plate from a list of wanted wells, each with a worth.
//
// A block of n wells is worth its n best wanted wells, less a penalty for each well that no candidate can
// fill. With the columns given, each further row of a key adds less than the last, so the best rows can be
// taken greedily; and likewise the columns. The search alternates between the two from several starts.
class grid_chooser {
 public:
  grid_chooser(const pool& candidates, const plate_grid& grid, std::size_t count, reaction_span wanted,
               std::span<const double> worths)
      : candidates_(candidates),
        count_(count),
        axes_{grid_axis(candidates.space(), grid.rows), grid_axis(candidates.space(), grid.columns)},
        lines_{grid.height_for(count), grid.width_for(count)} {
    constexpr std::size_t keys_per_line = 4;  // bounds the work where a factor is a compound library
    const auto order =
        sorted_order(wanted.size(), [&](std::size_t a, std::size_t b) { return worths[a] > worths[b]; });
    for (std::size_t side = 0; side < 2; ++side) {
      for (const std::size_t i : order) {
        if (axes_[side].keys.size() < keys_per_line * lines_[side]) axes_[side].add(wanted[i]);
      }
    }
    sums_.assign(keys(0) * keys(1), {0.0});
    for (const std::size_t i : order) {
      const std::size_t r = axes_[0].find(wanted[i]), c = axes_[1].find(wanted[i]);
      if (r < keys(0) && c < keys(1))
        sums_[r * keys(1) + c].push_back(sums_[r * keys(1) + c].back() + worths[i]);
    }
    for (std::size_t r = 0; r < keys(0); ++r) {
      const pool row = narrowed(candidates, 0, r);
      for (std::size_t c = 0; c < keys(1); ++c) room_.push_back(narrowed(row, 1, c).count_up_to(count));
    }
  }

  // Deals the lines evenly to the levels of factor `f`, if it has any. `past(level)` settles the odd ones.
  void share(std::size_t f, std::function<std::size_t(level)> past) {
    shared_ = f;
    past_ = std::move(past);
  }

  // The blocks of the best grid, the most valuable first. They have at most `count` wells.
  [[nodiscard]] std::vector<grid_block> blocks() const {
    const layout best = search();
    std::vector<std::size_t> wells(sums_.size());
    std::size_t total = 0;
    for (std::size_t b = 0; b < wells.size(); ++b)
      total += wells[b] = std::min(room_[b], best[0][b / keys(1)] * best[1][b % keys(1)]);
    for (; total > count_; --total) {
      const auto loss = [&](std::size_t b) {
        return wells[b] == 0 ? HUGE_VAL : worth(b, wells[b]) - worth(b, wells[b] - 1);
      };
      std::size_t cheapest = 0;
      for (std::size_t b = 1; b < wells.size(); ++b) cheapest = loss(b) <= loss(cheapest) ? b : cheapest;
      --wells[cheapest];
    }
    std::vector<grid_block> found;
    for (const std::size_t b : sorted_order(
             wells.size(), [&](std::size_t x, std::size_t y) { return worth(x, 1) > worth(y, 1); })) {
      if (wells[b] > 0)
        found.push_back({narrowed(narrowed(candidates_, 0, b / keys(1)), 1, b % keys(1)), wells[b]});
    }
    return found;
  }

 private:
  using layout = std::array<std::vector<std::size_t>, 2>;  // for rows and for columns, the lines of each key

  [[nodiscard]] std::size_t keys(std::size_t side) const { return axes_[side].keys.size(); }

  [[nodiscard]] pool narrowed(pool wider, std::size_t side, std::size_t key) const {
    const auto& axis = axes_[side];
    for (std::size_t i = 0; i < axis.factors.size(); ++i)
      wider = wider.restricted(axis.factors[i], {axis.keys[key][i]});
    return wider;
  }

  [[nodiscard]] double worth(std::size_t block, std::size_t wells) const {
    constexpr double empty_well = 4;  // in units of the most wanted well: a full plate comes first
    const auto& sums = sums_[block];
    return sums[std::min(wells, sums.size() - 1)] -
           empty_well * static_cast<double>(wells - std::min(wells, room_[block]));
  }

  // The worth of `lines` lines of one key, across the lines of the other side.
  [[nodiscard]] double worth(std::size_t side, std::size_t key, std::size_t lines,
                             const layout& chosen) const {
    double sum = 0;
    for (std::size_t other = 0; other < keys(1 - side); ++other)
      sum +=
          worth(side == 0 ? key * keys(1) + other : other * keys(1) + key, lines * chosen[1 - side][other]);
    return sum;
  }

  // How far the level of the shared factor in a key has been served: on this plate, and then before.
  [[nodiscard]] std::pair<std::size_t, std::size_t> served(std::size_t side, std::size_t key,
                                                           const layout& chosen) const {
    const auto& axis = axes_[side];
    const auto at = static_cast<std::size_t>(std::ranges::find(axis.factors, shared_) - axis.factors.begin());
    if (at == axis.factors.size()) return {};
    std::size_t lines = 0;
    for (std::size_t other = 0; other < keys(side); ++other)
      lines += axis.keys[other][at] == axis.keys[key][at] ? chosen[side][other] : 0;
    return {lines, past_(axis.keys[key][at])};
  }

  // Chooses the lines of one side anew, and returns the worth of the plate.
  double respond(std::size_t side, layout& chosen) const {
    auto& lines = chosen[side];
    std::ranges::fill(lines, 0);
    double total = 0;
    for (std::size_t line = 0; line < lines_[side]; ++line) {
      // Of equal gains, the key with fewer lines wins, which spreads a plate that the model knows nothing
      // about.
      const auto cost = [&](std::size_t key) {
        return std::tuple(served(side, key, chosen),
                          worth(side, key, lines[key], chosen) - worth(side, key, lines[key] + 1, chosen),
                          lines[key]);
      };
      std::size_t best = 0;
      auto least = cost(0);
      for (std::size_t key = 1; key < keys(side); ++key) {
        if (const auto own = cost(key); own < least) std::tie(best, least) = std::pair(key, own);
      }
      ++lines[best];
      total -= std::get<1>(least);
    }
    return total;
  }

  // Each start deals the lines of one side to its few most wanted keys.
  [[nodiscard]] layout search() const {
    constexpr int most_turns = 6;
    layout best;
    double best_worth = -HUGE_VAL;
    for (std::size_t side = 0; side < 2; ++side) {
      for (std::size_t few = std::min(keys(side), lines_[side]); few > 0; --few) {
        layout chosen{std::vector<std::size_t>(keys(0)), std::vector<std::size_t>(keys(1))};
        for (std::size_t line = 0; line < lines_[side]; ++line) ++chosen[side][line % few];
        double reached = -HUGE_VAL;
        for (int turn = 0; turn < most_turns; ++turn) {
          respond(1 - side, chosen);
          const double next = respond(side, chosen);
          if (std::exchange(reached, next) >= next) break;
        }
        if (reached > best_worth) std::tie(best, best_worth) = std::pair(chosen, reached);
      }
    }
    return best;
  }

  const pool& candidates_;
  std::size_t count_;
  std::array<grid_axis, 2> axes_;  // their keys go from the most wanted down
  std::array<std::size_t, 2> lines_;
  std::vector<std::vector<double>> sums_;  // by block: the worth of its best 0, 1, 2, ... wanted wells
  std::vector<std::size_t> room_;          // by block: its candidates
  std::optional<std::size_t> shared_;
  std::function<std::size_t(level)> past_;
};

}  // namespace atl::detail

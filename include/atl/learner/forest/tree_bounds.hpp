#pragma once

#include <atl/detail/sort.hpp>
#include <atl/learner/forest/leaf_boxes.hpp>
#include <atl/learner/forest/leaf_sums.hpp>

#include <cmath>
#include <optional>
#include <vector>

namespace atl::detail {

// Bounds a forest over every completion of some fixed levels. With a tree's leaves sorted by value, the first
// that is still reachable is the most that the tree can give, and the last the least.
class tree_bounds {
 public:
  // Leaves that no level in `allowed` reaches are dropped. All factors must be narrow.
  tree_bounds(const tree_list& trees, const space& where, const std::vector<level_set>& allowed)
      : values_(trees), first_level_(where.width() + 1) {
    const leaf_boxes boxes(trees, where);
    offsets_ = boxes.offsets();
    const std::size_t size = offsets_.back();
    allowed_.resize(size);
    for (std::size_t f = 0; f < where.width(); ++f) {
      first_level_[f + 1] = first_level_[f] + where[f].size();
      for (std::size_t i = 0; i < allowed[f].size(); ++i) set_bit(&allowed_[offsets_[f]], allowed[f][i]);
    }
    first_word_.push_back(0);
    for (std::size_t t = 0; t < trees.size(); ++t)
      first_word_.push_back(first_word_[t] + words_for(trees[t].leaves.size()));
    const std::size_t words = first_word_.back();
    live_.resize(words);
    steps_.resize(words * 64);
    boxes_.resize(words * 64 * size);
    reach_.resize(first_level_.back() * words);
    influence_.resize(where.width());
    for (std::size_t t = 0; t < trees.size(); ++t) add_tree(trees, t, boxes.of_tree(t, allowed_));
  }

  // The leaves that are reachable with no level fixed.
  using state = std::vector<std::uint64_t>;
  [[nodiscard]] const state& root() const { return live_; }

  // How much fixing a factor tends to tighten the bounds.
  [[nodiscard]] double influence(std::size_t f) const { return influence_[f]; }

  // About the nanoseconds that one call of `bound` takes.
  [[nodiscard]] double cost(bool with_sd) const {
    return values_.trees * (with_sd ? 120 : 25) + static_cast<double>(live_.size());
  }

  void fix(const state& parent, std::size_t f, level value, state& child) const {
    const std::size_t words = parent.size();
    child.resize(words);
    const std::uint64_t* reach = &reach_[(first_level_[f] + value) * words];
    constexpr std::size_t per_vector = simd::lanes / 2;
    std::size_t w = 0;
    for (; w + per_vector <= words; w += per_vector)
      simd::store(&child[w], simd::load<simd::words>(&parent[w]) & simd::load<simd::words>(reach + w));
    for (; w < words; ++w) child[w] = parent[w] & reach[w];
  }

  // For each level of factor `f`, upper bounds of the mean and, if wanted, the sd, once that level is fixed
  // too. `ceiling` is the bound of the mean before that, and a mean that cannot pass `floor` is given as
  // `floor`.
  void bound(const state& reachable, std::size_t f, estimates out, double ceiling, double floor) const {
    const double room = ceiling - floor + 1e-15 * (std::abs(ceiling) + std::abs(floor));
    const double steps = std::clamp(room / values_.step * values_.trees + 2, 0.0, 0x1p31 - 1);
    const cutoff limit{floor, static_cast<std::int32_t>(steps)};
    for (std::size_t word = 0; word < offsets_[f + 1] - offsets_[f]; ++word) {
      const std::size_t count = std::min<std::size_t>(64, out.mean.size() - word * 64);
      if (count <= 32) {
        bound_levels<32 / simd::lanes>(reachable, offsets_[f] + word, word * 64, count, limit, out);
      } else {
        bound_levels<64 / simd::lanes>(reachable, offsets_[f] + word, word * 64, count, limit, out);
      }
    }
  }

 private:
  // A level is given up once it has fallen more than `slack` steps short of the best leaves.
  struct cutoff {
    double floor;
    std::int32_t slack;
  };

  void add_tree(const tree_list& trees, std::size_t t, const std::vector<std::uint64_t>& boxes) {
    const std::size_t size = offsets_.back();
    const std::int32_t* steps = &values_.steps[trees.first_leaf(t)];
    const auto order = sorted_order(trees[t].leaves.size(),
                                    [&](std::size_t a, std::size_t b) { return steps[a] > steps[b]; });
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
      const std::size_t leaf = first_word_[t] * 64 + rank;
      steps_[leaf] = steps[order[rank]];
      bool live = true;
      for (std::size_t f = 0; f + 1 < offsets_.size(); ++f) {
        double inside = 0;
        double all = 0;
        for (std::size_t w = offsets_[f]; w < offsets_[f + 1]; ++w) {
          const std::uint64_t levels = boxes_[w * steps_.size() + leaf] = boxes[order[rank] * size + w];
          for_each_bit({&levels, 1}, [&](std::size_t l) {
            set_bit(&reach_[(first_level_[f] + (w - offsets_[f]) * 64 + l) * live_.size()], leaf);
          });
          inside += std::popcount(levels);
          all += std::popcount(allowed_[w]);
        }
        live = live && inside > 0;
        if (inside > 0) influence_[f] += std::log(all / inside) / std::log(all + 1);
      }
      if (live) set_bit(live_.data(), leaf);
    }
  }

  // Each `open` level gets the value of the first reachable leaf, from the top or the bottom, whose box has
  // it. `top` is raised to each value on the way.
  template <std::size_t Vectors, bool FromTop>
  std::array<simd::ints, Vectors> extremes(const state& reachable, std::size_t t, std::size_t box_word,
                                           std::uint64_t open, std::int32_t& top) const {
    std::array<simd::ints, Vectors> found{};
    const std::uint64_t* boxes = &boxes_[box_word * steps_.size()];
    for (std::size_t i = first_word_[t]; open != 0 && i < first_word_[t + 1]; ++i) {
      const std::size_t w = FromTop ? i : first_word_[t] + first_word_[t + 1] - 1 - i;
      for (std::uint64_t word = reachable[w]; word != 0 && open != 0;) {
        const std::size_t bit =
            FromTop ? lowest_bit(word) : 63 - static_cast<std::size_t>(std::countl_zero(word));
        word = FromTop ? word & (word - 1) : word ^ std::uint64_t{1} << bit;
        const std::uint64_t levels = boxes[w * 64 + bit] & open;
        open ^= levels;
        top = std::max(top, steps_[w * 64 + bit]);
        const simd::ints value = simd::broadcast(steps_[w * 64 + bit]);
#pragma GCC unroll 16
        for (std::size_t v = 0; v < Vectors; ++v)
          found[v] = simd::or_where(simd::mask_at(&levels, v), found[v], value);
      }
    }
    return found;
  }

  template <std::size_t Vectors>
  void bound_levels(const state& reachable, std::size_t box_word, std::size_t first, std::size_t count,
                    cutoff limit, estimates out) const {
    const std::size_t trees = first_word_.size() - 1;
    std::array<simd::ints, Vectors> highs{};
    std::array<simd::ints, Vectors> lows{};
    struct range {
      std::array<simd::ints, Vectors> low, high;
    };
    std::vector<range> ranges(out.sd.empty() ? 0 : trees);
    std::uint64_t open = allowed_[box_word];
    std::int32_t needed = -limit.slack;
    for (std::size_t t = 0; t < trees && open != 0; ++t) {
      std::int32_t top = 0;
      const auto high = extremes<Vectors, true>(reachable, t, box_word, open, top);
      needed += top;
#pragma GCC unroll 16
      for (std::size_t v = 0; v < Vectors; ++v) {
        highs[v] += high[v];
        const simd::ints short_of = highs[v] < needed;
        open &= ~(std::uint64_t{simd::overlap(short_of, short_of)} << v * simd::lanes);
      }
      if (ranges.empty()) continue;
      ranges[t] = {extremes<Vectors, false>(reachable, t, box_word, open, top), high};
      for (std::size_t v = 0; v < Vectors; ++v) lows[v] += ranges[t].low[v];
    }
    for (std::size_t i = 0; i < count; ++i)
      out.mean[first + i] =
          test_bit(&open, i) ? values_.mean(highs[i / simd::lanes][i % simd::lanes]) : limit.floor;
    // The variance is at most the mean squared distance from any centre; the margin covers rounding in the
    // scan.
    const auto per_tree = static_cast<float>(1 / values_.trees);
    for (std::size_t v = 0; !ranges.empty() && v * simd::lanes < count; ++v) {
      const simd::floats centre = (simd::to_floats(highs[v]) + simd::to_floats(lows[v])) * (per_tree / 2);
      simd::floats squares{};
      for (const range& each : ranges) {
        const auto distance =
            simd::max(simd::to_floats(each.high[v]) - centre, centre - simd::to_floats(each.low[v]));
        squares += distance * distance;
      }
      const simd::floats spread = simd::sqrt(squares * per_tree) * 1.001F;
      for (std::size_t i = v * simd::lanes; i < std::min(count, (v + 1) * simd::lanes); ++i)
        out.sd[first + i] = values_.step * spread[i % simd::lanes];
    }
  }

  leaf_values values_;
  std::vector<std::size_t> first_level_;  // by factor, in `reach_`
  std::vector<std::size_t> offsets_;      // by factor, in a box
  std::vector<std::size_t> first_word_;   // by tree, in a state
  std::vector<std::uint64_t> allowed_;    // a box
  state live_;
  std::vector<std::int32_t> steps_;   // by leaf
  std::vector<std::uint64_t> boxes_;  // by box word, then leaf
  std::vector<std::uint64_t> reach_;  // by level: a state
  std::vector<double> influence_;
};

}  // namespace atl::detail

#pragma once

// The best split of each of `simd::lanes` columns at once, over the levels present in a node.
//
// Weights sum to 1 and weighted outcomes to 0, so a split that sends weight w and sum s left removes
// s^2 / (w (1 - w)) of the variance. For 0/1 outcomes that is half the drop in Gini impurity.

#include <atl/detail/simd.hpp>
#include <atl/random.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace atl::detail {

using weight_and_sum = float __attribute__((vector_size(8)));
using level_sums = std::span<const weight_and_sum>;

struct lane_splits {
  simd::floats gain;  // negative where the column is constant
  simd::floats cut;   // levels at or below it go left
};

inline constexpr float no_split = -1;
inline constexpr std::size_t level_group = 4;
inline constexpr std::size_t most_bins = 256;

inline simd::floats split_gain(simd::floats weight, simd::floats sum) {
  return sum * sum / simd::max(weight * (1.0F - weight), simd::broadcast(1e-7F));
}

// Calls `body<Lanes>()` with half of the lanes if they hold `columns`, and else with all.
template <class Body>
void with_lanes_for(std::size_t columns, Body body) {
  if (columns <= simd::lanes / 2) return body.template operator()<simd::lanes / 2>();
  body.template operator()<simd::lanes>();
}

// Writes a vector for each of `rows` of `table`: the values of `columns`, then zeros.
inline void gather_columns(const float* table, std::size_t stride, std::span<const std::uint32_t> rows,
                           std::span<const std::uint32_t> columns, float* out) {
  const auto gather = [&]<std::size_t Lanes>() {
    std::array<const float*, Lanes> from;
    for (std::size_t lane = 0; lane < Lanes; ++lane)
      from[lane] = table + columns[lane < columns.size() ? lane : 0];
    simd::ints used{};
    for (std::size_t lane = 0; lane < columns.size(); ++lane) used[lane] = -1;
    for (const std::uint32_t row : rows) {
      simd::store(out, used & simd::generate([&](std::size_t lane) {
                         return lane < Lanes ? std::bit_cast<std::int32_t>(from[lane % Lanes][row * stride])
                                             : 0;
                       }));
      out += simd::lanes;
    }
  };
  with_lanes_for(columns.size(), gather);
}

template <class Row>
auto column_range(std::size_t count, Row row) {
  auto low = row(0);
  auto high = low;
  for (std::size_t i = 1; i < count; ++i) {
    low = simd::min(low, row(i));
    high = simd::max(high, row(i));
  }
  return std::pair(low, high);
}

// Tries each level's value as the cut. Quadratic, but free of sorting and branches, so best for few levels.
// They are read in whole groups; the padding repeats a level and has no weight.
template <class Row>
lane_splits splits_by_pairs(level_sums sums, Row row) {
  simd::floats high = row(0);
  lane_splits best{simd::broadcast(no_split), high};
  for (std::size_t first = 0; first < sums.size(); first += level_group) {
    std::array<simd::floats, level_group> cut, weight{}, sum{};
#pragma GCC unroll 4
    for (std::size_t c = 0; c < level_group; ++c) cut[c] = row(first + c);
    for (std::size_t group = 0; group < sums.size(); group += level_group) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < level_group; ++i) {
        const simd::floats value = row(group + i);
        const weight_and_sum* term = sums.data() + group + i;
        high = simd::max(high, value);
#pragma GCC unroll 4
        for (std::size_t c = 0; c < level_group; ++c) {
          weight[c] = simd::add_if_at_least(cut[c], value, weight[c], (*term)[0]);
          sum[c] = simd::add_if_at_least(cut[c], value, sum[c], (*term)[1]);
        }
      }
    }
    std::array<simd::floats, level_group> gain;
#pragma GCC unroll 4
    for (std::size_t c = 0; c < level_group; ++c)
      gain[c] = cut[c] < high ? split_gain(weight[c], sum[c]) : simd::broadcast(no_split);
    // Of equal gains, the lowest cut wins.
    const simd::floats most =
        simd::max(simd::max(simd::max(gain[0], gain[1]), simd::max(gain[2], gain[3])), best.gain);
    const auto if_best = [&](simd::floats found, simd::floats at) { return found == most ? at : high; };
    const auto lower = [&](std::size_t a, std::size_t b) {
      return simd::min(if_best(gain[a], cut[a]), if_best(gain[b], cut[b]));
    };
    best = {most, simd::min(simd::min(lower(0, 1), lower(2, 3)), if_best(best.gain, best.cut))};
  }
  return best;
}

// Bins the ranks that the node spans. Exact while they fit into `bins`. The cut is a rank. Lanes from
// `columns` on must be constant.
template <class Row>
lane_splits splits_by_histogram(level_sums sums, Row ranks, std::size_t bins,
                                std::size_t columns = simd::lanes) {
  const auto [low, high] = column_range(sums.size(), ranks);
  const simd::floats scale =
      simd::min(simd::broadcast(1.0F), static_cast<float>(bins - 1) / (high - low + 1.0F));
  const auto bin_of = [&, low = low](simd::floats rank) {
    return __builtin_convertvector((rank - low) * scale, simd::ints);
  };
  const simd::floats last = simd::to_floats(bin_of(high));
  const auto used = static_cast<std::size_t>(simd::largest(last)) + 1;

  std::array<std::array<weight_and_sum, simd::lanes>, most_bins + 1> cells;
  std::memset(cells.data(), 0, used * sizeof cells[0]);
  const auto fill = [&]<std::size_t Lanes>() {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      std::array<std::uint32_t, simd::lanes> bin;
      simd::store(bin.data(), bin_of(ranks(i)));
      asm("" : "+m"(bin));  // reloading lanes from memory beats extracting them from the register
      const weight_and_sum term = sums[i];
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < Lanes; ++lane) cells[bin[lane]][lane] += term;
    }
  };
  with_lanes_for(columns, fill);

  simd::floats weight{};
  simd::floats sum{};
  lane_splits best{simd::broadcast(no_split), simd::floats{}};
  for (std::size_t bin = 0; bin + 1 < used; ++bin) {
    const auto first = simd::load(cells[bin].data());
    const auto second = simd::load(cells[bin].data() + simd::lanes / 2);
    weight += simd::every_other<0>(first, second);
    sum += simd::every_other<1>(first, second);
    const simd::floats here = simd::broadcast(static_cast<float>(bin));
    const simd::floats gain = here < last ? split_gain(weight, sum) : simd::broadcast(no_split);
    best.cut = gain > best.gain ? here : best.cut;
    best.gain = simd::max(gain, best.gain);
  }
  // The highest rank in the best bin. The quotient is within 1 of it, however it rounds.
  simd::floats rank =
      low + simd::to_floats(__builtin_convertvector((best.cut + 1.0F) / scale, simd::ints)) + 1.0F;
  for (int tries = 0; tries < 3; ++tries)
    rank = simd::to_floats(bin_of(rank)) > best.cut ? rank - 1.0F : rank;
  return {best.gain, rank};
}

// One uniform cut per column, as in extremely randomised trees.
template <class Row>
lane_splits splits_at_random(level_sums sums, Row row, random_engine& random) {
  const auto [low, high] = column_range(sums.size(), row);
  std::array<std::uint64_t, simd::lanes / 2> draws;
  for (auto& draw : draws) draw = random();
  const simd::floats share = simd::to_floats(simd::load<simd::ints>(draws.data()) & 0xffffff) / 0x1p24F;
  simd::floats cut = simd::max(low * (1.0F - share) + high * share, low);
  cut = cut < high ? cut : low;
  simd::floats weight{};
  simd::floats sum{};
  for (std::size_t i = 0; i < sums.size(); ++i) {
    weight = simd::add_if_at_least(cut, row(i), weight, sums[i][0]);
    sum = simd::add_if_at_least(cut, row(i), sum, sums[i][1]);
  }
  return {low < high ? split_gain(weight, sum) : simd::broadcast(no_split), cut};
}

inline simd::floats flag_gain(simd::lane_mask varying, simd::floats weight, simd::floats sum) {
  return std::bit_cast<simd::floats>(simd::select(varying, std::bit_cast<simd::ints>(split_gain(weight, sum)),
                                                  std::bit_cast<simd::ints>(simd::broadcast(no_split))));
}

// The 64 flags in each level's `word(i)`, of which some are `varying`; calls `found(vector index, gains)`.
template <class Word, class Found>
void splits_of_flags(level_sums sums, Word word, std::uint64_t varying, Found found) {
  constexpr std::size_t at_once = 4;
  for (std::size_t first = 0; first < 64 / simd::lanes && varying >> first * simd::lanes != 0;
       first += at_once) {
    std::array<simd::floats, at_once> weight{};
    std::array<simd::floats, at_once> sum{};
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const std::uint64_t flags = word(i) >> first * simd::lanes;
#pragma GCC unroll 4
      for (std::size_t v = 0; v < at_once; ++v) {
        weight[v] = simd::add_where(simd::mask_at(&flags, v), weight[v], simd::broadcast(sums[i][0]));
        sum[v] = simd::add_where(simd::mask_at(&flags, v), sum[v], simd::broadcast(sums[i][1]));
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < at_once; ++v)
      found(first + v, flag_gain(simd::mask_at(&varying, first + v), weight[v], sum[v]));
  }
}

// The same for all words at once, from the list of flags that each level has. `cells` has an entry per flag,
// which is zero before and after.
template <class List, class Found>
void splits_of_sparse_flags(level_sums sums, List flags_of, std::span<const std::uint64_t> varying,
                            weight_and_sum* cells, Found found) {
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const weight_and_sum term = sums[i];
    const std::span<const std::uint32_t> flags = flags_of(i);
#pragma GCC unroll 4
    for (const std::uint32_t flag : flags) cells[flag] += term;
  }
  for (std::size_t v = 0; v < varying.size() * 64 / simd::lanes; ++v, cells += simd::lanes) {
    const auto first = simd::load(cells);
    const auto second = simd::load(cells + simd::lanes / 2);
    simd::store(cells, simd::floats{});
    simd::store(cells + simd::lanes / 2, simd::floats{});
    found(v, flag_gain(simd::mask_at(varying.data(), v), simd::every_other<0>(first, second),
                       simd::every_other<1>(first, second)));
  }
}

}  // namespace atl::detail

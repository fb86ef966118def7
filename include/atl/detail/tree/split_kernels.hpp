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
inline constexpr std::size_t most_bins = 256;

inline simd::floats split_gain(simd::floats weight, simd::floats sum) {
  return sum * sum / simd::max(weight * (1.0F - weight), simd::broadcast(1e-7F));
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

template <class Row>
simd::floats gain_at(level_sums sums, Row row, simd::floats cut) {
  simd::floats weight{};
  simd::floats sum{};
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const auto left = simd::at_least(cut, row(i));
    weight = simd::add_where(left, weight, simd::broadcast(sums[i][0]));
    sum = simd::add_where(left, sum, simd::broadcast(sums[i][1]));
  }
  return split_gain(weight, sum);
}

// Tries each level's value as the cut. Quadratic, but free of sorting and branches, so best for few levels.
template <class Row>
lane_splits splits_by_pairs(level_sums sums, Row row) {
  const auto [low, high] = column_range(sums.size(), row);
  lane_splits best{simd::broadcast(no_split), low};
  if (sums.size() == 2) {
    best.gain = low < high ? gain_at(sums, row, low) : best.gain;
    return best;
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const simd::floats cut = row(i);
    const simd::floats gain = cut < high ? gain_at(sums, row, cut) : simd::broadcast(no_split);
    best.cut = gain == best.gain ? simd::min(cut, best.cut) : best.cut;
    best.cut = gain > best.gain ? cut : best.cut;
    best.gain = simd::max(gain, best.gain);
  }
  return best;
}

// Bins the ranks that the node spans. Exact while they fit into `bins`. The cut is a rank.
template <class Row>
lane_splits splits_by_histogram(level_sums sums, Row ranks, std::size_t bins) {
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
  for (std::size_t i = 0; i < sums.size(); ++i) {
    std::array<std::uint32_t, simd::lanes> bin;
    simd::store(bin.data(), bin_of(ranks(i)));
    asm("" : "+m"(bin));  // reloading lanes from memory beats extracting them from the register
    const weight_and_sum term = sums[i];
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < simd::lanes; ++lane) cells[bin[lane]][lane] += term;
  }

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
  simd::floats rank = low;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    rank = simd::to_floats(bin_of(ranks(i))) <= best.cut ? simd::max(rank, ranks(i)) : rank;
  }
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
  return {low < high ? gain_at(sums, row, cut) : simd::broadcast(no_split), cut};
}

// The 64 flags in each level's `word(i)`; calls `found(vector index, gains)` for those that vary.
template <class Word, class Found>
void splits_of_flags(level_sums sums, Word word, Found found) {
  std::uint64_t any = 0;
  std::uint64_t all = ~std::uint64_t{0};
  for (std::size_t i = 0; i < sums.size(); ++i) {
    any |= word(i);
    all &= word(i);
  }
  const std::uint64_t varying = any & ~all;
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
    for (std::size_t v = 0; v < at_once; ++v) {
      const auto mask = simd::mask_at(&varying, first + v);
      if (mask == 0) continue;
      const auto gain = std::bit_cast<simd::ints>(split_gain(weight[v], sum[v]));
      found(first + v, std::bit_cast<simd::floats>(
                           simd::select(mask, gain, std::bit_cast<simd::ints>(simd::broadcast(no_split)))));
    }
  }
}

}  // namespace atl::detail

#pragma once

// What a split search yields, and the shortcut for the smallest nodes.

#include <atl/learner/forest/split_kernels.hpp>
#include <atl/learner/forest/tree.hpp>
#include <atl/learner/forest/tree_data.hpp>

#include <algorithm>
#include <optional>
#include <span>

namespace atl::detail {

// Maps random bits to [0, bound) without the divisions of `random_engine::below`, for a bound of up to 2^32.
constexpr std::size_t quick_below(std::uint64_t bits, std::uint64_t bound) {
  return ((bits >> 32) * bound + ((bits & 0xffffffff) * bound >> 32)) >> 32;
}

struct tree_sample {
  double outcome;
  float weight;
  std::uint32_t row;
};

struct chosen_split {
  tree_node node;
  feature_slot feature;
  double gain = 0;  // the drop in weighted squared error
};

// Gains this close count as tied, since equal partitions can be summed in different orders.
inline float least_tied(float gain) { return gain * (1 - 1e-5F) - 1e-12F; }

inline float cut_between(float below, float above, float share) {
  const float cut = below * (1 - share) + above * share;
  return cut >= below && cut < above ? cut : below;
}

inline tree_node node_of(const tree_data& data, feature_slot feature, float threshold,
                         random_engine& random) {
  if (feature.kind == feature_slot::descriptor) return {feature.factor, feature.index, threshold};
  const auto columns = data.factors[feature.factor].flags.columns_of(feature.index);
  return {feature.factor, columns[quick_below(random(), columns.size())], 0.5F};
}

// Half of all nodes have two or three samples. The best that a split can do there is to set a known one
// apart, and the first random feature that does so is a uniform draw among the tied.
inline std::optional<chosen_split> guess_split(const tree_data& data, std::span<const tree_sample> samples,
                                               const weight_and_sum* terms, bool random_cuts,
                                               random_engine& random) {
  const std::array rows{samples[0].row, samples[1].row, samples.back().row};
  const simd::floats gains = split_gain(simd::floats{terms[0][0], terms[1][0], terms[2][0]},
                                        simd::floats{terms[0][1], terms[1][1], terms[2][1]});
  const float gain = std::max({gains[0], gains[1], gains[2]});
  const unsigned wanted = samples.size() == 2 ? 1 : simd::at_least(gains, simd::broadcast(least_tied(gain)));
  for (std::size_t left = std::min<std::size_t>(data.slots.size(), 64); left > 0; --left) {
    const feature_slot feature = data.slots[quick_below(random(), data.slots.size())];
    if (feature.kind == feature_slot::constant) continue;
    const float a = data.value(feature, rows[0]);
    const float b = data.value(feature, rows[1]);
    const float c = data.value(feature, rows[2]);
    const float middle = std::max(std::min(a, b), std::min(std::max(a, b), c));
    const auto those = [](unsigned first, unsigned second, unsigned third) {
      return first | second << 1 | third << 2;
    };
    if ((those(a != middle, b != middle, c != middle) & wanted) == 0) continue;
    const bool lowest = (those(a < middle, b < middle, c < middle) & wanted) != 0;
    const std::array<float, 3> ordered{std::min({a, b, c}), middle, std::max({a, b, c})};
    const float below = ordered[lowest ? 0 : 1];
    const float above = ordered[lowest ? 1 : 2];
    const float share = random_cuts ? static_cast<float>(random.uniform()) : 0.5F;
    return chosen_split{node_of(data, feature, cut_between(below, above, share), random), feature, gain};
  }
  return std::nullopt;
}

}  // namespace atl::detail

#pragma once

#include <atl/detail/tree/split_kernels.hpp>
#include <atl/detail/tree/tree_data.hpp>
#include <atl/learner/tree.hpp>

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace atl::detail {

struct tree_sample {
  double outcome;
  float weight;
  std::uint32_t row;
};

struct node_totals {
  double weight = 0;
  double mean = 0;
  double low = 0;
  double high = 0;
};

struct chosen_split {
  tree_node node;
  feature_slot feature;
  double gain;  // the drop in weighted squared error
};

// Finds the best split of a node. It owns the buffers, so one serves all the trees of a thread.
class split_search {
 public:
  split_search(const tree_data& data, std::size_t features_per_split, bool random_cuts)
      : data_(data), draws_(features_per_split), random_cuts_(random_cuts), present_(data.factors.size()) {
    std::size_t levels = 0;
    for (std::size_t f = 0; f < present_.size(); ++f) {
      present_[f].start = levels;
      levels += data.factors[f].levels.size() + 1;
    }
    cells_.resize(levels);
    sums_.resize(levels);
    positions_.resize(levels);
    terms_.resize(data.rows.size());
    contenders_.reserve(16);
  }

  // Forgets the previous tree, so that a tree depends on its seed alone.
  void start_tree() {
    if (draws_ < data_.slots.size()) slots_ = data_.slots;
  }

  std::optional<chosen_split> find(std::span<const tree_sample> samples, const node_totals& totals,
                                   random_engine& random) {
    const double range = totals.high - totals.low;
    const double per_weight = 1 / totals.weight;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double weight = samples[i].weight * per_weight;
      terms_[i] = weight_and_sum{static_cast<float>(weight),
                                 static_cast<float>(weight * ((samples[i].outcome - totals.mean) / range))};
    }
    for (std::size_t f = 0; f < present_.size(); ++f) sum_by_level(f, samples);
    contenders_.clear();
    best_gain_ = 0;
    if (slots_.empty()) {
      try_all(random);
    } else {
      try_drawn(random);
    }
    if (contenders_.empty()) return std::nullopt;
    chosen_split split = break_tie(random);
    split.gain = best_gain_ * range * range * totals.weight;
    return split;
  }

 private:
  // The levels of one factor in the node: entries of `positions_` and `sums_`.
  struct present_levels {
    std::size_t start = 0;
    std::size_t count = 0;
  };

  // A vector of columns that may hold the best split.
  struct contender {
    lane_splits splits;
    feature_slot first;         // lane i is feature `first.index + i`...
    const feature_slot* drawn;  // ...unless the features were drawn
    bool by_rank;
  };

  [[nodiscard]] level_sums sums_of(std::size_t f) const {
    return {&sums_[present_[f].start], present_[f].count};
  }
  [[nodiscard]] const std::uint32_t* positions_of(std::size_t f) const {
    return &positions_[present_[f].start];
  }

  // Gains this close count as tied, since equal partitions can be summed in different orders.
  [[nodiscard]] float tie_gain() const { return best_gain_ * (1 - 1e-5F) - 1e-12F; }

  void sum_by_level(std::size_t f, std::span<const tree_sample> samples) {
    const std::uint32_t* of_row = data_.factors[f].of_row.data();
    weight_and_sum* cells = &cells_[present_[f].start];
    weight_and_sum* sums = &sums_[present_[f].start];
    std::uint32_t* positions = &positions_[present_[f].start];
    std::size_t count = 0;
    if (data_.factors[f].levels.size() == data_.rows.size()) {
      for (; count < samples.size(); ++count) positions[count] = of_row[samples[count].row];
      std::copy_n(terms_.data(), count, sums);
    } else {
      for (std::size_t i = 0; i < samples.size(); ++i) {
        const std::uint32_t position = positions[count] = of_row[samples[i].row];
        count += cells[position][0] == 0 ? 1U : 0U;
        cells[position] += terms_[i];
      }
      for (std::size_t i = 0; i < count; ++i) sums[i] = std::exchange(cells[positions[i]], weight_and_sum{});
    }
    present_[f].count = count;
  }

  void consider(const contender& columns) {
    if (simd::at_least(columns.splits.gain, simd::broadcast(tie_gain())) == 0) return;
    best_gain_ = std::max(best_gain_, simd::largest(columns.splits.gain));
    contenders_.push_back(columns);
  }

  // `row(table, i)` reads the columns of the i-th level present from `table`, the values or the ranks.
  template <class Row>
  void try_descriptors(feature_slot first, const feature_slot* drawn, Row row, random_engine& random) {
    const tree_factor& table = data_.factors[first.factor];
    const level_sums sums = sums_of(first.factor);
    const bool by_rank = !random_cuts_ && sums.size() > most_paired_levels;
    const auto search = [&](auto read) {
      if (random_cuts_) return splits_at_random(sums, read, random);
      if (!by_rank) return splits_by_pairs(sums, read);
      const bool exact = table.levels.size() <= most_bins;
      return splits_by_histogram(
          sums, read, exact ? most_bins + 1 : std::clamp<std::size_t>(sums.size() / 2, 32, most_bins));
    };
    consider({search(row(by_rank ? table.ranks.data() : table.values.data())), first, drawn, by_rank});
  }

  void try_all(random_engine& random) {
    for (std::uint32_t f = 0; f < present_.size(); ++f) {
      if (present_[f].count < 2) continue;
      const tree_factor& table = data_.factors[f];
      const std::uint32_t* positions = positions_of(f);
      for (std::uint32_t column = 0; column < table.columns; column += simd::lanes) {
        const auto row = [&](const float* source) {
          return [positions, start = source + column, stride = table.stride](std::size_t i) {
            return simd::load(start + positions[i] * stride);
          };
        };
        try_descriptors({feature_slot::descriptor, f, column}, nullptr, row, random);
      }
      for (std::size_t word = 0; word < table.flags.words; ++word) {
        const auto read = [positions, start = &table.flags.bits[word], stride = table.flags.words](
                              std::size_t i) { return start[positions[i] * stride]; };
        splits_of_flags(sums_of(f), read, [&](std::size_t vector, simd::floats gain) {
          consider({{gain, simd::floats{}},
                    {feature_slot::flag, f, static_cast<std::uint32_t>(word * 64 + vector * simd::lanes)},
                    nullptr,
                    false});
        });
      }
    }
  }

  // Constant features count as drawn, but the draw goes on until one varies.
  void try_drawn(random_engine& random) {
    const auto draw = [&](std::size_t i) {
      std::swap(slots_[i], slots_[i + random.below(slots_.size() - i)]);
    };
    const auto may_vary = [&](feature_slot slot) {
      return slot.kind != feature_slot::constant && present_[slot.factor].count > 1;
    };
    const auto group = [](feature_slot slot) { return std::pair(slot.factor, slot.kind); };
    if (std::ranges::all_of(present_, [](const present_levels& each) { return each.count < 2; })) return;
    for (std::size_t i = 0; i < draws_; ++i) draw(i);
    feature_slot* const end = std::partition(slots_.data(), slots_.data() + draws_, may_vary);
    std::ranges::sort(slots_.data(), end, {},
                      [&](feature_slot slot) { return std::pair(group(slot), slot.index); });
    for (feature_slot *first = slots_.data(), *last = first; first != end; first = last) {
      const std::ptrdiff_t most = first->kind == feature_slot::flag ? 64 : simd::lanes;
      while (last != end && last - first < most && group(*last) == group(*first)) ++last;
      try_gathered({first, last}, random);
    }
    for (std::size_t i = draws_; contenders_.empty() && i < slots_.size(); ++i) {
      draw(i);
      if (may_vary(slots_[i])) try_gathered({&slots_[i], 1}, random);
    }
  }

  // Copies drawn features of one factor and kind side by side, for the same kernels.
  void try_gathered(std::span<const feature_slot> drawn, random_engine& random) {
    const std::size_t f = drawn[0].factor;
    const tree_factor& table = data_.factors[f];
    const std::uint32_t* positions = positions_of(f);
    const std::size_t count = present_[f].count;
    if (drawn[0].kind == feature_slot::descriptor) {
      const auto row = [&](const float* source) {
        gathered_values_.assign(count * simd::lanes, 0);
        for (std::size_t i = 0; i < count; ++i) {
          for (std::size_t lane = 0; lane < drawn.size(); ++lane) {
            gathered_values_[i * simd::lanes + lane] =
                source[positions[i] * table.stride + drawn[lane].index];
          }
        }
        return
            [start = gathered_values_.data()](std::size_t i) { return simd::load(start + i * simd::lanes); };
      };
      try_descriptors(drawn[0], drawn.data(), row, random);
      return;
    }
    gathered_flags_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t* bits = &table.flags.bits[positions[i] * table.flags.words];
      std::uint64_t word = 0;
      for (std::size_t lane = 0; lane < drawn.size(); ++lane)
        word |= std::uint64_t{test_bit(bits, drawn[lane].index)} << lane;
      gathered_flags_[i] = word;
    }
    splits_of_flags(
        sums_of(f), [&](std::size_t i) { return gathered_flags_[i]; },
        [&](std::size_t vector, simd::floats gain) {
          consider({{gain, simd::floats{}}, drawn[0], &drawn[vector * simd::lanes], false});
        });
  }

  // The first of the tied features in a random visiting order is a uniform draw among them.
  chosen_split break_tie(random_engine& random) const {
    const auto tied = [&](const contender& each) {
      return std::uint64_t{simd::at_least(each.splits.gain, simd::broadcast(tie_gain()))};
    };
    const auto copies = [&](const contender& each, std::uint64_t lanes) {
      if (each.drawn != nullptr || each.first.kind != feature_slot::flag)
        return static_cast<std::size_t>(std::popcount(lanes));
      const flag_table& flags = data_.factors[each.first.factor].flags;
      std::size_t count = 0;
      for_each_bit({&lanes, 1},
                   [&](std::size_t lane) { count += flags.columns_of(each.first.index + lane).size(); });
      return count;
    };
    std::size_t total = 0;
    for (const auto& each : contenders_) total += copies(each, tied(each));
    std::size_t wanted = random.below(total);
    const contender* winner = contenders_.data();
    for (std::size_t count = 0; wanted >= (count = copies(*winner, tied(*winner))); ++winner) wanted -= count;
    std::uint64_t lanes = tied(*winner);
    for (std::size_t count = 0; wanted >= (count = copies(*winner, lanes & -lanes)); lanes &= lanes - 1)
      wanted -= count;
    return describe(*winner, lowest_bit(lanes), random);
  }

  chosen_split describe(const contender& winner, std::size_t lane, random_engine& random) const {
    feature_slot feature = winner.first;
    feature.index =
        winner.drawn != nullptr ? winner.drawn[lane].index : feature.index + static_cast<std::uint32_t>(lane);
    const tree_factor& table = data_.factors[feature.factor];
    if (feature.kind == feature_slot::flag) {
      const auto columns = table.flags.columns_of(feature.index);
      return {{feature.factor, columns[random.below(columns.size())], 0.5F}, feature};
    }
    const float cut = winner.splits.cut[lane];
    if (random_cuts_) return {{feature.factor, feature.index, cut}, feature};
    const float* keys = winner.by_rank ? table.ranks.data() : table.values.data();
    constexpr float infinity = std::numeric_limits<float>::infinity();
    float below = -infinity;
    float above = infinity;
    for (std::size_t i = 0; i < present_[feature.factor].count; ++i) {
      const std::size_t entry = positions_of(feature.factor)[i] * table.stride + feature.index;
      const std::array<float, 3> choices{-infinity, table.values[entry], infinity};
      const std::size_t left = keys[entry] <= cut ? 1 : 0;
      below = std::max(below, choices[left]);
      above = std::min(above, choices[left + 1]);
    }
    const float middle = below / 2 + above / 2;
    return {{feature.factor, feature.index, middle >= below && middle < above ? middle : below}, feature};
  }

  const tree_data& data_;
  std::size_t draws_;
  bool random_cuts_;
  std::vector<feature_slot> slots_;  // empty if every feature is tried
  std::vector<present_levels> present_;
  std::vector<weight_and_sum> terms_;  // by sample
  std::vector<weight_and_sum> cells_;  // by level; zero between nodes
  std::vector<weight_and_sum> sums_;
  std::vector<std::uint32_t> positions_;
  std::vector<float> gathered_values_;
  std::vector<std::uint64_t> gathered_flags_;
  std::vector<contender> contenders_;
  float best_gain_ = 0;
};

}  // namespace atl::detail

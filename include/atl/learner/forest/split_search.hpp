#pragma once

#include <atl/learner/forest/chosen_split.hpp>

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace atl::detail {

struct node_totals {
  double weight = 0;
  double mean = 0;
  double low = 0;
  double high = 0;
};

// Finds the best split of a node. It owns the buffers, so one serves all the trees of a thread.
class split_search {
 public:
  split_search(const tree_data& data, std::size_t features_per_split, bool random_cuts)
      : data_(data), draws_(features_per_split), random_cuts_(random_cuts), present_(data.factors.size()) {
    std::size_t levels = 0;
    std::size_t words = 0;
    for (std::size_t f = 0; f < present_.size(); ++f) {
      present_[f].start = levels;
      levels += data.factors[f].levels.size() + level_group;
      words = std::max(words, data.factors[f].flags.words);
    }
    flag_cells_.resize(words * 64);
    varying_.resize(words);
    cells_.resize(levels);
    sums_.resize(levels);
    positions_.resize(levels);
    terms_.resize(data.rows.size() + level_group);
  }

  // Forgets the previous tree, so that a tree depends on its seed alone.
  void start_tree() {
    if (draws_ < data_.slots.size()) slots_.resize(data_.slots.size());
    std::iota(slots_.begin(), slots_.end(), 0U);
  }

  std::optional<chosen_split> find(std::span<const tree_sample> samples, const node_totals& totals,
                                   random_engine& random) {
    const double range = totals.high - totals.low;
    const double per_weight = 1 / totals.weight;
    const double per_range = 1 / std::max(range, 1e-300);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double weight = samples[i].weight * per_weight;
      terms_[i] =
          weight_and_sum{static_cast<float>(weight),
                         static_cast<float>(weight * ((samples[i].outcome - totals.mean) * per_range))};
    }
    std::fill_n(&terms_[samples.size()], level_group, weight_and_sum{});
    const bool tiny = samples.size() == 2 || (samples.size() == 3 && slots_.empty() && !random_cuts_);
    auto split = tiny ? guess_split(data_, samples, terms_.data(), random_cuts_, random) : std::nullopt;
    if (!split) split = search(samples, random);
    if (split) split->gain *= range * range * totals.weight;
    return split;
  }

 private:
  // The levels of one factor in the node: entries of `positions_` and `sums_`.
  struct present_levels {
    std::size_t start = 0;
    std::size_t count = 0;  // 0 until the node's samples are summed by level
  };

  // A vector of columns that may hold the best split.
  struct contender {
    lane_splits splits;
    feature_slot first;                    // lane i is feature `first.index + i`...
    const std::uint32_t* drawn = nullptr;  // ...unless these slots were drawn
    const float* copies = nullptr;         // by lane: the columns that it stands for
    bool by_rank = false;
  };

  static constexpr std::array<float, 16> once{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

  [[nodiscard]] level_sums sums_of(std::size_t f) const {
    return {&sums_[present_[f].start], present_[f].count};
  }
  [[nodiscard]] const std::uint32_t* positions_of(std::size_t f) const {
    return &positions_[present_[f].start];
  }

  std::optional<chosen_split> search(std::span<const tree_sample> samples, random_engine& random) {
    samples_ = samples;
    for (present_levels& each : present_) each.count = 0;
    tried_ = 0;
    best_gains_ = simd::broadcast(no_split);
    if (slots_.empty()) {
      try_all(random);
    } else {
      try_drawn(random);
    }
    const float gain = simd::largest(best_gains_);
    if (gain < 0) return std::nullopt;
    chosen_split split = break_tie(gain, random);
    split.gain = gain;
    return split;
  }

  // Whether the node has several levels of the factor. Only the factors asked about are summed.
  bool varies(std::size_t f) {
    if (data_.factors[f].levels.size() < 2) return false;
    if (present_[f].count == 0) sum_by_level(f, samples_);
    return present_[f].count > 1;
  }

  void sum_by_level(std::size_t f, std::span<const tree_sample> samples) {
    const std::uint32_t* of_row = data_.factors[f].of_row.data();
    const std::size_t levels = data_.factors[f].levels.size();
    weight_and_sum* cells = &cells_[present_[f].start];
    weight_and_sum* sums = &sums_[present_[f].start];
    std::uint32_t* positions = &positions_[present_[f].start];
    const weight_and_sum* terms = terms_.data();
    std::size_t count = 0;
    if (samples.size() <= level_group) {
      // The kernels allow a level to come twice, and one group costs the same however full it is.
      std::uint32_t differences = 0;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < level_group; ++i) {
        positions[i] = of_row[samples[std::min(i, samples.size() - 1)].row];
        sums[i] = terms[i];
        differences |= positions[i] ^ positions[0];
      }
      present_[f].count = differences != 0 ? samples.size() : 1;
      return;
    }
    if (levels == data_.rows.size()) {
      for (; count < samples.size(); ++count) positions[count] = of_row[samples[count].row];
      std::copy_n(terms, count, sums);
    } else if (samples.size() >= levels) {
      for (std::size_t i = 0; i < samples.size(); ++i) cells[of_row[samples[i].row]] += terms[i];
      for (std::uint32_t position = 0; position < levels; ++position) {
        const weight_and_sum sum = sums[count] = std::exchange(cells[position], weight_and_sum{});
        positions[count] = position;
        count += sum[0] > 0 ? 1U : 0U;
      }
    } else {
      for (std::size_t i = 0; i < samples.size(); ++i) {
        const std::uint32_t position = positions[count] = of_row[samples[i].row];
        count += cells[position][0] > 0 ? 0U : 1U;
        cells[position] += terms[i];
      }
      for (std::size_t i = 0; i < count; ++i) sums[i] = std::exchange(cells[positions[i]], weight_and_sum{});
    }
    std::fill_n(positions + count, level_group, positions[0]);
    std::fill_n(sums + count, level_group, weight_and_sum{});
    present_[f].count = count;
  }

  // Everything is kept: a test of whether it can still win would often be mispredicted.
  [[gnu::always_inline]] void consider(lane_splits splits, feature_slot first, const std::uint32_t* drawn,
                                       const float* copies, bool by_rank) {
    best_gains_ = simd::max(best_gains_, splits.gain);
    if (tried_ == contenders_.size()) contenders_.resize(2 * tried_ + 8);
    contenders_[tried_++] = {splits, first, drawn, copies, by_rank};
  }

  // `row(table, i)` reads the columns of the i-th level present from `table`, the values or the ranks.
  template <class Row>
  void try_descriptors(feature_slot first, const std::uint32_t* drawn, std::size_t columns, Row row,
                       random_engine& random) {
    const tree_factor& table = data_.factors[first.factor];
    const level_sums sums = sums_of(first.factor);
    const bool by_rank = !random_cuts_ && sums.size() > most_paired_levels;
    const auto by_kernel = [&](auto read) {
      if (random_cuts_) return splits_at_random(sums, read, random);
      if (!by_rank) return splits_by_pairs(sums, read);
      const bool exact = table.levels.size() <= most_bins;
      return splits_by_histogram(
          sums, read, exact ? most_bins + 1 : std::clamp<std::size_t>(sums.size() / 2, 32, most_bins),
          columns);
    };
    consider(by_kernel(row(by_rank ? table.ranks.data() : table.values.data())), first, drawn, once.data(),
             by_rank);
  }

  void try_all(random_engine& random) {
    for (std::uint32_t f = 0; f < present_.size(); ++f) {
      if (!varies(f)) continue;
      const tree_factor& table = data_.factors[f];
      const std::uint32_t* positions = positions_of(f);
      for (std::uint32_t column = 0; column < table.columns; column += simd::lanes) {
        const auto row = [&](const float* source) {
          return [positions, start = source + column, stride = table.stride](std::size_t i) {
            return simd::load(start + positions[i] * stride);
          };
        };
        try_descriptors({feature_slot::descriptor, f, column}, nullptr, simd::lanes, row, random);
      }
      if (table.flags.words > 0) try_flags(f);
    }
  }

  void try_flags(std::uint32_t f) {
    const tree_factor& table = data_.factors[f];
    const std::uint32_t* positions = positions_of(f);
    const level_sums sums = sums_of(f);
    const std::span varying(varying_.data(), table.flags.words);
    std::ranges::fill(varying, 0);
    for (std::size_t i = 1; i < sums.size(); ++i)
      add_differences(table.flag_words(positions[0]), table.flag_words(positions[i]), varying.data());
    const auto found = [&](std::size_t vector, simd::floats gain) {
      const auto first = static_cast<std::uint32_t>(vector * simd::lanes);
      consider({gain, simd::floats{}}, {feature_slot::flag, f, first}, nullptr, &table.copies[first], false);
    };
    if (!table.set_flag_starts.empty() && sums.size() > 2) {
      const auto flags_of = [&](std::size_t i) {
        const std::size_t* start = &table.set_flag_starts[positions[i]];
        return std::span(table.set_flags).subspan(start[0], start[1] - start[0]);
      };
      return splits_of_sparse_flags(sums, flags_of, varying, flag_cells_.data(), found);
    }
    for (std::size_t word = 0; word < varying.size(); ++word) {
      splits_of_flags(
          sums, [&](std::size_t i) { return table.flag_words(positions[i])[word]; }, varying[word],
          [&](std::size_t vector, simd::floats gain) { found(word * 64 / simd::lanes + vector, gain); });
    }
  }

  static void add_differences(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b,
                              std::uint64_t* into) {
    constexpr std::size_t per_vector = simd::lanes / 2;
    const auto at = [](const std::uint64_t* words) { return simd::load<simd::words>(words); };
    std::size_t w = 0;
    for (; w + per_vector <= a.size(); w += per_vector)
      simd::store(into + w, at(into + w) | (at(&a[w]) ^ at(&b[w])));
    for (; w < a.size(); ++w) into[w] |= a[w] ^ b[w];
  }

  // Constant features count as drawn, but the draw goes on until one varies.
  void try_drawn(random_engine& random) {
    const auto draw = [&](std::size_t i) {
      std::swap(slots_[i], slots_[i + quick_below(random(), slots_.size() - i)]);
    };
    const feature_slot* features = data_.slots.data();
    const auto may_vary = [&](std::uint32_t slot) {
      return features[slot].kind != feature_slot::constant && varies(features[slot].factor);
    };
    const auto group = [&](std::uint32_t slot) {
      return std::pair(features[slot].factor, features[slot].kind);
    };
    const auto differs = [&](const tree_factor& table) {
      return table.levels.size() > 1 && std::ranges::any_of(samples_, [&](const tree_sample& each) {
               return table.of_row[each.row] != table.of_row[samples_[0].row];
             });
    };
    if (std::ranges::none_of(data_.factors, differs)) return;
    for (std::size_t i = 0; i < draws_; ++i) draw(i);
    std::uint32_t* const end = std::partition(slots_.data(), slots_.data() + draws_, may_vary);
    // Sorting brings the features of one factor and kind together; the columns of a matrix are so already.
    if (data_.factors.size() > 1 || data_.factors[0].flags.count > 0) std::sort(slots_.data(), end);
    for (std::uint32_t *first = slots_.data(), *last = first; first != end; first = last) {
      const std::ptrdiff_t most = features[*first].kind == feature_slot::flag ? 64 : simd::lanes;
      while (last != end && last - first < most && group(*last) == group(*first)) ++last;
      try_gathered({first, last}, random);
    }
    for (std::size_t i = draws_; simd::largest(best_gains_) < 0 && i < slots_.size(); ++i) {
      draw(i);
      if (may_vary(slots_[i])) try_gathered({&slots_[i], 1}, random);
    }
  }

  // Copies drawn features of one factor and kind side by side, for the same kernels.
  void try_gathered(std::span<const std::uint32_t> drawn, random_engine& random) {
    const feature_slot first = data_.slots[drawn[0]];
    std::array<std::uint32_t, 64> indices;
    for (std::size_t lane = 0; lane < drawn.size(); ++lane) indices[lane] = data_.slots[drawn[lane]].index;
    const std::size_t f = first.factor;
    const tree_factor& table = data_.factors[f];
    const std::uint32_t* positions = positions_of(f);
    const std::size_t count = present_[f].count;
    if (first.kind == feature_slot::descriptor) {
      const auto row = [&](const float* source) {
        const std::size_t padded = (count + level_group - 1) / level_group * level_group;
        if (gathered_values_.size() < padded * simd::lanes) gathered_values_.resize(padded * simd::lanes);
        gather_columns(source, table.stride, {positions, padded}, {indices.data(), drawn.size()},
                       gathered_values_.data());
        return
            [start = gathered_values_.data()](std::size_t i) { return simd::load(start + i * simd::lanes); };
      };
      try_descriptors(first, drawn.data(), drawn.size(), row, random);
      return;
    }
    gathered_flags_.resize(count);
    std::uint64_t varying = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t* bits = &table.flags.bits[positions[i] * table.flags.words];
      std::uint64_t word = 0;
      for (std::size_t lane = 0; lane < drawn.size(); ++lane)
        word |= std::uint64_t{test_bit(bits, indices[lane])} << lane;
      gathered_flags_[i] = word;
      varying |= word ^ gathered_flags_[0];
    }
    splits_of_flags(
        sums_of(f), [&](std::size_t i) { return gathered_flags_[i]; }, varying,
        [&](std::size_t vector, simd::floats gain) {
          consider({gain, simd::floats{}}, first, drawn.data() + vector * simd::lanes, once.data(), false);
        });
  }

  // The first of the tied features in a random visiting order is a uniform draw among them.
  chosen_split break_tie(float best_gain, random_engine& random) const {
    const float least = least_tied(best_gain);
    simd::floats ties{};
    for (const auto& each : std::span(contenders_).first(tried_))
      ties += each.splits.gain >= least ? simd::load(each.copies) : simd::floats{};
    const auto total = static_cast<std::size_t>(simd::reduce(ties, std::plus{}));
    auto wanted = static_cast<float>(quick_below(random(), total));
    std::size_t lane = 0;
    for (; wanted >= ties[lane]; ++lane) wanted -= ties[lane];
    for (const contender* each = contenders_.data();; ++each) {
      wanted -= each->copies[lane] * static_cast<float>(each->splits.gain[lane] >= least);
      if (wanted < 0) return describe(*each, lane, random);
    }
  }

  chosen_split describe(const contender& winner, std::size_t lane, random_engine& random) const {
    feature_slot feature = winner.first;
    feature.index = winner.drawn != nullptr ? data_.slots[winner.drawn[lane]].index
                                            : feature.index + static_cast<std::uint32_t>(lane);
    const tree_factor& table = data_.factors[feature.factor];
    const float cut = winner.splits.cut[lane];
    if (random_cuts_ || feature.kind == feature_slot::flag)
      return {node_of(data_, feature, cut, random), feature};
    const float* keys = winner.by_rank ? table.ranks.data() : table.values.data();
    // Four levels at a time, which is how their positions are padded.
    using four = float __attribute__((vector_size(sizeof(float) * level_group)));
    const four infinity = std::numeric_limits<float>::infinity() - four{};
    four belows = -infinity, aboves = infinity;
    const std::uint32_t* positions = positions_of(feature.factor);
    for (std::size_t i = 0; i < present_[feature.factor].count; i += level_group) {
      const auto read = [&](const float* source) {
        const auto at = [&](std::size_t j) {
          return source[positions[i + j] * table.stride + feature.index];
        };
        return four{at(0), at(1), at(2), at(3)};
      };
      const four values = read(table.values.data());
      const auto left = read(keys) <= cut;
      belows = simd::max(belows, left ? values : -infinity);
      aboves = simd::min(aboves, left ? infinity : values);
    }
    const float below = std::max({belows[0], belows[1], belows[2], belows[3]});
    const float above = std::min({aboves[0], aboves[1], aboves[2], aboves[3]});
    return {node_of(data_, feature, cut_between(below, above, 0.5F), random), feature};
  }

  const tree_data& data_;
  std::size_t draws_;
  bool random_cuts_;
  std::vector<std::uint32_t> slots_;      // positions in `tree_data::slots`; empty if every feature is tried
  std::span<const tree_sample> samples_;  // of the node being searched
  std::vector<present_levels> present_;
  std::vector<weight_and_sum> terms_;  // by sample
  std::vector<weight_and_sum> cells_;  // by level; zero between nodes
  std::vector<weight_and_sum> flag_cells_;
  std::vector<std::uint64_t> varying_;
  std::vector<weight_and_sum> sums_;
  std::vector<std::uint32_t> positions_;
  std::vector<float> gathered_values_;
  std::vector<std::uint64_t> gathered_flags_;
  std::vector<contender> contenders_;
  std::size_t tried_ = 0;  // of `contenders_`
  simd::floats best_gains_{};
};

}  // namespace atl::detail

#pragma once

#include <atl/detail/simd.hpp>
#include <atl/execution.hpp>
#include <atl/outcome/observations.hpp>
#include <atl/space/level_tables.hpp>
#include <atl/space/space.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace atl::detail {

// Nodes with more levels of a factor than this are searched through ranks.
inline constexpr std::size_t most_paired_levels = 24;

// Sorts keys of 32 bits, a byte at a time. For few of them, comparing is quicker.
inline void sort_by_bytes(std::vector<keyed>& entries) {
  constexpr std::size_t digits = 256;
  if (entries.size() < digits) return sort_keyed(entries);
  std::vector<keyed> moved(entries.size());
  for (unsigned shift = 0; shift < 32; shift += 8) {
    std::array<std::size_t, digits> starts{};
    for (const keyed& each : entries) ++starts[each.first >> shift & 0xff];
    for (std::size_t sum = 0; std::size_t& start : starts) sum += std::exchange(start, sum);
    for (const keyed& each : entries) moved[starts[each.first >> shift & 0xff]++] = each;
    entries.swap(moved);
  }
}

// One factor's features over the training levels.
struct tree_factor : distinct_levels {
  flag_table flags;
  std::size_t columns;        // descriptors
  std::size_t stride;         // `columns`, padded to whole vectors
  std::vector<float> values;  // levels x stride
  std::vector<float> ranks;   // like `values`; empty if there are few levels
  std::vector<float> copies;  // by flag, padded to whole words: the columns merged into it
  // The flags of each level, if they are few enough for such lists to pay.
  std::vector<std::uint32_t> set_flags;
  std::vector<std::size_t> set_flag_starts;

  tree_factor(const factor& source, reaction_span rows, std::size_t index, bool identify_all)
      : distinct_levels(rows, index),
        flags(source, levels, identify_all),
        columns(source.kind() == encoding::descriptors ? source.width() : 0),
        stride(simd::vectors_for(columns) * simd::lanes),
        values(levels.size() * stride) {
    for (std::size_t i = 0; columns > 0 && i < levels.size(); ++i)
      std::ranges::copy(source.values(levels[i]), &values[i * stride]);
    copies.resize(flags.words * 64);
    for (std::size_t i = 0; i < flags.count; ++i) copies[i] = static_cast<float>(flags.columns_of(i).size());
    list_sparse_flags();
  }

  [[nodiscard]] std::span<const std::uint64_t> flag_words(std::size_t position) const {
    return {&flags.bits[position * flags.words], flags.words};
  }

  // A listed flag costs about half as much as a vector of them, and a list about as much as 16 more.
  void list_sparse_flags() {
    std::size_t ones = 0;
    for (const std::uint64_t word : flags.bits) ones += static_cast<std::size_t>(std::popcount(word));
    if (ones / levels.size() + 16 >= 2 * simd::vectors_for(flags.count)) return;
    set_flags.reserve(ones);
    set_flag_starts.push_back(0);
    for (std::size_t i = 0; i < levels.size(); ++i) {
      for_each_bit(flag_words(i),
                   [&](std::size_t flag) { set_flags.push_back(static_cast<std::uint32_t>(flag)); });
      set_flag_starts.push_back(set_flags.size());
    }
  }

  void rank_columns(const execution& run) {
    if (levels.size() <= most_paired_levels) return;
    ranks.resize(values.size());
    const double work = 50.0 * static_cast<double>(values.size());
    parallel_for("columns", columns, run.for_work(work), [&](std::size_t column, std::size_t) {
      std::vector<keyed> sorted(levels.size());
      for (std::size_t i = 0; i < levels.size(); ++i)
        sorted[i] = {ordered_bits(values[i * stride + column]), i};
      sort_by_bytes(sorted);
      float rank = 0;
      for (std::size_t i = 1; i < sorted.size(); ++i) {
        rank += sorted[i].first != sorted[i - 1].first ? 1.0F : 0.0F;
        ranks[sorted[i].second * stride + column] = rank;
      }
    });
  }
};

// A feature as a split search draws it. Merged flags appear once per original column and dropped ones as
// `constant`, so the odds are those of the expanded matrix.
struct feature_slot {
  enum : std::uint8_t { descriptor, flag, constant } kind;
  std::uint32_t factor;
  std::uint32_t index;
};

// What all trees of one fit share.
struct tree_data {
  const observations& rows;
  std::vector<tree_factor> factors;
  std::vector<feature_slot> slots;

  tree_data(const space& where, const observations& data, bool identify_all) : rows(data) {
    factors.reserve(where.width());
    std::size_t features = 0;
    for (const factor& each : where.factors()) features += each.width();
    slots.reserve(features);
    for (std::uint32_t f = 0; f < where.width(); ++f) {
      const auto& table = factors.emplace_back(where[f], data.reactions(), f, identify_all);
      for (std::uint32_t c = 0; c < table.columns; ++c) slots.push_back({feature_slot::descriptor, f, c});
      for (std::uint32_t i = 0; i < table.flags.count; ++i) {
        slots.insert(slots.end(), table.flags.columns_of(i).size(), {feature_slot::flag, f, i});
      }
      slots.insert(slots.end(), table.flags.constant, {feature_slot::constant, f, 0});
    }
  }

  [[nodiscard]] float value(feature_slot feature, std::size_t row) const {
    const tree_factor& table = factors[feature.factor];
    const std::size_t position = table.of_row[row];
    if (feature.kind == feature_slot::descriptor)
      return table.values[position * table.stride + feature.index];
    return test_bit(table.flag_words(position).data(), feature.index) ? 1 : 0;
  }
};

}  // namespace atl::detail

#pragma once

#include <atl/detail/bits.hpp>
#include <atl/detail/sort.hpp>
#include <atl/space/factor.hpp>
#include <atl/space/reaction.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace atl::detail {

// Whether a table with an entry per level is affordable.
inline bool is_narrow(const factor& each) {
  return each.size() <= 4096 && each.size() * each.width() <= 1U << 24;
}

inline std::vector<level> all_levels(const factor& source) {
  std::vector<level> all(source.size());
  std::iota(all.begin(), all.end(), level{0});
  return all;
}

// The distinct levels that some rows use of one factor.
struct distinct_levels {
  std::vector<level> levels;          // ascending
  std::vector<std::uint32_t> of_row;  // each row's position in `levels`

  distinct_levels(reaction_span rows, std::size_t index) : of_row(rows.column(index)) {
    const std::size_t bound = of_row.empty() ? 0 : std::ranges::max(of_row) + std::size_t{1};
    if (bound <= 64) {
      std::uint64_t used = 0;
      for (const level value : of_row) used |= std::uint64_t{1} << value;
      levels.reserve(static_cast<std::size_t>(std::popcount(used)));
      for_each_bit({&used, 1}, [&](std::size_t value) { levels.push_back(static_cast<level>(value)); });
      for (auto& value : of_row)
        value = static_cast<std::uint32_t>(std::popcount(used & ~(~std::uint64_t{0} << value)));
      return;
    }
    if (bound > 16 * of_row.size() + 64) {
      levels = of_row;
      sort_unique(levels);
      for (auto& value : of_row)
        value = static_cast<std::uint32_t>(std::ranges::lower_bound(levels, value) - levels.begin());
      return;
    }
    std::vector<std::uint32_t> position(bound);
    for (const level value : of_row) position[value] = 1;
    levels.reserve(std::min(bound, of_row.size()));
    for (level value = 0; value < bound; ++value) {
      if (position[value] == 0) continue;
      position[value] = static_cast<std::uint32_t>(levels.size());
      levels.push_back(value);
    }
    for (auto& value : of_row) value = position[value];
  }
};

// The 0/1 columns of a factor over the training levels, with constant ones dropped and equal ones merged.
//
// Column c < factor.width() is fingerprint bit c. Column width() + l is 1 for level l alone. Those identity
// columns go to every level of a one-hot factor, to named levels whose features equal another's, and on
// request to all.
struct flag_table {
  std::size_t count = 0;               // merged columns
  std::size_t words = 0;               // per level
  std::size_t constant = 0;            // columns dropped
  std::vector<std::uint64_t> bits;     // levels x words
  std::vector<std::uint32_t> columns;  // those of flag i run from starts[i] to starts[i + 1]
  std::vector<std::uint32_t> starts;

  flag_table(const factor& source, std::span<const level> levels, bool identify_all) {
    const bool has_bits = source.kind() == encoding::fingerprints;
    const auto packed = has_bits ? source.bits(levels) : std::vector<std::uint64_t>();
    const auto identified = identified_levels(source, levels, packed, identify_all);
    const std::size_t width = has_bits ? source.width() : 0;
    if (width + identified.size() == 0) return;

    const auto for_each_entry = [&](auto&& visit) {
      const std::size_t stride = words_for(width);
      for (std::size_t row = 0; row < levels.size(); ++row) {
        for_each_bit({packed.data() + row * stride, stride}, [&](std::size_t bit) { visit(row, bit); });
      }
      for (std::size_t i = 0; i < identified.size(); ++i) visit(identified[i], width + i);
    };
    // Columns are compared by a 64-bit hash of the levels that have them.
    std::vector<std::uint64_t> hashes(width + identified.size());
    std::vector<std::size_t> ones(hashes.size());
    for_each_entry([&](std::size_t row, std::size_t column) {
      hashes[column] += derive_seed(0, row);
      ++ones[column];
    });
    for (std::uint32_t column = 0; column < hashes.size(); ++column) {
      if (ones[column] != 0 && ones[column] != levels.size()) columns.push_back(column);
    }
    constant = hashes.size() - columns.size();
    detail::stable_sort(columns, {}, [&](std::uint32_t column) { return hashes[column]; });

    constexpr auto dropped = ~std::size_t{0};
    std::vector<std::size_t> flag_of(hashes.size(), dropped);
    for (std::uint32_t i = 0; i < columns.size(); ++i) {
      if (i == 0 || hashes[columns[i]] != hashes[columns[i - 1]]) starts.push_back(i);
      flag_of[columns[i]] = starts.size() - 1;
    }
    count = starts.size();
    starts.push_back(static_cast<std::uint32_t>(columns.size()));
    words = words_for(count);
    bits.resize(levels.size() * words);
    for_each_entry([&](std::size_t row, std::size_t column) {
      if (flag_of[column] != dropped) set_bit(&bits[row * words], flag_of[column]);
    });
    for (auto& column : columns) {
      if (column >= width)
        column = static_cast<std::uint32_t>(source.width() + levels[identified[column - width]]);
    }
  }

  [[nodiscard]] std::span<const std::uint32_t> columns_of(std::size_t flag) const {
    return {columns.data() + starts[flag], starts[flag + 1] - starts[flag]};
  }

 private:
  // Positions in `levels` of those that get an identity column.
  static std::vector<std::uint32_t> identified_levels(const factor& source, std::span<const level> levels,
                                                      std::span<const std::uint64_t> packed,
                                                      bool identify_all) {
    std::vector<std::uint32_t> identified;
    if (identify_all || source.kind() == encoding::one_hot) {
      identified.resize(levels.size());
      std::iota(identified.begin(), identified.end(), 0U);
      return identified;
    }
    if (!source.named() || levels.size() < 2) return {};
    const std::size_t stride = packed.size() / levels.size();
    const auto before = [&](std::size_t a, std::size_t b) {
      if (packed.empty())
        return std::ranges::lexicographical_compare(source.values(levels[a]), source.values(levels[b]));
      return std::ranges::lexicographical_compare(packed.subspan(a * stride, stride),
                                                  packed.subspan(b * stride, stride));
    };
    const auto order = sorted_order(levels.size(), before);
    for (std::size_t i = 1; i < order.size(); ++i) {
      if (before(order[i - 1], order[i])) continue;
      for (const std::size_t twin : {order[i - 1], order[i]})
        identified.push_back(static_cast<std::uint32_t>(twin));
    }
    sort_unique(identified);
    return identified;
  }
};

}  // namespace atl::detail

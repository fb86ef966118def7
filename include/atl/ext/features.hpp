#pragma once

/// \file
/// Joins numbers to fingerprints, and finds the levels that features leave alike.

#include <atl/detail/sort.hpp>
#include <atl/space/factor.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace atl {

/// The fingerprints of `structures` with `numbers` added, as for a pair of solvents and their ratio.
/// `numbers` has a row per level, in which NaN is unknown.
///
/// The range of each column is cut into steps, and each step sets one of two bits: reached, or not. So two
/// levels share fewer bits the further their numbers lie apart. All steps together weigh about as much as a
/// structure.
inline factor with_numbers(const factor& structures, std::span<const float> numbers) {
  const std::size_t size = structures.size(), columns = numbers.size() / size;
  detail::require(structures.kind() == encoding::fingerprints && !structures.is_streamed() && columns > 0 &&
                      numbers.size() % size == 0,
                  "with_numbers needs fingerprints in memory, and a row of numbers for each level");
  std::vector<level> levels(size);
  std::iota(levels.begin(), levels.end(), level{0});
  const auto packed = structures.bits(levels);
  std::size_t set_bits = 0;
  for (const std::uint64_t word : packed) set_bits += static_cast<std::size_t>(std::popcount(word));
  constexpr std::size_t fewest_steps = 20;  // tells apart ratios that differ by 5%
  const std::size_t steps = std::max(fewest_steps, set_bits / size / columns);
  const std::size_t bits = structures.width() + 2 * steps * columns, words = words_for(bits),
                    old_words = words_for(structures.width());

  std::vector<std::uint64_t> joined(size * words);
  std::vector<std::string> names;
  for (const level i : levels) {
    std::copy_n(packed.data() + i * old_words, old_words, joined.data() + i * words);
    if (structures.named()) names.push_back(structures.level_name(i));
  }
  for (std::size_t c = 0; c < columns; ++c) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const level i : levels) {
      low = std::fmin(low, numbers[i * columns + c]);
      high = std::fmax(high, numbers[i * columns + c]);
    }
    for (const level i : levels) {
      const double reached = (numbers[i * columns + c] - low) / (high - low) * static_cast<double>(steps);
      for (std::size_t step = 0; step < steps && !std::isnan(reached); ++step) {
        const std::size_t bit =
            structures.width() + 2 * (c * steps + step) + (static_cast<double>(step) + 0.5 < reached ? 1 : 0);
        joined[i * words + bit / 64] |= std::uint64_t{1} << bit % 64;
      }
    }
  }
  auto built = factor::fingerprints(structures.name(), std::move(names), bits, std::move(joined));
  for (const level index : structures.retired()) built.retire(index);
  return built;
}

/// The groups of two or more among the first `count` levels that have the same features, each in ascending
/// order. A forest cannot tell them apart, and a Gaussian process can only by their own results.
inline std::vector<std::vector<level>> indistinct_levels(const factor& described, std::size_t count) {
  std::vector<std::vector<level>> groups;
  if (described.kind() == encoding::one_hot) return groups;
  std::vector<std::uint64_t> digests(std::min(count, described.size()));
  for (level index = 0; index < digests.size(); ++index)
    digests[index] = described.digest(std::span<const level>(&index, 1));
  const auto order = detail::order_by(digests);
  for (std::size_t first = 0, last = 0; first < order.size(); first = last) {
    std::vector<level> group;
    for (; last < order.size() && digests[order[last]] == digests[order[first]]; ++last)
      group.push_back(static_cast<level>(order[last]));
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace atl

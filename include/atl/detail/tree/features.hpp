#pragma once

#include <atl/detail/bits.hpp>
#include <atl/learner/tree.hpp>
#include <atl/space/factor.hpp>

#include <numeric>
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

// If the factor has fingerprints, that of `value` is number `row` of `bits`.
inline bool goes_right(const tree_node& node, const factor& source, level value, const std::uint64_t* bits,
                       std::size_t row) {
  if (node.column >= source.width()) return node.column - source.width() == value;
  if (source.kind() == encoding::descriptors) return source.values(value)[node.column] > node.threshold;
  return test_bit(bits + row * words_for(source.width()), node.column);
}

}  // namespace atl::detail

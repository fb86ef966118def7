#pragma once

#include <atl/detail/bits.hpp>
#include <atl/learner/forest/tree.hpp>
#include <atl/space/level_tables.hpp>

namespace atl::detail {

// If the factor has fingerprints, that of `value` is number `row` of `bits`.
inline bool goes_right(const tree_node& node, const factor& source, level value, const std::uint64_t* bits,
                       std::size_t row) {
  if (node.column >= source.width()) return node.column - source.width() == value;
  if (source.kind() == encoding::descriptors) return source.values(value)[node.column] > node.threshold;
  return test_bit(bits + row * words_for(source.width()), node.column);
}

}  // namespace atl::detail

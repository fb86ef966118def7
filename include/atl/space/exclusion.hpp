#pragma once

#include <atl/space/reaction.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace atl {

/// Holds for the reactions whose level of one factor is among `levels`.
struct condition {
  std::size_t factor;         ///< The position of the factor in its space.
  std::vector<level> levels;  ///< The levels that meet the condition.

  /// Whether `value` meets the condition.
  [[nodiscard]] bool accepts(level value) const { return std::ranges::find(levels, value) != levels.end(); }
};

/// Bans the reactions that meet all of its conditions.
struct exclusion {
  std::vector<condition> conditions;  ///< At least one.

  /// Whether `row` is banned.
  [[nodiscard]] bool bans(reaction_view row) const {
    return std::ranges::all_of(conditions,
                               [&](const condition& each) { return each.accepts(row[each.factor]); });
  }
};

}  // namespace atl

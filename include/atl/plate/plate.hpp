#pragma once

#include <atl/outcome/observations.hpp>

#include <algorithm>
#include <vector>

namespace atl {

/// Reactions that were asked for together.
struct plate {
  batch_number number = unplanned;  ///< Counts from 1.
  reaction_list reactions{};        ///< The wells.
  bool proven = true;               ///< False if a search of a huge space may have missed better wells.

  [[nodiscard]] std::size_t size() const { return reactions.size(); }  ///< The number of wells.
  [[nodiscard]] bool empty() const { return reactions.empty(); }       ///< Whether nothing was left.
  reaction_view operator[](std::size_t well) const& { return reactions[well]; }  ///< The reaction in a well.
  [[nodiscard]] auto begin() const { return reactions.begin(); }                 ///< The first well.
  [[nodiscard]] auto end() const { return reactions.end(); }                     ///< Past the last well.
  operator reaction_span() const { return reactions; }                           ///< The wells alone.

  /// A temporary gives a copy, since a view of it would dangle.
  reaction operator[](std::size_t well) const&& { return {reactions[well].begin(), reactions[well].end()}; }

  /// Some of the wells, for telling part of a plate.
  [[nodiscard]] plate part(const std::vector<std::size_t>& wells) const {
    detail::require(std::ranges::all_of(wells, [&](std::size_t well) { return well < size(); }),
                    "a well is past the end of the plate");
    return {number, reactions.select(wells), proven};
  }
};

}  // namespace atl

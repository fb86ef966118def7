#pragma once

#include <atl/any/acquisition.hpp>
#include <atl/any/strategy.hpp>
#include <atl/ready/by_goal.hpp>
#include <atl/ready/goal.hpp>

#include <optional>

namespace atl::ready {

/// The acquisition of the ready strategy for a goal.
inline any_acquisition acquisition_for(goal aim) {
  if (aim == goal::hits) return {hits_bound};
  return aim == goal::best ? any_acquisition{expected_improvement{}} : any_acquisition{variance{}};
}

/// `hits`, `best` or `map`, as a goal that is known only at run time says, with its own acquisition or
/// `scorer`.
template <acquisition A = any_acquisition>
any_strategy for_goal(goal aim, const std::optional<A>& scorer = {}) {
  const A chosen = scorer.value_or(acquisition_for(aim));
  return aim == goal::map ? any_strategy(map(chosen)) : any_strategy(hits(chosen));
}

}  // namespace atl::ready

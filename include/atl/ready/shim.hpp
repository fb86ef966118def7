#pragma once

#include <atl/learner/stump_ensemble.hpp>
#include <atl/strategy.hpp>
#include <atl/update/combined_reweighting.hpp>
#include <atl/update/frozen.hpp>
#include <atl/update/tree_growth.hpp>

/// The strategies of Shim et al. 2022 (doi:10.1039/d1sc06932b). Each starts from five stumps fitted to the
/// source.
namespace atl::shim {

/// Keeps the source model.
template <acquisition A = greedy>
auto passive(const A& scorer = {}) {
  return strategy{stump_ensemble{}, scorer, frozen{}};
}

/// Refits 8, 11, 14... stumps, with weight 5 on the new results.
template <acquisition A = greedy>
auto reweighting(const A& scorer = {}) {
  return strategy{stump_ensemble{}, scorer, combined_reweighting{}};
}

/// Adds three stumps per batch.
template <acquisition A = greedy>
auto growth(const A& scorer = {}) {
  return strategy{stump_ensemble{}, scorer, tree_growth{}};
}

}  // namespace atl::shim

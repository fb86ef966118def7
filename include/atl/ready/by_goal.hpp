#pragma once

#include <atl/acquisition/expected_improvement.hpp>
#include <atl/batch/balanced_start.hpp>
#include <atl/batch/conditional.hpp>
#include <atl/learner/committee.hpp>
#include <atl/learner/focused.hpp>
#include <atl/learner/gaussian_process.hpp>
#include <atl/strategy.hpp>
#include <atl/update/guarded_transfer.hpp>

/// The recommended strategy for each goal. Each starts with a balanced plate, picks conditional batches and
/// learns how far to trust earlier screens. `Process` is a parameter only so that programs that call none of
/// these do not compile it.
namespace atl::ready {

/// The acquisition of `hits`.
inline constexpr ucb hits_bound{.beta = 1.1};

/// For as many good reactions as possible: an upper confidence bound on a process that is `focused` on them.
template <acquisition A = ucb, class Process = gaussian_process>
auto hits(const A& scorer = hits_bound) {
  return strategy{focused{Process(), Process({.tuning_rows = 512, .traits = false, .caution = 64})}, scorer,
                  balanced_start{conditional{}}, guarded_transfer{}};
}

/// For the single best reaction: as `hits`, by expected improvement.
template <acquisition A = expected_improvement>
auto best(const A& scorer = {}) {
  return hits(scorer);
}

/// For accurate predictions everywhere: a process and extra trees vote, and pick where both have doubts.
template <acquisition A = variance, class Process = gaussian_process>
auto map(const A& scorer = {}) {
  const forest trees({.trees = 64, .features_per_split = 400, .extra_trees = true, .one_hot = true});
  return strategy{committee{0.75, Process({.caution = 1}), trees}, scorer, balanced_start{conditional{}},
                  guarded_transfer{}};
}

}  // namespace atl::ready

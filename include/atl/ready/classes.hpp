#pragma once

#include <atl/acquisition/classes.hpp>
#include <atl/batch/balanced_start.hpp>
#include <atl/batch/conditional.hpp>
#include <atl/learner/classifier.hpp>
#include <atl/learner/gaussian_process.hpp>
#include <atl/strategy.hpp>

namespace atl::ready {

/// For telling classes apart with few labels: a Gaussian process for each class, and batches that are spread
/// along the borders between them.
template <class A = margin, class Process = gaussian_process>
auto classes(const A& scorer = {}) {
  return strategy{classifier{Process()}, scorer, balanced_start{conditional{}}};
}

}  // namespace atl::ready

#pragma once

#include <atl/random.hpp>
#include <atl/study/screen.hpp>

#include <string>
#include <utility>
#include <vector>

namespace atl {

/// The same reactions with their outcomes dealt out at random, in canonical order. A model that still scores
/// well on these is being tested wrongly.
inline observations shuffled_outcomes(const observations& rows, std::uint64_t seed = 0) {
  const observations sorted = rows.canonical();
  std::vector<double> outcomes = sorted.outcomes();
  random_engine(derive_seed(seed, rows.size())).shuffle(outcomes);
  auto next = outcomes.begin();
  return sorted.transformed([&](result& each) { each.outcome = *next++; });
}

/// The same screen with every feature removed, so that a learner knows only which levels differ. Descriptors
/// or fingerprints that do no better than this merely name the reagents.
inline screen without_features(screen finished) {
  for (factor& each : finished.factors) {
    std::vector<std::string> names;
    names.reserve(each.size());
    for (level value = 0; value < each.size(); ++value) names.push_back(each.level_name(value));
    factor plain = factor::one_hot(each.name(), std::move(names));
    for (const level value : each.retired()) plain.retire(value);
    each = std::move(plain);
  }
  return finished;
}

}  // namespace atl

// Checks a model on a simulated screen, and then whether picking by it beats picking at random.

#include <atl/atl.hpp>
#include <atl/study.hpp>

#include <iostream>

#include "simulated.hpp"

int main() {
  const atl::screen screen = simulated::chemistry({12, 6, 5}, atl::encoding::descriptors, 4).screen(2);

  const atl::strategy greedy{atl::forest({.trees = 30})};
  const auto new_reagent = atl::cross_validate(screen, greedy, atl::leave_one_level_out(screen.rows, 0));
  std::cout << "RMSE for a reagent that was never tried: " << new_reagent.rmse().mean << '\n';

  const atl::strategy blind{atl::forest{}, atl::random_picks{}};
  const auto [learning, random] = atl::compare(screen, boost::hana::make_tuple(greedy, blind), {.rounds = 2});
  const atl::interval gain = atl::paired_difference(learning, random, &atl::round_score::hits, 2);
  std::cout << "Extra hits after round 2: " << gain.low << " to " << gain.high << '\n';

  return gain.low > 0 ? 0 : 1;
}

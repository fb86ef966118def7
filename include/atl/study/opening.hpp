#pragma once

#include <atl/campaign.hpp>
#include <atl/study/screen.hpp>

namespace atl::detail {

// A campaign over the rows of a screen that knows only its sources, so that a study fits as a campaign would.
template <strategy_like Strategy>
campaign<Strategy> opening(const screen& finished, const Strategy& plan, std::uint64_t seed = 0) {
  campaign loop(listed_space(finished.factors, finished.rows.reactions()), plan,
                {.seed = seed, .try_new_levels = false, .outcome = finished.declared()});
  for (const observations& source : finished.sources) loop.transfer_from(source);
  return loop;
}

}  // namespace atl::detail

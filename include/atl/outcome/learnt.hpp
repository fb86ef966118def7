#pragma once

#include <atl/outcome/observations.hpp>
#include <atl/outcome/outcome.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace atl {

/// Results as policies see them: in canonical order, on the learnt scale of `measured` and with its bounds.
/// An earlier screen with a result of 0 or less must have measured something else than a log outcome, so it
/// only has its direction changed.
inline observations on_learnt_scale(const outcome& measured, observations results) {
  std::vector<std::uint32_t> plain_sources;
  for (const result& each : results.results()) {
    if (measured.is_log() && each.source != 0 && each.outcome <= 0) plain_sources.push_back(each.source);
  }
  detail::sort_unique(plain_sources);
  observations data = std::move(results)
                          .transformed([&](result& each) {
                            const bool plain = std::ranges::binary_search(plain_sources, each.source);
                            each.outcome =
                                plain ? measured.sign() * each.outcome : measured.learnt(each.outcome);
                            if (measured.minimize) each.side = static_cast<std::int8_t>(-each.side);
                          })
                          .canonical();
  data.state_bounds(measured.bounds());
  return data;
}

}  // namespace atl

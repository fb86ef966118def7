#pragma once

#include <atl/campaign.hpp>

#include <map>
#include <set>

#include "simulated.hpp"

namespace fixture {

inline const simulated::chemistry& lab() {
  static const simulated::chemistry truth({12, 8, 6, 4}, atl::encoding::descriptors, 2);
  return truth;
}

inline auto forest_campaign(const atl::campaign_options& options = {},
                            const atl::space& where = lab().space()) {
  return atl::campaign(where, atl::strategy{atl::forest({.trees = 20}), atl::ucb{}}, options);
}

inline std::map<atl::level, std::size_t> wells_by_level(atl::reaction_span wells, std::size_t f) {
  std::map<atl::level, std::size_t> counts;
  for (const auto row : wells) ++counts[row[f]];
  return counts;
}

inline std::size_t distinct_wells(atl::reaction_span wells) {
  std::set<atl::reaction> seen;
  for (const auto row : wells) seen.emplace(row.begin(), row.end());
  return seen.size();
}

}  // namespace fixture

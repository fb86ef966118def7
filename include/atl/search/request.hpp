#pragma once

#include <atl/acquisition/concepts.hpp>
#include <atl/model/concepts.hpp>
#include <atl/space/pool.hpp>

#include <cstdint>

namespace atl {

/// How much work a search for the best candidates may do. Budgets are in seconds as the model's `cost()`
/// formula predicts them for one thread, so the picks do not depend on the machine's speed or load.
struct search_options {
  /// A product that takes longer to scan is searched factor by factor for up to this long.
  double scan_budget = 1;
  double proof_budget = 30;  ///< The limit on branch and bound, which makes that search exact for trees.
};

/// What a batch policy is asked for.
struct batch_request {
  const pool& candidates;         ///< What may be picked.
  std::size_t count = 1;          ///< How many to pick; all of them if there are fewer.
  reaction_span pending{};        ///< Reactions that are on their way but have no result yet.
  reaction_span leaders{};        ///< The best reactions run so far, as starting points for a search.
  acquisition_context context{};  ///< For the acquisition.
  std::uint64_t seed = 0;         ///< Breaks ties.
  search_options search{};        ///< The work budget.
  execution run{};                ///< Threads, progress and cancellation.
  /// Below 1 where several requests fill one plate: this one's part of the usual work. The budgets in
  /// `search` are already scaled by it.
  double share = 1;
};

/// Picked reactions, most wanted first.
struct selection {
  reaction_list reactions{};  ///< Candidates of the request's pool.
  bool proven = true;         ///< False if a search of a huge space may have missed better ones.
};

}  // namespace atl

#pragma once

#include <atl/batch/exhaustive.hpp>
#include <atl/search/branch_and_bound.hpp>
#include <atl/search/local_search.hpp>
#include <atl/space/level_tables.hpp>

namespace atl {

/// Picks the highest scores, with no regard for how alike they are.
struct top_k {
  /// Scans the pool if it is a list, a compound library or within `scan_budget`. A larger product is searched
  /// factor by factor, and for trees that result is then made exact by branch and bound.
  template <model M, acquisition A>
  [[nodiscard]] selection select(const M& fitted, const A& scorer, const batch_request& request) const {
    const pool& candidates = request.candidates;
    const double seconds = detail::scan_nanoseconds(fitted, scorer, candidates) / 1e9;
    const auto varied =
        std::ranges::count_if(candidates.levels(), [](const level_set& set) { return set.size() > 1; });
    const bool small = seconds <= request.search.scan_budget || candidates.extent() / 4 <= request.count;
    if (small || candidates.listed() || varied <= 1) return exhaustive().select(fitted, scorer, request);

    leaderboard board = local_search(fitted, scorer, request);
    bool proven = false;
    if constexpr (bounded_model<M>) {
      // Trees are scanned about ten times more slowly where a factor is too wide for tables.
      const bool narrow = std::ranges::all_of(candidates.space().factors(), detail::is_narrow);
      const bool can_scan = seconds * (narrow ? 1 : 10) <= request.search.proof_budget;
      proven =
          prove_best(fitted, scorer, request, board, can_scan ? seconds / 4 : request.search.proof_budget);
      if (!proven && can_scan) return exhaustive().select(fitted, scorer, request);
    }
    return {board.reactions(), proven};
  }
};

}  // namespace atl

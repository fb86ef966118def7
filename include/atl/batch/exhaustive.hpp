#pragma once

#include <atl/batch/concepts.hpp>
#include <atl/search/scan.hpp>

namespace atl {

/// Picks the highest scores by scoring every candidate, however long that takes. Wherever `top_k` scans,
/// both pick alike, but a program that uses this one compiles no search.
struct exhaustive {
  /// The result is always proven.
  template <model M, acquisition A>
  [[nodiscard]] selection select(const M& fitted, const A& scorer, const batch_request& request) const {
    return {scan_best(fitted, scorer, request).reactions()};
  }
};

}  // namespace atl

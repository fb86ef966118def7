#pragma once

/// @file
/// Sets aside results that look like accidents, before any model learns from them.

#include <atl/review/findings.hpp>
#include <atl/review/plates.hpp>
#include <atl/review/wells.hpp>

#include <utility>

namespace atl::detail {

// The review of one screen's results. It depends on their content alone.
inline review review_results(observations results, const outcome& measured, foreteller foretell) {
  review found{std::move(results).canonical()};
  review_wells(found, measured, foretell);
  review_plates(found, measured, foretell);
  return found;
}

}  // namespace atl::detail

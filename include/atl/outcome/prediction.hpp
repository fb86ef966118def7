#pragma once

namespace atl {

/// What a model says about one reaction.
struct prediction {
  double mean = 0;         ///< The expected outcome.
  double sd = 0;           ///< The model's doubt about `mean`. Picks use this.
  double uncertainty = 0;  ///< The sd of a new measurement, noise included.

  bool operator==(const prediction&) const = default;  ///< Exact equality.
};

}  // namespace atl

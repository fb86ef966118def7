#pragma once

#include <atl/space/reaction.hpp>

#include <vector>

namespace atl {

/// How alike two different levels of one factor make two reactions:
/// `(shared + (1 - shared) smooth similarity) exp(-contrast (difference of their effects)^2)`.
/// Equal levels give 1.
struct factor_kernel {
  double shared = 0.65;  ///< What reactions share whatever their levels. Near 1, the factor hardly matters.
  double smooth = 0.65;  ///< How far the features explain the rest.
  /// For descriptors, similarity is exp(-sharpness distance^2). For fingerprints it is Tanimoto's.
  double sharpness = 0.5;
  double contrast = 0.2;  ///< How differently good and bad levels respond to the other factors.
  /// What each descriptor is multiplied by, so that the squared distance between levels averages 2.
  std::vector<float> scales{};
  /// Each level's effect on the latent value, averaged over the other factors{}; empty if not learned.
  std::vector<float> effects{};

  /// The effect of a level; 0, the average, if it has none.
  [[nodiscard]] float effect(level index) const { return index < effects.size() ? effects[index] : 0; }
};

/// The hyperparameters of a Gaussian process, on the standardised latent scale. With p the product of the
/// factors' kernels, two reactions have the covariance `signal p + rough p^5`.
struct process_kernel {
  std::vector<factor_kernel> factors;  ///< One per factor.
  double signal = 1;                   ///< The variance of broad trends.
  double rough = 0.15;                 ///< The variance that only very similar reactions share.
  double noise = 0.06;                 ///< The variance of a measurement.
};

}  // namespace atl

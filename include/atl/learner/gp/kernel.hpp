#pragma once

#include <atl/space/reaction.hpp>

#include <array>
#include <cmath>
#include <vector>

namespace atl {

/// What the results say about one level, beyond its features. All zeros is an average level.
struct level_traits {
  double effect = 0;                 ///< Its latent mean, with the other factors averaged out.
  std::array<double, 2> position{};  ///< Levels that lie close respond alike to the other factors.
  double amplitude = 0;              ///< The log of what it multiplies the latent sd by.
  double noise = 0;                  ///< The log of what it multiplies the noise's variance by.
};

/// How alike two levels of one factor make two reactions. Equal levels give 1, and others
/// `(shared + (1 - shared) smooth similarity) exp(-contrast |effects' gap|^2 - |positions' gap|^2)`.
/// The default values are the centres of the priors, but for descriptors and 0/1 outcomes.
struct factor_kernel {
  double shared = 0.8;   ///< What reactions share whatever their levels. Near 1, the factor hardly matters.
  double smooth = 0.75;  ///< How far the features explain the rest.
  /// For descriptors, similarity is exp(-sharpness distance^2). For fingerprints it is Tanimoto's.
  double sharpness = 0.5;
  double contrast = 0.2;  ///< How differently good and bad levels respond to the other factors.
  /// What each descriptor is multiplied by, so that the squared distance between levels averages 2.
  std::vector<float> scales{};
  std::vector<level_traits> traits{};  ///< By level; empty if they were not learned.
  /// The share of the descriptors' similarity that is Matern's (1 + r) exp(-r), with r^2 = 6 sharpness
  /// distance^2, in place of the squared exponential.
  double matern = 0;
  /// What each of `scales` is multiplied by: near 0 for a column that does not matter. Empty if all are 1.
  std::vector<double> relevance{};

  /// What descriptor `column` is multiplied by in all.
  [[nodiscard]] double scale_of(std::size_t column) const {
    return scales[column] * (relevance.empty() ? 1 : relevance[column]);
  }

  /// The traits of any level.
  [[nodiscard]] level_traits traits_of(level index) const {
    return index < traits.size() ? traits[index] : level_traits{};
  }
};

/// The hyperparameters of a Gaussian process, on the standardised latent scale. With p the product of the
/// factors' kernels, two reactions have the covariance `signal p + rough p^5`, times both their amplitudes.
struct process_kernel {
  std::vector<factor_kernel> factors{};  ///< One per factor.
  double signal = 3;                     ///< The variance of broad trends.
  double rough = 0.12;                   ///< The variance that only very similar reactions share.
  double noise = 0.06;                   ///< The variance of a measurement.

  /// What a reaction's levels multiply the latent sd by.
  [[nodiscard]] double amplitude(reaction_view row) const { return product(row, &level_traits::amplitude); }
  /// The variance of a reaction's latent value before any result, trends aside.
  [[nodiscard]] double variance(reaction_view row) const {
    return (signal + rough) * std::pow(amplitude(row), 2);
  }
  /// The variance of a reaction's measurement.
  [[nodiscard]] double noise_of(reaction_view row) const {
    return noise * product(row, &level_traits::noise);
  }

 private:
  [[nodiscard]] double product(reaction_view row, double level_traits::* logarithm) const {
    double sum = 0;
    for (std::size_t f = 0; f < row.size(); ++f) {
      if (row[f] < factors[f].traits.size()) sum += factors[f].traits[row[f]].*logarithm;
    }
    return sum == 0 ? 1 : std::exp(sum);
  }
};

}  // namespace atl

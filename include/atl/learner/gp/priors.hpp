#pragma once

// What a Gaussian process believes before any result. The figures were set on `bench/quality`.

#include <atl/learner/gp/latent_predictor.hpp>
#include <atl/learner/gp/level_comparer.hpp>
#include <atl/random.hpp>

#include <vector>

namespace atl::detail {

// A 0/1 outcome says little about the hyperparameters, and following it freely finds fewer hits.
inline constexpr double binary_prior_sd = 0.25;

// The centres of the hyperparameters' priors.
inline process_kernel prior_kernel(const space& where, bool binary) {
  // Descriptors are chosen to explain the levels, which fingerprints are not.
  const factor_kernel for_descriptors{.smooth = 0.94, .sharpness = 0.3};
  // Whether a reaction works at all turns on each of its levels.
  const factor_kernel for_binary{.shared = 0.3, .smooth = 0.9, .sharpness = 0.8};
  constexpr double binary_signal = 1.5;

  process_kernel kernel = binary ? process_kernel{.signal = binary_signal} : process_kernel{};
  for (const factor& each : where.factors()) {
    factor_kernel& own = kernel.factors.emplace_back();
    if (each.kind() == encoding::descriptors) own = for_descriptors;
    if (binary) own = for_binary;
    own.scales = descriptor_scales(each);
  }
  return kernel;
}

// The trend for the first factor that has enough fingerprints to be a compound library.
inline size_trend size_trend_of(const space& where) {
  constexpr std::size_t sampled = 256;
  constexpr double coefficient_sd = 0.5;  // in latent sds per sd of size
  for (std::size_t f = 0; f < where.width(); ++f) {
    if (where[f].kind() != encoding::fingerprints || where[f].size() < sampled) continue;
    // At random, since a combinatorial library repeats its building blocks at fixed steps.
    random_engine random(0);
    std::vector<level> levels(sampled);
    for (level& each : levels) each = static_cast<level>(random.below(where[f].size()));
    const auto counts = bit_counts(where[f], levels);
    const Eigen::Map<const Eigen::ArrayXd> values(counts.data(), sampled);
    const double sd = std::sqrt((values - values.mean()).square().mean());
    return {f, values.mean(), sd > 0 ? coefficient_sd / sd : 0};
  }
  return {};
}

}  // namespace atl::detail

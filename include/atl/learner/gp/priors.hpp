#pragma once

// What a Gaussian process believes before any result. The figures were set on `bench/quality`.

#include <atl/learner/gp/latent_predictor.hpp>
#include <atl/learner/gp/level_comparer.hpp>
#include <atl/learner/gp/options.hpp>
#include <atl/random.hpp>
#include <atl/space/moments.hpp>

#include <numeric>
#include <vector>

namespace atl::detail {

// A 0/1 outcome says little about the hyperparameters, and following it freely finds fewer hits.
inline constexpr double binary_prior_sd = 0.25;

// What a column is divided by before distances are taken.
enum class column_unit { sd, sd_without_strays, range };

// The prior `factor_kernel::scales`, which give the levels a mean squared distance of 2.
inline std::vector<float> descriptor_scales(const factor& source, column_unit unit) {
  if (source.kind() != encoding::descriptors) return {};
  descriptor_moments moments(source, all_levels(source));
  if (unit == column_unit::sd_without_strays) {
    // One row far from the rest would squeeze them together, further than the search for length scales
    // undoes.
    constexpr double squeezed = 10;
    const std::vector<double> bulk = bulk_sds(source, moments);
    for (std::size_t c = 0; c < bulk.size(); ++c) {
      if (bulk[c] > 0 && squeezed * bulk[c] < moments.sds[c]) moments.sds[c] = bulk[c];
    }
  }
  std::vector<double> shares(source.width());  // of each column's sd in its unit
  for (std::size_t c = 0; c < shares.size(); ++c) shares[c] = moments.sds[c] > 0 ? 1 : 0;
  if (unit == column_unit::range) {
    const std::vector<double> ranges = descriptor_ranges(source);
    for (std::size_t c = 0; c < shares.size(); ++c)
      shares[c] = ranges[c] > 0 ? moments.sds[c] / ranges[c] : 0;
  }
  const double squares = std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
  std::vector<float> scales(source.width());
  for (std::size_t c = 0; c < scales.size() && squares > 0; ++c)
    scales[c] = static_cast<float>(moments.scale(c) * shares[c] / std::sqrt(squares));
  return scales;
}

// Whether the space is a matrix whose columns each get a length scale.
inline bool by_columns(const space& where, const process_options& options) {
  return where.width() == 1 && where[0].kind() == encoding::descriptors && options.per_column.value_or(true);
}

// The centres of the hyperparameters' priors.
inline process_kernel prior_kernel(const space& where, bool binary, const process_options& options) {
  // Descriptors are chosen to explain the levels, which fingerprints are not.
  const factor_kernel for_descriptors{.smooth = 0.94, .sharpness = 0.3};
  // Whether a reaction works at all turns on each of its levels.
  const factor_kernel for_binary{.shared = 0.3, .smooth = 0.9, .sharpness = 0.8};
  constexpr double binary_signal = 1.5;
  // The rows of a matrix are nothing but their columns. These were set on `bench/speed process/Regress
  // classes/Label`.
  const process_kernel for_matrix{.factors = {{.shared = 0, .smooth = 1, .sharpness = 0.3, .matern = 0.1}},
                                  .signal = 1,
                                  .rough = 0.02,
                                  .noise = 0.02};
  const process_kernel for_binary_matrix{
      .factors = {{.shared = 0.1, .smooth = 0.99, .sharpness = 0.3}}, .signal = 8, .rough = 0.1};

  const bool is_matrix = by_columns(where, options);
  process_kernel kernel = binary ? process_kernel{.signal = binary_signal} : process_kernel{};
  if (is_matrix) kernel = binary ? for_binary_matrix : for_matrix;
  kernel.factors.resize(where.width());
  for (std::size_t f = 0; f < where.width(); ++f) {
    factor_kernel& own = kernel.factors[f];
    if (binary && !is_matrix) own = for_binary;
    if (where[f].kind() != encoding::descriptors) continue;
    if (!binary && !is_matrix) own = for_descriptors;
    // Labels say too little to undo the weight that standardising gives to a column that is nearly constant.
    const column_unit matrix_unit = binary ? column_unit::range : column_unit::sd_without_strays;
    own.scales = descriptor_scales(where[f], is_matrix ? matrix_unit : column_unit::sd);
    if (options.per_column.value_or(is_matrix) && where[f].width() > 1)
      own.relevance.assign(where[f].width(), 1);
    if (options.kernel != kernel_shape::automatic)
      own.matern = options.kernel == kernel_shape::matern ? 1 : 0;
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

#pragma once

#include <atl/learner/gp/kernel_columns.hpp>
#include <atl/learner/gp/latent_data.hpp>

#include <vector>

namespace atl::detail {

// The FITC approximation (Snelson and Ghahramani 2006): every result counts, through its kernel to a basis of
// results. What the basis cannot express of a result is treated as extra noise. Time is linear in the
// results, and memory constant. Chunks are multiplied as `Stored` and summed as `Real`.
template <class Real, class Stored>
basis_posterior<Real> sparse_posterior(const space& where, const process_kernel& kernel,
                                       const latent_data<Stored>& data, const latent_data<Stored>& basis,
                                       const execution& run) {
  constexpr std::size_t chunk = 512;
  constexpr std::size_t shares = 4;  // fixed, so that sums do not depend on the threads
  const Eigen::Index size = std::ssize(basis.rows);

  const kernel_columns<Stored> columns(where, kernel, basis.rows, data.rows.size());
  const auto to_basis = [&](const latent_data<Stored>& from, std::size_t first, std::size_t count) {
    dense<Stored> values;
    columns.compute(from.rows.view().slice(first, count), values);
    values.noalias() +=
        basis.trends.transpose() * from.trends.middleCols(static_cast<Eigen::Index>(first), values.cols());
    return values;
  };
  dense<Real> inner = to_basis(basis, 0, basis.rows.size()).template cast<Real>();
  constexpr double jitter = sizeof(Stored) > sizeof(float) ? 1e-10 : 1e-3;  // covers the rounding of `Stored`
  inner.diagonal().array() += static_cast<Real>(jitter * (kernel.signal + kernel.rough));
  const dense<Real> root = whitening_of(inner, run);
  const lower_strips<Stored> strips(root);

  std::vector<dense<Real>> grams(shares, dense<Real>::Zero(size, size));
  std::vector<dense_vector<Real>> pulls(shares, dense_vector<Real>::Zero(size));
  parallel_for("results", shares, run, [&](std::size_t share, std::size_t) {
    dense<Stored> features;
    dense<Stored> gram;
    for (std::size_t first = share * chunk; first < data.rows.size(); first += shares * chunk) {
      run.check();
      strips.multiply(to_basis(data, first, chunk), features);
      for (Eigen::Index i = 0; i < features.cols(); ++i) {
        const Eigen::Index row = static_cast<Eigen::Index>(first) + i;
        const latent_result& own = data.results[static_cast<std::size_t>(row)];
        const reaction_view levels = data.rows[static_cast<std::size_t>(row)];
        const double missed =
            kernel.variance(levels) + data.trends.col(row).squaredNorm() - features.col(i).squaredNorm();
        const double weight = 1 / std::sqrt(std::max(missed, 0.0) + own.variance(kernel.noise_of(levels)));
        features.col(i) *= static_cast<Stored>(weight);
        pulls[share] +=
            features.col(i).head(size).template cast<Real>() * static_cast<Real>(weight * own.value);
      }
      gram.setZero(size, size);
      gram.template selfadjointView<Eigen::Lower>().rankUpdate(features.topRows(size));
      grams[share] += gram.template cast<Real>();
    }
  });
  for (; grams.size() > 1; grams.pop_back(), pulls.pop_back()) {
    grams[0] += grams.back();
    pulls[0] += pulls.back();
  }
  grams[0].diagonal().array() += 1;
  const dense<Real> doubt =
      lower_gram(whitening_of(grams[0], run), run).template selfadjointView<Eigen::Lower>();
  // I - doubt = U'U with U lower triangular: a Cholesky factor taken from the other end.
  const cholesky<Real> explained((dense<Real>::Identity(size, size) - doubt).reverse(), run);
  const dense<Real> lower =
      dense<Real>(explained.lower.transpose().reverse()).template triangularView<Eigen::Lower>();
  return {root.transpose() * (doubt * pulls[0]).eval(), lower * root};
}

}  // namespace atl::detail

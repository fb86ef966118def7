#pragma once

#include <atl/detail/normal.hpp>
#include <atl/learner/gp/dense.hpp>
#include <atl/learner/gp/kernel.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace atl::detail {

// A result on the latent scale, less the prior mean. Expectation propagation replaces a one-sided result by
// the normal one (`value`, `slack`) that leaves the same mean and variance.
struct latent_result {
  double bound = 0;
  int side = 0;  // -1 or 1 where the latent value is only known to lie below or above `bound`
  double weight = 1;
  double value = bound + 0.7 * side;
  double slack = side != 0 ? 0.5 : 0;

  [[nodiscard]] double variance(double noise) const { return slack + noise / weight; }

  // Moves a `share` of the way to the stand-in that suits what the other results predict, noise included.
  void match(double mean, double variance, double share) {
    if (side == 0) return;
    const double z = std::clamp(side * (mean - bound) / std::sqrt(variance), -20.0, 4.0);
    const double hazard = normal_pdf(z) / normal_cdf(z);
    const double shrink = hazard * (hazard + z);
    const double fresh = share * shrink / (1 - shrink) / variance;
    const double kept = (1 - share) / slack;
    value = (kept * value + fresh * (mean + side * std::sqrt(variance) / (hazard + z))) / (kept + fresh);
    slack = 1 / std::max(kept + fresh, 1e-3);
  }
};

template <class Real>
struct latent_data {
  reaction_list rows;
  std::vector<latent_result> results;
  dense<Real> trends;  // one column per row; their dot product adds to the kernel

  [[nodiscard]] latent_data select(const std::vector<std::size_t>& chosen) const {
    latent_data part{rows.select(chosen), {}, dense<Real>(trends.rows(), std::ssize(chosen))};
    for (const std::size_t row : chosen) {
      part.trends.col(std::ssize(part.results)) = trends.col(static_cast<Eigen::Index>(row));
      part.results.push_back(results[row]);
    }
    return part;
  }

  [[nodiscard]] bool one_sided() const {
    return std::ranges::any_of(results, [](const latent_result& each) { return each.side != 0; });
  }
};

// A posterior in terms of the kernel to a basis of results.
template <class Real>
struct basis_posterior {
  dense_vector<Real> weights{};  // the mean is their dot product with that kernel
  dense<Real> whitening{};       // the variance falls by the squared norm of its product with that kernel
};

// The exact posterior, given the lower half of the kernel among the rows.
template <class Real, class Stored>
basis_posterior<Real> exact_posterior(dense<Real> kernel, const process_kernel& settings,
                                      const latent_data<Stored>& data, const execution& run) {
  const Eigen::Index size = kernel.rows();
  const dense<Real> trends = data.trends.transpose().template cast<Real>();
  dense_vector<Real> values(size);
  for (Eigen::Index j = 0; j < size; ++j) {
    const latent_result& own = data.results[static_cast<std::size_t>(j)];
    for (Eigen::Index t = 0; t < trends.cols(); ++t)
      kernel.col(j).tail(size - j) += trends.col(t).tail(size - j) * trends(j, t);
    kernel(j, j) +=
        static_cast<Real>(own.variance(settings.noise_of(data.rows[static_cast<std::size_t>(j)])));
    values[j] = static_cast<Real>(own.value);
  }
  dense<Real> whitening = whitening_of(kernel, run);
  return {whitening.transpose() * (whitening * values).eval(), std::move(whitening)};
}

// One damped, parallel sweep of expectation propagation.
template <class Real, class Stored>
void propagate(const basis_posterior<Real>& exact, latent_data<Stored>& data) {
  for (Eigen::Index i = 0; i < exact.weights.size(); ++i) {
    latent_result& own = data.results[static_cast<std::size_t>(i)];
    if (own.side == 0) continue;
    const double left_out = 1 / exact.whitening.col(i).squaredNorm();
    own.match(own.value - exact.weights[i] * left_out, std::max(left_out - own.slack, 1e-4), 0.7);
  }
}

}  // namespace atl::detail

#pragma once

// The search for the hyperparameters of a matrix. The results of a simulator can move them by many decades,
// which takes a quasi-Newton method and double precision. The priors were set on twenty test functions, with
// and without noise, of which `bench/speed process/Regress` has four.

#include <atl/learner/gp/kernel_search.hpp>
#include <atl/learner/gp/quasi_newton.hpp>

#include <cmath>
#include <limits>
#include <vector>

namespace atl::detail {

// The log of a prior density, and its slope.
struct log_density {
  double value, slope;
};

// The prior of a column's log relevance, `z` sds from its centre. Switching a column off has a bounded cost,
// so that a column which does nothing goes altogether. Above the centre it has the tail of Student's t.
inline log_density relevance_prior(double z) {
  constexpr double cost_of_switching_off = 1, freedom = 3;
  if (z > 0) return {-freedom / 2 * std::log1p(z * z / freedom), -freedom * z / (freedom + z * z)};
  const double bell = std::exp(-z * z / (2 * cost_of_switching_off));
  return {cost_of_switching_off * (bell - 1), -z * bell};
}

// Climbs the marginal likelihood times the priors. It may be run on more and more of the results.
template <class Real>
class column_search {
 public:
  // The priors are centred on `start`. The kernel will be solved for `rows` results.
  column_search(const process_kernel& start, const search_plan& plan, std::size_t rows)
      : plan_(plan), free_(start), noise_floor_(rounding_per_row * static_cast<double>(rows)) {
    const auto all = parameters(free_);
    centre_.resize(std::ssize(all));
    std::ranges::transform(all, centre_.data(), &parameter::get);
    point_ = centre_;
  }

  // Goes on from where the last call ended.
  void climb(evidence<Real>& fit, std::size_t evaluations, const execution& run) {
    // The stand-ins of one-sided results must hold still during a climb, so the two take turns.
    constexpr std::size_t one_sided_rounds = 4, sweeps_per_round = 2;
    const std::size_t rounds = fit.one_sided() ? one_sided_rounds : 1;
    std::size_t done = 0;
    const auto objective = [&](const vector& point, vector& slope) {
      run.report("kernel", std::min(done++, evaluations), evaluations);
      return log_posterior(fit, point, slope);
    };
    for (std::size_t round = 0; round < rounds && evaluations > 0; ++round) {
      for (std::size_t sweep = 0; fit.one_sided() && sweep < sweeps_per_round; ++sweep) {
        fit.solve(kernel());
        fit.propagate();
      }
      point_ = quasi_newton<Real>::climb(objective, point_, evaluations / rounds);
    }
  }

  // The best so far.
  [[nodiscard]] process_kernel kernel() { return kernel_at(point_); }

 private:
  using vector = dense_vector<Real>;
  static constexpr double rounding_per_row = 4 * std::numeric_limits<Real>::epsilon();

  // The relevances come last.
  [[nodiscard]] std::vector<parameter> parameters(process_kernel& kernel) const {
    using enum parameter::scale;
    constexpr double signal_sd = 3, sharpness_sd = 2, vague_sd = 5, relevance_sd = 0.7;
    factor_kernel& own = kernel.factors[0];
    std::vector<parameter> all{{&kernel.signal, logarithm, signal_sd},
                               {&kernel.rough, logarithm, vague_sd},
                               {&own.sharpness, logarithm, sharpness_sd}};
    if (plan_.learns_noise) all.push_back({&kernel.noise, logarithm, vague_sd});
    if (plan_.learns_shape) all.push_back({&own.matern, logit, vague_sd});
    for (double& each : own.relevance) all.push_back({&each, logarithm, relevance_sd});
    return all;
  }

  // With less noise than the floor, rounding would leave the kernel matrix short of positive definite.
  [[nodiscard]] process_kernel kernel_at(const vector& point) {
    const Real* coordinate = point.data();
    for (const parameter& each : parameters(free_)) each.set(*coordinate++);
    process_kernel floored = free_;
    floored.noise += noise_floor_ * (free_.signal + free_.rough);
    return floored;
  }

  Real log_posterior(evidence<Real>& fit, const vector& point, vector& slope) {
    const process_kernel used = kernel_at(point);
    fit.solve(used);
    process_kernel gradient = fit.gradient(used);
    const double by_noise = gradient.noise / used.noise;
    gradient.signal += by_noise * noise_floor_ * free_.signal;
    gradient.rough += by_noise * noise_floor_ * free_.rough;
    gradient.noise = by_noise * free_.noise;

    double value = fit.log_likelihood();
    Eigen::Index i = 0;
    const Eigen::Index first_relevance = point.size() - std::ssize(used.factors[0].relevance);
    for (const parameter& each : parameters(gradient)) {
      const double z = (point[i] - centre_[i]) / each.sd;
      const log_density prior = i < first_relevance ? log_density{-z * z / 2, -z} : relevance_prior(z);
      value += prior.value;
      slope[i++] = *each.value + prior.slope / each.sd;
    }
    return value;
  }

  search_plan plan_;
  process_kernel free_;  // before the floor on the noise
  double noise_floor_;   // as a share of the prior variance
  vector centre_, point_;
};

}  // namespace atl::detail

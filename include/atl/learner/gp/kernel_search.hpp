#pragma once

#include <atl/learner/gp/evidence.hpp>
#include <atl/random.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace atl::detail {

// One hyperparameter, with a normal prior on its logit, its logarithm or itself.
struct parameter {
  enum class scale { logit, logarithm, linear };
  double* value;
  scale on;
  double sd;

  [[nodiscard]] double get() const {
    if (on == scale::linear) return *value;
    return std::log(on == scale::logit ? *value / (1 - *value) : *value);
  }
  void set(double point) const {
    if (on == scale::linear) *value = point;
    if (on == scale::logarithm) *value = std::exp(point);
    if (on == scale::logit) *value = 1 / (1 + std::exp(-point));
  }
};

// The traits come last, since they are added midway.
inline std::vector<parameter> parameters_of(process_kernel& kernel, double sd) {
  using enum parameter::scale;
  constexpr double relevance_sd =
      0.5;  // more finds the few useful columns sooner, but overfits many useful ones
  std::vector<parameter> all{
      {&kernel.signal, logarithm, sd}, {&kernel.rough, logarithm, sd}, {&kernel.noise, logarithm, sd}};
  for (factor_kernel& each : kernel.factors) {
    all.insert(all.end(), {{&each.shared, logit, sd},
                           {&each.smooth, logit, 1.5 * sd},
                           {&each.sharpness, logarithm, sd},
                           {&each.contrast, logarithm, sd}});
    for (double& column : each.relevance) all.push_back({&column, logarithm, relevance_sd});
  }
  for (factor_kernel& each : kernel.factors) {
    // The more the features explain, the less is left for positions.
    const double freedom = 0.17 * std::min(1.0, 4 * (1 - each.smooth));
    for (level_traits& own : each.traits) {
      for (double& coordinate : own.position) all.push_back({&coordinate, linear, freedom});
      all.insert(all.end(), {{&own.amplitude, linear, 0.12}, {&own.noise, linear, 0.35}});
    }
  }
  return all;
}

struct search_plan {
  std::size_t iterations = 0;
  double prior_sd = 1;
  bool with_traits = false;
  bool learns_noise = true;
  bool learns_shape = false;  // only `column_search` can
};

// Climbs the marginal likelihood under priors centred on `kernel`. Resilient propagation needs no line
// search, so expectation propagation can converge alongside it. Traits start from an early, smooth fit.
template <class Real>
void tune_kernel(evidence<Real>& fit, process_kernel& kernel, const search_plan& plan, random_engine& random,
                 const execution& run) {
  constexpr double farthest = 5;
  struct climber {
    double centre, step, previous;
  };
  std::vector<climber> climbers;
  for (std::size_t iteration = 0; iteration < plan.iterations; ++iteration) {
    fit.solve(kernel);
    fit.propagate();
    process_kernel gradient = fit.gradient(kernel);
    const auto slopes = parameters_of(gradient, plan.prior_sd);
    const auto parameters = parameters_of(kernel, plan.prior_sd);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const parameter& each = parameters[i];
      const double point = each.get();
      if (i == climbers.size())
        climbers.push_back({each.on == parameter::scale::linear ? 0 : point, 0.35 * each.sd, 0});
      if (each.value == &kernel.noise && !plan.learns_noise) continue;
      auto& [centre, step, previous] = climbers[i];
      // On this scale the slope is the way to the maximum if the prior alone curved the objective.
      const double slope = *slopes[i].value * each.sd * each.sd - (point - centre);
      if (slope * previous > 0) step = std::min(step * 1.3, 0.9 * each.sd);
      if (slope * previous < 0) step /= 2;
      each.set(std::clamp(point + std::clamp(slope, -step, step), centre - farthest, centre + farthest));
      previous = slope * previous < 0 ? 0 : slope;
    }
    if (plan.with_traits && iteration == plan.iterations / 4) fit.start_traits(kernel, random);
    run.report("kernel", iteration + 1, plan.iterations);
  }
}

}  // namespace atl::detail

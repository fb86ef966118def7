// A learner of your own: each level has an additive effect, shrunk towards 0 while it has few results.

#include <atl/ext/check.hpp>
#include <atl/ext/save.hpp>

#include <cmath>
#include <iostream>
#include <vector>

struct additive_model {
  double average = 0;
  double spread = 0;
  std::vector<std::vector<double>> sums, weights;  // by factor and level

  atl::prediction predict(const atl::space& /*where*/, atl::reaction_view row) const {
    double mean = average;
    double doubt = 0;
    for (std::size_t f = 0; f < row.size(); ++f) {
      mean += sums[f][row[f]] / (1 + weights[f][row[f]]);
      doubt += spread / (1 + weights[f][row[f]]);
    }
    return {.mean = mean, .sd = std::sqrt(doubt), .uncertainty = std::sqrt(doubt + spread)};
  }
};

struct additive {
  static constexpr bool gives_sd = true;

  additive_model fit(const atl::space& where, const atl::observations& data,
                     const atl::fit_context& /*context*/) const {
    additive_model fitted;
    double total = 0;
    for (const atl::result& each : data.results()) total += each.weight;
    for (const atl::result& each : data.results()) fitted.average += each.outcome * each.weight / total;
    for (const atl::factor& each : where.factors()) fitted.sums.emplace_back(each.size());
    fitted.weights = fitted.sums;
    for (std::size_t i = 0; i < data.size(); ++i) {
      const double residual = data[i].outcome - fitted.average;
      fitted.spread += residual * residual * data[i].weight / total;
      for (std::size_t f = 0; f < where.width(); ++f) {
        fitted.sums[f][data.reactions()[i][f]] += data[i].weight * residual;
        fitted.weights[f][data.reactions()[i][f]] += data[i].weight;
      }
    }
    return fitted;
  }
};

static_assert(atl::posterior_learner<additive>);
static_assert(atl::stores_model<atl::strategy<additive>>);  // plain structs are saved with no further code

int main() {
  const atl::policy_faults faults = atl::check_strategy(atl::strategy{additive{}, atl::ucb{}});
  for (const std::string& fault : faults) std::cerr << fault << '\n';
  return faults.empty() ? 0 : 1;
}

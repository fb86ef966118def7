// An uncertainty policy of your own: doubt is the number of a reaction's levels that no result has.

#include <atl/ext/check.hpp>

#include <iostream>
#include <vector>

template <atl::model Inner>
struct novelty_model {
  Inner inner;
  std::vector<std::vector<bool>> tried;  // by factor and level
  double scale = 1;

  auto prepare(const atl::scan_plan& plan) const {
    return [this, means = atl::prepare(inner, plan)](atl::reaction_span rows, atl::estimates out) {
      means(rows, {.mean = out.mean});
      for (std::size_t i = 0; i < rows.size(); ++i) {
        double sd = scale / 10;
        for (std::size_t f = 0; f < rows.width(); ++f) sd += tried[f][rows[i][f]] ? 0 : scale;
        out.set(i, {out.mean[i], sd, sd});
      }
    };
  }
};

struct novelty {
  double scale = 10;  // in the outcome's units

  template <atl::learner L>
  auto estimate(const L& settings, const atl::space& where, const atl::observations& data,
                const atl::fit_context& context) const {
    novelty_model<atl::model_of<L>> fitted{settings.fit(where, data, context), {}, scale};
    for (const atl::factor& each : where.factors()) fitted.tried.emplace_back(each.size());
    for (const auto row : data.reactions()) {
      for (std::size_t f = 0; f < row.size(); ++f) fitted.tried[f][row[f]] = true;
    }
    return fitted;
  }
};

static_assert(atl::uncertainty_for<novelty, atl::forest>);

int main() {
  const auto faults = atl::check_strategy(atl::strategy{atl::forest{{.trees = 20}}, novelty{}, atl::ucb{}});
  for (const std::string& fault : faults) std::cerr << fault << '\n';
  return faults.empty() ? 0 : 1;
}

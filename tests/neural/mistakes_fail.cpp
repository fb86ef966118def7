// Policies that nearly fit. Each must fail with one error that names its mistake: CMakeLists.txt looks for
// the messages in this order, in one run of the compiler.

#include <atl/ready/fit.hpp>
#include <atl/strategy.hpp>

using namespace atl;

struct good_model {
  double predict(const space&, reaction_view) const { return 0; }
};
struct mutable_model {
  double predict(const space&, reaction_view) { return 0; }
};
struct fit_without_context {
  good_model fit(const space&, const observations&) const { return {}; }
};
struct mutable_fit {
  good_model fit(const space&, const observations&, const fit_context&) { return {}; }
};
struct mutable_predict {
  mutable_model fit(const space&, const observations&, const fit_context&) const { return {}; }
};
struct stateful_score {
  random_engine random{0};
  double operator()(double mean, double sd) { return mean + sd * random.normal(); }
};
struct mutable_batch {
  selection select(const auto&, const auto&, const batch_request&) { return {}; }
};

static_assert(sizeof(strategy<stateful_score>) > 0);
static_assert(sizeof(strategy<fit_without_context, ensemble>) > 0);
static_assert(sizeof(strategy<mutable_predict, ensemble>) > 0);
static_assert(sizeof(strategy<good_model>) > 0);
static_assert(sizeof(strategy<mutable_batch>) > 0);
static_assert(sizeof(strategy<forest, margin>) > 0);
const auto first = fit(mutable_fit{}, Eigen::Vector2d(), Eigen::Vector2d());
const auto second = fit(forest{}, Eigen::Vector2d(), Eigen::Vector2i());

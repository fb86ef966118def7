// The MLP, ensembles and dropout as their users see them.

#include <atl/campaign.hpp>
#include <atl/ready/eyke.hpp>
#include <atl/study/metrics.hpp>
#include <atl/update/combined_reweighting.hpp>

#include "catch.hpp"
#include "simulated.hpp"

using namespace atl;

static_assert(dropout_learner<mlp> && block_model<mlp_model>);
static_assert(uncertainty_for<ensemble, mlp> && uncertainty_for<mc_dropout, mlp>);

namespace {

const simulated::chemistry& smooth_screen() {
  static const simulated::chemistry truth({10, 8, 6}, encoding::descriptors, 4);
  return truth;
}

template <class Model>
std::vector<prediction> predict_all(const Model& fitted, const space& where) {
  return predict(fitted, where, pool(where).all());
}

std::vector<double> mlp_means(const space& where, const observations& data, const mlp_options& options = {}) {
  return means_of(predict_all(mlp(options).fit(where, data, {}), where));
}

}  // namespace

TEST_CASE("an MLP learns a screen in every encoding, and knows its error") {
  const auto kind = GENERATE(encoding::one_hot, encoding::descriptors, encoding::fingerprints);
  const simulated::chemistry truth({10, 8, 6}, kind, kind == encoding::fingerprints ? 512 : 4);
  const auto where = truth.space();
  const auto found = predict_all(mlp().fit(where, truth.sample(250, 3), {}), where);
  const auto exact = truth.screen().rows.outcomes();
  CHECK(rmse(exact, means_of(found)) < 0.3 * summarize(exact).sd);
  const auto repeated = truth.run(pool(where).all(), 3, 1).outcomes();
  CHECK(coverage(repeated, found) > 0.9);
  CHECK(coverage(repeated, found, 0.5) < 0.7);
}

TEST_CASE("an MLP gives chances for 0/1 outcomes, minimised or not") {
  const double sign = GENERATE(1, -1);
  const auto classify = [&](result& each) { each.outcome = each.outcome > 20 ? sign : 0; };
  const auto& truth = smooth_screen();
  const auto means = mlp_means(truth.space(), truth.sample(200).transformed(classify));
  CHECK(auc(truth.screen().rows.transformed(classify).outcomes(), means).value() > 0.97);
  CHECK(std::ranges::all_of(means, [&](double mean) { return sign * mean >= 0 && sign * mean <= 1; }));
}

TEST_CASE("an MLP stays finite on few rows") {
  const std::size_t rows = GENERATE(1U, 2U, 3U, 6U);
  const auto where = smooth_screen().space();
  const observations data = smooth_screen().sample(rows);
  for (const auto& found : {predict_all(ensemble({2}).estimate(mlp(), where, data, {}), where),
                            predict_all(mc_dropout().estimate(mlp(), where, data, {}), where)}) {
    CHECK(std::ranges::all_of(found,
                              [](const prediction& p) { return std::abs(p.mean) + p.uncertainty < 1000; }));
  }
}

TEST_CASE("an MLP predicts a constant outcome exactly") {
  const double outcome = GENERATE(0, 1, -42.5);
  const auto data = smooth_screen().sample(20).transformed([&](result& each) { each.outcome = outcome; });
  CHECK(mlp_means(smooth_screen().space(), data) == std::vector(480, outcome));
}

TEST_CASE("an MLP does not depend on the units of outcomes or descriptors") {
  const auto [unit, origin] = GENERATE(table<double, double>({{1e-20, 0}, {1e20, 0}, {1, 1e4}}));
  const auto in_units = [](double times, double plus) {
    std::vector<double> values;
    observations data;
    for (level i = 0; i < 40; ++i) {
      values.push_back(plus + times * i);
      data.add({&i, 1}, {.outcome = plus + times * std::sin(i / 8.0)});
    }
    auto means =
        mlp_means(product_space{factor::numeric("x", values)}, data, {.epochs = 30, .validation = 0});
    for (double& mean : means) mean = (mean - plus) / times;
    return means;
  };
  CHECK(rmse(in_units(unit, origin), in_units(1, 0)) < 0.01);
}

TEST_CASE("an MLP stops at an outcome that many results share, and nowhere else") {
  const auto& truth = smooth_screen();
  const auto floored = [](result& each) { each.outcome = std::max(0.0, each.outcome - 25); };
  const auto means = mlp_means(truth.space(), truth.sample(200).transformed(floored));
  CHECK(std::ranges::min(means) == 0);
  CHECK(std::ranges::count(means, 0.0) > 100);

  const auto weak = truth.screen().rows.where([](const result& each) { return each.outcome < 30; });
  CHECK(std::ranges::max(mlp_means(truth.space(), weak)) > 33);
}

TEST_CASE("an MLP follows the heavier of two contradicting results") {
  const product_space where{factor::one_hot("base", {"DBU", "KOH"})};
  observations data;
  for (level base = 0; base < 2; ++base) {
    data.add({&base, 1}, {.outcome = 10, .weight = base == 0 ? 50.0 : 1});
    data.add({&base, 1}, {.outcome = 90, .weight = base == 1 ? 50.0 : 1});
  }
  const auto means = mlp_means(where, data, {.validation = 0});
  CHECK(means[0] == Approx(10).margin(3));
  CHECK(means[1] == Approx(90).margin(3));
}

TEST_CASE("an MLP tells apart two levels with one fingerprint") {
  const product_space where{factor::fingerprints("ligand", {"R", "S", "other"}, 8, {5, 5, 6})};
  const observations data(pool(where).all(), std::vector{10.0, 90.0, 50.0});
  CHECK(rmse(data.outcomes(), mlp_means(where, data, {.validation = 0})) < 3);
}

TEST_CASE("an MLP takes an untried one-hot level for an average one") {
  product_space where{factor::one_hot("base", {"DBU", "KOH"})};
  const auto fitted = mlp({.validation = 0}).fit(where, {pool(where).all(), std::vector{10.0, 90.0}}, {});
  where.add_level("base", "TEA");
  CHECK(predict_all(fitted, where)[2].mean == Approx(50).margin(10));
}

TEST_CASE("an MLP stops early on noise, and when cancelled") {
  const auto where = smooth_screen().space();
  const observations noise = smooth_screen().sample(400, 1000);
  std::size_t epochs = 0;
  fit_context context{.run = {.on_progress = [&](const progress& now) { epochs = now.done; }}};
  const auto fitted = mlp().fit(where, noise, context);
  CHECK(epochs < 150);
  CHECK(summarize(means_of(predict_all(fitted, where))).sd < 200);

  const std::stop_source source;
  source.request_stop();
  context.run.stop = source.get_token();
  CHECK_THROWS_AS(mlp().fit(where, noise, context), cancelled);
}

TEST_CASE("an ensemble gives the mean and spread of members that differ") {
  const bool bootstrap = GENERATE(false, true);
  const auto where = smooth_screen().space();
  const auto fitted =
      ensemble({4, bootstrap}).estimate(mlp({.epochs = 10}), where, smooth_screen().sample(50), {});
  const reaction_list row{{1, 2, 3}};
  std::vector<double> means;
  for (const auto& member : fitted.members()) means.push_back(predict(member, where, row)[0].mean);
  const prediction found = predict(fitted, where, row)[0];
  CHECK(found.mean == Approx(summarize(means).mean));
  CHECK(found.sd == Approx(summarize(means).sd * std::sqrt(3.0 / 4)));
  CHECK(found.sd > 0);
  CHECK(found.uncertainty > found.sd);
}

TEST_CASE("dropout scores a candidate alike wherever it comes in a scan") {
  const auto where = smooth_screen().space();
  const auto fitted = mc_dropout().estimate(mlp({.epochs = 10}), where, smooth_screen().sample(50), {});
  const reaction_list rows = pool(where).all();
  const auto together = predict(fitted, where, rows);
  for (std::size_t i = 0; i < rows.size(); i += 37)
    CHECK(predict(fitted, where, rows.view().slice(i, 1))[0] == together[i]);
}

TEST_CASE("neural strategies pick the same wells at any thread count") {
  const simulated::chemistry truth({30, 20, 12}, encoding::fingerprints, 256);
  const auto picks = [&](const auto& plan, unsigned threads, std::uint64_t seed) {
    campaign loop(truth.space(), plan, {.seed = seed});
    loop.tell(truth.sample(40));
    return loop.ask(24, {.run = {.threads = threads}}).reactions;
  };
  const auto check = [&](const auto& plan) {
    const reaction_list alone = picks(plan, 1, 1);
    CHECK(alone == picks(plan, 3, 1));
    CHECK(!(alone == picks(plan, 1, 2)));
  };
  check(eyke::ensemble());
  check(eyke::dropout());
}

TEST_CASE("reweighting lets an MLP's own results overrule an earlier screen") {
  const auto& truth = smooth_screen();
  const observations own = truth.sample(100, 0, 1);
  const auto error = [&](double target_weight) {
    campaign loop(truth.space(), strategy{mlp(), ensemble({2}), combined_reweighting({target_weight})});
    loop.transfer_from(truth.sample(200).transformed([](result& each) { each.outcome = 60 - each.outcome; }));
    loop.tell(own);
    return rmse(truth.screen().rows.outcomes(), means_of(loop.predict(pool(loop.space()).all())));
  };
  CHECK(error(100) < 0.3 * error(0.01));
}

TEST_CASE("bad neural settings and states are refused by name") {
  CHECK_THROWS_WITH(mlp({.layers = {}}), mentions("layers"));
  CHECK_THROWS_WITH(mlp({.layers = {8, 0}}), mentions("layers"));
  CHECK_THROWS_WITH(mlp({.dropout = 1}), mentions("dropout"));
  CHECK_THROWS_WITH(mlp({.learning_rate = NAN}), mentions("learning_rate"));
  CHECK_THROWS_WITH(mlp({.batch = 0}), mentions("batch"));
  CHECK_THROWS_WITH(mlp({.validation = 0.9}), mentions("validation"));
  CHECK_THROWS_WITH(ensemble({.members = 1}), mentions("members"));
  CHECK_THROWS_WITH(mc_dropout({.masks = 1}), mentions("masks"));

  const auto where = smooth_screen().space();
  const observations data = smooth_screen().sample(5);
  CHECK_THROWS_WITH(mlp().fit(where, {}, {}), mentions("no results"));
  CHECK_THROWS_WITH(mc_dropout().estimate(mlp({.dropout = 0}), where, data, {}), mentions("above 0"));
  const auto fitted = mlp({.epochs = 1}).fit(where, data, {});
  const auto other = simulated::chemistry({10, 8, 6}, encoding::descriptors, 5).space();
  CHECK_THROWS_WITH(predict_all(fitted, other), mentions("has 5 columns, but the model was fitted on 4"));
  mlp_state broken = fitted.state();
  broken.layers[1](0, 0) = NAN;
  CHECK_THROWS_WITH(mlp_model(broken), mentions("NaN"));
  broken.layers[1].setZero(3, 16);
  CHECK_THROWS_WITH(mlp_model(broken), mentions("shape"));
}

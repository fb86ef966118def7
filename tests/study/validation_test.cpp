#include <atl/ready/shim.hpp>
#include <atl/study.hpp>

#include <set>

#include "catch.hpp"
#include "simulated.hpp"

namespace {

using doubles = std::vector<double>;

/// Whole numbers below `bound`, so that a low bound gives many ties.
doubles whole_numbers(std::size_t count, std::size_t bound, atl::random_engine& random) {
  doubles values(count);
  for (double& value : values) value = static_cast<double>(random.below(bound));
  return values;
}

std::optional<double> auc_by_pairs(const doubles& observed, const doubles& scores) {
  double pairs = 0, right = 0;
  for (std::size_t i = 0; i < observed.size(); ++i) {
    for (std::size_t j = 0; j < observed.size(); ++j) {
      if (observed[i] <= observed[j]) continue;
      ++pairs;
      right += scores[i] > scores[j] ? 1 : scores[i] == scores[j] ? 0.5 : 0;
    }
  }
  return pairs > 0 ? std::optional(right / pairs) : std::nullopt;
}

/// Predicts the mean of its training outcomes, so that each fold can be worked out by hand.
struct mean_learner {
  struct fitted {
    double mean;
    [[nodiscard]] atl::prediction predict(const atl::space&, atl::reaction_view) const {
      return {mean, 1, 10};
    }
  };
  static constexpr bool gives_sd = true;
  [[nodiscard]] fitted fit(const atl::space&, const atl::observations& data, const atl::fit_context&) const {
    return {atl::summarize(data.outcomes()).mean};
  }
};

atl::screen screen_of_120() {
  return simulated::chemistry({6, 5, 4}, atl::encoding::descriptors, 4).screen(2);
}

atl::screen as_classes(atl::screen finished) {
  const double mean = atl::summarize(finished.rows.outcomes()).mean;
  finished.rows = finished.rows.transformed([&](atl::result& each) { each.outcome = each.outcome > mean; });
  return finished;
}

auto forest_plan(const atl::forest& sized = atl::forest({.trees = 20})) { return atl::strategy{sized}; }

}  // namespace

TEST_CASE("the AUC equals a count over all pairs, and the area under the ROC curve") {
  atl::random_engine random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const std::size_t count = 1 + random.below(40), classes = trial % 2 == 0 ? 2 : 7;
    const doubles observed = whole_numbers(count, classes, random);
    const doubles scores = whole_numbers(count, 1 + random.below(20), random);
    const auto expected = auc_by_pairs(observed, scores);
    REQUIRE(atl::auc(observed, scores) == expected);
    if (classes != 2 || !expected) continue;
    const auto curve = atl::roc_curve(observed, scores);
    double area = 0;
    for (std::size_t i = 1; i < curve.size(); ++i) {
      area += (curve[i].false_positives - curve[i - 1].false_positives) *
              (curve[i].true_positives + curve[i - 1].true_positives) / 2;
    }
    REQUIRE(area == Approx(*expected).margin(1e-12));
    REQUIRE(curve.size() == std::set(scores.begin(), scores.end()).size() + 1);
  }
}

TEST_CASE("the metrics give the values worked out by hand") {
  const doubles observed{1, 2, 3, 6}, predicted{2, 2, 2, 4};
  CHECK(atl::rmse(observed, predicted) == Approx(std::sqrt(1.5)));
  CHECK(*atl::r_squared(observed, predicted) == Approx(1 - 6.0 / 14));
  CHECK_FALSE(atl::r_squared(doubles{0.1, 0.1, 0.1}, doubles{1, 2, 3}));
  const std::vector<atl::prediction> doubtful{{2, 0, 0.5}, {2, 0, 0}, {2, 0, 0.4}, {4, 9, 0.9}};
  CHECK(atl::coverage(observed, doubtful) == 0.5);

  const auto bins = atl::calibration(observed, predicted, 4);
  REQUIRE(bins.size() == 2);
  CHECK(std::tuple(bins[0].count, bins[0].predicted, bins[0].observed) == std::tuple(3U, 2.0, 2.0));
  CHECK(std::tuple(bins[1].count, bins[1].predicted, bins[1].observed) == std::tuple(1U, 4.0, 6.0));

  CHECK_THROWS_AS(atl::rmse(observed, doubles{1}), atl::input_error);
  CHECK_THROWS_AS(atl::auc(observed, doubles{1, 2, 3, NAN}), atl::input_error);
  CHECK_THROWS_AS(atl::roc_curve(observed, predicted), atl::input_error);
}

TEST_CASE("stratified folds share out the rows and classes, and keep replicates together") {
  atl::observations rows = as_classes(screen_of_120()).rows;
  const auto folds = atl::stratified_folds(rows, 7, 3);
  std::multiset<std::size_t> all;
  doubles hits;
  for (const auto& fold : folds) {
    all.insert(fold.begin(), fold.end());
    CHECK((fold.size() == 17 || fold.size() == 18));
    hits.push_back(static_cast<double>(std::ranges::count(rows.select(fold).outcomes(), 1)));
  }
  CHECK(all.size() == 120);
  CHECK(std::set(all.begin(), all.end()).size() == 120);
  CHECK(std::ranges::max(hits) - std::ranges::min(hits) <= 1);
  CHECK(folds != atl::stratified_folds(rows, 7, 4));

  const atl::observations first = rows;
  for (std::size_t row = 0; row < 120; ++row) rows.add(first.reactions()[row], {.outcome = 0.5});
  for (const auto& fold : atl::stratified_folds(rows, 7)) {
    for (const std::size_t row : fold) REQUIRE(std::ranges::count(fold, (row + 120) % 240) == 1);
  }
  CHECK_THROWS_WITH(atl::stratified_folds(rows, 121), mentions("120 different reactions"));
}

TEST_CASE("cross-validation predicts each fold from the other rows alone") {
  atl::screen finished = screen_of_120();
  finished.minimize = GENERATE(false, true);
  const auto folds = atl::leave_one_level_out(finished.rows, 1);
  REQUIRE(folds.size() == 5);
  const auto found = atl::cross_validate(finished, atl::strategy{mean_learner{}}, folds);
  for (atl::level held = 0; held < 5; ++held) {
    doubles others;
    for (std::size_t row = 0; row < 120; ++row) {
      if (finished.rows.reactions()[row][1] != held) others.push_back(finished.rows[row].outcome);
    }
    CHECK(found.folds[held].predicted.at(23).mean == Approx(atl::summarize(others).mean));
  }
}

TEST_CASE("the RMSE of folds of one row is still a root of squares") {
  const atl::screen finished = screen_of_120();
  const auto found =
      atl::cross_validate(finished, atl::strategy{mean_learner{}}, atl::stratified_folds(finished.rows, 120));
  const auto all = found.pooled();
  CHECK(found.rmse().mean == Approx(atl::rmse(all.observed, atl::means_of(all.predicted))));
}

TEST_CASE("a grid search prefers the deep forest on interactions, at any thread count") {
  const atl::screen finished = screen_of_120();
  const auto plans = atl::sweep({.depths = {1, atl::unlimited, 2}, .trees = {20}}, forest_plan);
  const auto folds = atl::stratified_folds(finished.rows, 5);
  const auto found = atl::grid_search(finished, plans, folds, {.run = {.threads = 1}});
  CHECK(found.best == 1);
  CHECK(atl::cross_validate(finished, plans[1], folds, {.run = {.threads = 3}}).pooled().predicted ==
        found.trials[1].pooled().predicted);
}

TEST_CASE("the controls remove the signal or the features, and nothing else") {
  atl::screen finished = as_classes(screen_of_120());
  const atl::screen plain = atl::without_features(finished);
  CHECK(plain.factors[0].kind() == atl::encoding::one_hot);
  CHECK(plain.factors[0].level_name(5) == finished.factors[0].level_name(5));

  const auto area = [&] {
    return atl::cross_validate(finished, forest_plan(), atl::stratified_folds(finished.rows, 5)).auc()->mean;
  };
  CHECK(area() > 0.9);
  const atl::observations real = finished.rows;
  doubles areas;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    finished.rows = atl::shuffled_outcomes(real, seed);
    REQUIRE(std::ranges::is_permutation(finished.rows.outcomes(), real.outcomes()));
    areas.push_back(area());
  }
  CHECK(atl::summarize(areas).mean == Approx(0.5).margin(0.06));
}

TEST_CASE("the transfer matrix scores shared conditions only") {
  // Factor 0 is nested in the groups. Group b lacks a level of factor 1, and c has the opposite outcomes.
  const atl::screen whole = screen_of_120();
  atl::screen finished{whole.factors};
  std::vector<std::string> groups;
  for (const auto row : whole.rows.reactions()) {
    const char group = "aabbcd"[row[0]];
    if ((group == 'b' && row[1] == 4) || (group == 'd' && row[1] > 0)) continue;
    finished.rows.add(row, {.outcome = (row[2] < 2) != (group == 'c') ? 1.0 : 0.0});
    groups.emplace_back(1, group);
  }
  const auto table = atl::transfer_matrix(finished, groups, std::vector{forest_plan()}, {.repeats = 3});
  CHECK(table.matched == std::vector<std::size_t>{1, 2});
  CHECK(table.at("b", "a").rows == 32);
  CHECK(table.at("a", "c").rows == 20);
  CHECK(table.at("a", "a").rows == 8);
  CHECK(table.at("a", "b").auc->mean == 1);
  CHECK(table.at("a", "c").auc->mean == 0);
  CHECK(table.at("a", "d").auc->mean == 1);
  CHECK_FALSE(table.at("d", "a").auc);
  CHECK_THROWS_WITH(table.at("a", "e"), mentions("'e'"));
}

TEST_CASE("confidence intervals use Student's quantiles") {
  const auto [count, quantile] = GENERATE(
      table<std::size_t, double>({{2, 12.7062}, {6, 2.57058}, {7, 2.44691}, {20, 2.09302}, {1001, 1.96234}}));
  doubles values(count);
  std::iota(values.begin(), values.end(), 0.0);
  const auto found = atl::confidence_interval(values);
  CHECK((found.high - found.mean) / atl::summarize(values).sem == Approx(quantile).epsilon(1e-4));
  CHECK_FALSE(atl::confidence_interval(doubles{3}).excludes_zero());
}

TEST_CASE("compare pairs the strategies by their initial rows") {
  const auto [learning, blind] =
      atl::compare(screen_of_120(),
                   boost::hana::make_tuple(forest_plan(), atl::strategy{mean_learner{}, atl::random_picks{}}),
                   {.initial = 12, .batch = 6, .rounds = 3, .repeats = 10});
  const auto at_start = atl::paired_difference(learning, blind, &atl::round_score::best, 0);
  CHECK(learning.at(&atl::round_score::best, 0).sd > 0);
  CHECK(std::pair(at_start.low, at_start.high) == std::pair(0.0, 0.0));
  CHECK(atl::paired_difference(learning, blind, &atl::round_score::hits, 3).low > 0);
  CHECK_THROWS_AS(atl::paired_difference(learning, blind, &atl::round_score::hits, 4), atl::input_error);
}

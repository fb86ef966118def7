// Classes: their chances, the acquisitions on them, and the loop.

#include "catch.hpp"
#include "matrix_problems.hpp"
#include "mixed_screen.hpp"

#include <atl/ext/check.hpp>
#include <atl/ready.hpp>

namespace {

template <class L>
void check_classifier(const L& settings, double most_wrong) {
  const atl::classifier<L> learner(settings);
  const Eigen::MatrixXd x = matrices::uniform(160, 3, 1), unseen = matrices::uniform(400, 3, 2);
  Eigen::VectorXi labels = matrices::quadrants(x);
  const auto fitted = atl::fit(learner, x, labels, {.run = {.threads = 1}});
  const atl::class_predictions found = fitted.predict(unseen);
  CHECK(found.classes == std::vector{-3, 0, 7, 40});
  CHECK(matrices::share_wrong(found.label, matrices::quadrants(unseen)) < most_wrong);
  CHECK(found.chances.minCoeff() >= 0);
  CHECK(found.chances.rowwise().sum().isOnes(1e-6));
  CHECK(atl::fit(learner, x, labels, {.run = {.threads = 2}}).predict(unseen).chances == found.chances);
  std::stringstream file;
  atl::save(fitted, file);
  CHECK(atl::load_model<decltype(fitted)>(file).predict(unseen).chances == found.chances);

  labels.setConstant(5);
  const atl::class_predictions single = atl::fit(learner, x, labels).predict(unseen);
  CHECK((single.label.array() == 5).all());
  CHECK(single.chances == Eigen::MatrixXd::Ones(400, 1));
  labels[0] = 9;
  const atl::class_predictions rare = atl::fit(learner, x, labels).predict(x);
  CHECK(rare.classes == std::vector{5, 9});
  CHECK(rare.chances(0, 1) > rare.chances.col(1).mean());
}

template <class Strategy>
double wrong_after_loop(const Strategy& plan) {
  const Eigen::MatrixXd x = matrices::uniform(1000, 2, 3);
  const Eigen::VectorXi labels = matrices::quadrants(x);
  atl::row_loop loop(x, plan);
  // It starts from one class, so the others show up late.
  const Eigen::Index first = std::ranges::find(labels, 7) - labels.begin();
  loop.tell({first}, {7});
  for (int round = 0; round < 12; ++round) {
    const auto rows = loop.ask(8);
    loop.tell(rows, labels(rows));
  }
  CHECK_THROWS_WITH(loop.tell({0}, {2.5}), mentions("a class needs a whole number"));
  return matrices::share_wrong(loop.predict().label, labels);
}

}  // namespace

TEST_CASE("each learner tells classes apart, be there one, a rare one or several", "[classes]") {
  check_classifier(atl::forest(), 0.06);
  check_classifier(atl::stump_ensemble({.trees = 60}), 0.12);
  check_classifier(atl::gaussian_process(), 0.12);
  check_classifier(atl::mlp({.layers = {32}, .learning_rate = 0.02, .epochs = 150}), 0.15);
}

TEST_CASE("a leaf that holds several classes votes with their weighted shares", "[classes]") {
  const atl::classifier trees(atl::forest({.trees = 3, .bootstrap = false}));
  const auto fitted = atl::fit(trees, Eigen::Vector4d(0, 0, 0, 1), Eigen::Vector4i(0, 1, 2, 1),
                               {.weights = Eigen::Vector4d(1, 2, 5, 1)});
  CHECK(fitted.predict(Eigen::Vector2d(0, 1))
            .chances.isApprox(Eigen::MatrixXd{{0.125, 0.25, 0.625}, {0, 1, 0}}, 1e-6));
}

TEST_CASE("labels must be whole numbers, and few", "[classes]") {
  const atl::classifier trees(atl::forest({.trees = 1}));
  CHECK_THROWS_WITH(atl::fit(trees, Eigen::Vector2d(0, 1), Eigen::Vector2d(1, 0.5)),
                    mentions("label 1 is 0.5"));
  const Eigen::VectorXd all = Eigen::VectorXd::LinSpaced(1001, 0, 1000).array().round();
  CHECK_THROWS_WITH(atl::fit(trees, all, all), mentions("more than 1,000 classes"));
}

TEST_CASE("margin and entropy follow their formulas", "[classes]") {
  const std::array chances{0.2, 0.5, 0.0, 0.3};
  CHECK(atl::margin()(chances) == Approx(0.8));
  CHECK(atl::entropy()(chances) == Approx(-0.2 * std::log(0.2) - 0.5 * std::log(0.5) - 0.3 * std::log(0.3)));
}

TEST_CASE("picks along the borders beat random ones", "[classes]") {
  const atl::classifier trees{atl::forest()};
  const double by_chance = wrong_after_loop(atl::strategy{trees, atl::random_picks()});
  CHECK(wrong_after_loop(atl::strategy{trees}) < by_chance / 2);
  CHECK(wrong_after_loop(atl::ready::classes()) < by_chance);
}

TEST_CASE("the strategies for classes keep the rules of policies", "[classes]") {
  CHECK(atl::check_strategy(atl::ready::classes()).empty());
  static_assert(!atl::composable<atl::forest, atl::margin>);
  static_assert(atl::composable<atl::classifier<atl::mlp>, atl::entropy>);
}

TEST_CASE("declared classes admit only their positions", "[classes]") {
  const atl::outcome phase{.name = "phase", .classes = {"gel", "liquid"}};
  atl::campaign loop(atl::product_space(mixed::factors()), atl::ready::classes(), {.outcome = phase});
  CHECK_THROWS_WITH(loop.tell({{0, 0, 0}}, {2.0}),
                    mentions("the phase 2 is not the position of one of its 2 classes"));
  CHECK_THROWS_WITH(atl::campaign(loop.space(), atl::shim::growth(), {.outcome = phase}),
                    mentions("is a classifier"));
  CHECK_THROWS_WITH(atl::campaign(loop.space(), atl::ready::classes(), {.minimize = true}),
                    mentions("no direction"));
  CHECK_THROWS_WITH((atl::outcome{.classes = {"a", "b", "a"}}.validate()), mentions("'a' stands twice"));
  CHECK_THROWS_WITH((atl::outcome{.minimize = true, .classes = {"a", "b"}}.validate()),
                    mentions("no direction"));
}

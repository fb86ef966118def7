// What is presumed of an outcome, and what a declaration changes.

#include "catch.hpp"

#include <atl/any/by_goal.hpp>
#include <atl/campaign.hpp>
#include <atl/space/matrix_space.hpp>

namespace {

atl::outcome proposed(const std::vector<double>& values, const atl::outcome& declared = {}) {
  atl::observations results;
  for (const double value : values) results.add(atl::reaction{0}, {.outcome = value});
  return atl::propose(declared, results);
}

// A campaign that has measured `line(x)` three times at each x up to 10, and can be asked up to 20.
atl::campaign<atl::any_strategy> line_campaign(auto line, const atl::outcome& declared = {}) {
  std::vector<double> steps(21);
  std::iota(steps.begin(), steps.end(), 0.0);
  const atl::product_space where{atl::factor::numeric("x", steps),
                                 atl::factor::one_hot("k", {"a", "b", "c"})};
  atl::campaign loop(where, atl::ready::for_goal(atl::goal::hits), {.outcome = declared});
  for (const auto row : atl::pool(where).all()) {
    if (row[0] <= 10) loop.tell(atl::reaction_list{{row[0], row[1]}}, {line(static_cast<double>(row[0]))});
  }
  return loop;
}

atl::prediction at_14(const atl::campaign<atl::any_strategy>& loop) {
  return loop.predict(atl::reaction_list{{14, 0}})[0];
}

}  // namespace

TEST_CASE("a limit is presumed only at 0, and only on evidence", "[outcome]") {
  const atl::outcome_range open;
  CHECK(proposed({20, 30, 40, 40, 40, 40}).range == open);
  CHECK(proposed({5, 5, 5, 5, 30, 40}).range == open);
  CHECK(proposed({1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21}).range == open);
  CHECK(proposed({0, 0, 0, -4, 12, 30}).range == open);
  CHECK(proposed({0, 0, 0, 0}).range == open);
  CHECK(proposed({0, 0, 0, 4, 12, 30}).range == atl::outcome_range{.low = 0});
  CHECK(proposed({0.3, 0.1, 0.9, 4, 12, 60}).range == atl::outcome_range{.low = 0});
  CHECK(proposed({0, 0, 0, -4, -12, -30}).range == atl::outcome_range{.high = 0});
  CHECK(proposed({0, 0, 0, 4, 12, 30}).presumed.range);
  CHECK(proposed({0, 0, 0, 4, 12, 30}, {.range = {-100, 100}}).range == atl::outcome_range{-100, 100});
}

TEST_CASE("0/1 is presumed from three ones, and never against a declaration", "[outcome]") {
  CHECK_FALSE(proposed({0, 0, 1, 0, 0, 0}).is_binary());
  CHECK(proposed({0, 1, 1, 0, 1, 0}).is_binary());
  CHECK_FALSE(proposed({0, 1, 1, 0, 1, 0}, {.range = {0, 100}}).is_binary());
  CHECK_FALSE(proposed({0, 1, 1, 0, 1, 0}, {.binary = false}).is_binary());
  CHECK(proposed({0, 0}, {.binary = true}).range == atl::outcome_range{0, 1});
}

TEST_CASE("a log scale is presumed for many decades, but not for yields with traces", "[outcome]") {
  const std::vector<double> potencies{0.002, 0.01, 0.04, 0.3, 1.1, 2, 40, 900, 2500};
  CHECK(proposed(potencies, {.minimize = true}).is_log());
  CHECK(proposed(potencies).is_log());
  CHECK_FALSE(proposed(potencies, {.minimize = true, .log = false}).is_log());
  CHECK_FALSE(proposed({0.01, 0.02, 0.05, 0.1, 0.2, 3, 40, 85, 92}).is_log());
  CHECK_FALSE(proposed({0.001, 11, 12, 15, 20, 22, 40, 85, 92}, {.minimize = true}).is_log());
}

TEST_CASE("ties at either end of the results do not stop a trend", "[outcome]") {
  const auto rising = at_14(line_campaign([](double x) { return 20 + 2 * x; }));
  CHECK(rising.mean > 44);
  CHECK(rising.mean + 2 * rising.uncertainty > 48);
  const auto falling = at_14(line_campaign([](double x) { return 21 - 2 * x; }));
  CHECK(falling.mean < -3);
  CHECK(falling.mean - 2 * falling.uncertainty < -7);
}

TEST_CASE("only a declared limit makes a prediction more certain", "[outcome]") {
  const auto down_to_zero = [](double x) { return 20 - 2 * x; };
  const auto free = at_14(line_campaign([&](double x) { return 100 + down_to_zero(x); }));
  CHECK(at_14(line_campaign(down_to_zero)).uncertainty > 0.9 * free.uncertainty);
  CHECK(at_14(line_campaign(down_to_zero, {.range = {0, 100}})).uncertainty < 0.5 * free.uncertainty);
}

TEST_CASE("predictions stay in the declared range, which results may pass by a little", "[outcome]") {
  const double sign = GENERATE(1, -1);
  auto loop = line_campaign([&](double x) { return sign * (10 * x + 3); },
                            {.name = "ee", .minimize = sign < 0, .range = {-100, 100}});
  CHECK(sign * at_14(loop).mean == Approx(99).margin(1));
  CHECK_THROWS_WITH(loop.tell({{3, 1}}, {850.0}),
                    "3, b: the ee 850 is far outside its declared range of -100 to 100");
  CHECK_THROWS_WITH(loop.correct(atl::reaction{0, 0}, sign * 3, 850), mentions("far outside"));
  CHECK(loop.results().size() == 33);
}

TEST_CASE("a log outcome is learnt by its ratios", "[outcome]") {
  auto loop =
      line_campaign([](double x) { return std::pow(10, 3 - x / 2); }, {.name = "IC50", .minimize = true});
  REQUIRE(loop.outcome().is_log());
  const auto found = loop.predict(atl::reaction_list{{8, 0}, {11, 0}});
  CHECK(found[0].mean == Approx(0.1).epsilon(0.1));
  CHECK(found[1].mean < 0.007);
  CHECK(loop.outcome().interval(found[1]).low > 0);
  CHECK_THROWS_WITH(line_campaign([](double x) { return x; }, {.log = true}), mentions("0 is not above 0"));
  CHECK_THROWS_WITH(line_campaign([](double x) { return x; }, {.range = {9, 1}}), mentions("range must run"));
}

TEST_CASE("a result that is only a bound does not hold a trend back", "[outcome]") {
  const auto after = [](std::int8_t side) {
    auto loop = line_campaign([](double x) { return 20 + 2 * x; });
    atl::observations bounds;
    for (const atl::level k : {0U, 1U, 2U}) bounds.add(atl::reaction{14, k}, {.outcome = 30, .side = side});
    loop.tell(bounds);
    return at_14(loop).mean;
  };
  CHECK(after(0) < 33);
  CHECK(after(1) > 40);
}

TEST_CASE("a process sees every column of a gridded matrix", "[process]") {
  const Eigen::MatrixXd grid = Eigen::MatrixXd::NullaryExpr(
      46'656, 6,
      [](Eigen::Index row, Eigen::Index column) { return row / std::lround(std::pow(6, column)) % 6; });
  const atl::matrix_space where(grid);
  atl::observations data;
  for (const auto row : atl::pool(where).sample(100, 1)) data.add(row, {.outcome = grid(row[0], 0)});
  const auto rows = atl::pool(where).sample(200, 2);
  const auto found = atl::predict(atl::gaussian_process().fit(where, data, {}), where, rows);
  double squares = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) squares += std::pow(found[i].mean - grid(rows[i][0], 0), 2);
  CHECK(std::sqrt(squares / 200) < 0.4);
}

TEST_CASE("a model refuses other features than it was fitted on", "[process]") {
  atl::random_engine random(1);
  const Eigen::MatrixXd all = Eigen::MatrixXd::NullaryExpr(60, 3, [&] { return random.uniform(); });
  const atl::matrix_space known(all.topRows(30));
  atl::observations data;
  for (const auto row : atl::pool(known).all()) data.add(row, {.outcome = all(row[0], 1)});
  const auto ask = [](const auto& fitted, const Eigen::MatrixXd& matrix) {
    return atl::predict(fitted, atl::matrix_space(matrix), atl::reaction_list{{5}})[0].mean;
  };
  const auto process = atl::gaussian_process().fit(known, data, {});
  const auto trees = atl::forest({.trees = 5}).fit(known, data, {});
  CHECK(ask(process, all) == Approx(all(5, 1)).margin(0.05));
  CHECK_THROWS_WITH(ask(process, all.bottomRows(30)), mentions("does not have the levels"));
  CHECK_THROWS_WITH(ask(process, all.topRows(10)), mentions("does not have the levels"));
  CHECK_THROWS_WITH(ask(process, all.leftCols(2)),
                    "factor 'row' has 2 columns, but the model was fitted on 3 columns");
  CHECK_THROWS_WITH(ask(trees, all.leftCols(2)), mentions("fitted on 3 columns"));
  CHECK(ask(atl::basic_gaussian_process<double, double>().fit(known, data, {}), all) ==
        Approx(ask(process, all)).margin(1e-3));
}

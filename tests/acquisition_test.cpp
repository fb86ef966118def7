// Seeded draws, and the acquisitions that need them or the best outcome.

#include "catch.hpp"
#include "matrix_problems.hpp"

#include <atl/any/acquisition.hpp>
#include <atl/ext/check.hpp>
#include <atl/ready/row_loop.hpp>

TEST_CASE("each candidate has its own normal draw") {
  const atl::acquisition_context context{.seed = 1}, other{.seed = 2};
  constexpr atl::level count = 20'000;
  Eigen::ArrayXd draws(count), others(count);
  for (atl::level row = 0; row < count; ++row) {
    draws[row] = (atl::thompson{.spread = 0.5}(3, 4, context, {&row, 1}) - 3) / 2;
    others[row] = other.normal({&row, 1});
  }
  // Each margin is about four standard errors.
  CHECK(draws.mean() == Approx(0).margin(0.03));
  CHECK(draws.square().mean() == Approx(1).margin(0.04));
  CHECK((draws > 1).cast<double>().mean() == Approx(0.1587).margin(0.01));
  CHECK((draws * others).mean() == Approx(0).margin(0.03));
  const atl::reaction row{7};
  CHECK(atl::acquire(atl::any_acquisition{atl::thompson{}}, 0, 1, context, row) == Approx(draws[7]));
}

TEST_CASE("Thompson's draws follow the seed and change from plate to plate") {
  const Eigen::MatrixXd x = matrices::uniform(5000, 2, 1);
  const atl::strategy plan{atl::forest({.trees = 10}), atl::thompson{}};
  atl::row_loop loop(x, plan);
  const auto rows = loop.ask(30);
  loop.tell(rows, Eigen::VectorXd(matrices::smooth(x)(rows)));
  const auto picks = [&](atl::batch_number number, unsigned threads) {
    return loop.campaign().preview(10, {.number = number, .run = {.threads = threads}}).reactions;
  };
  CHECK(picks(2, 1) == picks(2, 2));
  CHECK_FALSE(picks(2, 1) == picks(3, 1));
  // With no spread it is greedy, so the draws are what trades value for exploration.
  atl::row_loop certain(x, atl::strategy{atl::forest({.trees = 10}), atl::thompson{0}});
  certain.tell(rows, Eigen::VectorXd(matrices::smooth(x)(rows)));
  CHECK(matrices::smooth(x)(certain.ask(10)).mean() > matrices::smooth(x)(picks(2, 1).column(0)).mean());
  CHECK(atl::check_strategy(plan).empty());
  CHECK_THROWS_WITH(atl::strategy{atl::thompson{-1}}, mentions("spread must be"));
}

TEST_CASE("the probability of improvement is the normal tail") {
  const atl::probability_of_improvement chance;
  CHECK(chance(3, 2, {5}) == Approx(0.158655));
  CHECK(chance(6, 0, {5}) == 1);
  CHECK(chance(4, 0, {5}) > chance(3, 0, {5}));
  CHECK(chance(4, 1e-9, {5}) < chance(-20, 1, {5}));
  CHECK(chance(3, 2, {}) == 3);
}

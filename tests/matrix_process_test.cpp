// The Gaussian process on a matrix: a length scale per column, and noise down to 0.

#include "catch.hpp"
#include "matrix_problems.hpp"

#include <atl/ready/by_goal.hpp>
#include <atl/ready/fit.hpp>
#include <atl/ready/row_loop.hpp>

namespace {

const atl::process_kernel& kernel_in(const atl::fit_result<atl::gaussian_process>& fitted) {
  return fitted.fitted().state()->kernel;
}

double noise_in(const atl::fit_result<atl::gaussian_process>& fitted) {
  return std::sqrt(kernel_in(fitted).noise) * fitted.fitted().state()->link.scale;
}

}  // namespace

TEST_CASE("a process finds the columns that matter, whatever their units", "[process]") {
  const Eigen::MatrixXd x = matrices::uniform(60, 20, 1), unseen = matrices::uniform(300, 20, 2);
  const Eigen::VectorXd units = (20 * matrices::uniform(20, 1, 3).array() - 10).exp();
  const auto error = [&](const auto& fitted) {
    return matrices::rmse(fitted.predict(unseen * units.asDiagonal()).mean, matrices::smooth(unseen));
  };
  const auto fitted = atl::fit(atl::gaussian_process(), x * units.asDiagonal(), matrices::smooth(x));
  CHECK(error(fitted) < 0.003);
  const auto& relevance = kernel_in(fitted).factors[0].relevance;
  CHECK(*std::max_element(relevance.begin() + 2, relevance.end()) < 0.01 * relevance[1]);
  CHECK(error(atl::fit(atl::gaussian_process({.per_column = false}), x * units.asDiagonal(),
                       matrices::smooth(x))) > 0.2);
}

TEST_CASE("a process learns the noise, unless it is set", "[process]") {
  const Eigen::MatrixXd x = matrices::uniform(150, 3, 1), unseen = matrices::uniform(1000, 3, 2);
  const Eigen::VectorXd y = matrices::smooth(x) + 0.1 * matrices::noise(150, 3);
  CHECK(noise_in(atl::fit(atl::gaussian_process(), x, matrices::smooth(x))) < 1e-4);
  const auto noisy = atl::fit(atl::gaussian_process(), x, y);
  CHECK(noise_in(noisy) == Approx(0.1).epsilon(0.2));
  const auto found = noisy.predict(unseen);
  const Eigen::ArrayXd misses = matrices::smooth(unseen) + 0.1 * matrices::noise(1000, 4) - found.mean;
  CHECK((misses.abs() < 2 * found.uncertainty.array()).cast<double>().mean() == Approx(0.95).margin(0.04));

  CHECK(noise_in(atl::fit(atl::gaussian_process({.noise = 0.3}), x, y)) == Approx(0.3));
  CHECK(noise_in(atl::fit(atl::gaussian_process({.per_column = false, .noise = 0.3}), x, y)) == Approx(0.3));
  CHECK(matrices::rmse(atl::fit(atl::gaussian_process({.noise = 0}), x, y).predict(x).mean, y) < 1e-4);
  CHECK_THROWS_WITH(atl::gaussian_process({.noise = -1}), mentions("noise must be"));
}

TEST_CASE("a process learns how smooth the function is, unless that is set", "[process]") {
  const Eigen::MatrixXd x = matrices::uniform(60, 2, 1), unseen = matrices::uniform(300, 2, 2);
  const auto kinked = [](const Eigen::MatrixXd& at) -> Eigen::VectorXd {
    return (at.col(0).array() - 0.4).abs() + at.col(1).array();
  };
  const auto error = [&](atl::kernel_shape shape, auto f) {
    return matrices::rmse(atl::fit(atl::gaussian_process({.kernel = shape}), x, f(x)).predict(unseen).mean,
                          f(unseen));
  };
  using enum atl::kernel_shape;
  CHECK(error(automatic, matrices::smooth) < 0.1 * error(matern, matrices::smooth));
  CHECK(error(automatic, kinked) < error(rbf, kinked));
}

TEST_CASE("a process copes with awkward matrices", "[process]") {
  const Eigen::MatrixXd some = matrices::uniform(12, 3, 1);
  const auto check = [&](const Eigen::MatrixXd& x, const Eigen::VectorXd& y, double most_error) {
    const auto fitted = atl::fit(atl::gaussian_process(), x, y);
    CHECK(matrices::rmse(fitted.predict(x).mean, y) <= most_error);
    const auto found = fitted.predict(matrices::uniform(20, x.cols(), 2));
    CHECK((found.mean + found.sd + found.uncertainty).allFinite());
  };
  check(some.topRows(1), some.col(0).head(1), 1e-6);
  check(some, Eigen::VectorXd::Constant(12, 4), 1e-6);
  check(Eigen::MatrixXd::Ones(12, 3), some.col(0), 0.5);
  check(some.replicate(5, 1), matrices::smooth(some).replicate(5, 1), 1e-4);
  check(some, 1e20 * some.col(0), 1e17);
  check(matrices::uniform(12, 300, 3), some.col(0), 0.5);
}

TEST_CASE("a process on many rows is tuned on few, and stays accurate through a basis", "[process]") {
  const Eigen::MatrixXd x = matrices::uniform(450, 4, 1), unseen = matrices::uniform(200, 4, 2);
  const auto fit_on = [&](const atl::process_options& options, unsigned threads) {
    return atl::fit(atl::gaussian_process(options), x, matrices::smooth(x), {.run = {.threads = threads}})
        .predict(unseen)
        .mean;
  };
  const Eigen::VectorXd exact = fit_on({}, 1);
  CHECK(matrices::rmse(exact, matrices::smooth(unseen)) < 1e-4);
  CHECK(fit_on({}, 2) == exact);
  CHECK(matrices::rmse(fit_on({.exact_rows = 100, .basis_rows = 100}, 1), matrices::smooth(unseen)) < 1e-3);
}

TEST_CASE("an earlier matrix of results guides a process", "[process]") {
  const Eigen::MatrixXd x = matrices::uniform(200, 3, 1);
  const Eigen::VectorXd y = matrices::smooth(x);
  atl::campaign loop(atl::matrix_space(x), atl::ready::hits());
  atl::observations earlier;
  for (atl::level row = 0; row < 50; ++row) earlier.add({&row, 1}, {3 * y[row] + 20});
  loop.transfer_from(earlier);
  const atl::plate plate = loop.ask(5);
  const Eigen::VectorXd found = y(plate.reactions.column(0));
  CHECK(found.mean() > 0.8);
  loop.tell(plate, found);
  CHECK(loop.model()->source_effects().size() == 1);
}

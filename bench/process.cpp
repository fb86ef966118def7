// The Gaussian process: fits and scans, and `auto` on large problems.

#include <atl/campaign.hpp>
#include <atl/ready/by_goal.hpp>
#include <atl/ready/fit.hpp>

#include <optional>

#include "problems.hpp"

namespace {

using atl::encoding;

void share_process_problem(const bench::problem& given) {
  bench::trial::share("train", given.space, given.train);
  bench::trial::share("test", given.space, given.test);
}

bench::row fit_process(const std::string& name, const bench::problem_maker& make) {
  return {"Fit " + name, [=](bench::trial& trial) {
            const bench::problem given = make();
            share_process_problem(given);
            std::optional<atl::process_model<>> model;
            trial.time(
                [&] { model = atl::gaussian_process().fit(given.space, given.train, {.run = trial.run()}); });
            trial.error(bench::rmse(*model, given.space, given.test));
          }};
}

// Standard test functions, on the unit cube.
using test_function = double (*)(const Eigen::RowVectorXd&);

double branin(const Eigen::RowVectorXd& u) {
  using std::numbers::pi;
  const double a = 15 * u[0] - 5, b = 15 * u[1];
  return std::pow(b - 5.1 / (4 * pi * pi) * a * a + 5 / pi * a - 6, 2) +
         10 * (1 - 1 / (8 * pi)) * std::cos(a) + 10;
}

double borehole(const Eigen::RowVectorXd& u) {
  const auto at = [&](Eigen::Index c, double low, double high) { return low + u[c] * (high - low); };
  const double radius = at(0, 0.05, 0.15), reach = std::log(at(1, 100, 50'000) / radius);
  const double upper = at(2, 63'070, 115'600), head = at(3, 990, 1110) - at(5, 700, 820);
  const double shaft = 2 * at(6, 1120, 1680) * upper / (reach * radius * radius * at(7, 9855, 12'045));
  return 2 * std::numbers::pi * upper * head / (reach * (1 + shaft + upper / at(4, 63.1, 116)));
}

// `atl::fit` on sets of 60 random points. The error is the geometric mean of their RMSEs, without the noise.
bench::row regress(const std::string& name, test_function f, Eigen::Index columns, double noise = 0) {
  const auto body = [=](bench::trial& trial) {
    constexpr Eigen::Index sets = 16, size = 60, known = sets * size, unseen = bench::test_rows;
    atl::random_engine random(1);
    // The peers get floats, so both sides do.
    const Eigen::MatrixXf x = Eigen::MatrixXf::NullaryExpr(
        known + unseen, columns, [&] { return static_cast<float>(random.uniform()); });
    Eigen::VectorXf y(x.rows());
    for (Eigen::Index i = 0; i < y.size(); ++i)
      y[i] = static_cast<float>(f(x.row(i).cast<double>()) + (i < known ? noise * random.normal() : 0));
    using atl::detail::row_values;
    trial.share("sets", sets);
    trial.share("train_x", row_values(x.topRows(known)), static_cast<std::size_t>(columns));
    trial.share("train_y", row_values(y.head(known)), 1);
    trial.share("test_x", row_values(x.bottomRows(unseen)), static_cast<std::size_t>(columns));
    trial.share("test_y", row_values(y.tail(unseen)), 1);
    std::vector<atl::fit_result<atl::gaussian_process>> models;
    trial.time([&] {
      models.clear();
      for (Eigen::Index first = 0; first < known; first += size)
        models.push_back(atl::fit(atl::gaussian_process{}, x.middleRows(first, size), y.segment(first, size),
                                  {.run = trial.run()}));
    });
    double logs = 0;
    for (const auto& model : models) {
      const Eigen::VectorXd misses =
          model.predict(x.bottomRows(unseen), trial.run()).mean - y.tail(unseen).cast<double>();
      logs += std::log(misses.norm() / std::sqrt(unseen));
    }
    trial.items(sets);
    trial.error(std::exp(logs / sets));
  };
  return {"Regress " + name, body, "fit"};
}

// What each step of a fit does to its kernel matrix: the inverse of the Cholesky factor.
bench::row whiten(Eigen::Index size, bool by_eigen) {
  const std::string name = "Whiten " + std::to_string(size) + " results";
  const auto body = [=](bench::trial& trial) {
    const Eigen::MatrixXf points = Eigen::MatrixXf::Random(size, size);
    const Eigen::MatrixXf kernel = points * points.transpose() + Eigen::MatrixXf::Identity(size, size);
    Eigen::MatrixXf whitening;
    trial.time([&] {
      if (!by_eigen) return void(whitening = atl::detail::whitening_of(kernel, trial.run()));
      whitening.setIdentity(size, size);
      kernel.llt().matrixL().solveInPlace(whitening);
    });
  };
  const std::string peer = name + " with Eigen's LLT";
  return {.name = by_eigen ? peer : name, .body = body, .against = by_eigen ? "" : peer};
}

bench::row scan_process(const std::string& name, const bench::problem_maker& make) {
  const auto body = [=](bench::trial& trial) {
    const bench::problem given = make();
    share_process_problem(given);
    bench::trial::share("scan", given.space, bench::first_candidates(given.space, 5000));
    const auto model = atl::gaussian_process().fit(given.space, given.train, {});
    const atl::pool candidates(given.space);
    trial.time([&] {
      atl::scan_best(model, atl::ucb{}, {.candidates = candidates, .count = 96, .run = trial.run()});
    });
    trial.items(static_cast<double>(candidates.extent()));
    trial.flops(static_cast<double>(candidates.extent() * given.train.size() * given.train.size()));
    trial.error(bench::rmse(model, given.space, given.test));
  };
  return {"Scan " + name, body, "candidate"};
}

}  // namespace

std::vector<bench::row> bench::rows() {
  const auto described = screen({20, 15, 12, 8, 4}, encoding::descriptors, 15, 500);
  const auto library = screen({60'000}, encoding::fingerprints, 2048, 500);
  const auto plain = matrix(100'000, 20, 500);
  const auto large = screen({30, 20, 12, 8}, encoding::descriptors, 10, 2000);
  const auto scan_product = scan_process("115,200 of 75 descriptors, 500 results", described);
  const auto fit_large = fit_process("40 descriptors, 2,000 results", large);
  return {
      regress("Branin", branin, 2),
      regress("Branin in 20 columns", branin, 20),
      regress("the borehole function", borehole, 8),
      regress("Friedman's function in 10 columns, with noise", bench::friedman<Eigen::RowVectorXd>, 10, 1),
      fit_process("75 descriptors, 50 results", screen({20, 15, 12, 8, 4}, encoding::descriptors, 15, 50)),
      fit_process("75 descriptors, 500 results", described),
      fit_process("2048 bits, 500 results", library),
      fit_process("a plain matrix, 500 results", plain),
      fit_large,
      on_two_threads(fit_large),
      whiten(200, true),
      whiten(200, false),
      whiten(1000, true),
      whiten(1000, false),
      scan_product,
      on_two_threads(scan_product),
      scan_process("60,000 of 2048 bits, 500 results", library),
      scan_process("a plain matrix of 100,000, 500 results", plain)};
}

// The Gaussian process: fits and scans, and `auto` on large problems.

#include <atl/campaign.hpp>
#include <atl/ready/by_goal.hpp>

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

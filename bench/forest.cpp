// Forests and stumps: fits and scans on each kind of space, and the exact search of a huge one.

#include <atl/acquisition/simple.hpp>
#include <atl/batch/top_k.hpp>
#include <atl/learner/forest.hpp>

#include <optional>

#include "problems.hpp"

namespace {

using atl::encoding;
using bench::problem;
using bench::problem_maker;

void share_problem(const problem& given, const atl::forest_options& options) {
  bench::trial::share("train", given.space, given.train);
  bench::trial::share("test", given.space, given.test);
  bench::trial::share("trees", static_cast<double>(options.trees));
  bench::trial::share("depth",
                      options.max_depth == atl::unlimited ? 0 : static_cast<double>(options.max_depth));
  bench::trial::share("extra_trees", options.extra_trees ? 1 : 0);
}

bench::row fit(const std::string& name, const problem_maker& make, const atl::forest_options& options = {}) {
  return {
      "Fit " + name, [=](bench::trial& trial) {
        const problem given = make();
        share_problem(given, options);
        std::optional<atl::forest_model> model;
        trial.time([&] { model = atl::forest(options).fit(given.space, given.train, {.run = trial.run()}); });
        trial.error(bench::rmse(*model, given.space, given.test));
      }};
}

// The 96 best by mean and variance, tables and all.
bench::row scan(const std::string& name, const problem_maker& make, const atl::forest_options& options = {}) {
  const auto body = [=](bench::trial& trial) {
    const problem given = make();
    share_problem(given, options);
    trial.share("scan", given.space, bench::first_candidates(given.space, 20'000));
    const auto model = atl::forest(options).fit(given.space, given.train, {});
    const atl::pool candidates(given.space);
    trial.time([&] {
      atl::scan_best(model, atl::ucb{}, {.candidates = candidates, .count = 96, .run = trial.run()});
    });
    trial.items(static_cast<double>(candidates.extent() * options.trees));
    trial.error(bench::rmse(model, given.space, given.test));
  };
  return {"Scan " + name, body, "candidate and tree"};
}

bench::row search(const std::string& name, const problem_maker& make,
                  const atl::forest_options& options = {}) {
  return {"Exact top 96 of " + name, [=](bench::trial& trial) {
            const problem given = make();
            const auto model = atl::forest(options).fit(given.space, given.train, {});
            const atl::pool candidates(given.space, given.train.reactions());
            const atl::batch_request request{.candidates = candidates, .count = 96, .run = trial.run()};
            trial.time([&] {
              if (!atl::top_k().select(model, atl::greedy{}, request).proven)
                throw std::runtime_error("the search ran out of budget");
            });
          }};
}

}  // namespace

std::vector<bench::row> bench::rows() {
  const std::vector<std::size_t> five{40, 30, 24, 12, 32};
  const auto small = screen(five, encoding::descriptors, 15, 1000);
  const auto large = screen(five, encoding::descriptors, 15, 20'000);
  const auto suzuki = screen({15, 12, 8, 4}, encoding::descriptors, 18, 1000);
  const auto library = screen({50'000}, encoding::fingerprints, 2048, 2000);
  const auto plain = matrix(200'000, 20, 10'000);
  const auto huge = screen({50, 50, 40, 40, 30, 10, 5}, encoding::descriptors, 10, 1000);
  const atl::forest_options stumps{.max_depth = 1};
  // The peers take minutes for 100 trees on the larger sets.
  const atl::forest_options fewer{.trees = 30};
  return {fit("1,000 rows, 5 factors", small),
          fit("20,000 rows, 5 factors, 30 trees", large, fewer),
          fit("1,000 rows, extra trees", small, {.extra_trees = true}),
          fit("1,000 rows, stumps", small, stumps),
          fit("2,000 fingerprints, 30 trees", library, fewer),
          fit("a 10,000 x 20 matrix, 30 trees", plain, fewer),
          scan("40 x 30 x 24 x 12 x 32", small),
          scan("suzuki's shape", suzuki),
          scan("stumps", small, stumps),
          scan("fingerprints, 30 trees", library, fewer),
          scan("a matrix, 30 trees", plain, fewer),
          search("6e9", huge),
          search("6e9, stumps", huge, stumps),
          on_two_threads(fit("20,000 rows, 5 factors, 30 trees", large, fewer)),
          on_two_threads(scan("40 x 30 x 24 x 12 x 32", small)),
          on_two_threads(search("6e9", huge))};
}

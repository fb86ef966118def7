// Forests and stumps: fits and scans on each kind of space, and the exact search of a huge one.

#include <atl/acquisition/simple.hpp>
#include <atl/batch/top_k.hpp>
#include <atl/learner/forest.hpp>

#include <benchmark/benchmark.h>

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
    // A lookup, a difference, its conversion, and two sums: what any method must do per candidate and tree.
    if (options.max_depth > 1)
      trial.lane_operations(5 * static_cast<double>(candidates.extent() * options.trees));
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

// The kernel that takes the largest share of a fit: a comparison and two sums for each pair of levels.
void split_kernel(bench::trial& trial) {
  namespace simd = atl::detail::simd;
  constexpr std::size_t levels = 16;
  constexpr std::size_t vectors = 256;
  atl::random_engine random(1);
  std::vector<float> values(vectors * levels * simd::lanes);
  for (float& value : values) value = static_cast<float>(random.uniform());
  std::vector<atl::detail::weight_and_sum> sums(levels);
  for (auto& sum : sums)
    sum = atl::detail::weight_and_sum{1.0F / levels, static_cast<float>(random.uniform())};
  trial.time([&] {
    for (std::size_t v = 0; v < vectors; ++v) {
      const auto row = [&](std::size_t i) { return simd::load(&values[(v * levels + i) * simd::lanes]); };
      benchmark::DoNotOptimize(atl::detail::splits_by_pairs(sums, row));
    }
  });
  trial.items(vectors * simd::lanes);
  trial.lane_operations(3 * levels * levels * vectors * simd::lanes);
}

}  // namespace

std::vector<bench::row> bench::rows() {
  const std::vector<std::size_t> five{40, 30, 24, 12, 32};
  const auto small = screen(five, encoding::descriptors, 15, 1000);
  const auto large = screen(five, encoding::descriptors, 15, 20'000);
  const auto suzuki = screen({15, 12, 8, 4}, encoding::descriptors, 18, 1000);
  const auto library = screen({50'000}, encoding::fingerprints, 2048, 2000);
  const auto plain = matrix(200'000, 20, 10'000);
  const std::vector<std::size_t> seven{50, 50, 40, 40, 30, 10, 5};
  const auto huge = screen(seven, encoding::descriptors, 10, 1000);
  const auto one_hot = screen(seven, encoding::one_hot, 0, 1000);
  const atl::forest_options stumps{.max_depth = 1};
  // The peers take minutes for 100 trees on the larger sets.
  const atl::forest_options fewer{.trees = 30};
  return {fit("1,000 rows, 5 factors", small),
          fit("20,000 rows, 5 factors, 30 trees", large, fewer),
          fit("1,000 rows, extra trees", small, {.extra_trees = true}),
          fit("1,000 rows, stumps", small, stumps),
          fit("2,000 fingerprints, 30 trees", library, fewer),
          fit("a 10,000 x 20 matrix, 30 trees", plain, fewer),
          {"Best split of 16 levels", split_kernel, "feature"},
          scan("40 x 30 x 24 x 12 x 32", small),
          scan("60 x 45 x 50 x 35, one-hot", screen({60, 45, 50, 35}, encoding::one_hot, 0, 500)),
          scan("suzuki's shape", suzuki),
          scan("stumps", small, stumps),
          scan("fingerprints, 30 trees", library, fewer),
          scan("a matrix, 30 trees", plain, fewer),
          search("6e9", huge),
          search("6e9, one-hot", one_hot),
          search("6e9, stumps", huge, stumps),
          on_two_threads(fit("20,000 rows, 5 factors, 30 trees", large, fewer)),
          on_two_threads(scan("40 x 30 x 24 x 12 x 32", small)),
          on_two_threads(search("6e9, one-hot", one_hot))};
}

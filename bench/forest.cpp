// Forests and stumps: fits and scans on each kind of space, and the exact search of a huge one.

#include <atl/acquisition/simple.hpp>
#include <atl/batch/top_k.hpp>
#include <atl/learner/forest.hpp>
#include <atl/space/matrix_space.hpp>

#include <numbers>
#include <optional>

#include "harness.hpp"
#include "simulated.hpp"

namespace {

using atl::encoding;

struct problem {
  atl::space space;
  atl::observations train, test;
};
using problem_maker = std::function<problem()>;

constexpr std::size_t test_rows = 2000;

problem_maker screen(const std::vector<std::size_t>& sizes, encoding kind, std::size_t width,
                     std::size_t rows) {
  return [=] {
    const simulated::chemistry truth(sizes, kind, width);
    const atl::space space = truth.space();
    const auto drawn = atl::pool(space).sample(rows + test_rows, 1);
    return problem{space, truth.run(drawn.view().slice(0, rows), 5),
                   truth.run(drawn.view().slice(rows, test_rows))};
  };
}

// Friedman's first test function, in which five columns matter.
problem_maker matrix(Eigen::Index size, Eigen::Index columns, atl::level rows) {
  return [=] {
    atl::random_engine random(1);
    const Eigen::MatrixXf x =
        Eigen::MatrixXf::NullaryExpr(size, columns, [&] { return static_cast<float>(random.uniform()); });
    problem made{atl::matrix_space(x)};
    for (atl::level i = 0; i < rows + test_rows; ++i) {
      const double y = 10 * std::sin(std::numbers::pi * x(i, 0) * x(i, 1)) + 20 * std::pow(x(i, 2) - 0.5, 2) +
                       10 * x(i, 3) + 5 * x(i, 4) + 2 * random.uniform();
      (i < rows ? made.train : made.test).add({&i, 1}, {y});
    }
    return made;
  };
}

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

// The peers get consecutive candidates in the order of the product, which suits their branch predictors best.
atl::reaction_list first_candidates(const atl::space& space, std::uint64_t most) {
  atl::reaction_list rows;
  atl::reaction row(space.width());
  for (std::uint64_t left = std::min(most, atl::pool(space).extent()); left > 0; --left) {
    rows.push_back(row);
    for (std::size_t f = row.size(); f-- > 0 && ++row[f] == space[f].size();) row[f] = 0;
  }
  return rows;
}

// The 96 best by mean and variance, tables and all.
bench::row scan(const std::string& name, const problem_maker& make, const atl::forest_options& options = {}) {
  const auto body = [=](bench::trial& trial) {
    const problem given = make();
    share_problem(given, options);
    trial.share("scan", given.space, first_candidates(given.space, 20'000));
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

bench::row on_two_threads(bench::row single) {
  single.against = single.name;
  single.name += ", 2 threads";
  single.threads = 2;
  return single;
}

}  // namespace

std::vector<bench::row> bench::rows() {
  const std::vector<std::size_t> five{40, 30, 24, 12, 32};
  const auto small = screen(five, encoding::descriptors, 15, 1000);
  const auto large = screen(five, encoding::descriptors, 15, 20'000);
  const auto suzuki = screen({15, 12, 8, 4}, encoding::descriptors, 18, 1000);
  const auto library = screen({100'000}, encoding::fingerprints, 2048, 2000);
  const auto plain = matrix(200'000, 20, 10'000);
  const auto huge = screen({50, 50, 40, 40, 30, 10, 5}, encoding::descriptors, 10, 1000);
  const atl::forest_options stumps{.max_depth = 1};
  return {fit("1,000 rows, 5 factors", small),
          fit("20,000 rows, 5 factors", large),
          fit("1,000 rows, extra trees", small, {.extra_trees = true}),
          fit("1,000 rows, stumps", small, stumps),
          fit("2,000 fingerprints", library),
          fit("a 10,000 x 20 matrix", plain),
          scan("40 x 30 x 24 x 12 x 32", small),
          scan("suzuki's shape", suzuki),
          scan("stumps", small, stumps),
          scan("fingerprints", library),
          scan("a matrix", plain),
          search("6e9", huge),
          search("6e9, stumps", huge, stumps),
          on_two_threads(fit("20,000 rows, 5 factors", large)),
          on_two_threads(scan("40 x 30 x 24 x 12 x 32", small)),
          on_two_threads(search("6e9", huge))};
}

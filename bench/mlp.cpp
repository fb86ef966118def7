// MLPs of 128 x 128: training for a fixed number of epochs, and scoring by an ensemble or by dropout.

#include <atl/acquisition/simple.hpp>
#include <atl/learner/mlp.hpp>
#include <atl/search/scan.hpp>
#include <atl/uncertainty/ensemble.hpp>
#include <atl/uncertainty/mc_dropout.hpp>

#include <cstdlib>
#include <optional>

#include "problems.hpp"
#include "screen/screen.hpp"

namespace {

using bench::problem;
using bench::problem_maker;

constexpr std::size_t members = 10;
constexpr std::size_t masks = 100;
constexpr double layer_flops = 2 * 128 * 128;

// 1,024 random rows of the public Suzuki screen, on fingerprints.
problem suzuki_rows(const std::filesystem::path& data) {
  const auto screen = atl::cli::load_screen({.file = data / "suzuki/reactions.csv", .outcome = "yield"}).data;
  std::vector<std::size_t> order(screen.rows.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  atl::random_engine(1).shuffle(order);
  return {atl::product_space(screen.factors), screen.rows.select(std::span(order).first(1024)),
          screen.rows.select(std::span(order).last(bench::test_rows))};
}

void share_problem(const problem& given, const atl::mlp_options& options, std::size_t networks) {
  bench::trial::share("train", given.space, given.train);
  bench::trial::share("test", given.space, given.test);
  bench::trial::share("members", static_cast<double>(networks));
  bench::trial::share("epochs", static_cast<double>(options.epochs));
  bench::trial::share("batch", static_cast<double>(options.batch));
  bench::trial::share("learning_rate", options.learning_rate);
  bench::trial::share("weight_decay", options.weight_decay);
  bench::trial::share("dropout", options.dropout);
}

// Dropout is off because drawing its masks would slow PyTorch alone. `first_flops` is per row, for a first
// layer that is dense.
bench::row train(const std::string& name, const problem_maker& make, std::size_t epochs,
                 double first_flops = 0) {
  const auto body = [=](bench::trial& trial) {
    const problem given = make();
    const atl::mlp_options options{.dropout = 0, .epochs = epochs, .validation = 0};
    share_problem(given, options, members);
    std::optional<atl::ensemble_model<atl::mlp_model>> model;
    trial.time([&] {
      model = atl::ensemble({members}).estimate(atl::mlp(options), given.space, given.train,
                                                {.run = trial.run()});
    });
    trial.flops(static_cast<double>(members * epochs * given.train.size()) *
                (3 * layer_flops + 2 * first_flops));
    trial.error(bench::rmse(*model, given.space, given.test));
  };
  return {"Train " + name, body};
}

// The 96 with the highest sd, tables and all.
template <class Uncertainty>
bench::row score(const std::string& name, const problem_maker& make, const Uncertainty& policy,
                 double first_flops = 0) {
  constexpr bool by_dropout = std::is_same_v<Uncertainty, atl::mc_dropout>;
  const auto body = [=](bench::trial& trial) {
    const problem given = make();
    const atl::mlp_options options{.epochs = 15, .validation = 0};
    share_problem(given, options, by_dropout ? 1 : members);
    trial.share("scan", given.space, bench::first_candidates(given.space, 4096));
    if (by_dropout) trial.share("masks", masks);
    const auto model = policy.estimate(atl::mlp(options), given.space, given.train, {});
    const atl::pool candidates(given.space);
    trial.time([&] {
      atl::scan_best(model, atl::variance{}, {.candidates = candidates, .count = 96, .run = trial.run()});
    });
    const auto count = static_cast<double>(candidates.extent());
    trial.items(count);
    trial.flops(count * (by_dropout ? (2 + masks * options.dropout) * layer_flops
                                    : members * (layer_flops + first_flops)));
    trial.error(bench::rmse(model, given.space, given.test));
  };
  return {"Score " + name, body, "candidate"};
}

}  // namespace

std::vector<bench::row> bench::rows() {
  const problem_maker suzuki = [] { return suzuki_rows(public_data()); };
  const auto product = screen({20, 15, 12, 8, 4}, atl::encoding::descriptors, 15, 2000);
  const auto library = screen({20'000}, atl::encoding::fingerprints, 2048, 1000);
  const auto plain = matrix(50'000, 50, 4000);
  const double plain_flops = 2 * 50 * 128;
  const atl::ensemble together({members});
  const atl::mc_dropout thinned({masks});
  return {if_data(train("on suzuki, PyTorch on all columns", suzuki, 20)),
          if_data(train("on suzuki", suzuki, 20)),
          train("on 2,000 rows, 5 factors", product, 10),
          train("on 1,000 fingerprints", library, 10),
          train("on a 4,000 x 50 matrix", plain, 10, plain_flops),
          if_data(score("suzuki, ensemble", suzuki, together)),
          if_data(score("suzuki, dropout", suzuki, thinned)),
          score("20 x 15 x 12 x 8 x 4, ensemble", product, together),
          score("20 x 15 x 12 x 8 x 4, dropout", product, thinned),
          score("fingerprints, ensemble", library, together),
          score("a matrix, ensemble", plain, together, plain_flops),
          on_two_threads(train("on a 4,000 x 50 matrix", plain, 10, plain_flops)),
          on_two_threads(score("20 x 15 x 12 x 8 x 4, ensemble", product, together))};
}

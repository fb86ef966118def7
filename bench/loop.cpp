// Whole active-learning loops: what the policies and the campaign's bookkeeping add to the kernels.

#include <atl/ready/shim.hpp>
#include <atl/study/backtest.hpp>

#include "problems.hpp"
#include "screen/screen.hpp"

namespace {

// Fig. 5A of Shim et al. 2022. The error is the number of hits still missing after five rounds.
void shim_study(bench::trial& trial) {
  const auto folder = bench::public_data() / "shim";
  const auto screen =
      atl::cli::load_screen({.file = folder / "atl_pairs/target_pyrazole.csv",
                             .outcome = "product",
                             .factors = {"nucleophile", "electrophile", "catalyst", "base", "solvent"},
                             .reagents = folder,
                             .minimize = true,
                             .sources = {folder / "atl_pairs/source_benzamide.csv"}})
          .data;
  const atl::product_space space(screen.factors);
  trial.share("source", space, screen.sources[0]);
  trial.share("target", space, screen.rows);
  const atl::backtest_options options{
      .initial = 0, .batch = 3, .rounds = 5, .repeats = 1000, .hit = 0, .run = trial.run()};
  atl::backtest_result found;
  trial.time([&] { found = atl::backtest(screen, atl::shim::growth(), options); });
  trial.items(static_cast<double>(options.repeats));
  trial.error(static_cast<double>(std::ranges::count(screen.rows.outcomes(), 0.0)) -
              found.at(&atl::round_score::hits, 4).mean);
}

constexpr std::size_t plate_size = 24;
constexpr atl::batch_number plates = 8;

atl::observations composed_loop(const simulated::chemistry& lab, const atl::execution& run) {
  atl::campaign loop(lab.space(), atl::strategy{atl::forest{}, atl::ucb{}}, {.try_new_levels = false});
  for (atl::batch_number number = 1; number <= plates; ++number)
    loop.tell(lab.run(loop.ask(plate_size, {.run = run})), number);
  return loop.results();
}

// The same kernels and seeds, so the same picks, with no policy, strategy or campaign.
atl::observations loop_by_hand(const simulated::chemistry& lab, const atl::execution& run) {
  const atl::space space = lab.space();
  atl::observations results;
  for (atl::batch_number number = 1; number <= plates; ++number) {
    const std::uint64_t seed = atl::derive_seed(atl::derive_seed(~std::uint64_t{0}, number), 0);
    const atl::pool open(space, results.reactions());
    atl::leaderboard best(plate_size, seed);
    const auto offer = [&](atl::reaction_span rows, atl::estimates found, std::size_t) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const double score = found.mean[i] + 0.5 * found.sd[i];
        if (score >= best.threshold())
          best.offer(score, rows[i], [&](atl::reaction_view row) { return open.admits(row); });
      }
    };
    if (!results.empty()) {
      const auto model = atl::forest().fit(space, results, {atl::derive_seed(0, results.size()), run});
      atl::scan(model, open, atl::scan_parts::mean_and_sd, run, offer);
    }
    for (const auto row : (results.empty() ? open.sample(plate_size, seed) : best.reactions()).sorted())
      results.add(row, {.outcome = lab.yield(row), .batch = number});
  }
  return results;
}

bench::row forest_loop(const std::string& name, decltype(composed_loop)* loop,
                       const std::string& against = "") {
  const auto body = [loop](bench::trial& trial) {
    const simulated::chemistry lab({15, 12, 8, 4}, atl::encoding::descriptors, 18);
    atl::observations results;
    trial.time([&] { results = loop(lab, trial.run()); });
    if (results.digest() != composed_loop(lab, trial.run()).digest())
      throw std::logic_error("the two loops picked different reactions");
  };
  return {name, body, "", against};
}

}  // namespace

std::vector<bench::row> bench::rows() {
  const row shim = if_data({"Shim's tree growth, 5 rounds of 3", shim_study, "repeat"});
  const row by_hand = forest_loop("8 plates of 24 with a forest, written by hand", loop_by_hand);
  row bare = shim;
  bare.name += ", against bare trees with every check off";
  return {shim, bare, on_two_threads(shim), by_hand,
          forest_loop("The same, composed of policies", composed_loop, by_hand.name)};
}

// How few experiments `auto` needs on the public screens. The peers' figures are quoted, not measured here.

#include <atl/study/backtest.hpp>

#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <set>

#include "real_campaigns.hpp"
#include "simulated.hpp"

namespace {

using atl::goal;
using atl::round_score;
using atl::summary;

const std::vector<std::string> reaction_screens{"suzuki", "buchwald", "arylation", "bromopyridine"};

class study {
 public:
  study(std::filesystem::path folder, bool quick) : folder_(std::move(folder)), quick_(quick) {}

  void hits() const {
    const std::vector<double> peers{73.7, 86.5, 51.0, 55.4};
    summary total;
    for (std::size_t i = 0; i < reaction_screens.size(); ++i) {
      const summary found =
          replay(reactions(reaction_screens[i]), goal::hits, {.repeats = 128}).at(&round_score::hits, 7);
      line("Hits in 192, " + reaction_screens[i], found, fmt::to_string(peers[i]));
      total = {.mean = total.mean + found.mean, .sem = std::hypot(total.sem, found.sem)};
    }
    line("Hits in 192, sum", total, "252");
  }

  void products() const {
    line("Percent of the best 5% in 60, by product of buchwald",
         atl::summarize(bench::hits_per_product(folder_, quick_ ? 8 : 32)), "43");
  }

  void accidents() const { bench::print_accidents(folder_, quick_ ? 16 : 64); }
  void stopping() const { bench::print_stopping(folder_, quick_ ? 60 : 240); }

  void forecasts() const {
    fmt::print("\n| Screen | New hits expected | Found | Gain expected | Found |\n|---|---|---|---|---|\n");
    for (const auto& known : bench::public_screens) {
      const atl::screen finished = reactions(known.name);
      const auto hunting = replay(finished, goal::hits, {.repeats = 32, .forecasts = true});
      const auto climbing = replay(finished, goal::best, {.repeats = 16, .forecasts = true});
      const auto rise = [](const atl::backtest_result& played, double round_score::* metric) {
        return played.at(metric, 7).mean - played.at(metric, 0).mean;
      };
      fmt::print("| {} | {:.1f} | {:.1f} | {:.3g} | {:.3g} |\n", known.name,
                 rise(hunting, &round_score::expected_hits), rise(hunting, &round_score::hits),
                 rise(climbing, &round_score::expected_best), rise(climbing, &round_score::best));
    }
  }

  void map() const {
    const auto error = [&](const std::string& name, std::size_t rounds, double scale,
                           const std::string& peer) {
      const auto played =
          replay(reactions(name), goal::map,
                 {.initial = 96, .batch = 96, .rounds = rounds, .repeats = 24, .errors = true});
      const summary left = played.at(&round_score::rmse, rounds);
      line(fmt::format("RMSE after {}, {} (all rows: {:.2f})", played.rounds.back().experiments, name,
                       scale * played.at(&round_score::rmse_all, rounds).mean),
           {.mean = scale * left.mean, .sem = scale * left.sem}, peer);
    };
    error("suzuki", 4, 1, "17.9; 14.4 after 960");
    error("buchwald", 9, 1, "7.2");
    error("bromopyridine", 5, 100 / std::ranges::max(reactions("bromopyridine").rows.outcomes()), "2.6");
  }

  void transfer() const {
    const std::vector<std::string> names{"alcohol",   "alkylamine", "aniline",
                                         "benzamide", "pyrazole",   "sulfonamide"};
    std::vector<double> with_source, inverted, without;
    std::uint64_t seed = 0;
    const auto add = [&](std::vector<double>& sums, const atl::screen& pair, double share) {
      const auto found =
          replay(pair, goal::hits,
                 {.initial = 0, .batch = 3, .rounds = 5, .repeats = 64, .hit = 0, .seed = ++seed})
              .values(&round_score::hits, 4);
      sums.resize(found.size());
      for (std::size_t i = 0; i < found.size(); ++i) sums[i] += share * found[i];
    };
    for (const auto& target : names) {
      atl::cli::screen_options options{
          .file = folder_ / ("shim/atl_pairs/target_" + target + ".csv"),
          .outcome = "product",
          .factors = {"nucleophile", "electrophile", "catalyst", "base", "solvent"},
          .reagents = folder_ / "shim",
          .minimize = true};
      add(without, atl::cli::load_screen(options).data, 1.0 / 6);
      for (const auto& source : names) {
        if (source == target) continue;
        options.sources = {folder_ / ("shim/atl_pairs/source_" + source + ".csv")};
        atl::screen pair = atl::cli::load_screen(options).data;
        add(with_source, pair, 1.0 / 30);
        pair.sources[0] =
            pair.sources[0].transformed([](atl::result& each) { each.outcome = 1 - each.outcome; });
        add(inverted, pair, 1.0 / 30);
      }
    }
    line("Hits in 15, mean of Shim's 30 pairs", atl::summarize(with_source), "4.76");
    line("The same with the source's labels inverted", atl::summarize(inverted));
    line("The same without a source", atl::summarize(without));
  }

  void best() const {
    const atl::screen arylation = reactions("arylation");
    for (const std::size_t initial : {0U, 2U}) {
      const auto played =
          replay(arylation, goal::best,
                 {.initial = initial, .batch = 2, .rounds = 20 - initial / 2, .repeats = 1000});
      const std::string start = initial == 0 ? "designed start" : "2 random rows first";
      line("Best yield after 20, arylation, " + start, played.at(&round_score::best, 9), "93.1");
      line("Best yield after 40, arylation, " + start, played.at(&round_score::best, 19), "98.7");
    }
  }

  void library() const {
    const atl::screen docking = molecules();
    const auto scores = docking.rows.outcomes();
    auto sorted = scores;
    std::ranges::sort(sorted);
    const double last = sorted[99];
    const auto tied_places = 100 - (std::ranges::lower_bound(sorted, last) - sorted.begin());
    std::vector<double> shares;
    for (const auto& each :
         replay(docking, goal::hits, {.initial = 104, .batch = 104, .rounds = 5, .repeats = 32}).repeats) {
      const auto better =
          std::ranges::count_if(each.picks, [&](std::size_t row) { return scores[row] < last; });
      const auto tied =
          std::ranges::count_if(each.picks, [&](std::size_t row) { return scores[row] == last; });
      shares.push_back(static_cast<double>(better + std::min(tied, tied_places)));
    }
    line("Percent of the best 100 after 6%, enamine10k", atl::summarize(shares), "67");
  }

  void coverage() const {
    fmt::print(
        "\n| Percent within 2 uncertainties | 24 random | 96 random | 960 random | 192 by `hits` | 192 by "
        "`map` |\n|---|---|---|---|---|---|\n");
    for (const auto& name : reaction_screens) coverage_of(name, reactions(name));
    coverage_of("enamine10k", molecules());
  }

  // On smooth simulated screens whose yields stay below 100.
  void scale() const {
    using atl::encoding;
    const auto plate_yield = [](const simulated::chemistry& lab, const char* strategy, std::size_t results,
                                std::uint64_t seed, double scan_budget) {
      atl::campaign loop(lab.space(), atl::cli::make_strategy(strategy, goal::hits),
                         {.seed = seed, .try_new_levels = false, .search = {.scan_budget = scan_budget}});
      loop.tell(lab.sample(results, 5, seed));
      return atl::summarize(lab.run(loop.ask(96)).outcomes()).mean;
    };
    const auto over_screens = [&](const std::string& task, const std::vector<std::size_t>& sizes,
                                  const char* strategy, std::size_t results, double scan_budget,
                                  encoding kind = encoding::descriptors) {
      std::vector<double> yields;
      for (std::uint64_t seed = 1; seed <= 4; ++seed) {
        const simulated::chemistry lab(sizes, kind, kind == encoding::descriptors ? 10 : 1024, seed);
        yields.push_back(plate_yield(lab, strategy, results, seed, scan_budget));
      }
      line("Mean yield of 96 wells, " + task, atl::summarize(yields));
    };
    const std::vector<std::size_t> million{25, 25, 20, 10, 8};
    const std::vector<std::size_t> billions{50, 50, 40, 40, 30, 10, 5};
    over_screens("1e6 candidates, 1,000 results, full scan", million, "auto", 1000, 1e6);
    over_screens("the same by search", million, "auto", 1000, 1);
    over_screens("6e9 candidates, 1,000 results", billions, "auto", 1000, 1);
    over_screens("the same with noisy fingerprints for descriptors", billions, "auto", 1000, 1,
                 encoding::fingerprints);
    over_screens("6e9 candidates, 50,000 results", billions, "auto", 50'000, 1);
    over_screens("the same with `forest`", billions, "forest", 50'000, 1);
  }

  void time() const {
    const atl::screen suzuki = reactions("suzuki");
    std::vector<double> milliseconds;
    for (const auto& each : replay(suzuki, goal::hits, {.repeats = 16}).repeats) {
      const auto start = std::chrono::steady_clock::now();
      told(suzuki, goal::hits, each.picks).ask(96, {.run = {.threads = 1}});
      milliseconds.push_back(
          std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    line("Milliseconds to choose 96 on suzuki with 192 results, one thread", atl::summarize(milliseconds),
         "minutes");
  }

 private:
  static void line(const std::string& task, const summary& found, const std::string& peer = "") {
    fmt::print("| {} | {:.2f} ± {:.2f} | {} |\n", task, found.mean, found.sem, peer);
    std::fflush(stdout);
  }

  [[nodiscard]] atl::screen reactions(const std::string& name) const {
    return bench::load_public(folder_, name);
  }

  [[nodiscard]] atl::screen molecules() const {
    return atl::cli::load_screen({.file = folder_ / "docking/enamine10k.csv",
                                  .outcome = "score",
                                  .fingerprint = atl::cli::fingerprint_kind::atom_pair,
                                  .minimize = true})
        .data;
  }

  [[nodiscard]] atl::backtest_result replay(const atl::screen& finished, goal aim,
                                            atl::backtest_options options) const {
    if (quick_) options.repeats = std::max<std::size_t>(options.repeats / 4, 2);
    return atl::backtest(finished, atl::cli::make_strategy("auto", aim), options);
  }

  static atl::campaign<atl::any_strategy> told(const atl::screen& finished, goal aim,
                                               std::span<const std::size_t> rows) {
    atl::campaign loop(atl::listed_space(finished.factors, finished.rows.reactions()),
                       atl::cli::make_strategy("auto", aim),
                       {.try_new_levels = false, .outcome = finished.declared()});
    loop.tell(finished.rows.select(rows));
    return loop;
  }

  void coverage_of(const std::string& name, const atl::screen& finished) const {
    const auto covered = [&](goal aim, std::size_t initial, std::size_t rounds) {
      std::vector<double> within;
      for (const auto& each :
           replay(finished, aim, {.initial = initial, .rounds = rounds, .repeats = initial > 96 ? 4U : 16U})
               .repeats) {
        const auto predictions = told(finished, aim, each.picks).predict(finished.rows.reactions());
        const std::set<std::size_t> run(each.picks.begin(), each.picks.end());
        for (std::size_t row = 0; row < predictions.size(); ++row) {
          if (run.contains(row)) continue;
          within.push_back(std::abs(predictions[row].mean - finished.rows[row].outcome) <=
                                   2 * predictions[row].uncertainty
                               ? 100
                               : 0);
        }
      }
      return atl::summarize(within).mean;
    };
    const auto at_random = [&](std::size_t rows) {
      return fmt::format("{:.1f}, {:.1f}", covered(goal::hits, rows, 0), covered(goal::map, rows, 0));
    };
    fmt::print("| {} | {} | {} | {} | {:.1f} | {:.1f} |\n", name, at_random(24), at_random(96),
               at_random(960), covered(goal::hits, 24, 7), covered(goal::map, 24, 7));
  }

  std::filesystem::path folder_;
  bool quick_;
};

}  // namespace

int main(int argc, char** argv) try {
  std::set<std::string> chosen(argv + 1, argv + argc);
  const char* const folder = std::getenv("ATL_DATA_DIR");
  if (folder == nullptr) throw atl::input_error("ATL_DATA_DIR must name the folder of public screens");
  const study screens(folder, chosen.erase("--quick") > 0);
  const std::vector<std::pair<std::string, void (study::*)() const>> tasks{
      {"hits", &study::hits},           {"products", &study::products},   {"map", &study::map},
      {"transfer", &study::transfer},   {"best", &study::best},           {"library", &study::library},
      {"time", &study::time},           {"scale", &study::scale},         {"coverage", &study::coverage},
      {"accidents", &study::accidents}, {"forecasts", &study::forecasts}, {"stopping", &study::stopping}};
  for (const auto& name : chosen) {
    if (std::ranges::none_of(tasks, [&](const auto& task) { return task.first == name; }))
      throw atl::input_error("there is no task '" + name + "'");
  }
  fmt::print("| Task | `auto` | Best peer |\n|---|---|---|\n");
  for (const auto& [name, task] : tasks) {
    if (chosen.empty() || chosen.contains(name)) (screens.*task)();
  }
} catch (const std::exception& problem) {
  fmt::print(stderr, "{}\n", problem.what());
  return 2;
}

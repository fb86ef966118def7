#include <fmt/format.h>

#include <cmath>
#include <set>

#include "catch.hpp"
#include "process.hpp"

using namespace atl::test;

namespace {

/// A simulated screen of 6 ligands at 5 temperatures. Its first row has no result.
struct small_screen : scratch {
  std::vector<double> yields{0};

  small_screen() {
    std::string text = "ligand,heat,yield\nL0,20,\n";
    for (int ligand = 5; ligand >= 0; --ligand) {
      for (int heat = 20; heat <= 100; heat += 20) {
        yields.push_back(10 * ligand + heat / 8.0);
        text += fmt::format("L{},{},{}\n", ligand, heat, yields.back());
      }
    }
    write("screen.csv", text);
  }

  [[nodiscard]] finished_process backtest(std::vector<std::string> options) const {
    options.insert(options.begin(), {"backtest", "--outcome", "yield", *this / "screen.csv"});
    return run_atl(std::move(options));
  }
};

}  // namespace

TEST_CASE_METHOD(small_screen, "the metrics of a backtest follow from the rows in its trace") {
  const auto done = backtest({"--strategy", "forest:greedy", "--hit", "40", "--initial", "4", "--batch", "3",
                              "--rounds", "2", "--repeats", "5", "--trace", *this / "trace.csv"});
  REQUIRE(done.status == 0);
  CHECK(done.out.starts_with("strategy,round,experiments,metric,mean,sem\nforest:greedy,0,4,hits,"));
  CHECK_THAT(done.err, mentions("ligand: 6 levels, one-hot") && mentions("heat: 5 levels, numeric"));

  std::map<std::string, std::set<double>> picked;
  for (const auto& pick : records(read("trace.csv")))
    picked[pick.at("repeat")].insert(yields.at(std::stoul(pick.at("row"))));
  REQUIRE(picked.size() == 5);
  double best = 0;
  for (const auto& [repeat, found] : picked) best += *found.rbegin() / 5;
  double hits = 0;
  for (const auto& pick : records(read("trace.csv")))
    hits += yields.at(std::stoul(pick.at("row"))) >= 40 ? 0.2 : 0;

  const auto rows = records(done.out);
  REQUIRE(rows.size() == 6);
  CHECK(rows[4].at("experiments") == "10");
  CHECK(std::stod(rows[4].at("mean")) == Approx(hits));
  CHECK(std::stod(rows[5].at("mean")) == Approx(best));
}

TEST_CASE_METHOD(small_screen, "the forecast of a plate is near what the plate brings") {
  const double height = GENERATE(40, 100);  // The second crowds under the ceiling of a yield.
  std::string text = "heat,time,loading,yield\n";
  for (int i = 0; i < 1000; ++i) {
    const int heat = i % 10, time = i / 10 % 10, loading = i / 100;
    const double distance = std::hypot(heat - 7, time - 0.5 * heat, 0.6 * (loading - 3));
    const double noise = 2 * std::sin(i * i);
    text += fmt::format("{},{},{},{:.2f}\n", heat, time, loading,
                        std::min(100.0, height * std::exp(-distance * distance / 12) + noise));
  }
  write("screen.csv", text);
  std::map<std::string, std::vector<double>> curves;
  for (const auto& row : records(backtest({"--forecast", "--batch", "12", "--rounds", "4"}).out))
    curves[row.at("metric")].push_back(std::stod(row.at("mean")));
  for (const std::string metric : {"hits", "best"}) {
    const auto &found = curves.at(metric), &expected = curves.at("expected_" + metric);
    CAPTURE(height, metric, found, expected);
    CHECK(expected.front() == found.front());
    // A factor of two is close enough to decide whether to run the plates.
    CHECK(std::abs(std::log2((expected.back() - found.front()) / (found.back() - found.front()))) < 1);
  }
}

TEST_CASE_METHOD(small_screen, "mapping adds the errors, for each strategy") {
  const auto rows = records(backtest({"--goal", "map", "--strategy", "forest", "--strategy", "random",
                                      "--batch", "20", "--repeats", "2"})
                                .out);
  REQUIRE(rows.size() == 16);
  CHECK(rows[2].at("metric") == "rmse");
  CHECK(std::stod(rows[3].at("mean")) == Approx(std::stod(rows[2].at("mean")) * std::sqrt(1.0 / 3)));
  CHECK(rows[15] == record{{"strategy", "random"},
                           {"round", "1"},
                           {"experiments", "30"},
                           {"metric", "rmse_all"},
                           {"mean", "0"},
                           {"sem", "0"}});
}

TEST_CASE_METHOD(small_screen, "a bad option of backtest is named, and the screen is never written over") {
  const auto before = read("screen.csv");
  const std::vector<std::vector<std::string>> faults{{"--strategy", "psychic"},
                                                     {"--goal", "fame"},
                                                     {"--hit", "nan"},
                                                     {"--batch", "0"},
                                                     {"--factors", "lignad"},
                                                     {"--features", "vibes"},
                                                     {"--source", *this / "absent.csv"},
                                                     {"--trace", *this / "screen.csv"}};
  for (const auto& fault : faults) {
    const auto done = backtest(fault);
    CHECK(done.status == 2);
    CHECK(done.out.empty());
    CHECK_THAT(done.err, mentions(fault[1]));
  }
  CHECK(read("screen.csv") == before);
}

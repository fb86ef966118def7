#include <fmt/format.h>

#include "catch.hpp"
#include "process.hpp"

using namespace atl::test;

namespace {

/// A simulated screen in which large ligands suit two kinds of substrate, and small ones the third.
struct grouped_screen : scratch {
  grouped_screen() {
    std::string rows = "kind,substrate,ligand,heat,yield,worked\n", ligands = "name,smiles,size\n";
    for (int size = 1; size <= 10; ++size) {
      ligands += fmt::format("L{},P{},{}\n", size, std::string(static_cast<std::size_t>(size), 'C'), size);
      for (const std::string kind : {"amide", "amine", "boronate"}) {
        for (int heat = 20; heat <= 80; heat += 20) {
          const int yield = 8 * (kind == "boronate" ? 11 - size : size) + heat / 20;
          rows += fmt::format("{0},{0} 1,L{1},{2},{3},{4:d}\n", kind, size, heat, yield, yield > 45);
        }
      }
    }
    write("screen.csv", rows);
    write("ligand.csv", ligands);
  }

  [[nodiscard]] finished_process analyse(std::vector<std::string> command) const {
    command.insert(command.end(), {*this / "screen.csv", "--factors", "substrate,ligand,heat"});
    return run_atl(std::move(command));
  }

  /// The column `value` by the columns `first` and `second`, joined by a space.
  [[nodiscard]] std::map<std::string, double> values(std::vector<std::string> command,
                                                     const std::string& first, const std::string& second,
                                                     const std::string& value) const {
    const auto done = analyse(std::move(command));
    INFO(done.err);
    REQUIRE(done.status == 0);
    std::map<std::string, double> found;
    for (const auto& row : records(done.out))
      found[row.at(first) + ' ' + row.at(second)] = std::stod(row.at(value));
    return found;
  }

  [[nodiscard]] std::map<std::string, double> validate(std::vector<std::string> options) const {
    options.insert(options.begin(), {"validate", "--strategy", "forest"});
    return values(std::move(options), "strategy", "metric", "mean");
  }
};

}  // namespace

TEST_CASE_METHOD(grouped_screen, "validate scores a model, and its controls") {
  const auto found = validate({"--outcome", "yield", "--controls"});
  REQUIRE(found.size() == 10);
  // The yields have an sd of 23.
  CHECK(found.at("forest rmse") < 5);
  CHECK(found.at("forest coverage") > 0.85);
  CHECK(found.at("forest (shuffled) rmse") > 22);
  CHECK(found.at("forest (descriptors) rmse") == found.at("forest rmse"));
  CHECK(found.at("forest (fingerprints) rmse") != found.at("forest rmse"));
  CHECK(validate({"--outcome", "worked"}).at("forest auc") > 0.9);
}

TEST_CASE_METHOD(grouped_screen, "only features can predict a reagent that is left out") {
  const auto found = validate({"--outcome", "yield", "--leave-out", "Ligand", "--controls"});
  CHECK(found.at("forest (descriptors) rmse") < 12);
  CHECK(found.at("forest (one-hot) rmse") > 18);
}

TEST_CASE_METHOD(grouped_screen, "transfer tells a helpful group from a misleading one") {
  const std::string outcome = GENERATE("worked", "yield");
  const auto found = values({"transfer", "--outcome", outcome, "--by", "kind"}, "source", "target", "auc");
  REQUIRE(found.size() == 9);
  CHECK(found.at("amide amine") > 0.9);
  CHECK(found.at("boronate boronate") > 0.9);
  CHECK(found.at("amide boronate") < 0.15);
}

TEST_CASE_METHOD(grouped_screen, "validate and transfer name a bad option") {
  const auto [command, message] = GENERATE(table<std::vector<std::string>, std::string>({
      {{"validate", "--outcome", "yield", "--folds", "1"}, "--folds"},
      {{"validate", "--outcome", "yield", "--folds", "121"}, "120 different reactions"},
      {{"validate", "--outcome", "yield", "--leave-out", "base"}, "base"},
      {{"transfer", "--outcome", "yield", "--by", "colour"}, "colour"},
      {{"transfer", "--outcome", "yield", "--by", "Yield"}, "cannot be the outcome"},
      {{"transfer", "--outcome", "yield"}, "--by"},
  }));
  const auto done = analyse(command);
  CHECK(done.status == 2);
  CHECK(done.out.empty());
  CHECK_THAT(done.err, mentions(message));
}

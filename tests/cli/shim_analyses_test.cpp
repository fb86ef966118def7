#include <atl/study/controls.hpp>
#include <atl/study/transfer.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "catch.hpp"
#include "process.hpp"
#include "screen/screen.hpp"

using namespace atl::test;

namespace {

nlohmann::json shim_reference(const std::string& figure) {
  return nlohmann::json::parse(std::ifstream(data_folder() + "/shim/reference.json"))[figure];
}

atl::screen from_benzamide_to(const std::string& target) {
  const auto shim = data_folder() + "/shim";
  return atl::cli::load_screen({.file = shim + "/atl_pairs/target_" + target + ".csv",
                                .outcome = "product",
                                .factors = {"nucleophile", "electrophile", "catalyst", "base", "solvent"},
                                .reagents = shim,
                                .sources = {shim + "/atl_pairs/source_benzamide.csv"}})
      .data;
}

}  // namespace

TEST_CASE("transfer reproduces Shim's Fig. 3C") {
  if (data_folder().empty()) return;
  const auto done = run_atl({"transfer", data_folder() + "/shim/reactions_unique.csv", "--factors",
                             "nucleophile,electrophile,catalyst,base,solvent", "--outcome", "product", "--by",
                             "nucleophile_type"});
  std::map<std::pair<std::string, std::string>, double> found;
  for (const auto& row : records(done.out))
    found[{row.at("source"), row.at("target")}] = std::stod(row.at("auc"));
  REQUIRE(found.size() == 100);
  const auto reference = shim_reference("fig3c");
  const std::vector<std::string> types = reference["types"];
  double difference = 0;
  for (std::size_t s = 0; s < 10; ++s) {
    for (std::size_t t = 0; t < 10; ++t) {
      if (s != t)
        difference += std::abs(found.at({types[s], types[t]}) - reference["mean"][s][t].get<double>());
    }
  }
  CHECK(difference / 90 < 0.03);
  CHECK(found.at({"amide", "sulfonamide"}) == Approx(0.92).margin(0.03));
  CHECK(found.at({"amide", "boronate"}) == Approx(0.16).margin(0.05));
}

TEST_CASE("forests of each size transfer as in the quoted cells of Shim's Fig. 4") {
  if (data_folder().empty()) return;
  const auto cells = shim_reference("fig4")["quoted"];
  REQUIRE(cells.size() == 5);
  for (const auto& cell : cells) {
    const atl::strategy plan{atl::forest({.trees = cell["trees"], .max_depth = cell["depth"]})};
    const auto found = atl::transfer_auc(from_benzamide_to(cell["target"]), plan, {.repeats = 200});
    INFO(cell.dump());
    CHECK(found.mean == Approx(cell["mean"].get<double>())
                            .margin(4 * std::hypot(cell["se"].get<double>(), found.sem) + 0.002));
  }
}

TEST_CASE("shuffled labels take Shim's transfer down to chance") {
  if (data_folder().empty()) return;
  auto finished = from_benzamide_to("aniline");
  const auto real = finished.sources[0];
  std::vector<double> areas;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    finished.sources[0] = atl::shuffled_outcomes(real, seed);
    const atl::strategy plan{atl::forest({.trees = 25, .max_depth = 3})};
    areas.push_back(atl::transfer_auc(finished, plan, {.repeats = 1, .seed = seed}).mean);
  }
  // With two hits in the target, one shuffle has an sd of about 0.25.
  CHECK(atl::summarize(areas).mean == Approx(0.5).margin(0.05));
}

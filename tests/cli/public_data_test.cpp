#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "catch.hpp"
#include "process.hpp"

using namespace atl::test;

namespace {

using strings = std::vector<std::string>;

}  // namespace

TEST_CASE("backtest reproduces Shim's campaign from benzamide to pyrazole") {
  if (data_folder().empty()) return;
  const auto shim = data_folder() + "/shim";
  const auto [strategy, curve] =
      GENERATE(table<std::string, std::string>({{"tree-growth", "growth"},
                                                {"passive", "passive"},
                                                {"reweighting", "combined_growing_forest"},
                                                {"tree-growth:variance", "growth_variance"},
                                                {"tree-growth:ucb", "growth_ucb_0.5"},
                                                {"tree-growth", "growth_no_source"}}));
  strings command{"backtest",   shim + "/atl_pairs/target_pyrazole.csv",
                  "--reagents", shim,
                  "--factors",  "nucleophile,electrophile,catalyst,base,solvent",
                  "--outcome",  "product",
                  "--minimize", "--hit",
                  "0",          "--strategy",
                  strategy,     "--initial",
                  "0",          "--batch",
                  "3",          "--rounds",
                  "5",          "--repeats",
                  "1000"};
  if (curve != "growth_no_source")
    command.insert(command.end(), {"--source", shim + "/atl_pairs/source_benzamide.csv"});
  const auto reference = nlohmann::json::parse(std::ifstream(shim + "/reference.json"))["fig5a"][curve];

  std::size_t checked = 0;
  for (const auto& row : records(run_atl(command).out)) {
    const auto round = std::stoul(row.at("round"));
    if (row.at("metric") != "hits" || (round != 3 && round != 5)) continue;
    CAPTURE(curve, round);
    const double tolerance =
        4 * std::hypot(reference["se"][round - 1].get<double>(), std::stod(row.at("sem"))) + 0.002;
    CHECK(std::stod(row.at("mean")) == Approx(reference["mean"][round - 1].get<double>()).margin(tolerance));
    ++checked;
  }
  CHECK(checked == 2);
}

TEST_CASE("auto keeps its lead on the public screens") {
  if (data_folder().empty()) return;
  // The last value of a metric. Each floor is about three standard errors under docs/strategies.md.
  const auto replayed = [](const std::string& name, const std::string& metric, strings options) {
    options.insert(options.begin(), {"backtest", data_folder() + "/" + name + "/reactions.csv", "--outcome",
                                     name == "bromopyridine" ? "response" : "yield"});
    double last = NAN;
    for (const auto& row : records(run_atl(options).out))
      if (row.at("metric") == metric) last = std::stod(row.at("mean"));
    return last;
  };
  const strings hunting{"--repeats", "12"};
  const strings mapping{"--goal", "map", "--batch", "96", "--rounds", "4", "--repeats", "4"};
  CHECK(replayed("suzuki", "hits", hunting) > 85);
  CHECK(replayed("buchwald", "hits", hunting) > 112);
  CHECK(replayed("arylation", "hits", hunting) > 67);
  CHECK(replayed("bromopyridine", "hits", hunting) > 49);
  CHECK(replayed("suzuki", "rmse", mapping) < 14.8);
  CHECK(replayed("buchwald", "rmse", mapping) < 9.3);
}

TEST_CASE("backtest reads the authors' own files") {
  if (data_folder().empty()) return;
  auto [command, message] = GENERATE(table<strings, std::string>({
      {{"suzuki/original/aap9112_Data_File_S1.xlsx", "--outcome", "Product_Yield_PCT_Area_UV", "--factors",
        "Reactant_1_Name,Reactant_2_Name,Ligand_Short_Hand,Reagent_1_Short_Hand,Solvent_1_Short_Hand"},
       "288 of 5760 rows are hits: 90.9901"},
      {{"bromopyridine/original/1259203_Datafiles.xlsx", "--sheet", "Data S2- Experiment 2", "--outcome",
        "Pd/IS", "--factors", "Nucleophile,Catalyst,Base"},
       "77 of 1531 rows are hits: 14.0252"},
      {{"buchwald/original/data_table.csv", "--outcome", "yield", "--features", "smiles", "--factors",
        "aryl_halide_smiles,additive_smiles,ligand_smiles,base_smiles"},
       "230 of 4599 rows are hits: 83.0165"},
      {{"arylation/original/experiment_index.csv", "--outcome", "yield", "--features", "smiles", "--factors",
        "Base_SMILES,Ligand_SMILES,Solvent_SMILES,Concentration,Temp_C"},
       "87 of 1728 rows are hits: 76.33"},
      {{"docking/original/Enamine10k_scores.csv.gz", "--outcome", "score", "--minimize", "--hit", "-9.5"},
       "of 10449 rows are hits"},
  }));
  command[0] = data_folder() + "/" + command[0];
  command.insert(command.begin(), {"backtest", "--strategy", "random", "--repeats", "1"});
  const auto done = run_atl(command);
  CHECK(done.status == 0);
  CHECK_THAT(done.err, mentions(message));
}

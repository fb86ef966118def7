// The atl command from start to exit, on one thread.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "cli/process.hpp"
#include "problems.hpp"

namespace {

using words = std::vector<std::string>;

std::string run_command(words arguments) {
  const auto done = atl::test::run_atl(std::move(arguments));
  if (done.status != 0) throw std::runtime_error(done.err);
  return done.out;
}

// `arguments` are separated by spaces, and each `@` stands for the folder of public data.
bench::row replay(const std::string& name, const std::string& arguments) {
  const auto body = [=](bench::trial& trial) {
    words command;
    std::istringstream text(arguments + " --threads 1");
    for (std::string word; text >> word;)
      command.push_back(word[0] == '@' ? (bench::public_data() / word.substr(1)).string() : word);
    trial.time([&] { run_command(command); });
  };
  return bench::if_data({.name = name, .body = body, .wall_clock = true});
}

struct simulated_campaign {
  std::vector<std::size_t> sizes;
  std::size_t results;
  std::string strategy;

  void write(const atl::test::scratch& folder) const {
    const simulated::chemistry lab(sizes, atl::encoding::descriptors, 15);
    std::string settings = fmt::format(
        "format = 1\noutcome = 'yield'\ngoal = 'hits'\nseed = 1\nstrategy = '{}'\n[factors]\n", strategy);
    std::string history;
    for (const atl::factor& each : lab.factors()) {
      std::string table = fmt::format("name,{}\n", fmt::join(each.columns(), ","));
      for (atl::level l = 0; l < each.size(); ++l)
        table += fmt::format("{},{}\n", each.level_name(l), fmt::join(each.values(l), ","));
      folder.write(each.name() + ".csv", table);
      settings += fmt::format("{0} = '{0}.csv'\n", each.name());
      history += each.name() + ",";
    }
    history += "yield\n";
    const auto found = lab.sample(results, 5);
    for (std::size_t i = 0; i < found.size(); ++i)
      history += fmt::format("level{},{:.2f}\n", fmt::join(found.reactions()[i], ",level"), found[i].outcome);
    folder.write("campaign.toml", settings);
    folder.write("plates/history.csv", history);
  }
};

bench::row in_campaign(const std::string& name, const simulated_campaign& campaign, const words& arguments) {
  const auto body = [=](bench::trial& trial) {
    const atl::test::scratch folder;
    campaign.write(folder);
    words command = arguments;
    command.insert(command.end(), {folder.path().string(), "--threads", "1"});
    trial.time([&] {
      run_command(command);
      std::filesystem::remove(folder / "plates/plate-001.csv");
    });
  };
  return {.name = name, .body = body, .wall_clock = true};
}

}  // namespace

std::vector<bench::row> bench::rows() {
  const simulated_campaign small{{15, 12, 8, 4}, 192, "auto"};
  const simulated_campaign large{{50, 50, 40, 40, 30, 10, 5}, 20'000, "forest"};
  const simulated_campaign huge{large.sizes, 1000, "auto"};
  const simulated_campaign long_run{large.sizes, 50'000, "auto"};
  const std::string suzuki = " @suzuki/reactions.csv --outcome yield";
  return {
      replay("backtest: Shim's tree growth, 1,000 repeats",
             "backtest @shim/atl_pairs/target_pyrazole.csv --source @shim/atl_pairs/source_benzamide.csv "
             "--reagents @shim --factors nucleophile,electrophile,catalyst,base,solvent --outcome product "
             "--minimize --hit 0 --strategy tree-growth --initial 0 --batch 3 --rounds 5 --repeats 1000"),
      replay("backtest: suzuki, forest, 20 repeats", "backtest --strategy forest --repeats 20" + suzuki),
      replay("backtest: suzuki, auto, 20 repeats", "backtest --repeats 20" + suzuki),
      replay("backtest: 10,449 SMILES, forest, 1 repeat",
             "backtest @docking/enamine10k.csv --outcome score --minimize --strategy forest --initial 104 "
             "--batch 104 --rounds 5 --repeats 1"),
      replay("validate: suzuki, forest, 5 folds", "validate --strategy forest --folds 5" + suzuki),
      replay("transfer: Shim's ten types of nucleophile",
             "transfer @shim/reactions_unique.csv --by nucleophile_type --outcome product "
             "--factors nucleophile,electrophile,catalyst,base,solvent"),
      in_campaign("suggest 24 of 5,760: 192 results, auto", small, {"suggest", "--batch", "24"}),
      in_campaign("predict 5,760: 192 results, auto", small, {"predict"}),
      in_campaign("status: 192 results, auto", small, {"status"}),
      in_campaign("suggest 96 of 6e9: 1,000 results, auto", huge, {"suggest", "--batch", "96"}),
      in_campaign("suggest 96 of 6e9: 50,000 results, auto", long_run, {"suggest", "--batch", "96"}),
      in_campaign("suggest 96 of 6e9: 20,000 results, forest", large, {"suggest", "--batch", "96"}),
      in_campaign("status: 20,000 results, forest", large, {"status"})};
}

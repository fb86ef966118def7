#pragma once

#include "campaign/folder.hpp"
#include "scratch.hpp"

namespace bench_folder {

using namespace atl::cli;
using atl::test::scratch;
using strings = std::vector<std::string>;

/// A campaign whose first plate has three wells and no results.
struct bench : scratch {
  bench() {
    configure("");
    write("ligand.csv", "name\nXPhos\nSPhos\n=A1\n");
    write("plates/plate-001.csv",
          "plate,well,ligand,heat,yield,predicted\n1,A1,XPhos,25,,0.5\n1,A2,SPhos,60,,0.5\n1,A3,'=A1,0.125,,"
          "0.5\n");
  }

  void configure(const std::string& top, const std::string& sections = "") const {
    write("campaign.toml", top + "\nformat = 1\noutcome = \"yield\"\n[factors]\nligand = \"ligand.csv\"\n" +
                               "heat = [60, 25]\n" + sections);
  }

  [[nodiscard]] campaign_folder load() const { return load_campaign(path()); }

  [[nodiscard]] std::string remarks() const {
    std::string text;
    for (const auto& remark : load().remarks) text += remark + '\n';
    return text;
  }

  /// A line per experiment, such as "1 A1 XPhos, 25: 12.5".
  [[nodiscard]] strings history() const {
    const auto campaign = load();
    strings lines;
    for (const auto& run : campaign.experiments) {
      const strings states{"pending", reading{run.state, {run.outcome}, run.side}.text(), "lost", "skip"};
      lines.push_back(fmt::format(
          "{} {}: {}", run.where ? fmt::format("{} {}", run.where->plate, run.where->at.name()) : "hand",
          campaign.space.describe(run.levels), states[static_cast<std::size_t>(run.state)]));
    }
    return lines;
  }

  [[nodiscard]] std::vector<double> outcomes() const {
    std::vector<double> values;
    for (const auto& run : load().experiments)
      if (run.state == well_state::done) values.push_back(run.outcome);
    return values;
  }
};

}  // namespace bench_folder

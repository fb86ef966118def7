// A controller that keeps a simulated robot busy. Results come late and out of order, some wells fail, and
// the program restarts from its file halfway.

#include "simulated.hpp"

#include <atl/campaign.hpp>
#include <atl/ext/save.hpp>

#include <filesystem>
#include <iostream>
#include <map>
#include <optional>

namespace {

class robot {
 public:
  struct report {
    atl::plate well;
    std::optional<double> yield{};  // none if the well failed
  };

  explicit robot(simulated::chemistry lab) : lab_(std::move(lab)) {}

  void start(const atl::plate& plate, std::size_t hour) {
    for (std::size_t well = 0; well < plate.size(); ++well) {
      report done{plate.part({well})};
      if (random_.below(10) != 0) done.yield = lab_.yield(plate[well]);
      running_.emplace(hour + 1 + random_.below(4), done);
    }
  }

  std::vector<report> finished_by(std::size_t hour) {
    std::vector<report> reports;
    while (!running_.empty() && running_.begin()->first <= hour)
      reports.push_back(running_.extract(running_.begin()).mapped());
    return reports;
  }

 private:
  simulated::chemistry lab_;
  atl::random_engine random_{5};
  std::multimap<std::size_t, report> running_;
};

atl::observations control(bool restart) {
  const simulated::chemistry lab({8, 6, 5}, atl::encoding::descriptors, 4);
  robot machine(lab);
  const std::filesystem::path file = "controller.atl";
  const atl::strategy strategy{atl::forest{{.trees = 30}}, atl::ucb{}};
  atl::campaign campaign{lab.space(), strategy, {.seed = 7}};

  for (std::size_t hour = 0; hour < 12; ++hour) {
    for (const auto& [well, yield] : machine.finished_by(hour)) {
      if (yield) {
        campaign.tell(well, {*yield});
      } else {
        campaign.lose(well);
      }
    }
    if (campaign.pending().size() <= 8) machine.start(campaign.ask(8), hour);
    atl::save(campaign, file);
    if (restart && hour == 6) campaign = atl::load(file, strategy);
  }
  std::filesystem::remove(file);
  return campaign.results();
}

}  // namespace

int main() {
  const atl::observations results = control(true);
  const bool same = results.reactions() == control(false).reactions();
  std::cout << results.size() << " results, " << (same ? "the same as" : "unlike")
            << " those without a restart\n";
  return same ? 0 : 1;
}

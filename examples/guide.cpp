// The steps of docs/guide.md, on a simulated coupling.

#include <atl/atl.hpp>

#include <iostream>
#include <stop_token>
#include <vector>

namespace {

std::vector<double> run_in_lab(atl::reaction_span wells) {
  std::vector<double> yields;
  for (const auto well : wells) yields.push_back(50.0 - 9 * well[0] + 4 * well[1] + 12 * well[2]);
  return yields;
}

}  // namespace

int main() {
  const auto ligand = atl::factor::descriptors("ligand", {"L1", "L2", "L3", "L4"}, {"cone angle", "charge"},
                                               {194, -0.4F, 182, -0.3F, 160, -0.1F, 145, 0.2F});
  const auto base = atl::factor::one_hot("base", {"K3PO4", "Cs2CO3", "NaOtBu", "DBU"});
  const auto temperature = atl::factor::numeric("temperature", {25, 60, 80, 100});
  atl::product_space space{ligand, base, temperature};
  space.exclude({{"base", "NaOtBu"}, {"temperature", "100"}});

  atl::campaign campaign{space, atl::ready::hits(), {.seed = 7}};

  atl::observations last_month;
  last_month.add(space.at({"L1", "DBU", "80"}), {.outcome = 71});
  last_month.add(space.at({"L4", "K3PO4", "25"}), {.outcome = 12});
  last_month.add(space.at({"L2", "Cs2CO3", "60"}), {.outcome = 48});
  campaign.transfer_from(last_month);

  const atl::plate plate = campaign.ask(12);
  for (const atl::reaction_view well : plate) std::cout << space.describe(well) << '\n';
  campaign.tell(plate, run_in_lab(plate));

  const atl::plate small = campaign.ask(4, {.limits = {.max_levels = {{"temperature", 1}}}});

  campaign.tell(small.part({0, 2}), {64.0, 58.5});         // wells 0 and 2 are in
  campaign.lose(small.part({1}));                          // well 1 dried out; well 3 is still pending
  campaign.correct(small[0], 64.0, 46.0);                  // a typing error
  campaign.tell({space.at({"L3", "DBU", "60"})}, {55.0});  // run by hand

  campaign.add_level("ligand", "L5", std::vector<float>{170, -0.2F});
  campaign.retire("base", base.at("K3PO4"));

  const atl::reaction_list top = campaign.best(3).reactions;
  const std::vector<atl::prediction> expected = campaign.predict(top);
  for (std::size_t i = 0; i < top.size(); ++i) {
    std::cout << campaign.space().describe(top[i]) << ": " << expected[i].mean << " +- "
              << expected[i].uncertainty << '\n';
  }

  std::stop_source cancel;
  const auto show = [](const atl::progress& now) { std::clog << now.stage << ' ' << now.done << '\n'; };
  const atl::plate next =
      campaign.ask(8, {.run = {.threads = 2, .stop = cancel.get_token(), .on_progress = show}});

  const atl::reaction_list all = atl::pool(space).all();
  const atl::screen finished{space.factors(), {all, run_in_lab(all)}};
  const atl::backtest_result replays =
      atl::backtest(finished, atl::ready::hits(), {.initial = 6, .batch = 3, .rounds = 3, .repeats = 4});
  const atl::summary hits = replays.at(&atl::round_score::hits, 3);
  std::cout << hits.mean << " +- " << hits.sem << " hits\n";

  // Of the 3 hits, 15 random wells would find 0.75.
  return campaign.pending().size() == 1 + next.size() && campaign.results().size() == 15 && hits.mean >= 2
             ? 0
             : 1;
}

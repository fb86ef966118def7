#include <atl/campaign.hpp>
#include <iostream>

int main() {
  const atl::product_space space{atl::factor::one_hot("ligand", {"XPhos", "SPhos", "dppf", "PPh3"}),
                                 atl::factor::one_hot("base", {"K3PO4", "Cs2CO3", "NaOtBu"}),
                                 atl::factor::numeric("temperature", {25, 60, 80, 100})};
  const atl::strategy strategy{atl::forest{}, atl::greedy{}, atl::exhaustive{}};
  atl::campaign campaign{space, strategy, {.seed = 7}};

  for (int round = 0; round < 4; ++round) {
    const atl::plate plate = campaign.ask(6);
    std::vector<double> yields;  // simulated here; yours come from the lab
    for (const auto well : plate) yields.push_back(60.0 - 15 * well[0] + 5 * well[1] + 8 * well[2]);
    campaign.tell(plate, yields);
  }
  std::cout << "Best: " << space.describe(campaign.best(1, atl::pool(space)).reactions[0]) << '\n';
}

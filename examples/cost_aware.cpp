// Picks that weigh the price of the reagents against the yield, on a simulated screen.

#include "simulated.hpp"

#include <atl/campaign.hpp>

#include <iostream>
#include <vector>

int main() {
  const simulated::chemistry lab({8, 6, 5}, atl::encoding::descriptors, 4);
  const std::vector<double> ligand_price{1, 90,  2, 70,
                                         4, 120, 3, 60};  // per well, by level of the first factor

  const auto spending = [&](double points_per_unit) {
    const auto net_gain = [=](double mean, double sd, const atl::acquisition_context&,
                              atl::reaction_view row) {
      return mean + 0.5 * sd - points_per_unit * ligand_price[row[0]];
    };
    atl::campaign campaign{lab.space(), atl::strategy{net_gain}, {.seed = 1}};
    campaign.tell(lab.sample(24));
    double spent = 0;
    for (int round = 0; round < 4; ++round) {
      const atl::plate plate = campaign.ask(12);
      campaign.tell(plate, lab.run(plate).outcomes());
      for (const auto well : plate) spent += ligand_price[well[0]];
    }
    return spent;
  };

  const double carefree = spending(0);
  const double thrifty = spending(0.5);
  std::cout << "Spent " << carefree << " ignoring prices, and " << thrifty << " minding them\n";
  return thrifty < carefree ? 0 : 1;
}

// Screens a file of SMILES that is never held in memory. Here the library and its scores are simulated.

#include <atl/campaign.hpp>
#include <atl/ext/smiles_library.hpp>

#include <fstream>
#include <iostream>

namespace {

// Compound i is a chain whose five atoms spell i in base 5.
std::string smiles_of(atl::level compound) {
  std::string chain;
  for (; chain.size() < 5; compound /= 5) chain += "CNOSP"[compound % 5];
  return "c1ccccc1" + chain;
}

// Stands in for docking: each nitrogen lowers the score by one.
std::vector<double> dock(const atl::plate& batch) {
  std::vector<double> scores;
  for (const auto pick : batch)
    scores.push_back(-static_cast<double>(std::ranges::count(smiles_of(pick[0]), 'N')));
  return scores;
}

}  // namespace

int main() {
  {
    std::ofstream file("library.smi");
    for (atl::level compound = 0; compound < 3125; ++compound) file << smiles_of(compound) << '\n';
  }

  const atl::factor library = atl::smiles_library("compound", "library.smi", "library.fingerprints");
  atl::campaign campaign{atl::product_space{library}, atl::strategy{atl::forest{}}, {.minimize = true}};
  for (int round = 0; round < 4; ++round) {
    const atl::plate batch = campaign.ask(48);  // batch[i][0] is a line of library.smi, counted from 0
    campaign.tell(batch, dock(batch));
  }

  const auto scores = campaign.results().outcomes();
  const auto found = std::ranges::count_if(scores, [](double score) { return score <= -4; });
  std::cout << "6% of the library gave " << found << " of its 21 best compounds\n";
  return found >= 10 ? 0 : 1;
}

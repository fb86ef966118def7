// Candidates that are the rows of a plain Eigen matrix.

#include <atl/campaign.hpp>
#include <atl/space/matrix_space.hpp>

#include <iostream>

int main() {
  atl::random_engine random(1);
  const Eigen::MatrixXd features = Eigen::MatrixXd::NullaryExpr(2000, 4, [&] { return random.uniform(); });
  const Eigen::VectorXd energy = (features.array() - 0.3).square().rowwise().sum();  // simulated

  atl::campaign campaign{atl::matrix_space{features}, atl::strategy{atl::ucb{}}, {.minimize = true}};
  for (int round = 0; round < 6; ++round) {
    const atl::plate plate = campaign.ask(20);
    const std::vector<atl::level> rows = plate.reactions.view().column(0);
    campaign.tell(plate, Eigen::VectorXd(energy(rows)));
  }

  const double lowest = std::ranges::min(campaign.results().outcomes());
  const auto better = (energy.array() < lowest).count();
  std::cout << "After 120 of 2000 rows, " << better << " better ones are left\n";
  return better < 5 ? 0 : 1;
}

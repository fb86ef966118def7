// Finds the row of a matrix with the lowest simulated cost, measuring 60 rows of 5,000.

#include <atl/atl.hpp>

int main() {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Random(5000, 4);
  const Eigen::VectorXd cost = (X.array() - 0.3).square().rowwise().sum();

  atl::row_loop loop(X, atl::ready::best(), {.minimize = true});
  for (int round = 0; round < 12; ++round) {
    const std::vector<Eigen::Index> rows = loop.ask(5);
    loop.tell(rows, cost(rows));
  }
  return std::ranges::min(loop.campaign().results().outcomes()) == cost.minCoeff() ? 0 : 1;
}

// Fits a Gaussian process to simulated values, in which 2 columns of 20 matter, and predicts new rows.

#include <atl/atl.hpp>

int main() {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Random(60, 20), unseen = Eigen::MatrixXd::Random(500, 20);
  const auto f = [](const Eigen::MatrixXd& x) { return (3 * x.col(0)).array().sin() * x.col(1).array(); };

  const auto model = atl::fit(atl::gaussian_process{}, X, f(X));
  const auto found = model.predict(unseen);  // found.mean, .sd and .uncertainty are Eigen vectors

  return (found.mean.array() - f(unseen)).abs().mean() < 0.02 ? 0 : 1;
}

#pragma once

// Simulated matrices for the tests of `fit`, `row_loop` and classes.

#include <atl/random.hpp>

#include <Eigen/Core>

#include <cmath>

namespace matrices {

inline Eigen::MatrixXd uniform(Eigen::Index rows, Eigen::Index columns, std::uint64_t seed) {
  atl::random_engine random(seed);
  return Eigen::MatrixXd::NullaryExpr(rows, columns, [&] { return random.uniform(); });
}

inline Eigen::VectorXd noise(Eigen::Index rows, std::uint64_t seed) {
  atl::random_engine random(seed);
  return Eigen::VectorXd::NullaryExpr(rows, [&] { return random.normal(); });
}

// Only the first two columns matter. Its sd is about 0.7.
inline Eigen::VectorXd smooth(const Eigen::MatrixXd& x) {
  return (5 * x.col(0)).array().sin() * (0.5 + x.col(1).array());
}

// Four quadrants of the first two columns, labelled so that no order of the labels fits them.
inline Eigen::VectorXi quadrants(const Eigen::MatrixXd& x) {
  const Eigen::Array22i labels{{7, -3}, {0, 40}};
  return Eigen::VectorXi::NullaryExpr(
      x.rows(), [&](Eigen::Index i) { return labels(x(i, 0) > 0.5 ? 1 : 0, x(i, 1) > 0.5 ? 1 : 0); });
}

inline double rmse(const Eigen::VectorXd& found, const Eigen::VectorXd& expected) {
  return std::sqrt((found - expected).array().square().mean());
}

inline double share_wrong(const Eigen::VectorXi& found, const Eigen::VectorXi& expected) {
  return (found.array() != expected.array()).cast<double>().mean();
}

}  // namespace matrices

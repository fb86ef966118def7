#pragma once

#include <atl/detail/function_ref.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <vector>

namespace atl::detail {

// Limited-memory BFGS (Nocedal 1980) with a backtracking line search, for maximising a log density.
template <class Real>
class quasi_newton {
 public:
  using vector = Eigen::Matrix<Real, Eigen::Dynamic, 1>;
  using objective = function_ref<Real(const vector& point, vector& slope)>;

  // The best point found from `point` within `evaluations` calls.
  static vector climb(objective height_at, vector point, std::size_t evaluations) {
    vector slope(point.size()), next_slope(point.size());
    Real height = height_at(point, slope);
    quasi_newton memory;
    for (std::size_t used = 1, idle = 0; used < evaluations && idle < patience;) {
      vector step = memory.direction(slope);
      step /= std::max<Real>(1, step.cwiseAbs().maxCoeff() / longest_step);
      Real reached = height_at(point + step, next_slope);
      for (++used; !(reached > height); ++used) {
        const Real promised = step.dot(slope);
        if (used >= evaluations || !(promised > least_gain)) return point;
        // The top of the parabola through what is known.
        const Real share = promised / (2 * (promised + height - reached));
        step *= share > Real(0.1) ? share : Real(0.1);
        reached = height_at(point + step, next_slope);
      }
      idle = reached - height < least_gain ? idle + 1 : 0;
      memory.remember(step, slope - next_slope);
      point += step;
      height = reached;
      slope.swap(next_slope);
    }
    return point;
  }

 private:
  // It stops after `patience` steps that each gain less than `least_gain` nats. On `bench/speed
  // process/Regress`, a lower limit takes longer and predicts no better.
  static constexpr Real least_gain = Real(0.05);
  static constexpr std::size_t patience = 2, most_steps_kept = 16;
  static constexpr Real longest_step = 3;  // in any coordinate; they are logarithms

  struct past_step {
    vector step, change;
    Real curvature;
  };

  void remember(const vector& step, const vector& change) {
    const Real curvature = step.dot(change);
    if (!(curvature > Real(1e-8) * change.squaredNorm())) return;
    if (past_.size() == most_steps_kept) past_.erase(past_.begin());
    past_.push_back({step, change, curvature});
  }

  [[nodiscard]] vector direction(vector slope) const {
    if (past_.empty()) return slope / std::max<Real>(1, slope.norm());
    std::vector<Real> shares(past_.size());
    for (std::size_t i = past_.size(); i-- > 0;) {
      shares[i] = past_[i].step.dot(slope) / past_[i].curvature;
      slope -= shares[i] * past_[i].change;
    }
    slope *= past_.back().curvature / past_.back().change.squaredNorm();
    for (std::size_t i = 0; i < past_.size(); ++i)
      slope += (shares[i] - past_[i].change.dot(slope) / past_[i].curvature) * past_[i].step;
    return slope;
  }

  std::vector<past_step> past_;
};

}  // namespace atl::detail

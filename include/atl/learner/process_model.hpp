#pragma once

#include <atl/detail/process/latent_predictor.hpp>
#include <atl/learner/concepts.hpp>

#include <cmath>
#include <memory>
#include <utility>
#include <vector>

namespace atl {

/// A fitted Gaussian process. It is a template only so that programs that do not use it do not compile it.
template <class Real = float>
class process_model {
 public:
  /// Throws if the sizes in `state` disagree.
  explicit process_model(process_state state)
      : state_(std::make_shared<const process_state>(std::move(state))) {
    check(*state_);
  }

  [[nodiscard]] const std::shared_ptr<const process_state>& state() const {
    return state_;
  }  ///< The fitted values.

  /// About the nanoseconds per reaction.
  [[nodiscard]] double cost(bool with_sd) const {
    const auto per_result = 0.3 + 0.1 * static_cast<double>(state_->kernel.factors.size());
    const auto size = static_cast<double>(state_->basis.size());
    double total = 50 + size * per_result + (with_sd || !state_->link.linear() ? 100 + size * size / 80 : 0);
    for (const auto& guide : state_->guides)
      total += static_cast<double>(guide.source->basis.size()) * per_result;
    return total;
  }

  /// A predictor whose memory does not grow with the space.
  [[nodiscard]] auto prepare(const scan_plan& plan) const {
    return [&state = *state_, latent = detail::latent_predictor<Real>(*state_, plan.space, plan.rows),
            stop = plan.run.nested()](reaction_span rows, estimates out) {
      const bool with_variance = !out.sd.empty() || !state.link.linear();
      const std::size_t step = 96;
      typename detail::latent_predictor<Real>::block found;
      for (std::size_t first = 0; first < rows.size(); first += step) {
        stop.check();
        latent.predict(rows.slice(first, step), with_variance, found);
        for (Eigen::Index i = 0; i < found.mean.size(); ++i) {
          const prediction value =
              with_variance
                  ? state.link.predict(found.mean[i], latent.variance(found, i), latent.noise(found, i))
                  : state.link.predict(found.mean[i], 0, 1);
          const double share = value.uncertainty > 0 ? value.sd / value.uncertainty : 0;
          const double widening = std::sqrt(1 + state.bias * share * share);
          out.set(first + static_cast<std::size_t>(i),
                  {value.mean, value.sd * state.caution, value.uncertainty * state.caution * widening});
        }
      }
    };
  }

  /// The latent posterior covariance of `rows`, as `covariance_model` describes it.
  [[nodiscard]] detail::latent_covariance<Real> covariance(const space& where, reaction_span rows,
                                                           const execution& run) const {
    return {*state_, where, rows, run.for_work(static_cast<double>(rows.size()) * cost(true))};
  }

  /// The posterior of each guide's coefficient, in units of this screen's latent sd.
  [[nodiscard]] std::vector<source_effect> source_effects() const {
    using vector = detail::dense_vector<Real>;
    const Eigen::Index size = std::ssize(state_->basis);
    std::vector<source_effect> effects;
    for (const process_guide& guide : state_->guides) {
      const Eigen::Map<const vector> trend(state_->trends.data() + (std::ssize(effects) + 1) * size, size);
      const double explained =
          (Eigen::Map<const detail::dense<Real>>(state_->whitening.data(), size, size) * trend).squaredNorm();
      const source_effect found{guide.prior.mean + guide.prior.sd * trend.dot(Eigen::Map<const vector>(
                                                                        state_->weights.data(), size)),
                                guide.prior.sd * std::sqrt(std::max(1 - explained, 0.0))};
      effects.push_back(guide.scale == 0 ? source_effect{} : found);
    }
    return effects;
  }

 private:
  static void check(const process_state& state) {
    const std::size_t size = state.basis.size();
    detail::require(state.weights.size() == size && state.whitening.size() == size * size &&
                        state.trends.size() == size * state.trend_count(),
                    "gaussian_process: the parts of the model differ in size");
    for (const auto& guide : state.guides) {
      detail::require(guide.source != nullptr, "gaussian_process: a guide has no model");
      check(*guide.source);
    }
  }

  std::shared_ptr<const process_state> state_;
};

}  // namespace atl

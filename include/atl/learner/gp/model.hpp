#pragma once

#include <atl/learner/gp/latent_predictor.hpp>
#include <atl/model/concepts.hpp>

#include <cmath>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace atl {

namespace detail {

// The digest of the levels of factor `f` in `basis`; 0 if `where` lacks one of them.
inline std::uint64_t basis_digest(reaction_span basis, const space& where, std::size_t f) {
  const auto levels = distinct_levels(basis, f).levels;
  return levels.empty() || levels.back() < where[f].size() ? where[f].digest(levels) : 0;
}

}  // namespace detail

/// A fitted Gaussian process. It is a template only so that programs that do not use it do not compile it.
template <class Real = float>
class process_model {
  using state_type = basic_process_state<Real>;

 public:
  /// Throws if the sizes in `state` disagree.
  explicit process_model(state_type state) : state_(std::make_shared<const state_type>(std::move(state))) {
    check(*state_);
  }

  [[nodiscard]] const std::shared_ptr<const state_type>& state() const {
    return state_;
  }  ///< The fitted values.

  /// About the nanoseconds per reaction.
  [[nodiscard]] double cost(bool with_sd) const {
    // From `bench/speed process/Scan`. The variance takes a triangular product with the basis.
    constexpr double overhead = 50, per_entry = 0.3, per_factor = 0.1, link_time = 100, products_per_ns = 80;
    const double per_result = per_entry + per_factor * static_cast<double>(state_->kernel.factors.size());
    const auto size = static_cast<double>(state_->basis.size());
    double total = overhead + size * per_result;
    if (with_sd || !state_->link.linear()) total += link_time + size * size / products_per_ns;
    for (const auto& guide : state_->guides)
      total += static_cast<double>(guide.source->basis.size()) * per_result;
    return total;
  }

  /// A predictor whose memory does not grow with the space.
  [[nodiscard]] auto prepare(const scan_plan& plan) const {
    check_space(plan.space);
    return [&state = *state_, latent = detail::latent_predictor<Real>(*state_, plan.space, plan.rows),
            stop = plan.run.nested()](reaction_span rows, estimates out) {
      const bool with_variance = !out.sd.empty() || !state.link.linear();
      constexpr std::size_t step = 96;  // rows whose kernel columns stay in the cache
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
    check_space(where);
    return {*state_, where, rows, run.for_work(static_cast<double>(rows.size()) * cost(true))};
  }

  /// The posterior of each guide's coefficient, in units of this screen's latent sd.
  [[nodiscard]] std::vector<source_effect> source_effects() const {
    using vector = detail::dense_vector<Real>;
    const Eigen::Index size = std::ssize(state_->basis);
    std::vector<source_effect> effects;
    for (const auto& guide : state_->guides) {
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

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(*state_); }

 private:
  // The kernel finds the results' features by their level, so another matrix would give nonsense.
  void check_space(const space& where) const {
    check_shape(state_->shape, where);
    for (std::size_t f = 0; f < state_->digests.size(); ++f) {
      if (detail::basis_digest(state_->basis, where, f) == state_->digests[f]) continue;
      throw input_error(
          "gaussian_process: factor '" + where[f].name() +
          "' does not have the levels that the model was fitted on; append new ones after those");
    }
    for (const auto& guide : state_->guides) process_model(guide.source).check_space(where);
  }

  explicit process_model(std::shared_ptr<const state_type> state) : state_(std::move(state)) {}

  static void check(const state_type& state) {
    const std::size_t size = state.basis.size();
    detail::require(state.weights.size() == size && state.whitening.size() == size * size &&
                        state.trends.size() == size * state.trend_count(),
                    "gaussian_process: the parts of the model differ in size");
    for (const auto& guide : state.guides) {
      detail::require(guide.source != nullptr, "gaussian_process: a guide has no model");
      check(*guide.source);
    }
  }

  std::shared_ptr<const state_type> state_;
};

}  // namespace atl

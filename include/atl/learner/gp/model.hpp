#pragma once

#include <atl/learner/gp/latent_predictor.hpp>
#include <atl/model/concepts.hpp>

#include <cmath>
#include <functional>
#include <memory>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace atl {

namespace detail {

// The digest of the levels of factor `f` in `basis`; 0 if `where` lacks one of them.
inline std::uint64_t basis_digest(reaction_span basis, const space& where, std::size_t f) {
  const auto levels = distinct_levels(basis, f).levels;
  return levels.empty() || levels.back() < where[f].size() ? where[f].digest(levels) : 0;
}

// A `latent_covariance` in either precision.
struct process_covariance {
  std::variant<latent_covariance<float>, latent_covariance<double>> held;

  [[nodiscard]] double variance(std::size_t row) const {
    return std::visit([&](const auto& each) { return each.variance(row); }, held);
  }
  [[nodiscard]] double noise(std::size_t row) const {
    return std::visit([&](const auto& each) { return each.noise(row); }, held);
  }
  void column(std::size_t row, std::span<float> out) const {
    std::visit([&](const auto& each) { each.column(row, out); }, held);
  }
};

}  // namespace detail

/// A fitted Gaussian process. It is a template only so that programs that do not use it do not compile it.
template <class Real = float>
class process_model {
  using state_type = basic_process_state<Real>;

 public:
  /// Throws if the sizes in `state` disagree.
  explicit process_model(state_type state) : state_(std::make_shared<const state_type>(std::move(state))) {
    with_state([](const auto& used) { check(used); });
  }

  /// The fitted values.
  [[nodiscard]] const std::shared_ptr<const state_type>& state() const { return state_; }

  static constexpr bool needs_training_rows() { return true; }  ///< The kernel compares reactions with them.

  /// About the nanoseconds per reaction.
  [[nodiscard]] double cost(bool with_sd) const {
    return with_state([&](const auto& state) { return cost_of_state(state, with_sd); });
  }

  /// A predictor whose memory does not grow with the space.
  [[nodiscard]] std::function<void(reaction_span, estimates)> prepare(const scan_plan& plan) const {
    return with_state([&](const auto& state) { return predictor_of(state, plan); });
  }

  /// The latent posterior covariance of `rows`, as `covariance_model` describes it.
  [[nodiscard]] auto covariance(const space& where, reaction_span rows, const execution& run) const {
    const execution enough = run.for_work(static_cast<double>(rows.size()) * cost(true));
    return with_state([&]<class Stored>(const basic_process_state<Stored>& state) {
      check_space(state, where);
      return detail::process_covariance{detail::latent_covariance<Stored>(state, where, rows, enough)};
    });
  }

  /// The posterior of each guide's coefficient, in units of this screen's latent sd.
  [[nodiscard]] std::vector<source_effect> source_effects() const {
    return with_state([](const auto& state) { return effects_of(state); });
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(*state_); }

 private:
  template <class Use>
  auto with_state(Use use) const {
    return state_->precise ? use(*state_->precise) : use(*state_);
  }

  template <class Stored>
  static double cost_of_state(const basic_process_state<Stored>& state, bool with_sd) {
    // From `bench/speed process/Scan`. The variance takes a triangular product with the basis.
    constexpr double overhead = 50, per_entry = 0.3, per_factor = 0.1, link_time = 100, products_per_ns = 80;
    const double per_result = per_entry + per_factor * static_cast<double>(state.kernel.factors.size());
    const auto size = static_cast<double>(state.basis.size());
    double total = overhead + size * per_result;
    if (with_sd || !state.link.linear()) total += link_time + size * size / products_per_ns;
    for (const auto& guide : state.guides)
      total += static_cast<double>(guide.source->basis.size()) * per_result;
    return sizeof(Stored) > sizeof(float) ? 2 * total : total;
  }

  template <class Stored>
  static std::function<void(reaction_span, estimates)> predictor_of(const basic_process_state<Stored>& state,
                                                                    const scan_plan& plan) {
    check_space(state, plan.space);
    return [&state, latent = detail::latent_predictor<Stored>(state, plan.space, plan.rows),
            stop = plan.run.nested()](reaction_span rows, estimates out) {
      const bool with_variance = !out.sd.empty() || !state.link.linear();
      constexpr std::size_t step = 96;  // rows whose kernel columns stay in the cache
      typename detail::latent_predictor<Stored>::block found;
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

  template <class Stored>
  static std::vector<source_effect> effects_of(const basic_process_state<Stored>& state) {
    using vector = Eigen::Map<const detail::dense_vector<Stored>>;
    const Eigen::Index size = std::ssize(state.basis);
    const Eigen::Map<const detail::dense<Stored>> whitening(state.whitening.data(), size, size);
    std::vector<source_effect> effects;
    for (const auto& guide : state.guides) {
      const vector trend(state.trends.data() + (std::ssize(effects) + 1) * size, size);
      const double explained = (whitening * trend).squaredNorm();
      const source_effect found{
          guide.prior.mean + guide.prior.sd * trend.dot(vector(state.weights.data(), size)),
          guide.prior.sd * std::sqrt(std::max(1 - explained, 0.0))};
      effects.push_back(guide.scale == 0 ? source_effect{} : found);
    }
    return effects;
  }

  // The kernel finds the results' features by their level, so another matrix would give nonsense.
  template <class Stored>
  static void check_space(const basic_process_state<Stored>& state, const space& where) {
    check_shape(state.shape, where);
    for (std::size_t f = 0; f < state.digests.size(); ++f) {
      if (detail::basis_digest(state.basis, where, f) == state.digests[f]) continue;
      throw input_error(
          "gaussian_process: factor '" + where[f].name() +
          "' does not have the levels that the model was fitted on; append new ones after those");
    }
    for (const auto& guide : state.guides) check_space(*guide.source, where);
  }

  template <class Stored>
  static void check(const basic_process_state<Stored>& state) {
    const std::size_t size = state.basis.size();
    const auto columns_agree = [](const factor_kernel& each) {
      return each.relevance.empty() || each.relevance.size() == each.scales.size();
    };
    detail::require(state.weights.size() == size && state.whitening.size() == size * size &&
                        state.trends.size() == size * state.trend_count() &&
                        std::ranges::all_of(state.kernel.factors, columns_agree),
                    "gaussian_process: the parts of the model differ in size");
    for (const auto& guide : state.guides) {
      detail::require(guide.source != nullptr, "gaussian_process: a guide has no model");
      check(*guide.source);
    }
  }

  std::shared_ptr<const state_type> state_;
};

}  // namespace atl

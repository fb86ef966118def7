#pragma once

#include <atl/learner/concepts.hpp>

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace atl {

/// A rising map of outcomes that magnifies differences near the best one: (u + u^4) / 2, where u runs from 0
/// at `low` to 1 at `high`.
struct focus_scale {
  double low = 0;   ///< Outcomes below count as this.
  double high = 1;  ///< The best outcome; above `low`.

  /// The scale for outcomes that are not all equal. It cuts off a long tail of bad ones.
  static focus_scale of(std::vector<double> outcomes) {
    std::ranges::sort(outcomes);
    const double quartile = outcomes[outcomes.size() / 4];
    const double high = outcomes.back();
    return {
        quartile < high ? std::max(outcomes.front(), quartile - 1.5 * (high - quartile)) : outcomes.front(),
        high};
  }

  /// The outcome on this scale.
  double operator()(double outcome) const {
    const double u = std::max(outcome - low, 0.0) / (high - low);
    return (u + u * u * u * u) / 2;
  }
};

/// The two models of a `focused` learner. It predicts as `plain()`; a `strategy` picks with `picker()`.
template <model M>
class focused_model {
 public:
  /// Without a `picker`, `plain` serves for both.
  explicit focused_model(M plain, std::optional<M> picker = {}, focus_scale scale = {})
      : plain_(std::move(plain)), picker_(std::move(picker)), scale_(scale) {}

  [[nodiscard]] const M& plain() const { return plain_; }  ///< The model of the outcomes as they are.
  /// Whether there is a second model.
  [[nodiscard]] bool has_picker() const { return picker_.has_value(); }
  /// The model that picks.
  [[nodiscard]] const M& picker() const { return picker_ ? *picker_ : plain_; }
  [[nodiscard]] const focus_scale& scale() const { return scale_; }  ///< The scale of the second model.
  /// An outcome on the scale of `picker()`.
  [[nodiscard]] double rescale(double outcome) const { return picker_ ? scale_(outcome) : outcome; }

  /// About the nanoseconds per reaction.
  [[nodiscard]] double cost(bool with_sd) const { return cost_of(plain_, with_sd); }
  /// The predictor of `plain()`.
  [[nodiscard]] auto prepare(const scan_plan& plan) const { return atl::prepare(plain_, plan); }

  /// The plain model's view of the earlier screens.
  [[nodiscard]] std::vector<source_effect> source_effects() const
    requires requires(const M& plain) { plain.source_effects(); }
  {
    return plain_.source_effects();
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(plain_, picker_, scale_); }

 private:
  M plain_;
  std::optional<M> picker_;
  focus_scale scale_;
};

/// Fits a learner twice: to the outcomes, for predictions, and to their `focus_scale`, for picks. Telling 95%
/// from 85% finds more hits than telling 40% from 10%, but predicts worse. 0/1 outcomes need one model.
template <posterior_learner L>
class focused {
 public:
  using model_type = focused_model<model_of<L>>;  ///< What `fit` returns.
  static constexpr bool gives_sd = true;          ///< For `posterior`.

  /// The settings for predictions, and those for picks.
  focused(L plain, L picker) : plain_(std::move(plain)), picker_(std::move(picker)) {}

  /// Each of the two learners guided by its own kind of model.
  [[nodiscard]] focused guided_by(const std::vector<model_type>& sources, source_effect prior) const
    requires guidable_learner<L>
  {
    std::vector<model_of<L>> plain;
    std::vector<model_of<L>> pickers;
    for (const auto& source : sources) {
      plain.push_back(source.plain());
      pickers.push_back(source.picker());
    }
    return {plain_.guided_by(plain, prior), picker_.guided_by(pickers, prior)};
  }

  /// Fits both models.
  [[nodiscard]] model_type fit(const space& where, const observations& data,
                               const fit_context& context) const {
    if (data.empty()) return model_type(plain_.fit(where, data, context), picker_.fit(where, data, context));
    const auto outcomes = data.outcomes();
    const auto [low, high] = std::ranges::minmax(outcomes);
    const outcome_bounds bounds = data.bounds();
    if (bounds.binary || low == high) return model_type(picker_.fit(where, data, context));
    const auto scale = focus_scale::of(outcomes);
    auto rescaled = data.transformed([&](result& each) { each.outcome = scale(each.outcome); });
    rescaled.state_bounds(outcome_bounds{{0, scale(bounds.range.high)}});
    return model_type(plain_.fit(where, data, context), picker_.fit(where, rescaled, context), scale);
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(plain_, picker_); }

 private:
  L plain_, picker_;
};

}  // namespace atl

#pragma once

#include <atl/execution.hpp>
#include <atl/outcome/observations.hpp>
#include <atl/outcome/prediction.hpp>
#include <atl/space/grid.hpp>
#include <atl/space/space.hpp>

#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace atl {

/// What a fit needs besides its data.
struct fit_context {
  std::uint64_t seed = 0;  ///< The only source of randomness.
  execution run{};         ///< Threads, progress and cancellation.
};

/// Where a predictor writes, one entry per reaction. An empty span is not wanted; `mean` always is, and `sd`
/// is whenever `uncertainty` is.
struct estimates {
  std::span<double> mean{};         ///< As `prediction::mean`.
  std::span<double> sd{};           ///< As `prediction::sd`.
  std::span<double> uncertainty{};  ///< As `prediction::uncertainty`.

  /// Stores the wanted parts of `value` at `row`.
  void set(std::size_t row, const prediction& value) const {
    mean[row] = value.mean;
    if (!sd.empty()) sd[row] = value.sd;
    if (!uncertainty.empty()) uncertainty[row] = value.uncertainty;
  }
};

/// What a predictor is about to be asked, so that it can build the caches that pay off.
struct scan_plan {
  const atl::space& space;          ///< Outlives the predictor.
  std::uint64_t rows = 0;           ///< About how many reactions will be scored in all.
  const atl::grid* grid = nullptr;  ///< If set, each block is a run of this grid's whole tiles.
  execution run{};                  ///< For building the caches.
};

/// A model that scores one reaction at a time, giving a `double` or a `prediction`.
template <class M>
concept pointwise_model = requires(const M& fitted, const space& where, reaction_view row) {
  prediction{fitted.predict(where, row)};
};

/// A model that prepares a predictor, which several threads then call on blocks of reactions.
/// The model outlives its predictors.
template <class M>
concept block_model = requires(const M& fitted, const scan_plan& plan, reaction_span rows, estimates out) {
  static_cast<const decltype(fitted.prepare(plan))&>(fitted.prepare(plan))(rows, out);
};

/// What a learner makes: a copyable value that predicts outcomes, where higher is better.
template <class M>
concept model = std::copyable<M> && (block_model<M> || pointwise_model<M>);

/// Settings that fit a model to at least one result. The same data and seed give the same model.
template <class L>
concept learner =
    std::copy_constructible<L> &&
    requires(const L& settings, const space& where, const observations& data, const fit_context& context) {
      { settings.fit(where, data, context) } -> model;
    };

/// The type of model that a learner makes.
template <learner L>
using model_of = decltype(std::declval<const L&>().fit(std::declval<const space&>(),
                                                       std::declval<const observations&>(), fit_context{}));

/// A model that can take in the trees of another.
template <class M>
concept appendable_model = model<M> && requires(M& fitted, const M& other) { fitted.append(other); };

/// A model that knows how its errors at different reactions go together. For a list of reactions,
/// `variance(i)` is a diagonal entry of their covariance, `column(i, out)` writes a column, and `noise(i)` is
/// the variance that a measurement adds. The scale is the model's own choice.
template <class M>
concept covariance_model = model<M> && requires(const M& fitted, const space& where, reaction_span rows,
                                                const execution& run, std::span<float> out) {
  { fitted.covariance(where, rows, run).variance(std::size_t{}) } -> std::convertible_to<double>;
  { fitted.covariance(where, rows, run).noise(std::size_t{}) } -> std::convertible_to<double>;
  fitted.covariance(where, rows, run).column(std::size_t{}, out);
};

/// How much of an earlier screen's pattern shows in this one: 1 if all of it, 0 if none, -1 if its opposite.
struct source_effect {
  double mean = 0;  ///< The best estimate.
  double sd = 0;    ///< The doubt about it.
};

/// A model that leaves picks to another, which may be on a scale of its own. `rescale` puts an outcome on
/// that scale.
template <class M>
concept delegating_model = model<M> && requires(const M& fitted, double outcome) {
  requires model<std::remove_cvref_t<decltype(fitted.picker())>>;
  { fitted.rescale(outcome) } -> std::convertible_to<double>;
};

/// The model that a batch policy sees: `fitted.picker()` if there is one, or else `fitted`.
template <class M>
const auto& picker_of(const M& fitted) {
  if constexpr (delegating_model<M>) {
    return fitted.picker();
  } else {
    return fitted;  // NOLINT(bugprone-return-const-ref-from-parameter): it is a view of its argument
  }
}

/// The predictor of any model.
template <model M>
auto prepare(const M& fitted, const scan_plan& plan) {
  if constexpr (block_model<M>) {
    return fitted.prepare(plan);
  } else {
    return [&fitted, &where = plan.space](reaction_span rows, estimates out) {
      for (std::size_t row = 0; row < rows.size(); ++row)
        out.set(row, prediction{fitted.predict(where, rows[row])});
    };
  }
}

/// Whether a model reads the levels that it was fitted on when it predicts others, or tells levels apart by
/// their index: its `needs_training_rows()`, or true if it does not say. If not, `fit` keeps no copy of them.
template <class M>
bool needs_training_rows(const M& fitted) {
  if constexpr (requires { fitted.needs_training_rows(); }) {
    return fitted.needs_training_rows();
  } else {
    return true;
  }
}

/// About how many nanoseconds a model takes per reaction: its `cost(with_sd)`, or 100 if it does not say.
/// It decides which spaces are too large to scan, so it is a formula, never a measurement.
template <model M>
double cost_of(const M& fitted, bool with_sd) {
  if constexpr (requires { fitted.cost(with_sd); }) {
    return fitted.cost(with_sd);
  } else {
    return 100;
  }
}

}  // namespace atl

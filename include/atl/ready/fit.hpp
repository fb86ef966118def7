#pragma once

/// @file
/// Fits any learner to a matrix and a vector.

#include <atl/model/explain.hpp>
#include <atl/model/matrix_model.hpp>
#include <atl/outcome/learnt.hpp>
#include <atl/outcome/proposal.hpp>
#include <atl/uncertainty/ensemble.hpp>

#include <Eigen/Core>

#include <string>
#include <type_traits>
#include <utility>

namespace atl {

/// The settings of `fit`.
struct fit_options {
  /// How many measurements each row counts as; by default 1. A row of weight 0 is left out.
  Eigen::VectorXd weights{};
  std::uint64_t seed = 0;  ///< The only source of randomness.
  /// What is known of the outcome, such as its range. A log scale is used only if it is declared.
  atl::outcome outcome{};
  execution run{};  ///< Threads, progress and cancellation.
};

namespace detail {

// Doubt as `fit` measures it unless told otherwise: by an ensemble if the seed alone can make one, and else
// by what the learner's one model says.
struct own_doubt {
  template <learner L>
  [[nodiscard]] auto estimate(const L& settings, const space& where, const observations& data,
                              const fit_context& context) const {
    if constexpr (!tree_learner<L> && !posterior_learner<L> && requires { settings.varies_with_seed(); }) {
      return ensemble().estimate(settings, where, data, context);
    } else {
      return settings.fit(where, data, context);
    }
  }
};

// What to take off each column so that `float` can resolve it, as it cannot the seconds of a date. Empty if
// no column needs that.
template <class Derived>
Eigen::RowVectorXd column_origins(const Eigen::DenseBase<Derived>& rows) {
  if constexpr (std::is_same_v<typename Derived::Scalar, float>) return {};
  constexpr double most_offset = 4096;  // in spreads; it leaves 12 of the 24 bits of a float
  Eigen::RowVectorXd origins = rows.colwise().minCoeff().matrix().template cast<double>();
  const Eigen::RowVectorXd spreads = rows.colwise().maxCoeff().matrix().template cast<double>() - origins;
  for (Eigen::Index c = 0; c < origins.size(); ++c) {
    if (!(spreads[c] > 0 && std::abs(origins[c]) > most_offset * spreads[c])) origins[c] = 0;
  }
  return origins.isZero(0) ? Eigen::RowVectorXd() : origins;
}

inline observations row_results(Eigen::Index rows, const Eigen::VectorXd& outcomes,
                                const fit_options& options) {
  const auto check_count = [&](Eigen::Index count, const char* what) {
    if (count != rows)
      throw input_error("fit: " + std::to_string(rows) + " rows came with " + std::to_string(count) + what);
  };
  check_count(outcomes.size(), " outcomes");
  if (options.weights.size() != 0) check_count(options.weights.size(), " weights");
  options.outcome.validate();
  observations data;
  std::vector<std::size_t> counted;
  for (level row = 0; row < rows; ++row) {
    const double weight = options.weights.size() != 0 ? options.weights[row] : 1;
    // A row that is left out stands in until the end, so that errors give the caller's row numbers.
    data.add({&row, 1}, weight != 0 ? result{outcomes[row], weight} : result{});
    if (weight == 0) continue;
    counted.push_back(row);
    if (const auto objection = options.outcome.objection(outcomes[row]))
      throw input_error("row " + std::to_string(row) + ": " + *objection);
  }
  require(!counted.empty(), "fit: no row has a weight above 0");
  return data.select(counted);
}

// Rows that do not count take the features of those that do, in turn. So they cannot sway a column's scale,
// and all rows keep their numbers.
inline Eigen::MatrixXd with_stand_ins(Eigen::MatrixXd rows, const Eigen::VectorXd& weights,
                                      reaction_span counted) {
  std::size_t next = 0;
  for (Eigen::Index row = 0; row < rows.rows(); ++row) {
    if (weights[row] == 0) rows.row(row) = rows.row(counted[next++ % counted.size()][0]);
  }
  return rows;
}

template <class L, class U, class Rows>
auto fit_rows(const L& settings, const U& doubt, const Eigen::DenseBase<Rows>& rows,
              const Eigen::VectorXd& outcomes, const fit_options& options) {
  using fitted_type = estimate_of<L, U>;
  require(rows.rows() > 0 && rows.cols() > 0, "fit: the matrix needs at least one row and one column");
  observations data = row_results(rows.rows(), outcomes, options);
  outcome measured = options.outcome;
  if constexpr (!class_model<fitted_type>) {
    require(measured.classes.empty(), "fit: an outcome with classes needs a classifier");
    measured.log = measured.is_log();
    measured = propose(measured, data);
    data = on_learnt_scale(measured, std::move(data));
  }

  const bool all_count = std::cmp_equal(data.size(), rows.rows());
  const Eigen::MatrixXd stand_ins = all_count
                                        ? Eigen::MatrixXd()
                                        : with_stand_ins(rows.derived().matrix().template cast<double>(),
                                                         options.weights, data.reactions());
  const Eigen::RowVectorXd origins = all_count ? column_origins(rows) : column_origins(stand_ins);
  // A model that does not say what it needs may keep a copy of the space, which must then own its values.
  constexpr bool may_borrow = requires(const fitted_type& fitted) { fitted.needs_training_rows(); };
  const std::span<const float> borrowed =
      may_borrow && all_count ? row_values_in_place(rows) : std::span<const float>();
  std::vector<float> copied;
  if (borrowed.empty())
    copied = all_count ? shifted_values(rows, origins) : shifted_values(stand_ins, origins);
  check_finite(borrowed.empty() ? copied : borrowed, static_cast<std::size_t>(rows.cols()), 0);
  const auto columns = numbered_columns(rows.cols());
  const product_space where{borrowed.empty() ? factor::descriptors("row", {}, columns, std::move(copied))
                                             : factor::descriptors_in_place("row", columns, borrowed)};

  fitted_type fitted = doubt.estimate(settings, where, data, {options.seed, options.run});
  const Eigen::Index kept = needs_training_rows(fitted) ? rows.rows() : 1;
  return matrix_model<fitted_type>(std::move(fitted), rows_of(where[0]).topRows(kept), origins,
                                   std::move(measured));
}

}  // namespace detail

/// Fits `settings` to the rows of `rows` and their `outcomes`, with the uncertainty policy `doubt` deciding
/// what the sd means. Both are any dense Eigen expressions; the returned `matrix_model` refers to neither.
template <class L, class U, class Rows, class Outcomes>
[[nodiscard]] auto fit(const L& settings, const U& doubt, const Eigen::DenseBase<Rows>& rows,
                       const Eigen::DenseBase<Outcomes>& outcomes, const fit_options& options = {}) {
  if constexpr (!learner<L>) {
    return detail::explain_learner<L>();
  } else if constexpr (!uncertainty_for<U, L>) {
    if constexpr (requires { U::template explain<L>(); }) {
      static_assert(U::template explain<L>() || true);
    } else {
      static_assert(
          uncertainty_for<U, L>,
          "atl: an uncertainty policy needs a const estimate(learner, space, observations, fit_context)");
    }
    return false;
  } else {
    static_assert(detail::keeps_classes<L, U>());
    static_assert(class_model<model_of<L>> || !std::is_integral_v<typename Outcomes::Scalar>,
                  "atl: these outcomes are integers: for labels, fit atl::classifier{learner}; for counts, "
                  "pass y.cast<double>()");
    detail::require(outcomes.rows() <= 1 || outcomes.cols() == 1,
                    "fit: the outcomes must be one column or one row");
    const Eigen::MatrixXd values = outcomes.derived().matrix().template cast<double>();
    const Eigen::Map<const Eigen::VectorXd> flat(values.data(), values.size());
    if constexpr ((Rows::Flags & Eigen::DirectAccessBit) != 0) {
      return detail::fit_rows(settings, doubt, rows, flat, options);
    } else {
      return detail::fit_rows(settings, doubt, rows.eval(), flat, options);
    }
  }
}

/// The same with the learner's own sd: the spread of a forest's trees, a process's posterior sd, or what your
/// model gives. An `mlp` has none, so it is fitted as an `ensemble`.
template <class L, class Rows, class Outcomes>
[[nodiscard]] auto fit(const L& settings, const Eigen::DenseBase<Rows>& rows,
                       const Eigen::DenseBase<Outcomes>& outcomes, const fit_options& options = {}) {
  return atl::fit(settings, detail::own_doubt(), rows, outcomes, options);
}

/// The type that `fit` returns for a learner and, if one is given, an uncertainty policy.
template <learner L, uncertainty_for<L> U = detail::own_doubt>
using fit_result = matrix_model<estimate_of<L, U>>;

}  // namespace atl

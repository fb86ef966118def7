#pragma once

#include <atl/model/classes.hpp>
#include <atl/model/predict.hpp>
#include <atl/outcome/outcome.hpp>
#include <atl/space/matrix_space.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

namespace atl {

/// What a model says about the rows of a matrix, one entry for each.
struct row_predictions {
  Eigen::VectorXd mean{};         ///< The expected outcome.
  Eigen::VectorXd sd{};           ///< The model's doubt about `mean`.
  Eigen::VectorXd uncertainty{};  ///< The sd of a new measurement, noise included.
};

namespace detail {

// Predictions for the rows of one matrix, filled in as blocks of it become levels.
template <model M>
class row_predictor {
 public:
  row_predictor(const M& fitted, const outcome& measured, Eigen::Index rows, const execution& run)
      : fitted_(fitted), measured_(measured), run_(run) {
    if constexpr (class_model<M>) {
      const std::span<const int> classes = fitted.classes();
      found_ = {{classes.begin(), classes.end()},
                Eigen::VectorXi(rows),
                Eigen::MatrixXd(rows, std::ssize(classes))};
    } else {
      found_ = {Eigen::VectorXd(rows), Eigen::VectorXd(rows), Eigen::VectorXd(rows)};
    }
  }

  // The next rows are the levels of `table` from `first` on.
  void add_levels(const factor& table, std::size_t first) {
    std::vector<level> levels(table.size() - first);
    std::iota(levels.begin(), levels.end(), static_cast<level>(first));
    const product_space where{table};
    const reaction_span rows(levels.data(), levels.size(), 1);
    if constexpr (class_model<M>) {
      const class_predictions part = predict_classes(fitted_, where, rows, run_);
      found_.label.segment(done_, part.label.size()) = part.label;
      found_.chances.middleRows(done_, part.label.size()) = part.chances;
      done_ += part.label.size();
    } else {
      for (const prediction& learnt : predict(fitted_, where, rows, run_)) {
        const prediction told = measured_.told(learnt);
        found_.mean[done_] = told.mean;
        found_.sd[done_] = told.sd;
        found_.uncertainty[done_++] = told.uncertainty;
      }
    }
  }

  // All the rows are those of `rows`, less `origins` unless that is empty. `known` has the levels that the
  // model was fitted on. Only a block of the matrix is ever copied.
  template <class Derived>
  void add_matrix(const factor& known, const Eigen::RowVectorXd& origins,
                  const Eigen::DenseBase<Derived>& rows) {
    if constexpr ((Derived::Flags & Eigen::DirectAccessBit) == 0) {
      add_matrix(known, origins, rows.eval());  // or else each block might evaluate the whole expression
    } else {
      constexpr std::size_t block_values = 1 << 22;  // enough to repay the tables of a predictor
      check_columns(rows.cols(), known.width());
      const bool after_known = needs_training_rows(fitted_);
      const auto step = static_cast<Eigen::Index>(
          std::max({block_values / known.width(), block_rows, after_known ? known.size() : 0}));
      for (Eigen::Index first = 0; first < rows.rows(); first += step) {
        const std::vector<float> values =
            shifted_values(rows.middleRows(first, std::min(step, rows.rows() - first)), origins);
        check_finite(values, known.width(), static_cast<std::size_t>(first));
        if (after_known) {
          add_levels(known.with_rows(values), known.size());
        } else {
          add_levels(factor::descriptors_in_place(known.name(), known.columns(), values), 0);
        }
      }
    }
  }

  [[nodiscard]] auto release() && { return std::move(found_); }

 private:
  const M& fitted_;
  const outcome& measured_;
  const execution& run_;
  std::conditional_t<class_model<M>, class_predictions, row_predictions> found_;
  Eigen::Index done_ = 0;
};

}  // namespace detail

/// A model of the rows of a matrix, as `fit` returns it. It owns all that it needs.
template <model M>
class matrix_model {
 public:
  /// `rows` are those that `fitted` was fitted on, less `origins` unless that is empty. If it does not read
  /// them, the first will do.
  matrix_model(M fitted, const Eigen::Ref<const detail::float_rows>& rows, Eigen::RowVectorXd origins,
               atl::outcome measured)
      : fitted_(std::move(fitted)),
        rows_(matrix_space(rows)[0]),
        origins_(std::move(origins)),
        outcome_(std::move(measured)) {
    detail::require(origins_.size() == 0 || origins_.size() == rows.cols(), "each column needs an origin");
  }

  /// Predictions for any dense Eigen expression with the same columns: `row_predictions`, or
  /// `class_predictions` for a `classifier`. Several threads may call it at once.
  template <class Derived>
  [[nodiscard]] auto predict(const Eigen::DenseBase<Derived>& rows, const execution& run = {}) const {
    detail::row_predictor<M> found(fitted_, outcome_, rows.rows(), run);
    found.add_matrix(rows_, origins_, rows);
    return std::move(found).release();
  }

  [[nodiscard]] const M& fitted() const { return fitted_; }               ///< The learner's own model.
  [[nodiscard]] const atl::outcome& outcome() const { return outcome_; }  ///< As declared, and completed.

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const {
    return std::tuple<const M&, detail::float_rows, const Eigen::RowVectorXd&, const atl::outcome&>(
        fitted_, detail::rows_of(rows_), origins_, outcome_);
  }

 private:
  M fitted_;
  factor rows_;
  Eigen::RowVectorXd origins_;
  atl::outcome outcome_;
};

}  // namespace atl

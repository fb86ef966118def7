#pragma once

#include <atl/campaign.hpp>
#include <atl/model/matrix_model.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace atl {

/// An active-learning loop over the rows of a matrix: `ask` for row numbers, and `tell` their values. It is a
/// `campaign` in the words of a matrix, and gives the same promises. Rows and values are any ranges of
/// numbers.
template <strategy_like Strategy>
class row_loop {
 public:
  using model_type = typename Strategy::model_type;  ///< The fitted model.

  /// A loop over a copy of `rows`, which is any dense Eigen expression.
  template <class Derived>
  row_loop(const Eigen::DenseBase<Derived>& rows, Strategy plan, const campaign_options& options = {})
      : row_loop(matrix_space(rows), std::move(plan), options) {}

  /// A loop over a space, such as `matrix_space::in_place(rows)`.
  row_loop(const matrix_space& rows, Strategy plan, campaign_options options = {})
      : row_loop(atl::campaign<Strategy>(rows, std::move(plan), for_rows(std::move(options)))) {}

  /// Carries on from a campaign over a matrix, such as `load` gives.
  explicit row_loop(atl::campaign<Strategy> started) : campaign_(std::move(started)) {
    detail::require(
        campaign_.space().width() == 1 && table().kind() == encoding::descriptors && !table().named(),
        "row_loop: the campaign is not over a matrix");
  }

  [[nodiscard]] const atl::campaign<Strategy>& campaign() const {
    return campaign_;
  }  ///< For `save` and studies.
  [[nodiscard]] Eigen::Index rows() const {
    return static_cast<Eigen::Index>(table().size());
  }  ///< Their number.

  /// The next `count` rows to measure, or all that are left if that is fewer. They are not offered again.
  std::vector<Eigen::Index> ask(std::size_t count, const execution& run = {}) {
    const std::vector<level> picked = campaign_.ask(count, {.run = run}).reactions.column(0);
    return {picked.begin(), picked.end()};
  }

  /// Records a value, or a label, for each of `rows`. They need not have been asked for.
  template <class Rows = std::initializer_list<Eigen::Index>, class Values = std::initializer_list<double>>
  void tell(const Rows& rows, const Values& values) {
    const reaction_list told = as_reactions(rows);
    std::vector<double> outcomes;
    outcomes.reserve(told.size());
    for (const auto value : values) outcomes.push_back(static_cast<double>(value));
    if (outcomes.size() != told.size())
      throw input_error(std::to_string(told.size()) + " rows came with " + std::to_string(outcomes.size()) +
                        " values");
    for (std::size_t i = 0; i < told.size(); ++i) {
      if (!std::isfinite(outcomes[i]))
        throw input_error("the value of row " + std::to_string(told[i][0]) + " is NaN or infinite");
    }
    campaign_.tell(told, outcomes);
  }

  /// Gives up on rows that were asked for. They may be offered again.
  template <class Rows = std::initializer_list<Eigen::Index>>
  void lose(const Rows& rows) {
    campaign_.lose(as_reactions(rows));
  }

  /// Keeps `rows` from being asked for, as for a test set. They can still be predicted.
  template <class Rows = std::initializer_list<Eigen::Index>>
  void hold_out(const Rows& rows) {
    for (const auto row : as_reactions(rows).sorted()) campaign_.retire(table().name(), row[0]);
  }

  /// Undoes `hold_out`.
  template <class Rows = std::initializer_list<Eigen::Index>>
  void release(const Rows& rows) {
    for (const auto row : as_reactions(rows)) campaign_.offer(table().name(), row[0]);
  }

  /// Appends rows, in amortised time that does not grow with the matrix, and returns the number of the first.
  template <class Derived>
  Eigen::Index append(const Eigen::DenseBase<Derived>& more) {
    const std::size_t width = table().width();
    detail::check_columns(more.cols(), width);
    const std::vector<float> values = detail::row_values(more);
    detail::check_finite(values, width, 0);
    const Eigen::Index first = rows();
    const std::string name = table().name();
    for (const float* row = values.data(); row != values.data() + values.size(); row += width)
      campaign_.add_level(name, "", std::vector<float>(row, row + width));
    return first;
  }

  /// Predictions for all of the loop's rows, as `matrix_model::predict` gives them. Throws before any `tell`.
  [[nodiscard]] auto predict(const execution& run = {}) const {
    const atl::outcome measured = campaign_.outcome();
    detail::row_predictor<model_type> found(fitted(run), measured, rows(), run);
    found.add_levels(table(), 0);
    return std::move(found).release();
  }

  /// The same for the rows of another matrix.
  template <class Derived>
  [[nodiscard]] auto predict(const Eigen::DenseBase<Derived>& others, const execution& run = {}) const {
    const atl::outcome measured = campaign_.outcome();
    detail::row_predictor<model_type> found(fitted(run), measured, others.rows(), run);
    found.add_matrix(table(), {}, others);
    return std::move(found).release();
  }

 private:
  static campaign_options for_rows(campaign_options options) {
    options.try_new_levels = false;  // an appended row is owed no measurement
    options.review = false;          // a batch of rows is no plate that could have failed
    return options;
  }

  [[nodiscard]] const factor& table() const { return campaign_.space()[0]; }

  [[nodiscard]] const model_type& fitted(const execution& run) const {
    const model_type* found = campaign_.model(run);
    detail::require(found != nullptr, "row_loop: nothing can be predicted before a value is told");
    return *found;
  }

  template <class Rows>
  [[nodiscard]] reaction_list as_reactions(const Rows& given) const {
    reaction_list found;
    for (const auto row : given) {
      static_assert(std::is_integral_v<decltype(row)>, "atl: row numbers are integers");
      if (std::cmp_less(row, 0) || std::cmp_greater_equal(row, rows()))
        throw input_error("the matrix has " + std::to_string(rows()) + " rows, so no row " +
                          std::to_string(row));
      const auto index = static_cast<level>(row);
      found.push_back({&index, 1});
    }
    return found;
  }

  atl::campaign<Strategy> campaign_;
};

}  // namespace atl

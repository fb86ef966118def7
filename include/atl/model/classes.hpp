#pragma once

/// @file
/// Models that tell classes apart. A class is known by its label, a whole number, which a result holds as its
/// outcome.

#include <atl/model/concepts.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

namespace atl {

/// A model whose `prepare_chances(plan)` gives a predictor that writes, for one reaction after another, the
/// chance of each of `classes()`. Those are the labels, in ascending order.
template <class M>
concept gives_chances =
    requires(const M& fitted, const scan_plan& plan, reaction_span rows, std::span<double> out) {
      { fitted.classes() } -> std::convertible_to<std::span<const int>>;
      fitted.prepare_chances(plan)(rows, out);
    };

/// A model that always has classes, as it declares with `static constexpr bool predicts_classes = true`.
template <class M>
concept class_model = model<M> && gives_chances<M> && M::predicts_classes;

/// What a model of classes says about some reactions, or rows of a matrix.
struct class_predictions {
  std::vector<int> classes{};  ///< The labels that the model was fitted on, in ascending order.
  Eigen::VectorXi label{};     ///< The likeliest class of each row; of equals, the lowest.
  Eigen::MatrixXd chances{};   ///< A column for each of `classes`. Each row adds up to 1.
};

namespace detail {

// The label that the outcome of result `row` stands for.
inline int label_of(double outcome, std::size_t row) {
  if (outcome == std::trunc(outcome) && std::abs(outcome) <= 2e9) return static_cast<int>(outcome);
  throw input_error("label " + std::to_string(row) + " is " + std::to_string(outcome) +
                    ", but a class needs a whole number within 2e9 of 0");
}

// A predictor that turns the chances of each reaction into the prediction `convert(chances)`.
template <class M, class Convert>
auto from_chances(const M& fitted, const scan_plan& plan, Convert convert) {
  return [predictor = fitted.prepare_chances(plan), classes = std::size(fitted.classes()), convert](
             reaction_span rows, estimates out) {
    std::vector<double> chances(rows.size() * classes);
    predictor(rows, chances);
    for (std::size_t row = 0; row < rows.size(); ++row)
      out.set(row, convert(std::span<const double>(chances).subspan(row * classes, classes)));
  };
}

}  // namespace detail

/// The classes and chances that `fitted` predicts for `rows`, which need not be candidates of `where`.
template <gives_chances M>
class_predictions predict_classes(const M& fitted, const space& where, reaction_span rows,
                                  const execution& how = {}) {
  where.check(rows);
  const execution run = how.for_work(static_cast<double>(rows.size()) * cost_of(fitted, true));
  const auto predictor = fitted.prepare_chances({.space = where, .rows = rows.size(), .run = run});
  const std::span<const int> classes = fitted.classes();
  class_predictions found{{classes.begin(), classes.end()},
                          Eigen::VectorXi(std::ssize(rows)),
                          Eigen::MatrixXd(std::ssize(rows), std::ssize(classes))};
  parallel_for(
      "predictions", (rows.size() + block_rows - 1) / block_rows, run, [&](std::size_t index, std::size_t) {
        const reaction_span block = rows.slice(index * block_rows, block_rows);
        std::vector<double> chances(block.size() * classes.size());
        predictor(block, chances);
        for (std::size_t i = 0; i < block.size(); ++i) {
          const auto own = std::span(chances).subspan(i * classes.size(), classes.size());
          const auto row = static_cast<Eigen::Index>(index * block_rows + i);
          std::ranges::copy(own, found.chances.row(row).begin());
          found.label[row] = classes[static_cast<std::size_t>(std::ranges::max_element(own) - own.begin())];
        }
      });
  return found;
}

}  // namespace atl

#pragma once

#include <atl/learner/one_against_rest.hpp>
#include <atl/model/classes.hpp>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace atl {

/// The model of a `classifier`. As a plain model, its `mean` is the label of the likeliest class, and `sd`
/// and `uncertainty` are the chance that this class is wrong.
template <class Chances>
class classifier_model {
 public:
  static constexpr bool predicts_classes = true;  ///< For `class_model`.

  /// `inner` gives a chance for each of the labels in `classes`, which ascend.
  classifier_model(std::vector<int> classes, Chances inner)
      : classes_(std::move(classes)), inner_(std::move(inner)) {}

  [[nodiscard]] const std::vector<int>& classes() const {
    return classes_;
  }  ///< The labels that had results.
  [[nodiscard]] const Chances& inner() const { return inner_; }                   ///< What gives the chances.
  [[nodiscard]] double cost(bool with_sd) const { return inner_.cost(with_sd); }  ///< As `inner()`.
  /// As `inner()`.
  [[nodiscard]] bool needs_training_rows() const
    requires requires(const Chances& inner) { inner.needs_training_rows(); }
  {
    return inner_.needs_training_rows();
  }

  /// As `gives_chances` describes it.
  [[nodiscard]] auto prepare_chances(const scan_plan& plan) const { return inner_.prepare_chances(plan); }

  /// A predictor of the likeliest class.
  [[nodiscard]] auto prepare(const scan_plan& plan) const {
    return detail::from_chances(*this, plan, [&classes = classes_](std::span<const double> chances) {
      const auto top = std::ranges::max_element(chances);
      const double doubt = std::max(1 - *top, 0.0);
      return prediction{static_cast<double>(classes[static_cast<std::size_t>(top - chances.begin())]), doubt,
                        doubt};
    });
  }

  /// The covariance of `inner()`, for `conditional` batches.
  [[nodiscard]] auto covariance(const space& where, reaction_span rows, const execution& run) const
    requires requires(const Chances& inner) { inner.covariance(where, rows, run); }
  {
    return inner_.covariance(where, rows, run);
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(classes_, inner_); }

 private:
  std::vector<int> classes_;
  Chances inner_;
};

/// Makes any learner tell classes apart. Outcomes are then labels: whole numbers, whose order means nothing.
///
/// A learner with `fit_classes`, as `forest` has, fits all classes at once. Any other is fitted to each class
/// against the rest, as a 0/1 outcome. The classes are those that have results, so new ones may show up at
/// any time.
template <learner L>
class classifier {
 public:
  static constexpr bool gives_sd = true;  ///< For `posterior`.

  classifier() = default;
  /// Classifies with these settings.
  explicit classifier(L settings) : settings_(std::move(settings)) {}

  [[nodiscard]] const L& settings() const { return settings_; }  ///< The learner.

  /// Throws if an outcome is no whole number, or if there are over 1,000 classes.
  [[nodiscard]] auto fit(const space& where, const observations& data, const fit_context& context) const {
    constexpr std::size_t most_classes = 1000;  // more are surely measurements, and would take very long
    detail::require(!data.empty(), "classifier: there are no results to fit");
    std::vector<int> classes;
    for (std::size_t row = 0; row < data.size(); ++row) {
      const int label = detail::label_of(data[row].outcome, row);
      const auto place = std::ranges::lower_bound(classes, label);
      if (place == classes.end() || *place != label) classes.insert(place, label);
      detail::require(classes.size() <= most_classes, "classifier: the labels name more than 1,000 classes");
    }
    const observations numbered = data.transformed([&](result& each) {
      each.outcome = static_cast<double>(std::ranges::lower_bound(classes, static_cast<int>(each.outcome)) -
                                         classes.begin());
      each.side = 0;
    });
    if constexpr (requires { settings_.fit_classes(where, numbered, classes.size(), context); }) {
      return classifier_model(classes, settings_.fit_classes(where, numbered, classes.size(), context));
    } else {
      return classifier_model(
          classes, one_against_rest<model_of<L>>::fit(settings_, where, numbered, classes.size(), context));
    }
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(settings_); }

 private:
  L settings_;
};

}  // namespace atl

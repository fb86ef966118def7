#pragma once

#include <atl/learner/concepts.hpp>
#include <atl/random.hpp>

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace atl {

/// A 0/1 model for each class, inside a `classifier`. Their means are scaled to add up to 1. Two classes need
/// only the model of the second.
template <model Member>
class one_against_rest {
 public:
  /// Throws unless there are as many members as `classes` need.
  one_against_rest(std::vector<Member> members, std::size_t classes)
      : members_(std::move(members)), classes_(classes) {
    detail::require(classes >= 1 && members_.size() == members_for(classes),
                    "classifier: each class needs a model");
  }

  /// Fits the members in parallel to `data`, whose outcomes are positions below `classes`.
  template <learner L>
  static one_against_rest fit(const L& settings, const space& where, const observations& data,
                              std::size_t classes, const fit_context& context) {
    std::vector<std::optional<Member>> fitted(members_for(classes));
    parallel_for("classes", fitted.size(), context.run, [&](std::size_t i, std::size_t) {
      const auto wanted = static_cast<double>(classes - fitted.size() + i);
      auto marked = data.transformed([&](result& each) { each.outcome = each.outcome == wanted ? 1 : 0; });
      marked.state_bounds(outcome_bounds{.range = {0, 1}, .binary = true});
      const fit_context own{derive_seed(context.seed, i),
                            fitted.size() > 1 ? context.run.nested() : context.run};
      fitted[i].emplace(settings.fit(where, marked, own));
    });
    std::vector<Member> members;
    members.reserve(fitted.size());
    for (auto& member : fitted) members.push_back(std::move(*member));
    return {std::move(members), classes};
  }

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }  ///< The 0/1 models.
  /// As `ensemble_model::needs_training_rows`.
  [[nodiscard]] bool needs_training_rows() const
    requires requires(const Member& member) { member.needs_training_rows(); }
  {
    return std::ranges::any_of(members_, [](const Member& each) { return each.needs_training_rows(); });
  }

  /// About the nanoseconds per reaction.
  [[nodiscard]] double cost(bool /*with_sd*/) const {
    return static_cast<double>(members_.size()) * cost_of(members_[0], false);
  }

  /// As `gives_chances` describes it.
  [[nodiscard]] auto prepare_chances(const scan_plan& plan) const {
    std::vector<decltype(atl::prepare(members_[0], plan))> predictors;
    predictors.reserve(members_.size());
    for (const Member& member : members_) predictors.push_back(atl::prepare(member, plan));
    return [predictors = std::move(predictors), classes = classes_](reaction_span rows,
                                                                    std::span<double> chances) {
      constexpr double least = 1e-9;  // keeps the sum above 0 where every member says no
      std::vector<double> means(rows.size());
      for (std::size_t k = classes - predictors.size(); const auto& predictor : predictors) {
        predictor(rows, estimates{.mean = means});
        for (std::size_t row = 0; row < rows.size(); ++row)
          chances[row * classes + k] = std::clamp(means[row], least, 1.0);
        ++k;
      }
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const auto own = chances.subspan(row * classes, classes);
        if (classes == 2) own[0] = 1 - own[1];
        const double sum = std::accumulate(own.begin(), own.end(), 0.0);
        for (double& chance : own) chance /= sum;
      }
    };
  }

  /// The first member's covariance. It stands for all, since they share their reactions.
  [[nodiscard]] auto covariance(const space& where, reaction_span rows, const execution& run) const
    requires covariance_model<Member>
  {
    return members_[0].covariance(where, rows, run);
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(members_, classes_); }

 private:
  static std::size_t members_for(std::size_t classes) { return classes == 2 ? 1 : classes; }

  std::vector<Member> members_;
  std::size_t classes_;
};

}  // namespace atl

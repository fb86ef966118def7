#pragma once

#include <atl/model/predict.hpp>
#include <atl/random.hpp>
#include <atl/uncertainty/concepts.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace atl {

/// Models of one type. `mean` is the mean of their means and `sd` the population sd of those; `uncertainty`
/// adds the members' own.
template <model Member>
class ensemble_model {
 public:
  /// Takes at least one member.
  explicit ensemble_model(std::vector<Member> members) : members_(std::move(members)) {
    detail::require(!members_.empty(), "an ensemble needs at least one member");
  }

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }  ///< The members.

  /// Gives each member the trees of its counterpart in `other`.
  void append(const ensemble_model& other)
    requires appendable_model<Member>
  {
    detail::require(other.members_.size() == members_.size(),
                    "ensembles of different sizes cannot be joined");
    for (std::size_t i = 0; i < members_.size(); ++i) members_[i].append(other.members_[i]);
  }

  /// Whether any member does. It is declared only if they say, as `fit` trusts a model that does.
  [[nodiscard]] bool needs_training_rows() const
    requires requires(const Member& member) { member.needs_training_rows(); }
  {
    return std::ranges::any_of(members_, [](const Member& each) { return each.needs_training_rows(); });
  }

  /// About the nanoseconds per reaction.
  [[nodiscard]] double cost(bool /*with_sd*/) const {
    return static_cast<double>(members_.size()) * cost_of(members_[0], false);
  }

  /// A predictor over the members' predictors.
  [[nodiscard]] auto prepare(const scan_plan& plan) const {
    std::vector<decltype(atl::prepare(members_[0], plan))> predictors;
    predictors.reserve(members_.size());
    for (const Member& member : members_) predictors.push_back(atl::prepare(member, plan));
    return [predictors = std::move(predictors)](reaction_span rows, estimates out) {
      estimate_buffer buffer;
      const estimates one = buffer.resize(rows.size(), false, !out.uncertainty.empty());
      for (const auto part : {out.mean, out.sd, out.uncertainty}) std::ranges::fill(part, 0);
      double count = 0;
      for (const auto& predictor : predictors) {
        predictor(rows, one);
        const double share = 1 / ++count;
        for (std::size_t row = 0; row < rows.size(); ++row) {  // Welford's update
          const double change = one.mean[row] - out.mean[row];
          out.mean[row] += change * share;
          if (!out.sd.empty()) out.sd[row] += change * (one.mean[row] - out.mean[row]);
          if (!out.uncertainty.empty()) out.uncertainty[row] += one.uncertainty[row] * one.uncertainty[row];
        }
      }
      for (std::size_t row = 0; row < out.uncertainty.size(); ++row)
        out.uncertainty[row] = std::sqrt((out.uncertainty[row] + out.sd[row]) / count);
      for (double& sd : out.sd) sd = std::sqrt(sd / count);
    };
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(members_); }

 private:
  std::vector<Member> members_;
};

/// The settings of an `ensemble`.
struct ensemble_options {
  std::size_t members = 10;  ///< From 2 to 10,000.
  bool bootstrap =
      false;  ///< Whether members draw their rows with replacement even if the seed varies the fit.
};

/// Doubt as the disagreement between fits of any learner from independent seeds. Each member also draws its
/// rows with replacement, unless the learner has a `varies_with_seed()` that is true.
class ensemble {
 public:
  ensemble() = default;
  /// Throws if an option is out of range.
  explicit ensemble(const ensemble_options& options) : options_(options) {
    detail::require(options.members >= 2 && options.members <= 10'000,
                    "ensemble: members must be from 2 to 10,000");
  }

  [[nodiscard]] const ensemble_options& options() const { return options_; }  ///< The settings.

  /// Fits the members in parallel.
  template <learner L>
  [[nodiscard]] auto estimate(const L& settings, const space& where, const observations& data,
                              const fit_context& context) const {
    bool resample = true;
    if constexpr (requires { settings.varies_with_seed(); })
      resample = options_.bootstrap || !settings.varies_with_seed();
    std::vector<std::optional<model_of<L>>> fitted(options_.members);
    parallel_for("members", fitted.size(), context.run, [&](std::size_t i, std::size_t) {
      const fit_context own{derive_seed(context.seed, i), context.run.nested()};
      fitted[i].emplace(settings.fit(where, resample ? resampled(data, own.seed) : data, own));
    });
    std::vector<model_of<L>> members;
    members.reserve(fitted.size());
    for (auto& member : fitted) members.push_back(std::move(*member));
    return ensemble_model<model_of<L>>(std::move(members));
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(options_); }

 private:
  static observations resampled(const observations& data, std::uint64_t seed) {
    random_engine random(~seed);
    std::vector<std::size_t> rows(data.size());
    for (auto& row : rows) row = random.below(data.size());
    return data.select(rows);
  }

  ensemble_options options_;
};

}  // namespace atl

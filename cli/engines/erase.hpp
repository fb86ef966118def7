#pragma once

#include "engines/engine.hpp"

#include <atl/acquisition.hpp>

#include <optional>
#include <variant>

namespace atl::cli {

// One type for all acquisitions, so that each learner is compiled once.
struct any_acquisition {
  std::variant<greedy, variance, ucb, expected_improvement, random_picks> chosen;

  double operator()(double mean, double sd, const acquisition_context& context) const {
    return std::visit([&](const auto& policy) { return acquire(policy, mean, sd, context, {}); }, chosen);
  }
  [[nodiscard]] acquisition_traits traits() const {
    return std::visit([](const auto& policy) { return traits_of(policy); }, chosen);
  }
};

struct strategy_choice {
  goal aim;
  std::optional<any_acquisition> scorer;  // if the user named one
};

template <model M>
struct erased_model final : any_model::interface {
  M fitted;

  explicit erased_model(M given) : fitted(std::move(given)) {}
  [[nodiscard]] any_model::predictor prepare(const scan_plan& plan) const override {
    return atl::prepare(fitted, plan);
  }
  [[nodiscard]] double cost(bool with_sd) const override { return cost_of(fitted, with_sd); }
  [[nodiscard]] std::vector<source_effect> source_effects() const override {
    if constexpr (requires { fitted.source_effects(); }) return fitted.source_effects();
    return {};
  }
};

template <strategy_like S>
class erased_strategy final : public any_strategy::interface {
 public:
  explicit erased_strategy(S plan) : plan_(std::move(plan)) {}

  [[nodiscard]] bool needs_model() const override { return plan_.needs_model(); }
  any_model fit(const space& where, const observations& data, const fit_context& context,
                std::any& cache) const override {
    if (!cache.has_value()) cache.emplace<typename S::cache_type>();
    return any_model(std::make_shared<const holder>(
        plan_.fit(where, data, context, std::any_cast<typename S::cache_type&>(cache))));
  }
  selection select(const any_model* fitted, const batch_request& request) const override {
    return plan_.select(fitted != nullptr ? &typed(*fitted) : nullptr, request);
  }
  [[nodiscard]] selection best(const any_model& fitted, const batch_request& request) const override {
    return plan_.best(typed(fitted), request);
  }

 private:
  using holder = erased_model<typename S::model_type>;
  static const auto& typed(const any_model& fitted) {
    return dynamic_cast<const holder&>(fitted.erased()).fitted;
  }

  S plan_;
};

template <strategy_like S>
any_strategy erase_type(S plan) {
  return any_strategy(std::make_shared<const erased_strategy<S>>(std::move(plan)));
}

// trees.cpp
any_strategy passive_strategy(const strategy_choice& choice);
any_strategy reweighting_strategy(const strategy_choice& choice);
any_strategy tree_growth_strategy(const strategy_choice& choice);
any_strategy forest_strategy(const strategy_choice& choice);
// neural.cpp
any_strategy ensemble_strategy(const strategy_choice& choice);
any_strategy dropout_strategy(const strategy_choice& choice);
// process.cpp
any_strategy auto_strategy(const strategy_choice& choice);
any_strategy process_strategy(const strategy_choice& choice);

}  // namespace atl::cli

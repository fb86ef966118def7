#pragma once

// The strategies that the command offers by name. Their types are erased here, once, so that
// `atl::campaign<any_strategy>` and every study compile a single time and each learner has its own source
// file.

#include <atl/learner/tree.hpp>
#include <atl/ready/goal.hpp>
#include <atl/strategy.hpp>

#include <any>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace atl::cli {

class any_model {
 public:
  using predictor = std::function<void(reaction_span, estimates)>;

  struct interface {
    virtual ~interface() = default;
    [[nodiscard]] virtual predictor prepare(const scan_plan& plan) const = 0;
    [[nodiscard]] virtual double cost(bool with_sd) const = 0;
    [[nodiscard]] virtual std::vector<source_effect> source_effects() const = 0;
  };

  explicit any_model(std::shared_ptr<const interface> erased) : erased_(std::move(erased)) {}

  [[nodiscard]] predictor prepare(const scan_plan& plan) const { return erased_->prepare(plan); }
  [[nodiscard]] double cost(bool with_sd) const { return erased_->cost(with_sd); }
  [[nodiscard]] std::vector<source_effect> source_effects() const { return erased_->source_effects(); }
  [[nodiscard]] const interface& erased() const { return *erased_; }

 private:
  std::shared_ptr<const interface> erased_;
};

class any_strategy {
 public:
  using model_type = any_model;
  using cache_type = std::any;

  struct interface {
    virtual ~interface() = default;
    [[nodiscard]] virtual bool needs_model() const = 0;
    virtual any_model fit(const space& where, const observations& data, const fit_context& context,
                          std::any& cache) const = 0;
    virtual selection select(const any_model* fitted, const batch_request& request) const = 0;
    [[nodiscard]] virtual selection best(const any_model& fitted, const batch_request& request) const = 0;
  };

  explicit any_strategy(std::shared_ptr<const interface> erased) : erased_(std::move(erased)) {}

  [[nodiscard]] bool needs_model() const { return erased_->needs_model(); }
  any_model fit(const space& where, const observations& data, const fit_context& context,
                std::any& cache) const {
    return erased_->fit(where, data, context, cache);
  }
  selection select(const any_model* fitted, const batch_request& request) const {
    return erased_->select(fitted, request);
  }
  [[nodiscard]] selection best(const any_model& fitted, const batch_request& request) const {
    return erased_->best(fitted, request);
  }

 private:
  std::shared_ptr<const interface> erased_;
};

static_assert(strategy_like<any_strategy>);

// The strategy written `NAME` or `NAME:ACQUISITION`. `beta` serves an explicit `:ucb`. Throws input_error,
// listing the choices, for an unknown name.
any_strategy make_strategy(std::string_view text, goal aim, double beta = 0.5);

}  // namespace atl::cli

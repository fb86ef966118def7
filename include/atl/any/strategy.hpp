#pragma once

#include <atl/strategy.hpp>

#include <any>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace atl {

/// A model of any type. It costs one virtual call per block of reactions.
class any_model {
 public:
  using predictor = std::function<void(reaction_span, estimates)>;  ///< What `prepare` returns.
  /// What `prepare_chances` returns.
  using chance_predictor = std::function<void(reaction_span, std::span<double>)>;

  /// Takes over `fitted`.
  template <class M>
    requires(!std::same_as<M, any_model> && model<M>)
  explicit any_model(M fitted) : held_(std::make_shared<const holder<M>>(std::move(fitted))) {}

  /// The model's predictor.
  [[nodiscard]] predictor prepare(const scan_plan& plan) const { return held_->prepare(plan); }
  /// About the nanoseconds per reaction.
  [[nodiscard]] double cost(bool with_sd) const { return held_->cost(with_sd); }
  /// The model's view of the earlier screens; empty if it has none.
  [[nodiscard]] std::vector<source_effect> source_effects() const { return held_->source_effects(); }

  /// The labels of a model of classes; empty for any other.
  [[nodiscard]] std::span<const int> classes() const { return held_->classes(); }
  /// As `gives_chances` describes it. Throws unless the model has classes.
  [[nodiscard]] chance_predictor prepare_chances(const scan_plan& plan) const {
    return held_->prepare_chances(plan);
  }

  /// The model itself. Throws `std::bad_cast` if it has another type.
  template <model M>
  [[nodiscard]] const M& as() const {
    return dynamic_cast<const holder<M>&>(*held_).fitted;
  }

 private:
  struct erased {
    virtual ~erased() = default;
    [[nodiscard]] virtual predictor prepare(const scan_plan& plan) const = 0;
    [[nodiscard]] virtual double cost(bool with_sd) const = 0;
    [[nodiscard]] virtual std::vector<source_effect> source_effects() const = 0;
    [[nodiscard]] virtual std::span<const int> classes() const = 0;
    [[nodiscard]] virtual chance_predictor prepare_chances(const scan_plan& plan) const = 0;
  };

  template <class M>
  struct holder final : erased {
    M fitted;

    explicit holder(M given) : fitted(std::move(given)) {}
    [[nodiscard]] predictor prepare(const scan_plan& plan) const override {
      return atl::prepare(fitted, plan);
    }
    [[nodiscard]] double cost(bool with_sd) const override { return cost_of(fitted, with_sd); }
    [[nodiscard]] std::vector<source_effect> source_effects() const override {
      if constexpr (requires { fitted.source_effects(); }) return fitted.source_effects();
      return {};
    }
    [[nodiscard]] std::span<const int> classes() const override {
      if constexpr (gives_chances<M>) return fitted.classes();
      return {};
    }
    [[nodiscard]] chance_predictor prepare_chances([[maybe_unused]] const scan_plan& plan) const override {
      if constexpr (gives_chances<M>) return fitted.prepare_chances(plan);
      throw input_error("the model has no classes: wrap its learner in a classifier");
    }
  };

  std::shared_ptr<const erased> held_;
};

/// A strategy of any type, for choosing one at run time. Its policies stay inlined into each other, and only
/// the file that makes it compiles them: `campaign<any_strategy>` and the studies are compiled once for all.
class any_strategy {
 public:
  using model_type = any_model;  ///< The fitted model.
  using cache_type = std::any;   ///< What one fit passes to the next.

  /// Takes over `plan`.
  template <class S>
    requires(!std::same_as<S, any_strategy> && strategy_like<S>)
  explicit any_strategy(S plan) : held_(std::make_shared<const holder<S>>(std::move(plan))) {}

  /// As `strategy::needs_model`.
  [[nodiscard]] bool needs_model() const { return held_->needs_model(); }
  /// As `strategy::fit`.
  [[nodiscard]] any_model fit(const space& where, const observations& data, const fit_context& context,
                              std::any& cache) const {
    return held_->fit(where, data, context, cache);
  }
  /// As `strategy::select`.
  [[nodiscard]] selection select(const any_model* fitted, const batch_request& request) const {
    return held_->select(fitted, request);
  }
  /// As `strategy::best`.
  [[nodiscard]] selection best(const any_model& fitted, const batch_request& request) const {
    return held_->best(fitted, request);
  }

 private:
  struct erased {
    virtual ~erased() = default;
    [[nodiscard]] virtual bool needs_model() const = 0;
    virtual any_model fit(const space& where, const observations& data, const fit_context& context,
                          std::any& cache) const = 0;
    virtual selection select(const any_model* fitted, const batch_request& request) const = 0;
    [[nodiscard]] virtual selection best(const any_model& fitted, const batch_request& request) const = 0;
  };

  template <class S>
  struct holder final : erased {
    using own_model = typename S::model_type;
    using own_cache = typename S::cache_type;
    S plan;

    explicit holder(S given) : plan(std::move(given)) {}
    [[nodiscard]] bool needs_model() const override { return plan.needs_model(); }
    any_model fit(const space& where, const observations& data, const fit_context& context,
                  std::any& cache) const override {
      if (!cache.has_value()) cache.emplace<own_cache>();
      return any_model(plan.fit(where, data, context, std::any_cast<own_cache&>(cache)));
    }
    selection select(const any_model* fitted, const batch_request& request) const override {
      return plan.select(fitted != nullptr ? &fitted->as<own_model>() : nullptr, request);
    }
    [[nodiscard]] selection best(const any_model& fitted, const batch_request& request) const override {
      return plan.best(fitted.as<own_model>(), request);
    }
  };

  std::shared_ptr<const erased> held_;
};

static_assert(strategy_like<any_strategy>);

}  // namespace atl

#pragma once

#include <atl/acquisition/simple.hpp>
#include <atl/batch/top_k.hpp>
#include <atl/detail/policy_sorting.hpp>
#include <atl/update/concepts.hpp>

#include <concepts>
#include <optional>
#include <tuple>

namespace atl {

/// What a campaign needs of a strategy. `strategy` provides it; write your own only to erase or wrap the
/// type.
template <class S>
concept strategy_like = model<typename S::model_type> && std::semiregular<typename S::cache_type> &&
                        requires(const S& plan, const space& where, const observations& data,
                                 const fit_context& context, typename S::cache_type& cache,
                                 const typename S::model_type& fitted, const batch_request& request) {
                          { plan.needs_model() } -> std::same_as<bool>;
                          { plan.fit(where, data, context, cache) } -> std::same_as<typename S::model_type>;
                          { plan.select(&fitted, request) } -> std::same_as<selection>;
                          { plan.best(fitted, request) } -> std::same_as<selection>;
                        };

/// One policy of each family, composed at compile time.
///
/// Give the policies in any order. Those left out default to `forest`, the learner's own uncertainty
/// (`tree_variance` or `posterior`, else `ensemble`), `greedy`, `top_k` and `refit`.
template <class... Policies>
class strategy {
  using sorted = detail::sorted_policies<Policies...>;

 public:
  using learner_type = typename sorted::learner_type;              ///< The learner.
  using uncertainty_type = typename sorted::uncertainty_type;      ///< The uncertainty policy.
  using acquisition_type = typename sorted::acquisition_type;      ///< The acquisition.
  using batch_type = typename sorted::batch_type;                  ///< The batch policy.
  using update_type = typename sorted::update_type;                ///< The update policy.
  using model_type = estimate_of<learner_type, uncertainty_type>;  ///< The fitted model.
  using cache_type = model_cache<model_type>;                      ///< What one fit passes to the next.

  static_assert(sorted::check());

  /// Calls `validate()` on each policy that has it, which throws if an option is out of range.
  explicit strategy(const Policies&... policies)
      : policies_(detail::given_or_default<learner_type>(policies...),
                  detail::given_or_default<uncertainty_type>(policies...),
                  detail::given_or_default<acquisition_type>(policies...),
                  detail::given_or_default<batch_type>(policies...),
                  detail::given_or_default<update_type>(policies...)) {
    (detail::validate(policies), ...);
  }

  /// The learner, uncertainty, acquisition, batch and update policies.
  [[nodiscard]] const auto& policies() const { return policies_; }

  /// False if the picks ignore the model.
  [[nodiscard]] bool needs_model() const { return traits_of(std::get<2>(policies_)).needs_model; }

  /// The model of `data`, which must be in canonical order and not empty.
  [[nodiscard]] model_type fit(const space& where, const observations& data, const fit_context& context,
                               cache_type& cache) const {
    trainer fitter(std::get<0>(policies_), std::get<1>(policies_), where, context, cache);
    model_type fitted = std::get<4>(policies_).update(fitter, data);
    cache = fitter.release();
    return fitted;
  }

  /// The next batch. `fitted` is null while there are no results.
  [[nodiscard]] selection select(const model_type* fitted, const batch_request& request) const {
    const batch_type& batches = std::get<3>(policies_);
    if (needs_model()) {
      if (fitted != nullptr) {
        batch_request rescaled = request;  // NOLINT(performance-unnecessary-copy-initialization)
        if constexpr (delegating_model<model_type>) {
          if (request.context.best) rescaled.context.best = fitted->rescale(*request.context.best);
        }
        return batches.select(picker_of(*fitted), std::get<2>(policies_), rescaled);
      }
      if constexpr (requires { batches.start(request); }) return {batches.start(request)};
    }
    return {request.candidates.sample(request.count, request.seed)};
  }

  /// The candidates with the highest means, by `exhaustive` if that is the batch policy and else by `top_k`.
  [[nodiscard]] selection best(const model_type& fitted, const batch_request& request) const {
    using finder = std::conditional_t<std::same_as<batch_type, exhaustive>, exhaustive, top_k>;
    return finder().select(fitted, greedy(), request);
  }

 private:
  std::tuple<learner_type, uncertainty_type, acquisition_type, batch_type, update_type> policies_;
};

/// Whether the policies go together, so that a `strategy` of them compiles.
template <class... Policies>
concept composable = detail::sorted_policies<Policies...>::valid;

}  // namespace atl

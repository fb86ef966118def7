#pragma once

#include <atl/acquisition/simple.hpp>
#include <atl/batch/top_k.hpp>
#include <atl/strategy/policy_sorting.hpp>
#include <atl/update/concepts.hpp>

#include <boost/hana/at_key.hpp>
#include <boost/hana/map.hpp>

#include <concepts>
#include <optional>

namespace atl {

/// The names of a strategy's policies, as in `plan.policies()[atl::family::acquisition]`.
namespace family {
inline constexpr boost::hana::int_<0> learner;      ///< What is predicted.
inline constexpr boost::hana::int_<1> uncertainty;  ///< What the sd means.
inline constexpr boost::hana::int_<2> acquisition;  ///< What a candidate is worth.
inline constexpr boost::hana::int_<3> batch;        ///< Which candidates share a plate.
inline constexpr boost::hana::int_<4> update;       ///< How old and new results combine.
}  // namespace family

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
/// (`tree_variance` or `posterior`, else `ensemble`), `greedy` (for a `classifier`, `margin`), `top_k` and
/// `refit`.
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
  static_assert(detail::keeps_classes<learner_type, uncertainty_type>());

  /// Calls `validate()` on each policy that has it, which throws if an option is out of range.
  explicit strategy(const Policies&... policies) : policies_(named(policies...)) {
    (detail::validate(policies), ...);
  }

  /// The policies, as a `boost::hana::map` from each `family`.
  [[nodiscard]] const auto& policies() const { return policies_; }

  /// False if the picks ignore the model.
  [[nodiscard]] bool needs_model() const {
    if constexpr (acquisition<acquisition_type>) return traits_of(policies_[family::acquisition]).needs_model;
    return true;
  }

  /// The model of `data`, which must be in canonical order and not empty.
  [[nodiscard]] model_type fit(const space& where, const observations& data, const fit_context& context,
                               cache_type& cache) const {
    trainer fitter(policies_[family::learner], policies_[family::uncertainty], where, context, cache);
    model_type fitted = policies_[family::update].update(fitter, data);
    cache = fitter.release();
    return fitted;
  }

  /// The next batch. `fitted` is null while there are no results.
  [[nodiscard]] selection select(const model_type* fitted, const batch_request& request) const {
    const batch_type& batches = policies_[family::batch];
    if (needs_model()) {
      if (fitted != nullptr) {
        batch_request rescaled = request;
        rescaled.context.seed = ~request.seed;  // the ties already draw from the seed itself
        if constexpr (delegating_model<model_type>) {
          if (request.context.best) rescaled.context.best = fitted->rescale(*request.context.best);
        }
        const acquisition_type& scorer = policies_[family::acquisition];
        if constexpr (sorted::by_chances) {
          return batches.select(typename sorted::model_type{&picker_of(*fitted), &scorer}, variance(),
                                rescaled);
        } else if constexpr (acquisition<acquisition_type>) {
          return batches.select(picker_of(*fitted), scorer, rescaled);
        }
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
  static auto named(const Policies&... policies) {
    namespace hana = boost::hana;
    return hana::make_map(
        hana::make_pair(family::learner, detail::given_or_default<learner_type>(policies...)),
        hana::make_pair(family::uncertainty, detail::given_or_default<uncertainty_type>(policies...)),
        hana::make_pair(family::acquisition, detail::given_or_default<acquisition_type>(policies...)),
        hana::make_pair(family::batch, detail::given_or_default<batch_type>(policies...)),
        hana::make_pair(family::update, detail::given_or_default<update_type>(policies...)));
  }

  decltype(named(std::declval<const Policies&>()...)) policies_;
};

/// Whether the policies go together, so that a `strategy` of them compiles.
template <class... Policies>
concept composable = detail::sorted_policies<Policies...>::valid;

}  // namespace atl

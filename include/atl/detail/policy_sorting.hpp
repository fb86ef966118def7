#pragma once

#include <atl/acquisition/simple.hpp>
#include <atl/batch/top_k.hpp>
#include <atl/learner/forest.hpp>
#include <atl/uncertainty/ensemble.hpp>
#include <atl/uncertainty/posterior.hpp>
#include <atl/uncertainty/tree_variance.hpp>
#include <atl/update/refit.hpp>

#include <algorithm>
#include <array>
#include <tuple>
#include <type_traits>

namespace atl::detail {

// The first of `Types` whose flag is set, or `Default`.
template <class Default, auto Flags, class... Types>
using first_flagged =
    std::tuple_element_t<static_cast<std::size_t>(std::ranges::find(Flags, true) - Flags.begin()),
                         std::tuple<Types..., Default>>;

template <bool... Flags>
inline constexpr std::array<bool, sizeof...(Flags) + 1> flags{Flags..., true};

template <class Wanted, class... Given>
Wanted given_or_default(const Given&... given) {
  if constexpr ((std::is_same_v<Wanted, Given> || ...)) {
    return std::get<const Wanted&>(std::tie(given...));
  } else {
    return Wanted();
  }
}

template <class Policy>
void validate(const Policy& policy) {
  if constexpr (requires { policy.validate(); }) policy.validate();
}

// Tells policies apart by the concepts that they meet, each family given the ones before it.
template <class... P>
struct sorted_policies {
  using learner_type = first_flagged<forest, flags<learner<P>...>, P...>;
  using own_uncertainty =
      std::conditional_t<tree_learner<learner_type>, tree_variance,
                         std::conditional_t<posterior_learner<learner_type>, posterior, ensemble>>;
  using uncertainty_type = first_flagged<own_uncertainty, flags<uncertainty_for<P, learner_type>...>, P...>;
  using model_type =
      std::remove_cvref_t<decltype(picker_of(std::declval<estimate_of<learner_type, uncertainty_type>>()))>;
  using acquisition_type = first_flagged<greedy, flags<acquisition<P>...>, P...>;
  using batch_type = first_flagged<top_k, flags<batch_for<P, model_type, acquisition_type>...>, P...>;
  using update_type = first_flagged<refit, flags<update_for<P, learner_type, uncertainty_type>...>, P...>;

  template <class Policy>
  static constexpr bool placed =
      std::is_same_v<Policy, learner_type> || std::is_same_v<Policy, uncertainty_type> ||
      std::is_same_v<Policy, acquisition_type> || std::is_same_v<Policy, batch_type> ||
      std::is_same_v<Policy, update_type>;
  static constexpr bool valid = (placed<P> && ...);

  // Fails with one line that names the cause. The return types are deduced so that each reason is
  // instantiated at once.
  static constexpr auto check() { return (check_one<P>() && ...); }

 private:
  template <class Policy>
  static constexpr auto check_one() {
    constexpr bool fits_a_family = learner<Policy> || uncertainty_for<Policy, learner_type> ||
                                   acquisition<Policy> || batch_for<Policy, model_type, acquisition_type> ||
                                   update_for<Policy, learner_type, uncertainty_type>;
    if constexpr (placed<Policy>) {  // NOLINT(bugprone-branch-clone): later conditions must not be compiled
      return true;
    } else if constexpr (fits_a_family) {
      static_assert(placed<Policy>, "atl: a strategy takes at most one policy of each family");
    } else if constexpr (requires { requires !Policy::template explain<learner_type>(); }) {
      return true;
    } else if constexpr (requires { requires !Policy::template explain_model<model_type>(); }) {
      return true;
    } else {
      static_assert(placed<Policy>,
                    "atl: this is no policy that fits the others: it needs a const fit(space, observations, "
                    "fit_context), "
                    "estimate(learner, space, observations, fit_context), operator()(mean, sd), "
                    "select(model, acquisition, batch_request) or update(trainer, observations)");
    }
    return true;
  }
};

}  // namespace atl::detail

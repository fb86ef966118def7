#pragma once

#include <atl/acquisition/simple.hpp>
#include <atl/batch/top_k.hpp>
#include <atl/learner/forest.hpp>
#include <atl/strategy/explain.hpp>
#include <atl/uncertainty/ensemble.hpp>
#include <atl/uncertainty/posterior.hpp>
#include <atl/uncertainty/tree_variance.hpp>
#include <atl/update/refit.hpp>

#include <boost/hana/bool.hpp>
#include <boost/hana/contains.hpp>
#include <boost/hana/core/is_a.hpp>
#include <boost/hana/find_if.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/pair.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/type.hpp>

#include <type_traits>

namespace atl::detail {

namespace hana = boost::hana;

// A policy's type, and whether it belongs to some family.
template <class Policy, bool Belongs>
using rated = hana::pair<hana::bool_<Belongs>, hana::type<Policy>>;

// The first of the `Rated` policies that belongs, or else `Default`.
template <class Default, class... Rated>
using first_member = typename decltype(+hana::second(
    hana::find_if(hana::tuple<Rated..., rated<Default, true>>(), hana::first).value()))::type;

template <class Wanted, class... Given>
Wanted given_or_default(const Given&... given) {
  if constexpr ((std::is_same_v<Wanted, Given> || ...)) {
    return *hana::find_if(hana::make_tuple(&given...), hana::is_a<const Wanted*>).value();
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
  using learner_type = first_member<forest, rated<P, learner<P>>...>;
  using own_uncertainty =
      std::conditional_t<tree_learner<learner_type>, tree_variance,
                         std::conditional_t<posterior_learner<learner_type>, posterior, ensemble>>;
  using uncertainty_type = first_member<own_uncertainty, rated<P, uncertainty_for<P, learner_type>>...>;
  using picker_type =
      std::remove_cvref_t<decltype(picker_of(std::declval<estimate_of<learner_type, uncertainty_type>>()))>;
  using acquisition_type = first_member<std::conditional_t<class_model<picker_type>, margin, greedy>,
                                        rated<P, acquisition<P> || class_acquisition<P>>...>;
  // What the batch policy is given.
  static constexpr bool by_chances = class_acquisition<acquisition_type> && class_model<picker_type>;
  using model_type =
      std::conditional_t<by_chances, scored_classes<picker_type, acquisition_type>, picker_type>;
  using scorer_type = std::conditional_t<acquisition<acquisition_type>, acquisition_type, variance>;
  using batch_type = first_member<top_k, rated<P, batch_for<P, model_type, scorer_type>>...>;
  using update_type = first_member<refit, rated<P, update_for<P, learner_type, uncertainty_type>>...>;

  // Whether a policy was chosen for a family, and was given only once.
  template <class Policy>
  static constexpr bool placed =
      hana::contains(hana::tuple_t<learner_type, uncertainty_type, acquisition_type, batch_type, update_type>,
                     hana::type_c<Policy>) &&
      (std::is_same_v<Policy, P> + ... + 0) == 1 && (by_chances || !class_acquisition<Policy>);
  static constexpr bool valid = (placed<P> && ...);

  // Fails with one line that names the cause. The return types are deduced so that each reason is
  // instantiated at once.
  static constexpr auto check() { return (check_one<P>() && ...); }

 private:
  template <class Policy>
  static constexpr auto check_one() {
    constexpr bool fits_a_family = learner<Policy> || uncertainty_for<Policy, learner_type> ||
                                   acquisition<Policy> || class_acquisition<Policy> ||
                                   batch_for<Policy, model_type, scorer_type> ||
                                   update_for<Policy, learner_type, uncertainty_type>;
    if constexpr (placed<Policy>) {  // NOLINT(bugprone-branch-clone): later conditions must not be compiled
      return true;
    } else if constexpr (class_acquisition<Policy> && !class_model<picker_type>) {
      static_assert(placed<Policy>,
                    "atl: an acquisition of chances, such as margin or entropy, needs classes: wrap the "
                    "learner in atl::classifier");
    } else if constexpr (fits_a_family) {
      static_assert(placed<Policy>, "atl: a strategy takes at most one policy of each family");
    } else if constexpr (requires { requires !Policy::template explain<learner_type>(); }) {
      return true;
    } else if constexpr (requires { requires !Policy::template explain_model<model_type>(); }) {
      return true;
    } else {
      explain_policy<Policy, learner_type, model_type, scorer_type,
                     trainer<learner_type, uncertainty_type>>();
    }
    return true;
  }
};

}  // namespace atl::detail

#pragma once

// Why a type fits no family of policies; see model/explain.hpp.

#include <atl/acquisition/classes.hpp>
#include <atl/model/explain.hpp>
#include <atl/search/request.hpp>

namespace atl::detail {

template <class A>
concept scores_if_mutable =
    std::is_invocable_v<A&, double, double> ||
    std::is_invocable_v<A&, double, double, const acquisition_context&> ||
    std::is_invocable_v<A&, double, double, const acquisition_context&, reaction_view> ||
    std::is_invocable_v<A&, std::span<const double>>;

template <class P, class... Arguments>
concept estimates_with =
    requires(P& policy, const Arguments&... arguments) { policy.estimate(arguments...); };
template <class P, class... Arguments>
concept selects_with = requires(P& policy, const Arguments&... arguments) { policy.select(arguments...); };
template <class P, class Trainer>
concept updates_with =
    requires(P& policy, Trainer& fitter, const observations& data) { policy.update(fitter, data); };

// The other arguments are what the strategy would call the policy `P` with.
template <class P, class Learner, class Model, class Scorer, class Trainer>
constexpr auto explain_policy() {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their messages
  if constexpr (nearly_learner<P>) {
    explain_learner<P>();
  } else if constexpr (!std::copy_constructible<P>) {
    static_assert(never<P>, "atl: a policy must be copyable");
  } else if constexpr (scores_if_mutable<const P>) {
    static_assert(never<P>, "atl: the acquisition's operator() must return a double");
  } else if constexpr (scores_if_mutable<P>) {
    static_assert(never<P>,
                  "atl: the acquisition's operator() must be const, since threads share it: for a random "
                  "value, take (mean, sd, context, reaction) and call context.normal(reaction)");
  } else if constexpr (std::is_invocable_v<P&, double>) {
    static_assert(never<P>, "atl: the acquisition's operator() lacks its second argument, the sd");
  } else if constexpr (estimates_with<const P, Learner, space, observations, fit_context>) {
    static_assert(never<P>,
                  "atl: the uncertainty policy's estimate must return a model, which is copyable and has a "
                  "const predict or prepare");
  } else if constexpr (estimates_with<P, Learner, space, observations, fit_context>) {
    static_assert(never<P>, "atl: the uncertainty policy's estimate must be const");
  } else if constexpr (estimates_with<P, Learner, space, observations>) {
    static_assert(never<P>,
                  "atl: the uncertainty policy's estimate lacks its last argument, const atl::fit_context&");
  } else if constexpr (selects_with<const P, Model, Scorer, batch_request>) {
    static_assert(never<P>, "atl: the batch policy's select must return an atl::selection");
  } else if constexpr (selects_with<P, Model, Scorer, batch_request>) {
    static_assert(never<P>, "atl: the batch policy's select must be const");
  } else if constexpr (selects_with<P, Model, batch_request>) {
    static_assert(never<P>, "atl: the batch policy's select lacks its second argument, the acquisition");
  } else if constexpr (updates_with<const P, Trainer>) {
    static_assert(never<P>, "atl: the update policy's update must return the trainer's model_type");
  } else if constexpr (updates_with<P, Trainer>) {
    static_assert(never<P>, "atl: the update policy's update must be const");
  } else {
    static_assert(never<P>,
                  "atl: this is no policy that fits the others: it needs a const fit(space, observations, "
                  "fit_context), "
                  "estimate(learner, space, observations, fit_context), operator()(mean, sd), "
                  "select(model, acquisition, batch_request) or update(trainer, observations)");
  }
  // NOLINTEND(bugprone-branch-clone)
  return true;
}

}  // namespace atl::detail

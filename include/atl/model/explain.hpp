#pragma once

// Why a type that nearly is a learner is none. Each function fails to compile with one line that names the
// mistake, if it finds one. Their return types are deduced, so that each is instantiated at once.

#include <atl/model/concepts.hpp>

#include <type_traits>

namespace atl::detail {

template <class>
inline constexpr bool never = false;

template <class L, class... Arguments>
concept fits_with = requires(L& settings, const Arguments&... arguments) { settings.fit(arguments...); };

// Whether `L` was meant as a learner.
template <class L>
concept nearly_learner = model<L> || requires { &L::fit; } ||
                         fits_with<L, space, observations, fit_context> || fits_with<L, space, observations>;

template <class M>
constexpr auto explain_model() {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their messages
  if constexpr (!std::is_class_v<M>) {
    static_assert(never<M>, "atl: the learner's fit must return its model by value");
  } else if constexpr (!std::copyable<M>) {
    static_assert(never<M>,
                  "atl: the model that fit returns must be copyable and assignable: hold a shared_ptr, not a "
                  "unique_ptr, a reference or a const member");
  } else if constexpr (requires(M& fitted, const space& where) {
                         prediction{fitted.predict(where, reaction_view{})};
                       }) {
    static_assert(never<M>, "atl: the predict of the model that fit returns must be const");
  } else if constexpr (requires(M& fitted, const space& where) { fitted.predict(where, reaction_view{}); }) {
    static_assert(never<M>,
                  "atl: the predict of the model that fit returns must give a double or an atl::prediction");
  } else if constexpr (requires(M& fitted) { fitted.predict(reaction_view{}); }) {
    static_assert(
        never<M>,
        "atl: the predict of the model that fit returns lacks its first argument, const atl::space&");
  } else if constexpr (requires(M& fitted, const scan_plan& plan) { fitted.prepare(plan); }) {
    static_assert(never<M>,
                  "atl: the prepare of the model that fit returns must be const, and give a predictor with a "
                  "const operator()(reaction_span, estimates)");
  } else {
    static_assert(
        never<M>,
        "atl: the model that fit returns needs a const predict(space, reaction_view) or prepare(scan_plan)");
  }
  // NOLINTEND(bugprone-branch-clone)
  return true;
}

template <class L>
constexpr auto explain_learner() {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their messages
  if constexpr (!std::copy_constructible<L>) {
    static_assert(never<L>, "atl: a learner must be copyable");
  } else if constexpr (fits_with<const L, space, observations, fit_context>) {
    explain_model<decltype(std::declval<const L&>().fit(
        std::declval<const space&>(), std::declval<const observations&>(), fit_context{}))>();
  } else if constexpr (fits_with<L, space, observations, fit_context>) {
    static_assert(never<L>, "atl: the learner's fit must be const: return what it learns as a model");
  } else if constexpr (fits_with<L, space, observations>) {
    static_assert(never<L>, "atl: the learner's fit lacks its third argument, const atl::fit_context&");
  } else if constexpr (model<L>) {
    static_assert(never<L>, "atl: this is a fitted model: pass the learner whose fit returns it");
  } else {
    static_assert(never<L>,
                  "atl: a learner needs a const fit(const space&, const observations&, const fit_context&)");
  }
  // NOLINTEND(bugprone-branch-clone)
  return true;
}

}  // namespace atl::detail

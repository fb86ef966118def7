#pragma once

#include <atl/learner/concepts.hpp>
#include <atl/model/classes.hpp>

namespace atl {

/// Fits learner `L` in such a way that the model's `sd` measures its doubt.
template <class U, class L>
concept uncertainty_for = learner<L> && std::copy_constructible<U> &&
                          requires(const U& policy, const L& settings, const space& where,
                                   const observations& data, const fit_context& context) {
                            { policy.estimate(settings, where, data, context) } -> model;
                          };

/// The type of model that `U` makes of `L`.
template <learner L, uncertainty_for<L> U>
using estimate_of =
    decltype(std::declval<const U&>().estimate(std::declval<const L&>(), std::declval<const space&>(),
                                               std::declval<const observations&>(), fit_context{}));

namespace detail {

// Fails to compile if `U` would average the labels of a classifier as numbers.
template <class L, class U>
constexpr bool keeps_classes() {
  static_assert(class_model<estimate_of<L, U>> || !class_model<model_of<L>>,
                "atl: a classifier takes no uncertainty policy: its chances are its doubt");
  return true;
}

}  // namespace detail
}  // namespace atl

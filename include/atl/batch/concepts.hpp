#pragma once

#include <atl/search/request.hpp>

#include <concepts>

namespace atl {

/// Picks a batch from a model of type `M` and an acquisition of type `A`. An optional member
/// `reaction_list start(const batch_request&)` picks while there is no model; the default is a uniform draw.
template <class B, class M, class A>
concept batch_for = std::copy_constructible<B> && requires(const B& policy, const M& fitted, const A& scorer,
                                                           const batch_request& request) {
  { policy.select(fitted, scorer, request) } -> std::same_as<selection>;
};

}  // namespace atl

#pragma once

#include <atl/strategy.hpp>

#include <boost/hana/cartesian_product.hpp>
#include <boost/hana/flatten.hpp>
#include <boost/hana/transform.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>

namespace atl {

/// Every `strategy` that takes one policy from each `boost::hana::tuple`, as a tuple in which the last list
/// varies fastest. Policies that are not `composable` are left out, so the lists may hold any.
template <class... Lists>
auto combinations(const Lists&... lists) {
  namespace hana = boost::hana;
  const auto one_or_none = []<class... Policies>(const Policies&... policies) {
    if constexpr (composable<Policies...>) {
      return hana::make_tuple(strategy<Policies...>(policies...));
    } else {
      return hana::make_tuple();
    }
  };
  return hana::flatten(
      hana::transform(hana::cartesian_product(hana::make_tuple(lists...)),
                      [&](const auto& policies) { return hana::unpack(policies, one_or_none); }));
}

}  // namespace atl

#pragma once

// The fields of a plain struct, so that an option or a part of a model is declared once. Boost.PFR does this
// from Boost 1.75 on; Hana's macros either repeat each name or drop its default and its comment.

#include <boost/preprocessor/arithmetic/inc.hpp>
#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>

#include <concepts>
#include <tuple>
#include <type_traits>

namespace atl::detail {

template <class Derived>
struct any_base_of {
  template <class Base>
    requires std::is_base_of_v<Base, Derived> && (!std::is_same_v<Base, Derived>)
  operator Base() const;
};

// A struct has n fields if n + 1 initialisers are too many.
#define ATL_BRACES(z, n, unused) \
  {                              \
  }
#define ATL_TIE_IF_SIZE_IS(z, n, unused)                                           \
  if constexpr (!requires { T{BOOST_PP_ENUM(BOOST_PP_INC(n), ATL_BRACES, ~)}; }) { \
    auto& [BOOST_PP_ENUM_PARAMS(n, field)] = value;                                \
    return std::tie(BOOST_PP_ENUM_PARAMS(n, field));                               \
  } else

template <class T>
auto fields_of(T& value) {
  BOOST_PP_REPEAT_FROM_TO(1, 17, ATL_TIE_IF_SIZE_IS, ~) return;
}

#undef ATL_TIE_IF_SIZE_IS
#undef ATL_BRACES

// From 1 to 16 public fields, no constructor and no base class.
template <class T>
concept plain_struct =
    std::is_class_v<T> && std::is_aggregate_v<T> && !std::is_empty_v<T> && std::default_initializable<T> &&
    !requires { T{any_base_of<T>{}}; } && !std::is_void_v<decltype(fields_of(std::declval<T&>()))>;

}  // namespace atl::detail

#pragma once

#include <atl/detail/build_checks.hpp>

#include <stdexcept>
#include <string>

/// Picks the next experiments in a reaction screen.
namespace atl {

/// A value, shape or option that the library cannot accept. The message names it.
struct input_error : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// Thrown by a long call once its `std::stop_token` has been triggered.
struct cancelled : std::runtime_error {
  cancelled() : std::runtime_error("cancelled") {}
};

namespace detail {

inline void require(bool holds, const char* message) {
  if (!holds) throw input_error(message);
}

}  // namespace detail
}  // namespace atl

#pragma once

#include <fmt/format.h>

#include <atl/error.hpp>
#include <string>
#include <utility>
#include <vector>

namespace atl::cli {

/// Things that the user should hear about, though they stop nothing. Loaders add to it; commands print it.
using notes = std::vector<std::string>;

/// Rejects the user's input, which ends the command with exit status 2.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw input_error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace atl::cli

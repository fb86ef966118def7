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

/// Gathers faults, so that one error names all their places.
class fault_list {
 public:
  /// Adds a fault. Past a few hundred, it raises them at once.
  void add(const std::string& message);

  /// Calls `read()`, and adds the fault if it refuses.
  template <class Read>
  void attempt(Read read) {
    try {
      read();
    } catch (const input_error& error) {
      add(error.what());
    }
  }

  /// Refuses if there is a fault. Those with one cause share a message.
  void raise() const;

 private:
  struct cause {
    std::string text;
    std::vector<std::string> places;
  };

  std::vector<cause> causes_;
  std::size_t count_ = 0;
};

}  // namespace atl::cli

#pragma once

#include <atl/execution.hpp>
#include <chrono>
#include <string_view>

#include "table/messages.hpp"

namespace atl::cli {

/// Writes results to standard output. Throws if they cannot all be written.
void print(std::string_view text);

/// Writes a line to standard error.
void say(std::string_view message);
void say(const notes& remarks);

/// Shows the progress of long calls on standard error, if that is a terminal.
class progress_bar {
 public:
  progress_bar();
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar();

  /// Settings that report to this bar, which must outlive the call that they are given to.
  [[nodiscard]] execution run(unsigned threads);

 private:
  void show(const progress& now);
  void clear();

  std::chrono::steady_clock::time_point next_draw_;
  bool visible_ = false;
};

}  // namespace atl::cli

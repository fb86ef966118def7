#pragma once

#include <sys/types.h>

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scratch.hpp"

namespace atl::test {

struct finished_process {
  int status = 0;  ///< The exit status, or minus the signal that ended it.
  std::string out, err;
};

/// A running program whose output is being kept.
class process {
 public:
  /// Past `most_file_bytes`, its writes fail as on a full disk.
  explicit process(std::vector<std::string> command, std::optional<std::size_t> most_file_bytes = {});

  void kill() const;
  finished_process wait();

 private:
  scratch output_;
  pid_t id_;
};

/// The command line of the `atl` that was built with these tests.
std::vector<std::string> atl_with(std::vector<std::string> arguments);

inline finished_process run_atl(std::vector<std::string> arguments) {
  return process(atl_with(std::move(arguments))).wait();
}

/// A row of CSV, by heading.
using record = std::map<std::string, std::string>;
std::vector<record> records(const std::string& csv);

}  // namespace atl::test

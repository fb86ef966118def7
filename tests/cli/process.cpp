#include "process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "table/table.hpp"

namespace atl::test {

process::process(std::vector<std::string> command, std::optional<std::size_t> most_file_bytes) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (auto& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const auto out = output_.write("out", ""), err = output_.write("err", "");
  id_ = ::fork();
  if (id_ < 0) throw std::runtime_error("cannot start " + command[0]);
  if (id_ != 0) return;
  ::dup2(::open(out.c_str(), O_WRONLY), STDOUT_FILENO);
  ::dup2(::open(err.c_str(), O_WRONLY), STDERR_FILENO);
  if (most_file_bytes) {
    const rlimit limit{*most_file_bytes, *most_file_bytes};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ::execv(arguments[0], arguments.data());
  ::_exit(127);
}

void process::kill() const { ::kill(id_, SIGKILL); }

finished_process process::wait() {
  int status = 0;
  ::waitpid(id_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), output_.read("out"),
          output_.read("err")};
}

std::vector<std::string> atl_with(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), ATL_COMMAND);
  return arguments;
}

std::vector<record> records(const std::string& csv) {
  const auto tables = cli::parse_tables(csv, "output.csv", {});
  const auto& rows = tables.front();
  std::vector<record> found(rows.rows());
  for (std::size_t row = 0; row < rows.rows(); ++row)
    for (std::size_t column = 0; column < rows.headings().size(); ++column)
      found[row][rows.headings()[column]] = rows.text(row, column);
  return found;
}

}  // namespace atl::test

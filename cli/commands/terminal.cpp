#include "commands/terminal.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace atl::cli {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
}

void say(std::string_view message) { std::fputs(fmt::format("{}\n", message).c_str(), stderr); }

void say(const notes& remarks) {
  for (const auto& remark : remarks) say(remark);
}

progress_bar::progress_bar() : next_draw_(std::chrono::steady_clock::now()) {}

progress_bar::~progress_bar() { clear(); }

execution progress_bar::run(unsigned threads) {
  if (::isatty(STDERR_FILENO) == 0) return {.threads = threads};
  return {.threads = threads, .on_progress = [this](const progress& now) { show(now); }};
}

void progress_bar::show(const progress& now) {
  if (now.done >= now.total) return clear();
  const auto time = std::chrono::steady_clock::now();
  if (time < next_draw_) return;
  next_draw_ = time + std::chrono::milliseconds(100);
  constexpr std::size_t width = 30;
  const auto filled = std::string(width * now.done / now.total, '#');
  std::fputs(fmt::format("\r[{:-<{}}] {}/{} {}\033[K", filled, width, now.done, now.total, now.stage).c_str(),
             stderr);
  visible_ = true;
}

void progress_bar::clear() {
  if (std::exchange(visible_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace atl::cli

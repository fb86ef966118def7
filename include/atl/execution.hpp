#pragma once

#include <atl/detail/function_ref.hpp>
#include <atl/error.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string_view>
#include <thread>
#include <vector>

namespace atl {

/// How far one stage of a long call has come.
struct progress {
  std::string_view stage;  ///< What is being counted, such as "trees".
  std::size_t done;        ///< Steps finished.
  std::size_t total;       ///< Steps in the stage.
};

struct scan_team;

/// How a long call runs. Nothing here changes its result.
struct execution {
  unsigned threads = 0;                                ///< The most threads to use; 0 means one per core.
  std::stop_token stop{};                              ///< Makes the call throw `cancelled`.
  std::function<void(const progress&)> on_progress{};  ///< Called on the calling thread only.
  std::shared_ptr<const scan_team> team{};             ///< Processes that share each scan; see `mpi::across`.

  /// The settings for work nested inside a parallel step.
  [[nodiscard]] execution nested() const { return {.threads = 1, .stop = stop}; }

  /// These settings, or `nested()` when `nanoseconds` of work would not repay starting a thread.
  [[nodiscard]] execution for_work(double nanoseconds) const { return nanoseconds < 3e5 ? nested() : *this; }

  /// The number of threads that `parallel_for` uses for `steps` steps.
  [[nodiscard]] std::size_t workers(std::size_t steps) const {
    if (steps <= 1) return 1;
    return std::clamp<std::size_t>(threads != 0 ? threads : std::thread::hardware_concurrency(), 1, steps);
  }

  /// Throws `cancelled` if a stop has been requested.
  void check() const {
    if (stop.stop_requested()) throw cancelled();
  }

  /// Reports progress, then acts as `check()`.
  void report(std::string_view stage, std::size_t done, std::size_t total) const {
    if (on_progress) on_progress({stage, done, total});
    check();
  }
};

namespace detail {

inline void share_steps(std::string_view stage, std::size_t steps, const execution& run,
                        function_ref<void(std::size_t, std::size_t)> body) {
  std::atomic<std::size_t> next{0};
  std::atomic<std::size_t> done{0};
  std::exception_ptr failure;
  std::mutex failure_lock;
  const auto work = [&](std::size_t worker) {
    try {
      for (std::size_t step = next++; step < steps; step = next++) {
        run.check();
        body(step, worker);
        const std::size_t finished = ++done;
        if (worker == 0 && finished < steps) run.report(stage, finished, steps);
      }
    } catch (...) {
      next = steps;
      const std::scoped_lock lock(failure_lock);
      if (!failure) failure = std::current_exception();
    }
  };
  {
    const std::size_t workers = run.workers(steps);
    std::vector<std::jthread> helpers;
    for (std::size_t worker = 1; worker < workers; ++worker) helpers.emplace_back(work, worker);
    work(0);
  }
  if (failure) std::rethrow_exception(failure);
  run.report(stage, steps, steps);
}

}  // namespace detail

/// Calls `body(step, worker)` for each step below `steps`, with `worker` below `run.workers(steps)`.
/// Which worker gets which step varies, so results must depend on the step alone. The first exception
/// stops the loop and reaches the caller.
template <class Body>
void parallel_for(std::string_view stage, std::size_t steps, const execution& run, Body&& body) {
  detail::share_steps(stage, steps, run, [&](std::size_t step, std::size_t worker) { body(step, worker); });
}

}  // namespace atl

#pragma once

/// \file
/// Spreads scans and backtests over the processes of an MPI job. Link MPI::MPI_CXX.

#include <atl/search/scan.hpp>
#include <atl/study/backtest.hpp>

#include <mpi.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

/// Many machines. Every process makes the same calls with the same data, from the thread that MPI allows, and
/// every process gets the whole result. The machines must run one build and have one byte order.
namespace atl::mpi {

namespace detail {

inline void check(int status) {
  if (status != MPI_SUCCESS) throw std::runtime_error("MPI failed with error " + std::to_string(status));
}

inline shard own_share(MPI_Comm team) {
  int rank = 0, size = 0;
  check(MPI_Comm_rank(team, &rank));
  check(MPI_Comm_size(team, &size));
  return {static_cast<std::size_t>(rank), static_cast<std::size_t>(size)};
}

// Plain values as bytes. They are taken in the order in which they were put.
class message {
 public:
  template <class Value>
  void put(const std::vector<Value>& values) {
    const auto* const first = reinterpret_cast<const char*>(values.data());
    bytes.insert(bytes.end(), first, first + values.size() * sizeof(Value));
  }

  template <class Value>
  std::vector<Value> take(std::size_t count) {
    std::vector<Value> values(count);
    std::memcpy(values.data(), bytes.data() + taken_, count * sizeof(Value));
    taken_ += count * sizeof(Value);
    return values;
  }

  [[nodiscard]] bool done() const { return taken_ == bytes.size(); }

  std::vector<char> bytes;

 private:
  std::size_t taken_ = 0;
};

// What `write(message)` gives on each process, in the order of their ranks.
// A fault on one process is raised on all, so that none waits for ever.
template <class Write>
message gather(MPI_Comm team, Write write) {
  message own;
  std::exception_ptr fault;
  try {
    write(own);
  } catch (...) {
    fault = std::current_exception();
  }
  struct report {
    std::uint64_t bytes, failed;
  };
  const report mine{own.bytes.size(), fault ? 1U : 0U};
  std::vector<report> reports(own_share(team).count);
  check(MPI_Allgather(&mine, sizeof mine, MPI_BYTE, reports.data(), sizeof mine, MPI_BYTE, team));
  if (fault) std::rethrow_exception(fault);

  std::vector<int> sizes, starts;
  std::uint64_t total = 0;
  for (const report& each : reports) {
    if (each.failed != 0) throw std::runtime_error("MPI process " + std::to_string(sizes.size()) + " failed");
    sizes.push_back(static_cast<int>(each.bytes));
    starts.push_back(static_cast<int>(total));
    total += each.bytes;
  }
  atl::detail::require(std::in_range<int>(total), "the results pass MPI's limit of 2 GB in one message");
  message all;
  all.bytes.resize(total);
  check(MPI_Allgatherv(own.bytes.data(), static_cast<int>(mine.bytes), MPI_BYTE, all.bytes.data(),
                       sizes.data(), starts.data(), MPI_BYTE, team));
  return all;
}

class communicator_team final : public scan_team {
 public:
  explicit communicator_team(MPI_Comm team) : team_(team) {}

  void agree_on(const std::function<std::uint64_t()>& digest) const override {
    message all = gather(team_, [&](message& out) { out.put(std::vector{digest()}); });
    const auto digests = all.take<std::uint64_t>(own_share(team_).count);
    atl::detail::require(std::ranges::min(digests) == std::ranges::max(digests),
                         "the MPI processes differ in their data or options");
  }

  [[nodiscard]] leaderboard share_out(const batch_request& request,
                                      const std::function<leaderboard(shard)>& scan_share) const override {
    agree_on(
        [&] { return derive_seed(derive_seed(request.seed, request.count), request.candidates.extent()); });
    message all = gather(team_, [&](message& out) {
      const leaderboard own = scan_share(own_share(team_));
      for (const auto* each : own.ranking()) {
        out.put(std::vector{each->score});
        out.put(each->levels);
      }
    });
    leaderboard merged(request.count, request.seed);
    while (!all.done()) {
      const double score = all.take<double>(1).front();
      merged.offer(score, all.take<level>(request.candidates.space().width()),
                   [](reaction_view) { return true; });
    }
    return merged;
  }

 private:
  MPI_Comm team_;
};

}  // namespace detail

/// `run`, with each full scan of the candidates shared between the processes of `team`. Give it to
/// `campaign::ask` or `campaign::best`, with any strategy: the picks are those of one process.
inline execution across(MPI_Comm team, execution run = {}) {
  run.team = std::make_shared<const detail::communicator_team>(team);
  return run;
}

/// As `atl::backtest`, with the repeats shared between the processes of `team`.
template <strategy_like Strategy>
backtest_result backtest(MPI_Comm team, const screen& finished, const Strategy& plan,
                         const backtest_options& options = {}) {
  backtest_result outcome = atl::detail::replayer(finished, options).outline();
  const std::size_t picks = outcome.rounds.back().experiments;
  detail::communicator_team(team).agree_on([&] {
    std::uint64_t hash =
        derive_seed(atl::detail::opening(finished, plan, options.seed).digest(), finished.rows.digest());
    for (const auto number : {options.repeats, picks}) hash = derive_seed(hash, number);
    hash = derive_seed(hash, std::bit_cast<std::uint64_t>(outcome.hit));
    // The first picks of one repeat reflect the strategy and the other options.
    backtest_options probe = options;
    probe.repeats = probe.rounds = 1;
    probe.run = options.run.nested();
    const backtest_result probed = atl::backtest(finished, plan, probe);
    for (const std::size_t row : probed.repeats.front().picks) hash = derive_seed(hash, row);
    return hash;
  });
  detail::message all = detail::gather(team, [&](detail::message& out) {
    const auto [index, count] = detail::own_share(team);
    const std::size_t first = options.repeats * index / count;
    backtest_options own = options;
    own.first_repeat += first;
    own.repeats = options.repeats * (index + 1) / count - first;
    own.run.team = nullptr;
    if (own.repeats == 0) return;
    for (const replay& each : atl::backtest(finished, plan, own).repeats) {
      out.put(each.picks);
      out.put(each.scores);
    }
  });
  while (!all.done())
    outcome.repeats.push_back({all.take<std::size_t>(picks), all.take<round_score>(outcome.rounds.size())});
  return outcome;
}

}  // namespace atl::mpi

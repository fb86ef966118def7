// Runs under mpirun. A failed REQUIRE would leave the other processes waiting, so there are only CHECKs.

#include <atl/ext/mpi.hpp>

#include <atomic>

#include "catch.hpp"

using namespace atl;

namespace {

struct mpi_session {
  mpi_session() {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  }
  mpi_session(const mpi_session&) = delete;
  mpi_session& operator=(const mpi_session&) = delete;
  ~mpi_session() { MPI_Finalize(); }
};

shard this_process() {
  static const mpi_session session;
  return mpi::detail::own_share(MPI_COMM_WORLD);
}

/// Scores with many ties, and counts how often it is asked.
struct counting_learner {
  std::atomic<std::size_t>* calls;
  bool broken = false;

  [[nodiscard]] counting_learner fit(const space&, const observations&, const fit_context&) const {
    return *this;
  }
  [[nodiscard]] double predict(const space&, reaction_view row) const {
    ++*calls;
    if (broken) throw std::domain_error("broken model");
    return static_cast<double>(hash_reaction(1, row) % 500);
  }
  static constexpr bool gives_sd = true;
};

std::vector<factor> two_factors(std::size_t levels) {
  std::vector<double> values(levels);
  std::iota(values.begin(), values.end(), 0.0);
  return {factor::numeric("a", values), factor::numeric("b", values)};
}

auto started_campaign(const counting_learner& model, std::uint64_t seed = 3) {
  product_space where(two_factors(200));
  where.exclude({{"a", "7"}});
  campaign loop(where, strategy{model}, {.seed = seed, .try_new_levels = false});
  loop.tell(reaction_list{{0, 0}}, {1.0});
  return loop;
}

}  // namespace

TEST_CASE("processes share a scan and get the picks of one") {
  const std::size_t processes = this_process().count;
  CHECK(processes > 1);
  std::atomic<std::size_t> calls = 0;
  auto loop = started_campaign({&calls});
  const plate alone = loop.preview(96);
  const std::size_t whole = calls.exchange(0);
  CHECK(loop.ask(96, {.run = mpi::across(MPI_COMM_WORLD)}).reactions == alone.reactions);
  CHECK(calls <= whole / processes + block_rows + 64);
  CHECK(loop.best(5, mpi::across(MPI_COMM_WORLD)).reactions == loop.best(5).reactions);
}

TEST_CASE("a fault on one process reaches all and changes nothing") {
  const std::size_t rank = this_process().index;
  std::atomic<std::size_t> calls = 0;
  const ask_options together{.run = mpi::across(MPI_COMM_WORLD)};
  auto loop = started_campaign({&calls, rank == 1});
  CHECK_THROWS_WITH(loop.ask(4, together), rank == 1 ? "broken model" : "MPI process 1 failed");
  CHECK(loop.pending().empty());
  CHECK_THROWS_WITH(started_campaign({&calls}, rank).ask(4, together), mentions("differ"));
}

TEST_CASE("processes with different results or policies are refused") {
  const auto rank = static_cast<double>(this_process().index);
  std::atomic<std::size_t> calls = 0;
  const execution together = mpi::across(MPI_COMM_WORLD);
  auto loop = started_campaign({&calls});
  const auto own_taste = [rank](double mean, double) { return rank == 0 ? mean : -mean; };
  const campaign other(loop.records(), strategy{counting_learner{&calls}, own_taste}, {});
  CHECK_THROWS_WITH(other.preview(4, {.run = together}), mentions("differ"));

  loop.tell(reaction_list{{1, 1}}, {rank});
  CHECK_THROWS_WITH(loop.ask(4, {.run = together}), mentions("differ"));
  CHECK_THROWS_WITH(loop.best(4, together), mentions("differ"));
  const screen finished{loop.space().factors(), loop.results()};
  CHECK_THROWS_WITH(mpi::backtest(MPI_COMM_WORLD, finished, loop.strategy(), {.hit = 1}), mentions("differ"));
}

TEST_CASE("processes share a backtest's repeats and get the replays of one") {
  this_process();
  const product_space where(two_factors(12));
  const reaction_list rows = pool(where).all();
  std::vector<double> outcomes(rows.size());
  std::iota(outcomes.begin(), outcomes.end(), 0.0);
  const screen finished{where.factors(), {rows, outcomes}};
  std::atomic<std::size_t> calls = 0;
  const strategy plan{counting_learner{&calls}};
  const backtest_options options{.initial = 5, .batch = 3, .repeats = GENERATE(1U, 5U), .errors = true};
  const auto alone = backtest(finished, plan, options);
  const auto together = mpi::backtest(MPI_COMM_WORLD, finished, plan, options);
  CHECK(std::ranges::equal(together.repeats, alone.repeats, {}, &replay::picks, &replay::picks));
  CHECK(together.values(&round_score::rmse, 7) == alone.values(&round_score::rmse, 7));
}

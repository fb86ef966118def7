#pragma once

#include <atl/study/forecast.hpp>
#include <atl/study/opening.hpp>
#include <atl/study/statistics.hpp>

#include <cmath>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace atl {

/// The settings of a `backtest`.
struct backtest_options {
  std::size_t initial = 24;  ///< Random rows in round 0; the same for every strategy.
  std::size_t batch = 24;    ///< Rows per later round; at least 1.
  std::size_t rounds = 7;    ///< Rounds after round 0. The replay ends early once every row is run.
  std::size_t repeats = 20;  ///< Independent replays; at least 1.
  /// The outcome that counts as a hit; by default `hit_threshold`. No strategy sees it.
  std::optional<double> hit{};
  /// Whether to measure the RMSEs and accuracies, which takes a prediction of every row per round.
  bool errors = false;
  bool forecasts = false;        ///< Whether to add up `expected_hits` and `expected_best`.
  std::uint64_t seed = 0;        ///< Repeat `i` depends on `derive_seed(seed, i)` alone.
  std::size_t first_repeat = 0;  ///< Where the repeats start counting, for splitting them between machines.
  execution run{};               ///< Threads, progress and cancellation.
  /// What each plate after round 0 can hold. Wells that a grid leaves empty count as run, and find nothing.
  plate_limits limits{};
};

/// Where one replay stands after one round.
struct round_score {
  double hits = 0;      ///< Rows run that are hits.
  double best = 0;      ///< The best outcome found.
  double rmse = 0;      ///< The error on the rows not yet run; 0 once there is none.
  double rmse_all = 0;  ///< The error on all rows, counting those run as exact.
  /// What `hits` would be if each round had brought its `forecast`. A round without one counts as it came.
  double expected_hits = 0;
  double expected_best = 0;  ///< The same for `best`.
  std::size_t picks = 0;     ///< Rows run: fewer than the round's `experiments` if a grid left wells empty.
  double accuracy = 0;      ///< For classes, the share of the rows not yet run that is predicted right, or 1.
  double accuracy_all = 0;  ///< The same share of all rows, counting those run as right.
};

/// One pass of a strategy over a screen.
struct replay {
  std::vector<std::size_t> picks;   ///< Rows of the screen, in the order picked.
  std::vector<round_score> scores;  ///< One per entry of `backtest_result::rounds`.
};

/// One round of every replay.
struct backtest_round {
  std::size_t number;       ///< 0 for the initial rows; absent if there are none.
  std::size_t experiments;  ///< Rows run by the end of the round.
};

/// The replays of one strategy.
struct backtest_result {
  std::vector<backtest_round> rounds;  ///< In order.
  std::vector<replay> repeats;         ///< In order.
  double hit = 0;                      ///< The threshold used.

  /// One metric, such as `&round_score::hits`, in each repeat after `rounds[index]`.
  [[nodiscard]] std::vector<double> values(double round_score::* metric, std::size_t index) const {
    std::vector<double> found;
    found.reserve(repeats.size());
    for (const replay& each : repeats) found.push_back(each.scores.at(index).*metric);
    return found;
  }

  /// The mean of `values(metric, index)` with its standard error.
  [[nodiscard]] summary at(double round_score::* metric, std::size_t index) const {
    return summarize(values(metric, index));
  }
};

namespace detail {

// A screen in an order that does not depend on its rows' order, which answers for the reactions that a
// strategy picks.
class replayer {
 public:
  replayer(const screen& finished, const backtest_options& options)
      : screen_(finished),
        options_(options),
        outcome_(finished.declared()),
        order_(
            finished.rows.transformed([&](result& each) { each.outcome *= outcome_.sign(); }).by_reaction()),
        sorted_(finished.rows.reactions().select(order_)) {
    require(!finished.rows.empty(), "backtest: the screen has no rows");
    require(options.batch >= 1, "backtest: batch must be at least 1");
    require(options.repeats >= 1, "backtest: repeats must be at least 1");
    require(options.initial + options.rounds >= 1, "backtest: initial and rounds cannot both be 0");
    require(std::isfinite(options.hit.value_or(0)), "backtest: hit must be finite");
    const auto& rows = finished.rows;
    outline_.hit = options.hit ? *options.hit : hit_threshold(outcome_, rows.outcomes());
    std::size_t run = std::min(options.initial, rows.size());
    if (run > 0) outline_.rounds.push_back({0, run});
    for (std::size_t round = 1; round <= options.rounds && run < rows.size(); ++round) {
      run += std::min(options.batch, rows.size() - run);
      outline_.rounds.push_back({round, run});
    }
  }

  [[nodiscard]] const backtest_result& outline() const { return outline_; }

  template <strategy_like Strategy>
  [[nodiscard]] replay play(const campaign<Strategy>& start, std::uint64_t seed, const execution& run) const {
    campaign<Strategy> loop = start.with_seed(seed);
    random_engine random(seed);
    std::vector<bool> done(order_.size());
    replay played;
    played.picks.reserve(outline_.rounds.back().experiments);
    played.scores.reserve(outline_.rounds.size());
    round_score score{.best = -outcome_.sign() * HUGE_VAL};
    for (std::size_t wells_used = 0; const auto& [number, experiments] : outline_.rounds) {
      const std::size_t count = experiments - std::exchange(wells_used, experiments);
      const plate wells = number == 0 ? loop.reserve(loop.remaining().sample(count, random()))
                                      : loop.ask(count, {.limits = options_.limits, .run = run});
      require(wells.size() == count || !options_.limits.grid.empty(),
              "backtest: the strategy picked the wrong number of reactions");
      for (const auto row : wells) played.picks.push_back(take(row, done, random));
      const observations found = screen_.rows.select(std::span(played.picks).last(wells.size()));
      score.picks = played.picks.size();
      const round_score before = score;
      for (const result& each : found.results()) {
        score.hits += outcome_.reaches(each.outcome, outline_.hit) ? 1 : 0;
        if (outcome_.reaches(each.outcome, score.best)) score.best = each.outcome;
      }
      if (options_.forecasts)
        add_forecast(forecast(loop, wells.reactions, {outline_.hit}, run), loop.outcome(), before, score);
      loop.tell(found, wells.number);
      if (options_.errors) measure_errors(loop.predict(sorted_, run), done, score);
      played.scores.push_back(score);
    }
    return played;
  }

 private:
  // A random one of the rows of this reaction that have not been run.
  std::size_t take(reaction_view row, std::vector<bool>& done, random_engine& random) const {
    std::size_t chosen = sorted_.size();
    for (std::size_t i = sorted_.lower_bound(row), open = 0;
         i < sorted_.size() && same_reaction(sorted_[i], row); ++i) {
      if (!done[i] && random.below(++open) == 0) chosen = i;
    }
    require(chosen < sorted_.size(), "backtest: the strategy picked a reaction that is no candidate");
    done[chosen] = true;
    return order_[chosen];
  }

  static void add_forecast(const std::optional<plate_forecast>& next, const outcome& measured,
                           const round_score& before, round_score& score) {
    score.expected_hits += next ? next->expected_hits : score.hits - before.hits;
    score.expected_best =
        next ? measured.told(measured.learnt(before.expected_best) + next->expected_gain) : score.best;
  }

  void measure_errors(const std::vector<prediction>& predictions, const std::vector<bool>& done,
                      round_score& score) const {
    double squares = 0;
    double left = 0;
    double wrong = 0;
    for (std::size_t i = 0; i < order_.size(); ++i) {
      if (done[i]) continue;
      squares += std::pow(predictions[i].mean - screen_.rows[order_[i]].outcome, 2);
      wrong += predictions[i].mean != screen_.rows[order_[i]].outcome ? 1 : 0;
      ++left;
    }
    score.rmse = left > 0 ? std::sqrt(squares / left) : 0;
    score.accuracy = 1 - wrong / std::max(left, 1.0);
    score.accuracy_all = 1 - wrong / static_cast<double>(order_.size());
    score.rmse_all = std::sqrt(squares / static_cast<double>(order_.size()));
  }

  const screen& screen_;
  const backtest_options& options_;
  outcome outcome_;
  std::vector<std::size_t> order_;  // the screen's row behind each of `sorted_`
  reaction_list sorted_;
  backtest_result outline_;
};

}  // namespace detail

/// Replays a finished screen as if its rows were being picked by `plan`, over many seeds in parallel.
template <strategy_like Strategy>
backtest_result backtest(const screen& finished, const Strategy& plan, const backtest_options& options = {}) {
  const detail::replayer player(finished, options);
  const auto start = detail::opening(finished, plan);
  backtest_result outcome = player.outline();
  outcome.repeats.resize(options.repeats);
  const execution inner = options.repeats == 1 ? options.run : options.run.nested();
  parallel_for("repeats", options.repeats, options.run, [&](std::size_t i, std::size_t) {
    outcome.repeats[i] = player.play(start, derive_seed(options.seed, options.first_repeat + i), inner);
  });
  return outcome;
}

}  // namespace atl

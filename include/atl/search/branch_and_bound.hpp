#pragma once

#include <atl/detail/sort.hpp>
#include <atl/search/scan.hpp>

#include <algorithm>
#include <vector>

namespace atl {

/// A model that can bound its mean and sd over all completions of some fixed levels, as `forest_model` does.
template <class M>
concept bounded_model = model<M> && requires(const M& fitted, const pool& candidates) {
  fitted.bounds(candidates.space(), candidates.levels())->root();
};

namespace detail {

// Fixes one factor after another, and drops each branch whose bound cannot beat the worst entry on the board.
// Work goes in waves of fixed tasks that start from the same board, so the thread count cannot change the
// result.
template <class Bounds, class Predictor, acquisition A>
class branch_and_bound {
 public:
  branch_and_bound(const Bounds& bounds, const Predictor& predictor, const A& scorer,
                   const batch_request& request)
      : bounds_(bounds),
        predictor_(predictor),
        scorer_(scorer),
        request_(request),
        with_sd_(traits_of(scorer).needs_sd),
        order_(sorted_order(request.candidates.space().width(), [&](std::size_t a, std::size_t b) {
          return bounds.influence(a) > bounds.influence(b);
        })) {}

  // Improves `board`. True if it then holds the best scores of the whole pool.
  bool improve(leaderboard& board, double seconds) const {
    const auto budget = static_cast<std::size_t>(std::min(seconds * 1e9 / bounds_.cost(with_sd_), 1e18));
    const reaction_list known = board.reactions().sorted();
    std::vector<branch> open{{reaction(order_.size()), 0, HUGE_VAL}};
    for (std::size_t spent = 0;;) {
      std::vector<task> wave;
      for (; !open.empty() && wave.size() < tasks_per_wave; open.pop_back()) {
        if (promising(open.back().bound, board))
          wave.push_back({std::move(open.back()), leaderboard(request_.count, request_.seed)});
      }
      if (wave.empty() || spent >= budget) return wave.empty();
      parallel_for("proof", wave.size(), {request_.run.threads, request_.run.stop},
                   [&](std::size_t i, std::size_t) { run(wave[i], board, known); });
      std::vector<branch> unfinished;
      for (task& done : wave) {
        board.merge(done.found);
        spent += done.spent;
        for (branch& each : done.unfinished) unfinished.push_back(std::move(each));
      }
      detail::stable_sort(unfinished, {}, &branch::bound);
      for (branch& each : unfinished) open.push_back(std::move(each));
      request_.run.report("proof", std::min(spent, budget), budget);
    }
  }

 private:
  static constexpr std::size_t tasks_per_wave = 512;
  static constexpr std::size_t bounds_per_task = 256;

  struct branch {
    reaction levels;
    std::size_t depth;
    double bound;
  };

  struct task {
    branch start;
    leaderboard found;
    std::vector<branch> unfinished{};
    reaction_list complete{};
    std::size_t spent = 0;
  };

  struct frame {
    typename Bounds::state reachable;
    estimate_buffer buffer;
  };

  // A mere tie with the worst entry is not worth a visit: a flat model would have billions.
  static bool promising(double bound, const leaderboard& board) {
    return !board.full() || bound > board.threshold();
  }

  void run(task& work, const leaderboard& board, const reaction_list& known) const {
    std::vector<frame> frames(order_.size());
    reaction& row = work.start.levels;
    frames[0].reachable = bounds_.root();
    for (std::size_t d = 0; d < work.start.depth; ++d)
      bounds_.fix(frames[d].reachable, order_[d], row[order_[d]], frames[d + 1].reachable);
    descend(work, frames, work.start.depth, HUGE_VAL, board);
    if (work.complete.empty()) return;
    work.spent += work.complete.size() / 8;
    work.found.raise_threshold(board.threshold());
    for (std::size_t first = 0; first < work.complete.size(); first += block_rows) {
      const reaction_span rows = work.complete.view().slice(first, block_rows);
      const estimates out = frames[0].buffer.resize(rows.size(), with_sd_);
      predictor_(rows, out);
      offer_block(scorer_, request_.context, rows, out, work.found,
                  [&](reaction_view found) { return !known.contains_sorted(found); });
    }
  }

  void descend(task& work, std::vector<frame>& frames, std::size_t depth, double ceiling,
               const leaderboard& board) const {
    const std::size_t f = order_[depth];
    const level_set& set = request_.candidates.levels()[f];
    const estimates limits = frames[depth].buffer.resize(request_.candidates.space()[f].size(), with_sd_);
    // Where the score is the mean, or less, a mean up to the threshold needs no exact bound.
    const bool by_mean =
        !with_sd_ && board.full() &&
        acquire(scorer_, board.threshold(), 0, request_.context, work.start.levels) <= board.threshold();
    bounds_.bound(frames[depth].reachable, f, limits, by_mean ? ceiling : HUGE_VAL,
                  by_mean ? board.threshold() : 0);
    ++work.spent;
    reaction& row = work.start.levels;
    for (std::size_t i = 0; i < set.size(); ++i) {
      const level value = row[f] = set[i];
      const double bound =
          acquire(scorer_, limits.mean[value], with_sd_ ? limits.sd[value] : 0, request_.context, row);
      if (!promising(bound, board)) continue;
      if (depth + 1 == order_.size()) {
        if (request_.candidates.admits(row)) work.complete.push_back(row);
      } else if (work.spent >= bounds_per_task) {
        work.unfinished.push_back({row, depth + 1, bound});
      } else {
        bounds_.fix(frames[depth].reachable, f, value, frames[depth + 1].reachable);
        descend(work, frames, depth + 1, limits.mean[value], board);
      }
    }
  }

  const Bounds& bounds_;
  const Predictor& predictor_;
  const A& scorer_;
  const batch_request& request_;
  bool with_sd_;
  std::vector<std::size_t> order_;
};

}  // namespace detail

/// Improves `board`, which holds candidates of a product or nothing, by branch and bound for up to `seconds`
/// of predicted work. Returns whether no candidate outside it can then score higher than one inside.
template <bounded_model M, acquisition A>
bool prove_best(const M& fitted, const A& scorer, const batch_request& request, leaderboard& board,
                double seconds) {
  if (!traits_of(scorer).monotone) return false;
  const space& where = request.candidates.space();
  const auto bounds = fitted.bounds(where, request.candidates.levels());
  if (!bounds) return false;
  const auto predictor = prepare(fitted, {.space = where, .rows = 16, .run = request.run});
  return detail::branch_and_bound(*bounds, predictor, scorer, request).improve(board, seconds);
}

}  // namespace atl

#pragma once

#include <atl/search/scan.hpp>

#include <unordered_set>
#include <vector>

namespace atl {

/// Good candidates of a product too large to scan. From a random sample and the leaders, it keeps trying
/// every change of one level to the best candidates found, until none of them is left unchanged or
/// `scan_budget` is spent.
template <model M, acquisition A>
leaderboard local_search(const M& fitted, const A& scorer, const batch_request& request) {
  constexpr std::size_t widest = 16;
  constexpr double rows_per_climber = 1250;
  constexpr std::size_t most_levels_tried = 256;
  constexpr std::size_t block = 512;
  const pool& candidates = request.candidates;
  const bool with_sd = traits_of(scorer).needs_sd;
  const double affordable = request.search.scan_budget * 1e9 / cost_of(fitted, with_sd);
  // A small share of the work goes to fewer climbers, so that each still gets to the top.
  const double least = std::max(2.0, widest * request.share) * rows_per_climber;
  const double most = std::max(least, 1e3 * static_cast<double>(request.count) + 1e5 * request.share);
  const double rows_wanted = std::clamp(affordable, least, most);
  const auto budget = static_cast<std::size_t>(rows_wanted);
  const auto per_round = std::min(widest, static_cast<std::size_t>(rows_wanted / rows_per_climber));
  const auto predictor = prepare(fitted, {.space = candidates.space(), .rows = budget, .run = request.run});

  random_engine random(request.seed);
  leaderboard board(std::max<std::size_t>(request.count, 4 * widest), request.seed);
  std::unordered_set<std::uint64_t> seen;
  std::unordered_set<std::uint64_t> changed;
  reaction_list queue;
  const auto enqueue = [&](reaction_view row) {
    if (seen.insert(hash_reaction(request.seed, row)).second && candidates.admits(row)) queue.push_back(row);
  };
  const auto enqueue_changes = [&](reaction row) {
    for (std::size_t f = 0; f < row.size(); ++f) {
      const level_set& set = candidates.levels()[f];
      const level kept = row[f];
      for (std::size_t i = 0; i < std::min(set.size(), most_levels_tried); ++i) {
        row[f] = set[set.size() > most_levels_tried ? random.below(set.size()) : i];
        enqueue(row);
      }
      row[f] = kept;
    }
  };

  for (const auto row :
       candidates.sample(std::max<std::size_t>(request.count, 128 * per_round), request.seed))
    enqueue(row);
  for (const auto leader : request.leaders.slice(0, queue.empty() ? 0 : per_round)) {
    reaction row(leader.begin(), leader.end());
    for (std::size_t f = 0; f < row.size(); ++f) {
      const level_set& set = candidates.levels()[f];
      if (!set.contains(row[f])) row[f] = set[random.below(set.size())];
    }
    enqueue_changes(row);
  }
  for (std::size_t scored = 0, expanded = 1; expanded > 0;) {
    std::vector<leaderboard> boards((queue.size() + block - 1) / block, leaderboard(block, request.seed));
    parallel_for("search", boards.size(), {request.run.threads, request.run.stop},
                 [&](std::size_t i, std::size_t) {
                   const reaction_span rows = queue.view().slice(i * block, block);
                   estimate_buffer buffer;
                   const estimates out = buffer.resize(rows.size(), with_sd);
                   predictor(rows, out);
                   boards[i].raise_threshold(board.threshold());
                   detail::offer_block(scorer, request.context, rows, out, boards[i],
                                       [](reaction_view) { return true; });
                 });
    for (const auto& part : boards) board.merge(part);
    scored += queue.size();
    request.run.report("search", std::min(scored, budget), budget);
    queue = {};
    expanded = 0;
    for (const auto* entry : board.ranking()) {
      if (scored >= budget || expanded == per_round) break;
      if (!changed.insert(entry->tie).second) continue;
      enqueue_changes(entry->levels);
      ++expanded;
    }
  }
  leaderboard best(request.count, request.seed);
  best.merge(board);
  return best;
}

}  // namespace atl

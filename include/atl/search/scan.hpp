#pragma once

#include <atl/model/predict.hpp>
#include <atl/search/leaderboard.hpp>
#include <atl/search/request.hpp>

#include <bit>
#include <functional>
#include <optional>
#include <vector>

namespace atl {

/// One of `count` equal shares of a scan, for spreading it over machines.
struct shard {
  std::size_t index = 0;  ///< Below `count`.
  std::size_t count = 1;  ///< The number of shares.
};

/// Processes that make the same calls and share the work of `scan_best`.
struct scan_team {
  virtual ~scan_team() = default;
  /// Throws on every process unless `digest()` gives the same on all.
  virtual void agree_on(const std::function<std::uint64_t()>& digest) const = 0;
  /// Calls `scan_share` for this process's share, and returns the boards of all processes, merged.
  [[nodiscard]] virtual leaderboard share_out(const batch_request& request,
                                              const std::function<leaderboard(shard)>& scan_share) const = 0;
};

/// The parts of a prediction that a scan computes.
enum class scan_parts { mean, mean_and_sd, all };

/// Scores the whole extent of a pool block by block in bounded memory, and calls `visit(rows, estimates,
/// worker)` from up to `run.workers(SIZE_MAX)` threads. The blocks of a product include rows that the pool
/// does not admit.
template <model M, class Visit>
void scan(const M& fitted, const pool& candidates, scan_parts parts, const execution& run, Visit&& visit,
          shard share = {}) {
  const std::uint64_t extent = candidates.extent();
  if (extent == 0) return;
  std::optional<grid> layout;
  if (!candidates.listed()) layout.emplace(candidates.levels());
  const auto predictor = prepare(fitted, {candidates.space(), extent, layout ? &*layout : nullptr, run});

  const std::size_t unit_rows = layout ? layout->tile().size() : 1;
  const std::uint64_t units = extent / unit_rows;
  std::size_t per_block = std::max<std::size_t>(1, block_rows / unit_rows);
  if constexpr (requires { M::tiles_per_block; }) per_block = std::max(per_block, M::tiles_per_block);
  const std::uint64_t blocks = (units + per_block - 1) / per_block;
  const std::size_t own_blocks = (blocks + share.count - 1 - share.index) / share.count;
  std::vector<std::pair<std::vector<level>, estimate_buffer>> buffers(run.workers(own_blocks));
  parallel_for("scan", own_blocks, run, [&](std::size_t step, std::size_t worker) {
    const std::uint64_t first = (step * share.count + share.index) * per_block;
    const std::size_t count = std::min<std::uint64_t>(per_block, units - first);
    const reaction_span rows = layout ? layout->fill(first, count, buffers[worker].first)
                                      : candidates.listed()->view().slice(first, count);
    const estimates out =
        buffers[worker].second.resize(rows.size(), parts != scan_parts::mean, parts == scan_parts::all);
    predictor(rows, out);
    visit(rows, out, worker);
  });
}

namespace detail {

// The acquisition, fused into the scan: a block is scored while it is still in the cache.
template <acquisition A, class Admits>
void offer_block(const A& scorer, const acquisition_context& context, reaction_span rows, estimates found,
                 leaderboard& board, Admits admits) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double score =
        acquire(scorer, found.mean[row], found.sd.empty() ? 0 : found.sd[row], context, rows[row]);
    if (!(score < board.threshold())) board.offer(score, rows[row], admits);
  }
}

template <model M, acquisition A>
double scan_nanoseconds(const M& fitted, const A& scorer, const pool& candidates) {
  return static_cast<double>(candidates.extent()) * cost_of(fitted, traits_of(scorer).needs_sd);
}

// A hash of the scores of a few candidates. It differs between processes whose models or policies do.
template <model M, acquisition A>
std::uint64_t probe_scores(const M& fitted, const A& scorer, const batch_request& request) {
  constexpr std::size_t probes = 64;
  const reaction_list rows = request.candidates.sample(probes, request.seed);
  const auto found = predict(fitted, request.candidates.space(), rows, request.run.nested());
  std::uint64_t hash = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double score = acquire(scorer, found[row].mean, found[row].sd, request.context, rows[row]);
    hash = derive_seed(hash, std::bit_cast<std::uint64_t>(score));
  }
  return hash;
}

}  // namespace detail

/// The `request.count` best candidates of a share of the pool, by scoring every one.
template <model M, acquisition A>
leaderboard scan_best(const M& fitted, const A& scorer, const batch_request& request, shard share = {}) {
  const pool& candidates = request.candidates;
  const execution run = request.run.for_work(detail::scan_nanoseconds(fitted, scorer, candidates));
  if (run.team) {
    batch_request own = request;
    own.run.team = nullptr;
    run.team->agree_on([&] { return detail::probe_scores(fitted, scorer, own); });
    return run.team->share_out(request, [&](shard part) { return scan_best(fitted, scorer, own, part); });
  }
  std::vector<leaderboard> boards(run.workers(candidates.extent()), leaderboard(request.count, request.seed));
  const auto admits = [&](reaction_view row) {
    return candidates.listed() != nullptr || candidates.admits(row);
  };
  const auto visit = [&](reaction_span rows, estimates found, std::size_t worker) {
    detail::offer_block(scorer, request.context, rows, found, boards[worker], admits);
  };
  scan(fitted, candidates, traits_of(scorer).needs_sd ? scan_parts::mean_and_sd : scan_parts::mean, run,
       visit, share);
  for (std::size_t i = 1; i < boards.size(); ++i) boards[0].merge(boards[i]);
  return std::move(boards[0]);
}

}  // namespace atl

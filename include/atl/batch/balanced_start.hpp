#pragma once

#include <atl/batch/concepts.hpp>

#include <algorithm>
#include <set>
#include <vector>

namespace atl {

namespace detail {

// Adds wells one by one: the least used levels first, then the fewest pairs of levels already on a plate.
class balanced_design {
 public:
  explicit balanced_design(const batch_request& request)
      : candidates_(request.candidates), random_(request.seed) {
    for (const factor& each : candidates_.space().factors()) uses_.emplace_back(each.size());
    for (const auto row : request.pending) record(row);
  }

  reaction_list fill(std::size_t count, const execution& run) {
    const reaction_list sample = candidates_.sample(std::max<std::size_t>(4096, 2 * count), random_());
    std::vector<bool> used(sample.size());
    reaction_list wells;
    while (wells.size() < std::min(count, sample.size())) {
      // A listed reaction may have copies, so there only the sampled row itself is used up.
      const auto is_free = [&](std::size_t i) {
        return !used[i] && (candidates_.listed() || !chosen_.contains({sample[i].begin(), sample[i].end()}));
      };
      const std::size_t best = least_used(sample, is_free);
      reaction row(sample[best].begin(), sample[best].end());
      if (candidates_.listed()) {
        used[best] = true;
      } else {
        even_out(row);
        chosen_.insert(row);
      }
      record(row);
      wells.push_back(row);
      run.report("wells", wells.size(), count);
    }
    return wells;
  }

 private:
  void record(reaction_view row) {
    for (std::size_t f = 0; f < row.size(); ++f) ++uses_[f][row[f]];
    planned_.push_back(row);
  }

  // A factor with many levels has few wells for each, so a repeat costs it more.
  [[nodiscard]] std::size_t usage(reaction_view row) const {
    std::size_t total = 0;
    for (std::size_t f = 0; f < row.size(); ++f) total += uses_[f][row[f]] * candidates_.levels()[f].size();
    return total;
  }

  [[nodiscard]] std::size_t repeated_pairs(reaction_view row) const {
    std::size_t total = 0;
    for (const auto other : planned_) {
      std::size_t shared = 0;
      for (std::size_t f = 0; f < row.size(); ++f) shared += row[f] == other[f] ? 1U : 0U;
      total += shared * (shared - 1) / 2;
    }
    return total;
  }

  template <class IsFree>
  [[nodiscard]] std::size_t least_used(const reaction_list& sample, IsFree is_free) const {
    constexpr std::size_t most_ties = 16;
    std::vector<std::size_t> tied;
    std::size_t least = 0;
    for (std::size_t i = 0; i < sample.size(); ++i) {
      const std::size_t cost = usage(sample[i]);
      if ((!tied.empty() && (cost > least || (cost == least && tied.size() == most_ties))) || !is_free(i))
        continue;
      if (cost != least) tied.clear();
      least = cost;
      tied.push_back(i);
    }
    return std::ranges::min(tied, {}, [&](std::size_t i) { return repeated_pairs(sample[i]); });
  }

  // The sample of a large product seldom holds the very least used level of every factor at once.
  void even_out(reaction& row) {
    for (std::size_t f = 0; f < row.size(); ++f) {
      const level_set& set = candidates_.levels()[f];
      const std::size_t offset = random_.below(set.size());
      for (std::size_t i = 0; i < set.size() && uses_[f][row[f]] > 0; ++i) {
        const level other = set[(i + offset) % set.size()];
        if (uses_[f][other] >= uses_[f][row[f]]) continue;
        const level kept = std::exchange(row[f], other);
        if (!candidates_.admits(row) || chosen_.contains(row)) row[f] = kept;
      }
    }
  }

  const pool& candidates_;
  random_engine random_;
  std::vector<std::vector<std::uint32_t>> uses_;
  reaction_list planned_;
  std::set<reaction> chosen_;
};

}  // namespace detail

/// The batch policy `Later`, with a first-plate design: while there is no model, each level is used about
/// equally often and pairs of levels repeat as little as possible, counting pending wells.
template <class Later>
struct balanced_start : Later {
  /// The design; a uniform draw for a space of one factor.
  [[nodiscard]] static reaction_list start(const batch_request& request) {
    if (request.candidates.space().width() == 1)
      return request.candidates.sample(request.count, request.seed);
    return detail::balanced_design(request).fill(request.count, request.run);
  }
};

/// Deduces the wrapped policy.
template <class Later>
balanced_start(Later) -> balanced_start<Later>;

}  // namespace atl

#pragma once

#include <atl/outcome/observations.hpp>
#include <atl/plate/plate.hpp>
#include <atl/space/space.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace atl {

/// Everything that a campaign has been told. With the strategy and the options it determines the model and
/// the picks.
struct ledger {
  atl::space space;         ///< The factors and candidates.
  observations results{};   ///< Of this screen and the earlier ones, with outcomes as told.
  reaction_list pending{};  ///< Asked for, with no result yet.
  std::vector<batch_number> pending_batches{};  ///< The batch of each pending reaction.
  batch_number last_batch = 0;                  ///< The highest batch number used.
  std::uint32_t sources = 0;                    ///< The number of earlier screens.
  std::vector<std::size_t> first_sizes{};       ///< How many levels each factor had at the start.

  /// Throws unless the parts agree with each other.
  void check() const {
    space.check(results.reactions());
    space.check(pending);
    detail::require(pending.size() == pending_batches.size(), "each pending reaction needs a batch number");
    detail::require(first_sizes.size() == space.width(), "first_sizes needs one entry per factor");
  }

  /// A hash of the features, results and pending wells, whatever their order. Of a streamed factor, only the
  /// size counts, since reading it through would take as long as a scan.
  [[nodiscard]] std::uint64_t digest() const {
    std::uint64_t hash = derive_seed(results.digest(), space.exclusions().size());
    for (const auto row : pending) hash += hash_reaction(0, row);
    for (const factor& each : space.factors())
      hash = hash_reaction(derive_seed(hash, each.is_streamed() ? each.size() : each.digest(each.size())),
                           each.retired());
    return hash;
  }

  /// The reactions of this screen that are run or pending.
  [[nodiscard]] reaction_list history() const {
    reaction_list rows = pending;
    for (std::size_t row = 0; row < results.size(); ++row) {
      if (results[row].source == 0) rows.push_back(results.reactions()[row]);
    }
    return rows;
  }

  /// By factor, the offered levels that no row of `tried` has. A factor with more than `most` of them gives
  /// only those that were added after the start.
  [[nodiscard]] std::vector<std::vector<level>> untried(reaction_span tried, std::size_t most) const {
    std::vector<std::vector<level>> levels(space.width());
    for (std::size_t f = 0; f < levels.size(); ++f) {
      auto used = tried.column(f);
      detail::sort_unique(used);
      const auto collect = [&](std::size_t first) {
        levels[f].clear();
        for (auto value = static_cast<level>(first); value < space[f].size() && levels[f].size() <= most;
             ++value) {
          if (space[f].offered(value) && !std::ranges::binary_search(used, value)) levels[f].push_back(value);
        }
      };
      collect(0);
      if (levels[f].size() > most) collect(first_sizes[f]);
    }
    return levels;
  }

  /// Makes `rows` pending in batch `number`.
  void reserve(reaction_span rows, batch_number number) {
    pending.append(rows);
    pending_batches.insert(pending_batches.end(), rows.size(), number);
    if (number != unplanned && !rows.empty()) last_batch = std::max(last_batch, number);
  }

  /// Takes `rows` off the pending list and returns the batch that each was in, or nothing for one that was
  /// not pending. With a `number`, only that batch is searched; otherwise the earliest that has the reaction
  /// is taken.
  std::vector<std::optional<batch_number>> settle(reaction_span rows, std::optional<batch_number> number) {
    auto open = detail::sorted_order(pending.size(), [&](std::size_t a, std::size_t b) {
      return same_reaction(pending[a], pending[b]) ? pending_batches[a] < pending_batches[b]
                                                   : precedes(pending[a], pending[b]);
    });
    std::vector<std::uint32_t> settled(pending.size());
    std::vector<std::optional<batch_number>> batches(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto earlier = [&](std::size_t i) { return precedes(pending[i], rows[row]); };
      for (auto i = std::partition_point(open.begin(), open.end(), earlier);
           i != open.end() && same_reaction(pending[*i], rows[row]); ++i) {
        if (settled[*i] != 0 || (number && *number != pending_batches[*i])) continue;
        settled[*i] = 1;
        batches[row] = pending_batches[*i];
        break;
      }
    }
    open.clear();
    for (std::size_t i = 0; i < settled.size(); ++i) {
      if (settled[i] != 0) continue;
      pending_batches[open.size()] = pending_batches[i];
      open.push_back(i);
    }
    pending = pending.select(open);
    pending_batches.resize(open.size());
    return batches;
  }
};

}  // namespace atl

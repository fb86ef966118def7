#pragma once

#include <atl/error.hpp>
#include <atl/space/reaction.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace atl {

/// The highest-scoring reactions offered so far. Ties go by a seeded hash of the reaction, so the result does
/// not depend on the order of the offers or on how they were shared between boards.
class leaderboard {
 public:
  /// A reaction with its score.
  struct entry {
    double score;       ///< Higher is better.
    std::uint64_t tie;  ///< The hash that breaks ties.
    reaction levels;    ///< The reaction.
  };

  /// Keeps up to `capacity` reactions.
  leaderboard(std::size_t capacity, std::uint64_t seed) : capacity_(capacity), seed_(seed) {
    if (capacity == 0) threshold_ = std::numeric_limits<double>::infinity();
  }

  /// Scores below this cannot enter.
  [[nodiscard]] double threshold() const { return threshold_; }
  /// Turns away scores below `floor` from the start, as when another board is known to be full of better
  /// ones.
  void raise_threshold(double floor) { threshold_ = std::max(threshold_, floor); }
  /// Whether the board holds `capacity` reactions.
  [[nodiscard]] bool full() const { return heap_.size() == capacity_; }

  /// Enters `row` if it ranks high enough and `admits(row)`, which is asked last. Throws if the score of
  /// such a row is NaN.
  template <class Admits>
  void offer(double score, reaction_view row, Admits&& admits) {
    if (score < threshold_ || capacity_ == 0) return;
    const std::uint64_t tie = hash_reaction(seed_, row);
    if (full() && score == threshold_ && tie <= heap_.front().tie) return;
    if (!admits(row)) return;
    if (std::isnan(score)) throw input_error("a model or acquisition gave NaN");
    if (full()) {
      std::ranges::pop_heap(heap_, better);
    } else {
      heap_.reserve(std::min<std::size_t>(capacity_, 128));
      heap_.emplace_back();
    }
    heap_.back().score = score;
    heap_.back().tie = tie;
    heap_.back().levels.assign(row.begin(), row.end());
    std::ranges::push_heap(heap_, better);
    if (full()) threshold_ = heap_.front().score;
  }

  /// Offers everything on another board.
  void merge(const leaderboard& other) {
    for (const entry& each : other.heap_) offer(each.score, each.levels, [](reaction_view) { return true; });
  }

  /// The entries, best first.
  [[nodiscard]] std::vector<const entry*> ranking() const {
    std::vector<const entry*> ranked;
    ranked.reserve(heap_.size());
    const auto ahead = [&](std::size_t a, std::size_t b) { return better(heap_[a], heap_[b]); };
    for (const std::size_t i : detail::sorted_order(heap_.size(), ahead)) ranked.push_back(&heap_[i]);
    return ranked;
  }

  /// The reactions, best first.
  [[nodiscard]] reaction_list reactions() const {
    reaction_list rows;
    for (const entry* each : ranking()) rows.push_back(each->levels);
    return rows;
  }

 private:
  static constexpr auto better = [](const entry& a, const entry& b) {
    return a.score != b.score ? a.score > b.score : a.tie > b.tie;
  };

  std::size_t capacity_;
  std::uint64_t seed_;
  double threshold_ = -std::numeric_limits<double>::infinity();
  std::vector<entry> heap_;  // the worst on top
};

}  // namespace atl

#pragma once

#include <atl/random.hpp>
#include <atl/space/exclusion_walk.hpp>
#include <atl/space/level_set.hpp>
#include <atl/space/space.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <unordered_set>
#include <utility>
#include <vector>

namespace atl {

/// How many candidates a pool has.
struct pool_size {
  std::uint64_t count = 0;  ///< The number, which is 0 only if there are none.
  bool exact = true;        ///< False for an estimate.
};

/// The candidates that may still be picked: those of a space, less the retired, banned and taken ones.
/// The space must outlive the pool, unless it is a temporary, which the pool keeps.
class pool {
 public:
  /// The candidates of `where` that are not in `taken`.
  explicit pool(const atl::space& where, reaction_span taken = {}) : space_(&where) {
    levels_.reserve(where.width());
    for (const factor& each : where.factors()) levels_.emplace_back(each.size(), each.retired());
    if (where.listed()) {
      keep_listed(*where.listed(), taken);
    } else {
      taken_ = reaction_list(taken).sorted();
    }
  }

  /// The same for a temporary space.
  explicit pool(const atl::space&& where, reaction_span taken = {}) : pool(where, taken) { keep(where); }

  [[nodiscard]] const atl::space& space() const { return *space_; }  ///< The space drawn from.
  [[nodiscard]] const std::vector<level_set>& levels() const {
    return levels_;
  }  ///< Allowed levels by factor.
  /// The candidates, in lexicographic order, if the space is listed; otherwise null.
  [[nodiscard]] const reaction_list* listed() const { return space_->listed() ? &listed_ : nullptr; }

  /// The rows that a scan visits. For a product that includes the banned and the taken.
  [[nodiscard]] std::uint64_t extent() const {
    if (listed()) return listed_.size();
    std::uint64_t size = 1;
    for (const auto& set : levels_) size *= set.size();
    return size;
  }

  /// Whether `row` is a candidate.
  [[nodiscard]] bool admits(reaction_view row) const {
    return listed() ? listed_.contains_sorted(row) : allowed(row) && !taken_.contains_sorted(row);
  }

  /// The exact number of candidates. Its time can grow exponentially with the number of exclusions.
  [[nodiscard]] std::uint64_t count() const { return size(std::numeric_limits<std::uint64_t>::max()).count; }

  /// The number of candidates or, if counting them takes more than `budget` tests of an exclusion, a
  /// repeatable estimate from random draws. The default is a fraction of a second.
  [[nodiscard]] pool_size size(std::uint64_t budget = 50'000'000) const {
    if (listed()) return {listed_.size()};
    const std::uint64_t gone = taken_candidates();
    detail::exclusion_walk product(levels_, space_->exclusions());
    if (const auto total = product.count(budget)) return {*total - gone};
    constexpr std::size_t few = 1000;
    if (const std::size_t found = walk(few, 0).size(); found < few) return {found};
    const double estimate = product.estimate(budget) - static_cast<double>(gone);
    return {static_cast<std::uint64_t>(std::clamp<double>(estimate, few, static_cast<double>(extent()))),
            false};
  }

  /// The smaller of `count()` and `limit`, in time that does not grow with the space.
  [[nodiscard]] std::size_t count_up_to(std::size_t limit) const {
    if (listed()) return std::min(limit, listed_.size());
    if (space_->exclusions().empty()) return std::min<std::uint64_t>(limit, extent() - taken_candidates());
    return walk(limit, 0).size();
  }

  /// Every candidate, in lexicographic order.
  [[nodiscard]] reaction_list all() const {
    return listed() ? listed_ : walk(std::numeric_limits<std::size_t>::max(), 0).sorted();
  }

  /// Up to `size` candidates drawn without replacement. The draw is uniform unless exclusions ban more
  /// than 99.9% of a product.
  [[nodiscard]] reaction_list sample(std::size_t size, std::uint64_t seed) const {
    random_engine random(seed);
    if (listed()) return draw(listed_, size, random);
    if (extent() / 4 <= size || extent() / 4 <= taken_.size()) return draw(all(), size, random);
    reaction_list chosen;
    std::unordered_set<std::uint64_t> seen;
    reaction row(levels_.size());
    for (std::size_t misses = 0; chosen.size() < size && misses < 20'000; ++misses) {
      for (std::size_t f = 0; f < row.size(); ++f) row[f] = levels_[f][random.below(levels_[f].size())];
      if (!admits(row) || !seen.insert(hash_reaction(seed, row)).second) continue;
      chosen.push_back(row);
      misses = 0;
    }
    return chosen.size() == size ? chosen
                                 : draw(walk(std::max<std::size_t>(size, 100'000), seed), size, random);
  }

  /// The candidates whose level of factor `index` is among `levels`.
  [[nodiscard]] pool restricted(std::size_t index, std::vector<level> levels) const {
    std::erase_if(levels, [&](level value) { return !levels_[index].contains(value); });
    detail::sort_unique(levels);
    pool narrowed(*this, taken_);
    narrowed.levels_[index] = level_set(levels);
    if (listed()) narrowed.keep_listed(listed_, {});
    return narrowed;
  }

  /// The candidates left after also taking `rows`.
  [[nodiscard]] pool without(reaction_span rows) const {
    reaction_list taken = taken_;
    taken.append(rows);
    pool rest(*this, listed() ? reaction_list() : taken.sorted());
    if (listed()) rest.keep_listed(listed_, taken);
    return rest;
  }

  /// The same candidates in `space().described_by(grown)`.
  [[nodiscard]] pool described_by(const atl::space& grown) const {
    pool described = *this;
    described.keep(space_->described_by(grown));
    return described;
  }

 private:
  // The space and levels of `wider`, with nothing listed yet.
  pool(const pool& wider, reaction_list taken)
      : space_(wider.space_), kept_(wider.kept_), levels_(wider.levels_), taken_(std::move(taken)) {}

  void keep(atl::space where) {
    kept_ = std::make_shared<const atl::space>(std::move(where));
    space_ = kept_.get();
  }

  [[nodiscard]] bool allowed(reaction_view row) const {
    for (std::size_t f = 0; f < row.size(); ++f) {
      if (!levels_[f].contains(row[f])) return false;
    }
    return !space_->bans(row);
  }

  [[nodiscard]] std::uint64_t taken_candidates() const {
    std::uint64_t count = 0;
    for (std::size_t row = 0; row < taken_.size(); ++row) {
      if (allowed(taken_[row]) && (row == 0 || precedes(taken_[row - 1], taken_[row]))) ++count;
    }
    return count;
  }

  // `rows` is sorted. Each taken row removes one copy.
  void keep_listed(const reaction_list& rows, reaction_span taken) {
    std::vector<std::size_t> kept(rows.size(), 1);
    for (const auto each : taken) {
      for (std::size_t row = rows.lower_bound(each); row < rows.size() && same_reaction(each, rows[row]);
           ++row) {
        if (std::exchange(kept[row], 0) != 0) break;
      }
    }
    for (std::size_t f = 0; f < levels_.size(); ++f) {
      if (levels_[f].size() == (*space_)[f].size()) continue;
      for (std::size_t row = 0; row < rows.size(); ++row)
        kept[row] &= levels_[f].contains(rows[row][f]) ? 1U : 0U;
    }
    std::size_t count = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (kept[row] != 0 && !space_->bans(rows[row])) kept[count++] = row;
    }
    listed_ = rows.select({kept.data(), count});
  }

  [[nodiscard]] reaction_list walk(std::size_t limit, std::uint64_t seed) const {
    reaction_list found;
    if (limit == 0 || extent() == 0) return found;
    detail::exclusion_walk(levels_, space_->exclusions()).visit(seed, [&](reaction_view row) {
      if (!taken_.contains_sorted(row)) found.push_back(row);
      return found.size() < limit;
    });
    return found;
  }

  static reaction_list draw(const reaction_list& rows, std::size_t size, random_engine& random) {
    std::vector<std::size_t> order(rows.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    size = std::min(size, order.size());
    for (std::size_t i = 0; i < size; ++i) std::swap(order[i], order[i + random.below(order.size() - i)]);
    return rows.select(std::span(order).first(size));
  }

  const atl::space* space_;
  std::shared_ptr<const atl::space> kept_;  // set if nobody else keeps the space alive
  std::vector<level_set> levels_;
  reaction_list taken_;   // of a product, sorted
  reaction_list listed_;  // of a listed space, sorted
};

}  // namespace atl

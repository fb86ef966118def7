#pragma once

#include <atl/error.hpp>
#include <atl/outcome/bounds.hpp>
#include <atl/space/reaction.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace atl {

/// The number of one `ask` or one plate.
using batch_number = std::uint32_t;
/// The batch of results that were never asked for. It comes after all others.
inline constexpr batch_number unplanned = std::numeric_limits<batch_number>::max();

/// What is known about one experiment besides its reaction.
struct result {
  double outcome = 0;              ///< Finite, and at most 1e30 in size.
  double weight = 1;               ///< How many experiments it counts as, from 1e-9 to 1e9.
  batch_number batch = unplanned;  ///< The batch that it was run in.
  std::uint32_t source = 0;        ///< 0 for this screen; earlier screens count from 1.
  std::int8_t side = 0;            ///< 1 if `outcome` is only a lower bound, as in ">99"; -1 if an upper one.
  bool accepted = false;           ///< Whether it counts as told, however unlikely it looks.

  bool operator==(const result&) const = default;  ///< Exact equality.
};

/// Reactions with their results.
class observations {
 public:
  observations() = default;

  /// One result per reaction.
  observations(reaction_span rows, std::span<const double> outcomes) {
    if (rows.size() != outcomes.size()) {
      throw input_error(std::to_string(rows.size()) + " reactions came with " +
                        std::to_string(outcomes.size()) + " outcomes");
    }
    for (std::size_t row = 0; row < rows.size(); ++row) add(rows[row], {.outcome = outcomes[row]});
  }

  /// Adds a result; throws if its outcome or weight is out of range.
  void add(reaction_view row, result found) {
    admit(found, size());
    reactions_.push_back(row);
    results_.push_back(found);
  }

  /// Adds the results of `more`, which must be another object.
  void append(const observations& more) {
    reactions_.append(more.reactions_);
    results_.insert(results_.end(), more.results_.begin(), more.results_.end());
  }

  [[nodiscard]] std::size_t size() const { return results_.size(); }              ///< The number of results.
  [[nodiscard]] bool empty() const { return results_.empty(); }                   ///< Whether there is none.
  [[nodiscard]] const reaction_list& reactions() const& { return reactions_; }    ///< One per result.
  [[nodiscard]] const std::vector<result>& results() const& { return results_; }  ///< One per reaction.
  const result& operator[](std::size_t row) const& { return results_[row]; }      ///< The result at `row`.

  /// A temporary gives a copy, so that a loop over `campaign.results().reactions()` is safe.
  [[nodiscard]] reaction_list reactions() const&& { return reactions_; }
  /// A temporary gives a copy, as for `reactions()`.
  [[nodiscard]] std::vector<result> results() const&& { return results_; }

  /// A temporary gives a copy, as for `reactions()`.
  result operator[](std::size_t row) const&& { return results_[row]; }

  /// The outcomes alone.
  [[nodiscard]] std::vector<double> outcomes() const {
    std::vector<double> values(size());
    std::ranges::transform(results_, values.begin(), &result::outcome);
    return values;
  }

  /// The results at `rows`, in that order.
  [[nodiscard]] observations select(std::span<const std::size_t> rows) const {
    observations chosen;
    chosen.bounds_ = bounds_;
    chosen.reactions_ = reactions_.select(rows);
    chosen.results_.reserve(rows.size());
    for (const std::size_t row : rows) chosen.results_.push_back(results_[row]);
    return chosen;
  }

  /// The `count` results from `first` on, which must exist.
  [[nodiscard]] observations slice(std::size_t first, std::size_t count) const {
    observations part;
    part.bounds_ = bounds_;
    part.reactions_.append(reactions_.view().slice(first, count));
    part.results_.assign(results_.data() + first, results_.data() + first + count);
    return part;
  }

  /// The results for which `keep(result)` holds.
  template <class Predicate>
  [[nodiscard]] observations where(Predicate keep) const {
    std::vector<std::size_t> rows(size());
    std::size_t count = 0;
    for (std::size_t row = 0; row < size(); ++row) {
      if (keep(results_[row])) rows[count++] = row;
    }
    return select(std::span(rows).first(count));
  }

  /// A copy with `edit(result&)` applied to each result. If that changes an outcome, stated bounds lapse.
  template <class Edit>
  [[nodiscard]] observations transformed(Edit edit) const& {
    return observations(*this).transformed(std::move(edit));
  }

  /// A temporary is edited in place of a copy.
  template <class Edit>
  [[nodiscard]] observations transformed(Edit edit) && {
    for (std::size_t row = 0; row < size(); ++row) {
      const double before = results_[row].outcome;
      edit(results_[row]);
      if (results_[row].outcome != before) bounds_.reset();
      admit(results_[row], row);
    }
    return std::move(*this);
  }

  /// The same results in an order that depends on their content alone: by source, batch and reaction.
  [[nodiscard]] observations canonical() const& { return observations(*this).canonical(); }

  /// A temporary that is in that order already is not copied.
  [[nodiscard]] observations canonical() && {
    const auto before = [&](std::size_t a, std::size_t b) {
      const result& x = results_[a];
      const result& y = results_[b];
      if (x.source != y.source) return x.source < y.source;
      if (x.batch != y.batch) return x.batch < y.batch;
      const auto [i, j] = std::ranges::mismatch(reactions_[a], reactions_[b]);
      if (i != reactions_[a].end()) return *i < *j;
      return std::tie(x.outcome, x.weight, x.side) < std::tie(y.outcome, y.weight, y.side);
    };
    for (std::size_t row = 1; row < size(); ++row) {
      if (before(row, row - 1)) return select(detail::sorted_order(size(), before));
    }
    return std::move(*this);
  }

  /// The positions of the results by reaction, and those of replicates from the lowest outcome up.
  [[nodiscard]] std::vector<std::size_t> by_reaction() const {
    return detail::sorted_order(size(), [&](std::size_t a, std::size_t b) {
      return same_reaction(reactions_[a], reactions_[b]) ? results_[a].outcome < results_[b].outcome
                                                         : precedes(reactions_[a], reactions_[b]);
    });
  }

  /// A hash of the reactions, outcomes and weights, whatever their order.
  [[nodiscard]] std::uint64_t digest() const {
    std::uint64_t hash = 0;
    for (std::size_t row = 0; row < size(); ++row) {
      const auto outcome = std::bit_cast<std::uint64_t>(results_[row].outcome);
      const auto weight = std::bit_cast<std::uint64_t>(results_[row].weight);
      std::uint64_t levels = 0;
      for (const level value : reactions_[row]) levels = (levels + value) * 0x9e3779b97f4a7c15ULL;
      hash += derive_seed(derive_seed(levels, outcome), weight);
    }
    return hash;
  }

  /// States the bounds of the outcomes, for these results and any selection of them; or withdraws them.
  void state_bounds(const std::optional<outcome_bounds>& bounds) { bounds_ = bounds; }

  /// What was given to `state_bounds`.
  [[nodiscard]] const std::optional<outcome_bounds>& stated_bounds() const { return bounds_; }

  /// The stated bounds. If there are none, or results from another screen do not fit them, it gives those
  /// that the results show, by the rules of `propose`.
  [[nodiscard]] outcome_bounds bounds() const {
    const auto fits = [&](const result& each) { return each.source == 0 || bounds_->admit(each.outcome); };
    if (bounds_ && std::ranges::all_of(results_, fits)) return *bounds_;
    return detail::bounds_evidence(outcomes()).bounds();
  }

 private:
  static void admit(result& found, std::size_t row) {
    const bool finite = std::abs(found.outcome) <= 1e30;
    if (!finite || !(found.weight >= 1e-9 && found.weight <= 1e9)) refuse(finite, row);
    found.outcome += 0.0;  // -0 becomes 0, so that equal data have equal digests
  }

  [[noreturn]] static void refuse(bool for_weight, std::size_t row) {
    throw input_error(for_weight ? "weight " + std::to_string(row) + " is not between 1e-9 and 1e9"
                                 : "outcome " + std::to_string(row) + " is NaN, infinite or beyond 1e30");
  }

  reaction_list reactions_;
  std::vector<result> results_;
  std::optional<outcome_bounds> bounds_;
};

}  // namespace atl

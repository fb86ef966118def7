#pragma once

#include <atl/error.hpp>
#include <atl/space/reaction.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <string>
#include <tuple>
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
    if (!(std::abs(found.outcome) <= 1e30)) {
      throw input_error("outcome " + std::to_string(size()) + " is NaN, infinite or beyond 1e30");
    }
    if (!(found.weight >= 1e-9 && found.weight <= 1e9)) {
      throw input_error("weight " + std::to_string(size()) + " is not between 1e-9 and 1e9");
    }
    found.outcome += 0.0;  // -0 becomes 0, so that equal data have equal digests
    reactions_.push_back(row);
    results_.push_back(found);
  }

  [[nodiscard]] std::size_t size() const { return results_.size(); }             ///< The number of results.
  [[nodiscard]] bool empty() const { return results_.empty(); }                  ///< Whether there is none.
  [[nodiscard]] const reaction_list& reactions() const { return reactions_; }    ///< One per result.
  [[nodiscard]] const std::vector<result>& results() const { return results_; }  ///< One per reaction.
  const result& operator[](std::size_t row) const { return results_[row]; }      ///< The result at `row`.

  /// The outcomes alone.
  [[nodiscard]] std::vector<double> outcomes() const {
    std::vector<double> values(size());
    std::ranges::transform(results_, values.begin(), &result::outcome);
    return values;
  }

  /// The results at `rows`, in that order.
  [[nodiscard]] observations select(std::span<const std::size_t> rows) const {
    observations chosen;
    chosen.reactions_ = reactions_.select(rows);
    chosen.results_.reserve(rows.size());
    for (const std::size_t row : rows) chosen.results_.push_back(results_[row]);
    return chosen;
  }

  /// The results for which `keep(result)` holds.
  template <class Predicate>
  [[nodiscard]] observations where(Predicate keep) const {
    std::vector<std::size_t> rows;
    rows.reserve(size());
    for (std::size_t row = 0; row < size(); ++row) {
      if (keep(results_[row])) rows.push_back(row);
    }
    return select(rows);
  }

  /// A copy with `edit(result&)` applied to each result.
  template <class Edit>
  [[nodiscard]] observations transformed(Edit edit) const {
    observations edited;
    edited.results_.reserve(size());
    for (std::size_t row = 0; row < size(); ++row) {
      result found = results_[row];
      edit(found);
      edited.add(reactions_[row], found);
    }
    return edited;
  }

  /// The same results in an order that depends on their content alone: by source, batch and reaction.
  [[nodiscard]] observations canonical() const {
    std::vector<std::size_t> order(size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    const auto before = [&](std::size_t a, std::size_t b) {
      const result& x = results_[a];
      const result& y = results_[b];
      if (x.source != y.source || x.batch != y.batch)
        return std::tie(x.source, x.batch) < std::tie(y.source, y.batch);
      if (!std::ranges::equal(reactions_[a], reactions_[b])) return precedes(reactions_[a], reactions_[b]);
      return std::tie(x.outcome, x.weight) < std::tie(y.outcome, y.weight);
    };
    if (!std::ranges::is_sorted(order, before)) std::ranges::sort(order, before);
    return select(order);
  }

  /// A hash of the reactions, outcomes and weights, whatever their order.
  [[nodiscard]] std::uint64_t digest() const {
    std::uint64_t hash = 0;
    for (std::size_t row = 0; row < size(); ++row) {
      const auto outcome = std::bit_cast<std::uint64_t>(results_[row].outcome);
      const auto weight = std::bit_cast<std::uint64_t>(results_[row].weight);
      hash += hash_reaction(derive_seed(derive_seed(0, outcome), weight), reactions_[row]);
    }
    return hash;
  }

  /// Whether all outcomes are 0 or 1; or 0 or -1, which is how a learner sees them when they are minimised.
  [[nodiscard]] bool binary() const {
    const auto only = [&](double other) {
      return std::ranges::all_of(results_,
                                 [&](const result& r) { return r.outcome == 0 || r.outcome == other; });
    };
    return only(1) || only(-1);
  }

 private:
  reaction_list reactions_;
  std::vector<result> results_;
};

}  // namespace atl

#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

namespace atl {

/// The values that an outcome can take. An infinite end is open.
struct outcome_range {
  double low = -std::numeric_limits<double>::infinity();  ///< The least value.
  double high = std::numeric_limits<double>::infinity();  ///< The greatest value.

  bool operator==(const outcome_range&) const = default;  ///< Exact equality.

  /// Whether `value` is at most `share` of the range's length outside it. Assays read a little past both
  /// ends. A range with an open end has no length to judge by, so every value is near it.
  [[nodiscard]] bool is_near(double value, double share = 0.25) const {
    return value >= low - share * (high - low) && value <= high + share * (high - low);
  }
};

/// What a learner needs to know about the outcomes that it is given.
struct outcome_bounds {
  outcome_range range{};  ///< A result at or past an end means "this or beyond".
  bool binary = false;    ///< Whether the two ends are the only outcomes.
  bool presumed = false;  ///< Whether an end was inferred from results, and so may be wrong.

  bool operator==(const outcome_bounds&) const = default;  ///< Exact equality.

  /// Whether `value` could be such an outcome.
  [[nodiscard]] bool admit(double value) const {
    return binary ? value == range.low || value == range.high : range.is_near(value);
  }
};

namespace detail {

// What some results tell of their outcome's bounds, for those who declared none.
class bounds_evidence {
 public:
  // Fewer equal results than this are a coincidence.
  static constexpr std::size_t least_pile = 3;

  explicit bounds_evidence(std::span<const double> outcomes) {
    for (const double value : outcomes) {
      low_ = std::min(low_, value);
      high_ = std::max(high_, value);
      ++count_;
      zeros_ += value == 0 ? 1 : 0;
      ones_ += std::abs(value) == 1 ? 1 : 0;
    }
    const double trace = trace_share * (high_ - low_);
    if (only_zeros_and_ones()) return;
    for (const double value : outcomes) traces_ += std::abs(value) <= trace ? 1 : 0;
  }

  // Minimised 0/1 outcomes reach a learner as 0 and -1.
  [[nodiscard]] bool only_zeros_and_ones() const { return one_signed() && zeros_ + ones_ == count_; }

  // The only limit that it ever places on a number is 0. Ties anywhere else may be a plateau or rounding.
  [[nodiscard]] outcome_bounds bounds() const {
    if (only_zeros_and_ones() && ones_ >= least_pile)
      return {.range = {low_, high_}, .binary = true, .presumed = true};
    const bool piled = is_pile(zeros_, least_zero_share) || is_pile(traces_, least_trace_share);
    if (!piled || !one_signed() || low_ == high_) return {};
    return {.range = high_ > 0 ? outcome_range{.low = 0} : outcome_range{.high = 0}, .presumed = true};
  }

 private:
  // Exact zeros are strong evidence, so a small share of them will do.
  static constexpr double least_zero_share = 0.03;
  // A trace is within this share of the results' spread from 0. Evenly spread results have as many traces, so
  // it takes three times that to show that they crowd against a limit.
  static constexpr double trace_share = 0.05, least_trace_share = 3 * trace_share;

  [[nodiscard]] bool one_signed() const { return low_ >= 0 || high_ <= 0; }
  [[nodiscard]] bool is_pile(std::size_t size, double least_share) const {
    return size >= least_pile && static_cast<double>(size) >= least_share * static_cast<double>(count_);
  }

  double low_ = 0, high_ = 0;  // of the results and 0
  std::size_t count_ = 0, zeros_ = 0, ones_ = 0, traces_ = 0;
};

}  // namespace detail
}  // namespace atl

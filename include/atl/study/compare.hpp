#pragma once

#include <atl/study/backtest.hpp>
#include <atl/study/statistics.hpp>

#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>

#include <array>
#include <span>
#include <vector>

namespace atl {

/// A mean with its 95% confidence interval.
struct interval {
  double mean = 0;  ///< The estimate.
  double low = 0;   ///< The lower end.
  double high = 0;  ///< The upper end.

  /// Whether the whole interval is on one side of 0.
  [[nodiscard]] bool excludes_zero() const { return low > 0 || high < 0; }
};

/// Student's interval for the mean of independent `values`. For a single value it is infinite.
inline interval confidence_interval(std::span<const double> values) {
  const summary found = summarize(values);
  if (values.size() < 2) return {found.mean, -HUGE_VAL, HUGE_VAL};
  // The 97.5% quantile to 0.01%, from a table and then Fisher's expansion; Boost.Math would slow every build.
  constexpr std::array first_quantiles{12.7062, 4.3027, 3.1824, 2.7764, 2.5706};
  const double x = 1 / static_cast<double>(values.size() - 1);
  const double quantile = values.size() - 2 < first_quantiles.size()
                              ? first_quantiles[values.size() - 2]
                              : 1.959964 + x * (2.372271 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
  return {found.mean, found.mean - quantile * found.sem, found.mean + quantile * found.sem};
}

/// By how much one metric of `first` exceeds that of `second` after `rounds[index]`. The two must come from
/// the same screen and options: each repeat then shares its initial rows and seed, and their luck cancels.
inline interval paired_difference(const backtest_result& first, const backtest_result& second,
                                  double round_score::* metric, std::size_t index) {
  detail::require(first.repeats.size() == second.repeats.size(),
                  "paired_difference: the backtests have different numbers of repeats");
  detail::require(index < first.rounds.size() && index < second.rounds.size() &&
                      first.rounds[index].experiments == second.rounds[index].experiments,
                  "paired_difference: the backtests do not share that round");
  std::vector<double> differences = first.values(metric, index);
  std::ranges::transform(differences, second.values(metric, index), differences.begin(), std::minus());
  return confidence_interval(differences);
}

/// Backtests each of a `boost::hana::tuple` of strategies on the same seeds, ready for `paired_difference`.
template <strategy_like... Strategies>
std::array<backtest_result, sizeof...(Strategies)> compare(const screen& finished,
                                                           const boost::hana::tuple<Strategies...>& plans,
                                                           const backtest_options& options = {}) {
  return boost::hana::unpack(plans, [&](const auto&... plan) {
    return std::array<backtest_result, sizeof...(Strategies)>{backtest(finished, plan, options)...};
  });
}

}  // namespace atl

#pragma once

#include <atl/detail/sort.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace atl {

/// A mean over independent repeats.
struct summary {
  double mean = 0;  ///< The mean; 0 for no values.
  double sd = 0;    ///< The sample sd; 0 for fewer than two values.
  double sem = 0;   ///< The standard error of the mean.
};

/// The mean of `values` with its spread.
inline summary summarize(std::span<const double> values) {
  if (values.empty()) return {};
  // Rounding would give equal values a spread.
  if (std::ranges::min(values) == std::ranges::max(values)) return {values.front()};
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double sd = values.size() > 1 ? std::sqrt(squares / (count - 1)) : 0;
  return {mean, sd, sd / std::sqrt(count)};
}

/// Ranks from 1 up; equal values share the mean of their ranks.
inline std::vector<double> mid_ranks(std::span<const double> values) {
  std::vector<double> ranks(values.size());
  std::size_t lower = 0;
  detail::for_each_tie(values, [&](auto tied) {
    for (const std::size_t i : tied) ranks[i] = static_cast<double>(2 * lower + tied.size() + 1) / 2;
    lower += tied.size();
  });
  return ranks;
}

/// Pearson's correlation of two equally long series; 0 if either is constant.
inline double correlation(std::span<const double> a, std::span<const double> b) {
  const summary x = summarize(a);
  const summary y = summarize(b);
  if (x.sd == 0 || y.sd == 0) return 0;
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - x.mean) / x.sd * ((b[i] - y.mean) / y.sd);
  return sum / static_cast<double>(a.size() - 1);
}

}  // namespace atl

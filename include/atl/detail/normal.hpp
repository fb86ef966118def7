#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace atl::detail {

inline double normal_pdf(double z) {
  return std::exp(-z * z / 2) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}
inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

// E[max(x, 0)] for x ~ N(mean, sd^2).
inline double positive_part(double mean, double sd) {
  if (!(sd > 0)) return std::max(mean, 0.0);
  return std::max(mean * normal_cdf(mean / sd) + sd * normal_pdf(mean / sd), 0.0);
}

}  // namespace atl::detail

#pragma once

#include <atl/space/factor.hpp>

#include <cmath>
#include <vector>

namespace atl::detail {

// The mean and population sd of each descriptor of a factor, by which learners standardise it. Every level
// that is given counts: a sample can miss a column that varies with the order of the rows, or only rarely.
struct descriptor_moments {
  std::vector<double> means, sds;

  // `levels` is a range of at least one level, in which a level counts as often as it stands.
  template <class Levels>
  descriptor_moments(const factor& source, const Levels& levels)
      : means(source.width()), sds(source.width()) {
    const auto origin = source.values(*levels.begin());  // makes the sd of a constant exactly 0
    double count = 0;
    for (const level each : levels) {
      const auto values = source.values(each);
      for (std::size_t c = 0; c < values.size(); ++c) {
        const double change = static_cast<double>(values[c]) - origin[c];
        means[c] += change;
        sds[c] += change * change;
      }
      ++count;
    }
    for (std::size_t c = 0; c < means.size(); ++c) {
      const double shift = means[c] / count;
      sds[c] = std::sqrt(std::max(sds[c] / count - shift * shift, 0.0));
      means[c] = origin[c] + shift;
    }
  }

  // What standardises column `c`: 1 / its sd, or 0 if it is constant. It stays within the range of a float.
  [[nodiscard]] double scale(std::size_t c) const { return sds[c] > 0 ? std::min(1 / sds[c], 1e38) : 0; }
};

// The sd of each descriptor among its values that lie within three sds of the mean.
inline std::vector<double> bulk_sds(const factor& source, const descriptor_moments& all) {
  constexpr double reach = 3;
  const std::size_t width = source.width();
  std::vector<double> counts(width), means(width), squares(width);
  for (level each = 0; each < source.size(); ++each) {
    const auto values = source.values(each);
    for (std::size_t c = 0; c < width; ++c) {
      if (std::abs(values[c] - all.means[c]) > reach * all.sds[c]) continue;
      const double change = values[c] - means[c];
      means[c] += change / ++counts[c];
      squares[c] += change * (values[c] - means[c]);
    }
  }
  for (std::size_t c = 0; c < width; ++c) squares[c] = std::sqrt(squares[c] / std::max(counts[c], 1.0));
  return squares;
}

// The greatest less the least value of each descriptor of a factor.
inline std::vector<double> descriptor_ranges(const factor& source) {
  std::vector<float> lows(source.values(0).begin(), source.values(0).end()), highs = lows;
  for (level each = 1; each < source.size(); ++each) {
    const auto values = source.values(each);
    for (std::size_t c = 0; c < values.size(); ++c) {
      lows[c] = std::min(lows[c], values[c]);
      highs[c] = std::max(highs[c], values[c]);
    }
  }
  std::vector<double> ranges(lows.size());
  for (std::size_t c = 0; c < ranges.size(); ++c) ranges[c] = static_cast<double>(highs[c]) - lows[c];
  return ranges;
}

}  // namespace atl::detail

#pragma once

#include <atl/model/concepts.hpp>
#include <atl/study/statistics.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace atl {

/// The means of `predicted`, which is what most metrics take.
inline std::vector<double> means_of(std::span<const prediction> predicted) {
  std::vector<double> means(predicted.size());
  std::ranges::transform(predicted, means.begin(), &prediction::mean);
  return means;
}

namespace detail {

template <class Predicted>
void check_paired(std::span<const double> observed, std::span<const Predicted> predicted) {
  require(!observed.empty() && observed.size() == predicted.size(),
          "a metric needs at least one outcome, and one prediction for each");
  const auto finite = [](const auto& value) { return std::isfinite(prediction{value}.mean); };
  require(std::ranges::all_of(observed, finite) && std::ranges::all_of(predicted, finite),
          "a metric needs finite outcomes and predictions");
}

}  // namespace detail

/// The root-mean-square error.
inline double rmse(std::span<const double> observed, std::span<const double> predicted) {
  detail::check_paired(observed, predicted);
  double squares = 0;
  for (std::size_t i = 0; i < observed.size(); ++i) squares += std::pow(observed[i] - predicted[i], 2);
  return std::sqrt(squares / static_cast<double>(observed.size()));
}

/// The share of labels that are predicted right.
inline double accuracy(std::span<const double> observed, std::span<const double> predicted) {
  detail::check_paired(observed, predicted);
  double right = 0;
  for (std::size_t i = 0; i < observed.size(); ++i) right += observed[i] == predicted[i] ? 1 : 0;
  return right / static_cast<double>(observed.size());
}

/// 1 for exact predictions, 0 for ones no better than the mean outcome. Nothing if all outcomes are equal.
inline std::optional<double> r_squared(std::span<const double> observed, std::span<const double> predicted) {
  const double error = rmse(observed, predicted);
  if (std::ranges::min(observed) == std::ranges::max(observed)) return std::nullopt;
  return 1 - std::pow(error / rmse(observed, std::vector(observed.size(), summarize(observed).mean)), 2);
}

/// Of the pairs with different outcomes, the share that `scores` put in the right order; equal scores count a
/// half. For two classes this is the area under the ROC curve, and for other outcomes the concordance index.
/// Nothing if all outcomes are equal.
inline std::optional<double> auc(std::span<const double> observed, std::span<const double> scores) {
  detail::check_paired(observed, scores);
  std::vector<std::size_t> rank(scores.size());
  std::size_t ranks = 0;
  detail::for_each_tie(scores, [&](auto tied) {
    ++ranks;
    for (const std::size_t i : tied) rank[i] = ranks;
  });
  // A Fenwick tree counts, by the rank of their score, the rows with a lower outcome.
  std::vector<std::uint64_t> counts(ranks + 1);
  const auto up_to = [&](std::size_t last) {
    std::uint64_t count = 0;
    for (; last > 0; last &= last - 1) count += counts[last];
    return count;
  };
  std::uint64_t lower = 0, pairs = 0, halves = 0;
  detail::for_each_tie(observed, [&](auto tied) {
    for (const std::size_t i : tied) halves += up_to(rank[i] - 1) + up_to(rank[i]);
    for (const std::size_t i : tied) {
      for (std::size_t node = rank[i]; node <= ranks; node += node & (~node + 1)) ++counts[node];
    }
    pairs += lower * tied.size();
    lower += tied.size();
  });
  if (pairs == 0) return std::nullopt;
  return static_cast<double>(halves) / static_cast<double>(2 * pairs);
}

/// What calling every score from `threshold` up positive would give.
struct roc_point {
  double threshold = 0;        ///< Infinite for the first point.
  double false_positives = 0;  ///< As a share of the negatives.
  double true_positives = 0;   ///< As a share of the positives.
};

/// The ROC curve from (0, 0) to (1, 1), with one point per distinct score, so that a tie is a slanted
/// segment. `observed` must have exactly two values, of which the higher is positive.
inline std::vector<roc_point> roc_curve(std::span<const double> observed, std::span<const double> scores) {
  detail::check_paired(observed, scores);
  const auto [low, high] = std::ranges::minmax(observed);
  const auto negatives = static_cast<double>(std::ranges::count(observed, low));
  const auto positives = static_cast<double>(std::ranges::count(observed, high));
  detail::require(low < high && negatives + positives == static_cast<double>(observed.size()),
                  "roc_curve: the outcomes must have exactly two values");
  std::vector<roc_point> curve;
  double false_left = negatives, true_left = positives;
  detail::for_each_tie(scores, [&, positive = high](auto tied) {
    curve.push_back({scores[tied[0]], false_left / negatives, true_left / positives});
    for (const std::size_t i : tied) --(observed[i] == positive ? true_left : false_left);
  });
  curve.push_back({HUGE_VAL, 0, 0});
  std::ranges::reverse(curve);
  return curve;
}

/// The share of outcomes within `width` uncertainties of their predicted mean. For honest, normal errors and
/// a width of 2 it is 0.95.
inline double coverage(std::span<const double> observed, std::span<const prediction> predicted,
                       double width = 2) {
  detail::check_paired(observed, predicted);
  double inside = 0;
  for (std::size_t i = 0; i < observed.size(); ++i)
    inside += std::abs(observed[i] - predicted[i].mean) <= width * predicted[i].uncertainty ? 1 : 0;
  return inside / static_cast<double>(observed.size());
}

/// Reactions with similar predictions. In a calibrated model the two means agree.
struct calibration_bin {
  std::size_t count = 0;  ///< The number of reactions.
  double predicted = 0;   ///< Their mean prediction.
  double observed = 0;    ///< Their mean outcome; for 0/1 outcomes, the hit rate.
};

/// Up to `bins` bins of about equal size, from the lowest predictions up. Equal predictions share a bin.
inline std::vector<calibration_bin> calibration(std::span<const double> observed,
                                                std::span<const double> predicted, std::size_t bins = 10) {
  detail::check_paired(observed, predicted);
  detail::require(bins >= 1, "calibration: bins must be at least 1");
  bins = std::min(bins, observed.size());
  std::vector<calibration_bin> found;
  std::size_t seen = 0, open = bins;
  detail::for_each_tie(predicted, [&](auto tied) {
    if (const std::size_t bin = seen * bins / observed.size(); std::exchange(open, bin) != bin)
      found.emplace_back();
    for (const std::size_t i : tied) {
      found.back().predicted += predicted[i];
      found.back().observed += observed[i];
    }
    found.back().count += tied.size();
    seen += tied.size();
  });
  for (calibration_bin& bin : found) {
    bin.predicted /= static_cast<double>(bin.count);
    bin.observed /= static_cast<double>(bin.count);
  }
  return found;
}

}  // namespace atl

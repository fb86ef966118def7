#pragma once

#include <cstddef>

namespace atl {

/// The settings of a `gaussian_process`.
struct process_options {
  /// Steps of the search for hyperparameters, up to 1000; 0 keeps their prior centres.
  std::size_t iterations = 12;
  std::size_t tuning_rows = 1024;  ///< That search uses at most this many results; at least 2.
  std::size_t exact_rows = 3072;   ///< Up to this many results the posterior is exact; from 2 to 20,000.
  /// Beyond, all results count through a basis of this many; from 2 to `exact_rows`.
  std::size_t basis_rows = 1536;
  /// Whether to learn `level_traits`, given five results per level. That predicts better, but explores less.
  bool traits = true;
  /// Few results leave the hyperparameters in doubt, so variances grow by the share `caution` / results, and
  /// by a quarter of that for each level with traits. It also scales `process_state::bias`. From 0 to 10,000.
  double caution = 8;
};

}  // namespace atl

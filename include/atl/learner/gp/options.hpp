#pragma once

#include <cstddef>
#include <optional>

namespace atl {

/// How the similarity of descriptors falls with their distance.
enum class kernel_shape {
  automatic,  ///< For a matrix of numeric outcomes, a learned blend of the other two; otherwise `rbf`.
  rbf,        ///< The squared exponential, for very smooth functions.
  matern      ///< Matern's 3/2, for functions with kinks.
};

/// The settings of a `gaussian_process`.
struct process_options {
  /// Steps of the search for hyperparameters, up to 1000; 0 keeps their prior centres. For a matrix of
  /// numeric outcomes, the search runs until it settles, or for eight times as many.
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
  /// Whether each descriptor gets a length scale of its own. By default those of a matrix do, which is any
  /// space of one factor with descriptors. Such a model is fitted and kept in `double`.
  std::optional<bool> per_column{};
  kernel_shape kernel = kernel_shape::automatic;  ///< For descriptors.
  /// The sd of a measurement of weight 1, on the scale that the learner sees; by default it is learned. With
  /// 0, only what keeps the solve stable is left. 0/1 outcomes ignore it.
  std::optional<double> noise{};
};

}  // namespace atl

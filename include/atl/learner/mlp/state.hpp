#pragma once

#include <atl/learner/mlp/kernels.hpp>
#include <atl/space/factor.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace atl {

/// How one factor enters an MLP. It owns one row of the first layer per descriptor, then one per 0/1 column.
struct mlp_input {
  encoding kind = encoding::one_hot;  ///< As the factor's.
  std::size_t width = 0;              ///< As the factor's.
  std::vector<float> scales{};  ///< Descriptor `x` enters as `x * scale - shift`, cut off at 10 in size.
  std::vector<float> shifts{};  ///< One per scale.
  /// The 0/1 columns in use, ascending. Column `c < width` is a fingerprint bit; `width + l` marks level `l`.
  std::vector<std::uint32_t> columns{};

  /// The rows that it owns.
  [[nodiscard]] std::size_t rows() const { return scales.size() + columns.size(); }
};

/// How an MLP's output `z` becomes an outcome.
struct mlp_link {
  bool logistic =
      false;          ///< Whether the outcome is `offset + 1 / (1 + exp(-z))`, or else `offset + scale z`.
  double offset = 0;  ///< In the outcome's units.
  double scale = 1;   ///< In the outcome's units; 0 if all outcomes were equal.
  double lowest = std::numeric_limits<double>::lowest();  ///< No prediction is lower.
  double highest = std::numeric_limits<double>::max();    ///< No prediction is higher.

  /// The outcome for output `z`.
  double operator()(double z) const {
    return std::clamp(offset + (logistic ? 1 / (1 + std::exp(-z)) : scale * z), lowest, highest);
  }
};

/// All that a fitted MLP knows.
template <class Scalar>
struct basic_mlp_state {
  std::vector<mlp_input> inputs;  ///< One per factor.
  /// Row-major Eigen matrices. That of a hidden layer has a row per input, then a row of biases, and a column
  /// per unit, padded with zeros to a multiple of 16. The last has the output's weights in its first row and
  /// its bias at the start of its second.
  std::vector<detail::nn::matrix<Scalar>> layers;
  mlp_link link;       ///< From the output to the outcome.
  double dropout = 0;  ///< The share of hidden units dropped in training.
  double noise = 0;    ///< The error on the rows held out, in the outcome's units.
};

/// The state of an `mlp_model`.
using mlp_state = basic_mlp_state<float>;

}  // namespace atl

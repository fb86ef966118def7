#pragma once

#include <cstddef>
#include <vector>

namespace atl {

/// The settings of an `mlp`.
struct mlp_options {
  std::vector<std::size_t> layers{128, 128};  ///< From 1 to 16 hidden layers of 1 to 4096 units each.
  double dropout = 0.1;                       ///< The share of hidden units dropped; from 0 to 0.9.
  double learning_rate = 0.004;               ///< Adam's step; above 0 and at most 0.1.
  double weight_decay = 0.3;                  ///< Decoupled, as in AdamW; from 0 to 10.
  std::size_t batch = 64;                     ///< The most rows in a minibatch; at least 1.
  std::size_t epochs = 500;                   ///< The most passes over the rows; at least 1.
  /// The share of rows held out for early stopping, from 0 to 0.5. With none, all epochs run,
  /// and the noise in `prediction::uncertainty` is taken to be the outcomes' whole spread.
  double validation = 0.2;
  std::size_t patience = 30;  ///< Epochs with no gain on the rows held out before stopping; at least 1.
};

}  // namespace atl

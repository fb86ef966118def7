#pragma once

#include <atl/learner/concepts.hpp>
#include <atl/learner/mlp/model.hpp>
#include <atl/learner/mlp/options.hpp>
#include <atl/learner/mlp/training.hpp>

#include <algorithm>
#include <tuple>
#include <utility>

namespace atl {

/// A multilayer perceptron of rectified units for 0/1 or continuous outcomes, trained by Adam with early
/// stopping. The loss is the log loss, or else the Huber loss, quadratic up to half the outcomes' sd.
/// Features and outcomes need no scaling. It is a template so that only its users compile it.
///
/// The network may overshoot an end of the outcome's range at no loss, and predictions stop there.
template <class Scalar>
class basic_mlp {
 public:
  basic_mlp() = default;
  /// Throws if an option is out of range.
  explicit basic_mlp(const mlp_options& options) : options_(options) {
    const auto& layers = options.layers;
    detail::require(!layers.empty() && layers.size() <= 16 && std::ranges::min(layers) >= 1 &&
                        std::ranges::max(layers) <= 4096,
                    "mlp: layers must be from 1 to 16 widths, each from 1 to 4096");
    detail::require(options.dropout >= 0 && options.dropout <= 0.9, "mlp: dropout must be from 0 to 0.9");
    detail::require(options.learning_rate > 0 && options.learning_rate <= 0.1,
                    "mlp: learning_rate must be above 0 and at most 0.1");
    detail::require(options.weight_decay >= 0 && options.weight_decay <= 10,
                    "mlp: weight_decay must be from 0 to 10");
    detail::require(options.batch >= 1, "mlp: batch must be at least 1");
    detail::require(options.epochs >= 1, "mlp: epochs must be at least 1");
    detail::require(options.validation >= 0 && options.validation <= 0.5,
                    "mlp: validation must be from 0 to 0.5");
    detail::require(options.patience >= 1, "mlp: patience must be at least 1");
  }

  [[nodiscard]] const mlp_options& options() const { return options_; }  ///< The settings.
  [[nodiscard]] double dropout() const { return options_.dropout; }      ///< The share of units dropped.

  static constexpr bool varies_with_seed() { return true; }  ///< For `ensemble`.

  /// Trains one network on one thread. The seed sets the rows held out and the first weights.
  [[nodiscard]] basic_mlp_model<Scalar> fit(const space& where, const observations& data,
                                            const fit_context& context) const {
    detail::require(!data.empty(), "mlp: there are no results to fit");
    where.check(data.reactions());
    return basic_mlp_model<Scalar>(detail::nn::training<Scalar>(options_, where, data, context).run());
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(options_); }

 private:
  mlp_options options_;
};

/// The MLP in single precision.
using mlp = basic_mlp<float>;

}  // namespace atl

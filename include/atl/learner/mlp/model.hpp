#pragma once

#include <atl/learner/mlp/predictor.hpp>
#include <atl/learner/mlp/state.hpp>
#include <atl/model/concepts.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

namespace atl {

/// A fitted MLP. Its `sd` is 0: `ensemble` and `mc_dropout` supply one.
///
/// It predicts levels added after fitting too. Fingerprint bits that no training level had count for nothing,
/// and a one-hot level with no results stands for an average one.
template <class Scalar>
class basic_mlp_model {
 public:
  /// Throws unless the parts of `state` fit together and are finite.
  explicit basic_mlp_model(basic_mlp_state<Scalar> state) : state_(std::move(state)) {
    check_inputs();
    check_layers();
    const mlp_link& link = state_.link;
    detail::require(std::isfinite(link.offset) && std::isfinite(link.scale) && link.lowest <= link.highest,
                    "mlp: the link is not finite or its limits are crossed");
    detail::require(
        state_.dropout >= 0 && state_.dropout < 1 && state_.noise >= 0 && std::isfinite(state_.noise),
        "mlp: dropout or noise is out of range");
  }

  [[nodiscard]] const basic_mlp_state<Scalar>& state() const { return state_; }  ///< All that it knows.

  static constexpr bool needs_training_rows() { return false; }  ///< Its weights are all that it reads.

  /// About the nanoseconds per reaction, with `masks` thinned networks if the sd is wanted.
  [[nodiscard]] double cost(bool with_sd, std::size_t masks = 0) const {
    constexpr double per_weight = 0.025;
    const auto size = [&](std::size_t i) { return static_cast<double>(state_.layers[i].size()); };
    double upper = 0;
    for (std::size_t i = 2; i < state_.layers.size(); ++i) upper += size(i);
    const double first =
        0.1 * static_cast<double>(state_.inputs.size() * detail::nn::view(state_.layers[0]).width);
    const double per_mask = 20 + per_weight * (state_.dropout * size(1) + upper);
    return 20 + first + per_weight * (size(1) + upper) +
           (with_sd ? static_cast<double>(masks) * per_mask : 0);
  }

  /// A predictor whose sd is the spread over `masks` dropout masks, which depend on `seed` alone.
  [[nodiscard]] detail::nn::predictor<Scalar> prepare(const scan_plan& plan, std::size_t masks = 0,
                                                      std::uint64_t seed = 0) const {
    return {state_, plan, masks, seed};
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(state_); }

 private:
  void check_inputs() const {
    detail::require(!state_.inputs.empty(), "mlp: there are no inputs");
    const auto finite = [](float value) { return std::isfinite(value); };
    for (const mlp_input& input : state_.inputs) {
      const std::size_t descriptors = input.kind == encoding::descriptors ? input.width : 0;
      detail::require(input.scales.size() == descriptors && input.shifts.size() == descriptors &&
                          std::ranges::all_of(input.scales, finite) &&
                          std::ranges::all_of(input.shifts, finite),
                      "mlp: an input needs a finite scale and shift for each descriptor");
      detail::require(std::ranges::adjacent_find(input.columns, std::greater_equal()) == input.columns.end(),
                      "mlp: an input's columns must ascend");
    }
  }

  void check_layers() const {
    detail::require(state_.layers.size() >= 2, "mlp: there must be a hidden layer and an output");
    std::size_t inputs = 0;
    for (const mlp_input& input : state_.inputs) inputs += input.rows();
    for (const auto& layer : state_.layers) {
      const auto [data, rows, width] = detail::nn::view(layer);
      const bool fits = &layer == &state_.layers.back() ? rows == 2 && width == inputs : rows == inputs + 1;
      detail::require(fits && width > 0 && width == detail::nn::padded(width),
                      "mlp: a layer's shape does not match its inputs");
      detail::require(
          std::all_of(data, data + rows * width, [](Scalar value) { return std::isfinite(value); }),
          "mlp: a weight is NaN or infinite");
      inputs = width;
    }
  }

  basic_mlp_state<Scalar> state_;
};

/// What an `mlp` makes.
using mlp_model = basic_mlp_model<float>;

}  // namespace atl

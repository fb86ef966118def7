#pragma once

#include <atl/random.hpp>
#include <atl/uncertainty/concepts.hpp>

#include <concepts>
#include <cstdint>
#include <tuple>
#include <utility>

namespace atl {

/// A learner that trains with dropout, and whose model can give the spread over a number of seeded masks.
template <class L>
concept dropout_learner =
    learner<L> && requires(const L& settings, const model_of<L>& fitted, const scan_plan& plan,
                           std::size_t masks, std::uint64_t seed) {
      { settings.dropout() } -> std::convertible_to<double>;
      { fitted.cost(true, masks) } -> std::convertible_to<double>;
      fitted.prepare(plan, masks, seed);
    };

/// The settings of `mc_dropout`.
struct dropout_options {
  std::size_t masks = 100;  ///< From 2 to 10,000.

  /// Throws if an option is out of range.
  void validate() const {
    detail::require(masks >= 2 && masks <= 10'000, "mc_dropout: masks must be from 2 to 10,000");
  }
};

/// A network with fixed dropout masks. `mean` is the whole network's, and `sd` the population sd over the
/// masks.
template <model Network>
class dropout_model {
 public:
  /// Throws unless there are from 2 to 10,000 masks.
  dropout_model(Network network, std::size_t masks, std::uint64_t seed)
      : network_(std::move(network)), masks_(masks), seed_(seed) {
    dropout_options{masks}.validate();
  }

  [[nodiscard]] const Network& network() const { return network_; }  ///< The whole network.
  [[nodiscard]] std::size_t masks() const { return masks_; }         ///< The number of masks.
  [[nodiscard]] std::uint64_t seed() const { return seed_; }         ///< What the masks are drawn from.

  /// About the nanoseconds per reaction.
  [[nodiscard]] double cost(bool with_sd) const { return network_.cost(with_sd, masks_); }
  /// A predictor that applies the same masks to every reaction.
  [[nodiscard]] auto prepare(const scan_plan& plan) const { return network_.prepare(plan, masks_, seed_); }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(network_, masks_, seed_); }

 private:
  Network network_;
  std::size_t masks_;
  std::uint64_t seed_;
};

/// Doubt as the spread of one network under random dropout masks (Gal and Ghahramani 2016). Every candidate
/// meets the same masks, so chance favours none of them.
class mc_dropout {
 public:
  mc_dropout() = default;
  /// Throws if an option is out of range.
  explicit mc_dropout(const dropout_options& options) : options_(options) { options.validate(); }

  [[nodiscard]] const dropout_options& options() const { return options_; }  ///< The settings.

  /// Fits the network once; throws if it has no dropout.
  template <dropout_learner L>
  [[nodiscard]] dropout_model<model_of<L>> estimate(const L& settings, const space& where,
                                                    const observations& data,
                                                    const fit_context& context) const {
    detail::require(settings.dropout() > 0, "mc_dropout: the learner's dropout must be above 0");
    return {settings.fit(where, data, context), options_.masks, ~context.seed};
  }

  /// Fails to compile, saying why, if the policy does not go with `L`.
  template <class L>
  static constexpr bool explain() {
    static_assert(dropout_learner<L>, "atl: mc_dropout needs a learner with dropout (mlp)");
    return dropout_learner<L>;
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(options_); }

 private:
  dropout_options options_;
};

}  // namespace atl

#pragma once

#include <atl/learner/gp/kernel.hpp>
#include <atl/model/shape.hpp>
#include <atl/outcome/link.hpp>

#include <memory>
#include <vector>

namespace atl {

template <class Stored>
struct basic_process_state;

/// An earlier screen's model as a trend in this one: (its latent mean - `centre`) x `scale`.
template <class Stored>
struct process_guide {
  std::shared_ptr<const basic_process_state<Stored>> source{};  ///< The model of the earlier screen.
  double centre = 0;      ///< Its average over this screen's candidates.
  double scale = 0;       ///< 1 / its sd over them; 0 if it is flat.
  source_effect prior{};  ///< The belief about the trend's coefficient before any result.
};

/// The size of a library's molecules as a trend: (bits set - `centre`) x `scale`. Scores often rise with
/// size, which Tanimoto's similarity barely sees.
struct size_trend {
  std::size_t factor = 0;  ///< The index of the library.
  double centre = 0;       ///< The average number of bits set.
  double scale = 0;        ///< 0 if there is no library.
};

/// All that a fitted Gaussian process consists of.
template <class Stored>
struct basic_process_state {
  process_kernel kernel{};                      ///< The hyperparameters.
  outcome_link link{};                          ///< From latent values to outcomes.
  std::vector<process_guide<Stored>> guides{};  ///< One per earlier screen.
  size_trend size{};                            ///< For a compound library.
  reaction_list basis{};  ///< The results' reactions, or a subset if there are very many.
  /// For each of the basis, the offset, the guides and any size, times their prior sd.
  std::vector<Stored> trends{};
  std::vector<Stored> weights{};  ///< The latent mean is their dot product with the kernel to the basis.
  /// Lower triangular, by columns; it turns that kernel into the variance explained.
  std::vector<Stored> whitening{};
  double caution = 1;  ///< Multiplies `prediction::sd` and `prediction::uncertainty`.

  /// Results from a few favoured levels understate the surprises elsewhere, so `prediction::uncertainty`
  /// counts this share of the model's variance again.
  double bias = 0;

  std::vector<factor_shape> shape{};  ///< What it was fitted on.
  /// By factor, the `factor::digest` of the levels in the basis, whose features it reads from the space.
  std::vector<std::uint64_t> digests{};
  /// If set, this is the model, and the rest holds only copies of its kernel and link. With next to no noise
  /// the weights cancel in more digits than a `float` has.
  std::shared_ptr<const basic_process_state<double>> precise{};

  /// The number of trends.
  [[nodiscard]] std::size_t trend_count() const { return 1 + guides.size() + (size.scale != 0 ? 1 : 0); }
};

/// The state of the model of a `gaussian_process`.
using process_state = basic_process_state<float>;

}  // namespace atl

#pragma once

#include <atl/learner/outcome_link.hpp>
#include <atl/learner/process_kernel.hpp>

#include <memory>
#include <vector>

namespace atl {

struct process_state;

/// An earlier screen's model as a trend in this one: (its latent mean - `centre`) x `scale`.
struct process_guide {
  std::shared_ptr<const process_state> source{};  ///< The model of the earlier screen.
  double centre = 0;                              ///< Its average over this screen's candidates.
  double scale = 0;                               ///< 1 / its sd over them; 0 if it is flat.
  source_effect prior{};  ///< The belief about the trend's coefficient before any result.
};

/// All that a fitted Gaussian process consists of.
struct process_state {
  process_kernel kernel{};              ///< The hyperparameters.
  outcome_link link{};                  ///< From latent values to outcomes.
  std::vector<process_guide> guides{};  ///< One per earlier screen.
  reaction_list basis{};                ///< The results' reactions, or a subset if there are very many.
  std::vector<float> trends{};   ///< For each of the basis, the offset and the guides, times their prior sd.
  std::vector<float> weights{};  ///< The latent mean is their dot product with the kernel to the basis.
  /// Lower triangular, by columns; it turns that kernel into the variance explained.
  std::vector<float> whitening{};
  double calibration = 1;  ///< Multiplies `prediction::uncertainty`.
};

}  // namespace atl

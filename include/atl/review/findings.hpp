#pragma once

#include <atl/detail/function_ref.hpp>
#include <atl/outcome/observations.hpp>
#include <atl/outcome/prediction.hpp>

#include <optional>
#include <vector>

namespace atl {

/// A single result that is too far from all others to be taken as told.
struct doubted_well {
  reaction levels{};  ///< Its reaction.
  result told{};      ///< As it was told.
  /// The nearest of the other results. The model learns only that this one is at least as extreme. If there
  /// is none, the result is far outside the outcome's range and teaches nothing.
  std::optional<double> counts_as{};
};

/// A plate that lies so far below what the other results predict that it must have been an accident.
struct failed_plate {
  batch_number batch = 0;      ///< Its number.
  double observed = 0;         ///< Its mean outcome.
  double expected = 0;         ///< The mean that a model of the other plates predicts.
  bool controls_fell = false;  ///< Whether reactions that other plates repeat came out far worse on it.
};

/// A screen's results, less those that look like accidents. `result::accepted` keeps a result in.
struct review {
  observations trusted{};              ///< The results that count as told.
  std::vector<doubted_well> wells{};   ///< Single results that were set aside.
  std::vector<failed_plate> plates{};  ///< Whole plates that were set aside, in order.

  /// What the model learns from: the trusted results, and a bound for each doubted one that has one.
  [[nodiscard]] observations evidence() const {
    observations all = trusted;
    for (const auto& [levels, told, counts_as] : wells) {
      if (!counts_as) continue;
      result bound = told;
      bound.outcome = *counts_as;
      bound.side = told.outcome > *counts_as ? 1 : -1;
      all.add(levels, bound);
    }
    return all;
  }
};

namespace detail {

// Fits the campaign's strategy to some results, and predicts reactions on the learnt scale.
using foreteller = function_ref<std::vector<prediction>(const observations&, reaction_span)>;

}  // namespace detail
}  // namespace atl

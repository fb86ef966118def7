#pragma once

#include <atl/learner/mlp.hpp>
#include <atl/strategy.hpp>
#include <atl/uncertainty/ensemble.hpp>
#include <atl/uncertainty/mc_dropout.hpp>

/// The strategies of Eyke et al. 2020 (doi:10.1039/d0re00232a). Each refits to all results, and by default
/// picks what the model is least sure of.
namespace atl::eyke {

/// Ten MLPs from independent seeds.
template <acquisition A = variance>
auto ensemble(const A& scorer = {}, const ensemble_options& options = {}) {
  return strategy{mlp{}, atl::ensemble{options}, scorer};
}

/// One MLP under 100 dropout masks.
template <acquisition A = variance>
auto dropout(const A& scorer = {}, const dropout_options& options = {}) {
  return strategy{mlp{}, mc_dropout{options}, scorer};
}

}  // namespace atl::eyke

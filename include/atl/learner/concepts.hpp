#pragma once

/// @file
/// What a learner may offer beyond `fit`. The concepts that every learner and model meets come with it.

#include <atl/model/concepts.hpp>

#include <concepts>
#include <vector>

namespace atl {

/// A learner of a chosen number of trees, whose model's sd is the spread over them.
template <class L>
concept tree_learner =
    learner<L> && appendable_model<model_of<L>> && requires(const L& settings, std::size_t count) {
      { settings.trees() } -> std::convertible_to<std::size_t>;
      { settings.with_trees(count) } -> std::same_as<L>;
    };

/// A learner whose model computes its own sd, as it declares with `static constexpr bool gives_sd = true`.
template <class L>
concept posterior_learner = learner<L> && L::gives_sd;

/// A learner that can take models of earlier screens as hints of unknown worth. `guided_by` gives settings
/// that do so, and can fit with no results at all.
template <class L>
concept guidable_learner =
    learner<L> && requires(const L& settings, const std::vector<model_of<L>>& sources, source_effect prior) {
      { settings.guided_by(sources, prior) } -> std::same_as<L>;
      { sources.front().source_effects() } -> std::convertible_to<std::vector<source_effect>>;
    };

}  // namespace atl

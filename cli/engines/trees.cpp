#include "engines/engine.hpp"

#include <atl/learner/classifier.hpp>
#include <atl/ready/shim.hpp>

namespace atl::cli {

any_strategy passive_strategy(const strategy_choice& choice) {
  return any_strategy(shim::passive(choice.scorer.value_or(any_acquisition{})));
}

any_strategy reweighting_strategy(const strategy_choice& choice) {
  return any_strategy(shim::reweighting(choice.scorer.value_or(any_acquisition{})));
}

any_strategy tree_growth_strategy(const strategy_choice& choice) {
  return any_strategy(shim::growth(choice.scorer.value_or(any_acquisition{})));
}

any_strategy forest_strategy(const strategy_choice& choice) {
  const auto usual = choice.aim == goal::map ? any_acquisition{variance{}} : any_acquisition{greedy{}};
  return any_strategy(strategy{forest{}, choice.scorer.value_or(usual)});
}

any_strategy class_forest_strategy(class_scorer scorer) {
  return any_strategy(strategy{classifier{forest{}}, scorer});
}

any_strategy class_random_strategy(class_scorer /*scorer*/) {
  return any_strategy(strategy{classifier{forest{}}, random_picks{}, exhaustive{}});
}

}  // namespace atl::cli

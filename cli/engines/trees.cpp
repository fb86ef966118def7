#include "engines/erase.hpp"

#include <atl/ready/shim.hpp>

namespace atl::cli {

any_strategy passive_strategy(const strategy_choice& choice) {
  return erase_type(shim::passive(choice.scorer.value_or(any_acquisition{})));
}

any_strategy reweighting_strategy(const strategy_choice& choice) {
  return erase_type(shim::reweighting(choice.scorer.value_or(any_acquisition{})));
}

any_strategy tree_growth_strategy(const strategy_choice& choice) {
  return erase_type(shim::growth(choice.scorer.value_or(any_acquisition{})));
}

any_strategy forest_strategy(const strategy_choice& choice) {
  const auto usual = choice.aim == goal::map ? any_acquisition{variance{}} : any_acquisition{greedy{}};
  return erase_type(strategy{forest{}, choice.scorer.value_or(usual)});
}

}  // namespace atl::cli

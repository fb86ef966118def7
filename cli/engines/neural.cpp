#include "engines/engine.hpp"

#include <atl/ready/eyke.hpp>

namespace atl::cli {

any_strategy ensemble_strategy(const strategy_choice& choice) {
  return any_strategy(eyke::ensemble(choice.scorer.value_or(any_acquisition{variance{}})));
}

any_strategy dropout_strategy(const strategy_choice& choice) {
  return any_strategy(eyke::dropout(choice.scorer.value_or(any_acquisition{variance{}})));
}

}  // namespace atl::cli

#include "engines/erase.hpp"

#include <atl/ready/eyke.hpp>

namespace atl::cli {

any_strategy ensemble_strategy(const strategy_choice& choice) {
  return erase_type(eyke::ensemble(choice.scorer.value_or(any_acquisition{variance{}})));
}

any_strategy dropout_strategy(const strategy_choice& choice) {
  return erase_type(eyke::dropout(choice.scorer.value_or(any_acquisition{variance{}})));
}

}  // namespace atl::cli

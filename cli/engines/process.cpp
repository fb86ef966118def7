#include "engines/engine.hpp"

#include <atl/any/by_goal.hpp>
#include <atl/ready/classes.hpp>

namespace atl::cli {

any_strategy auto_strategy(const strategy_choice& choice) {
  return ready::for_goal(choice.aim, choice.scorer);
}

any_strategy process_strategy(const strategy_choice& choice) {
  return any_strategy(strategy{gaussian_process{}, choice.scorer.value_or(ready::acquisition_for(choice.aim)),
                               balanced_start{conditional{}}, guarded_transfer{}});
}

any_strategy class_process_strategy(class_scorer scorer) { return any_strategy(ready::classes(scorer)); }

}  // namespace atl::cli

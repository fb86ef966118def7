#include "engines/erase.hpp"

#include <atl/ready/by_goal.hpp>

namespace atl::cli {
namespace {

any_acquisition scorer_for(const strategy_choice& choice) {
  if (choice.scorer) return *choice.scorer;
  if (choice.aim == goal::hits) return {ready::hits_bound};
  return choice.aim == goal::best ? any_acquisition{expected_improvement{}} : any_acquisition{variance{}};
}

}  // namespace

any_strategy auto_strategy(const strategy_choice& choice) {
  if (choice.aim == goal::map) return erase_type(ready::map(scorer_for(choice)));
  return erase_type(ready::hits(scorer_for(choice)));
}

any_strategy process_strategy(const strategy_choice& choice) {
  return erase_type(
      strategy{gaussian_process{}, scorer_for(choice), balanced_start{conditional{}}, guarded_transfer{}});
}

}  // namespace atl::cli

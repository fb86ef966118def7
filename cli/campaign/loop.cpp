#include "campaign/loop.hpp"

#include <map>
#include <set>

#include "campaign/accepted.hpp"

namespace atl::cli {
namespace {

any_strategy strategy_of(const campaign_folder& folder) {
  try {
    return make_strategy(folder.config.strategy, folder.config.outcome, folder.config.aim,
                         folder.config.beta);
  } catch (const input_error& error) {
    refuse("{}: {}", settings_file(folder.path).string(), error.what());
  }
}

bool controls_use_up_a_limit(const campaign_folder& folder) {
  return std::ranges::any_of(folder.config.max_levels, [&](const auto& limit) {
    const auto& levels = folder.space[limit.first];
    std::set<level> used;
    for (const auto& each : folder.controls) used.insert(each.levels[limit.first]);
    const auto offered = std::ranges::count_if(used, [&](level index) { return levels.offered(index); });
    const bool has_others = levels.size() - levels.retired().size() > static_cast<std::size_t>(offered);
    return used.size() > limit.second || (used.size() == limit.second && has_others);
  });
}

}  // namespace

campaign_loop open_loop(const campaign_folder& folder) {
  campaign_loop loop(folder.space, strategy_of(folder),
                     {.seed = folder.config.seed, .outcome = folder.config.outcome});
  for (const auto& source : folder.sources) loop.transfer_from(source);
  std::map<batch_number, observations> results;
  std::map<batch_number, reaction_list> pending;
  const auto accepted = accepted_experiments(folder);
  for (std::size_t i = 0; i < accepted.size(); ++i) {
    const auto& each = folder.experiments[i];
    const auto batch = each.where ? static_cast<batch_number>(each.where->plate) : unplanned;
    if (each.state == well_state::done)
      results[batch].add(each.levels, {.outcome = each.outcome, .side = each.side, .accepted = accepted[i]});
    if (each.state == well_state::pending) pending[batch].push_back(each.levels);
  }
  // Results go first, or one would settle a replicate that is still pending.
  for (const auto& [batch, found] : results) loop.tell(found, batch);
  for (const auto& [batch, wells] : pending) loop.reserve(wells, batch);
  return loop;
}

ask_options next_plate(const campaign_folder& folder, const execution& run) {
  ask_options how{.number = static_cast<batch_number>(folder.last_plate + 1), .run = run};
  for (const auto& [f, most] : folder.config.max_levels) how.limits.max_levels[folder.space[f].name()] = most;
  if (folder.config.per) how.limits.per = folder.space[*folder.config.per].name();
  for (const auto f : folder.config.row_factors) how.limits.grid.rows.push_back(folder.space[f].name());
  for (const auto f : folder.config.column_factors) how.limits.grid.columns.push_back(folder.space[f].name());
  if (folder.config.shape) how.limits.grid.width = folder.config.shape->columns;
  if (controls_use_up_a_limit(folder)) return how;
  for (const auto& each : folder.controls) how.fixed.push_back(each.levels);
  return how;
}

}  // namespace atl::cli

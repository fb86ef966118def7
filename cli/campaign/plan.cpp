#include "campaign/plan.hpp"

#include <atl/study/status.hpp>
#include <map>

#include "table/text.hpp"

namespace atl::cli {
namespace {

/// Adds `levels` to `wells` if the limits still hold then.
bool add_if_allowed(reaction_list& wells, reaction_view levels, const plate_limits& limits,
                    const space& where) {
  auto more = wells;
  more.push_back(levels);
  if (!limits.allow(where, more)) return false;
  wells = std::move(more);
  return true;
}

/// The best reactions that can be run again, and on one plate. The levels of `per` take turns.
reaction_list repeats_for(const campaign_folder& folder, const campaign_loop& loop, std::size_t count,
                          const ask_options& how, notes& remarks) {
  if (count == 0) return {};
  if (!folder.config.outcome.classes.empty())
    refuse("--confirm repeats the best reactions, but no class is better than another");
  const auto tested = best_conditions(loop, loop.results().size(), how.limits.per, how.run);
  std::map<level, std::size_t> seen;
  std::vector<std::size_t> ranks;
  ranks.reserve(tested.size());
  for (const auto& each : tested)
    ranks.push_back(seen[folder.config.per ? each.levels[*folder.config.per] : 0]++);
  const auto can_run = [&](reaction_view levels) {
    for (std::size_t f = 0; f < levels.size(); ++f)
      if (!folder.details[f].numeric() && !folder.space[f].offered(levels[f])) return false;
    return !folder.space.bans(levels);
  };
  reaction_list repeats, on_plate = how.fixed;
  std::size_t passed_over = 0;
  for (const auto i : detail::order_by(ranks)) {
    if (repeats.size() == count) break;
    if (can_run(tested[i].levels) && add_if_allowed(on_plate, tested[i].levels, how.limits, folder.space)) {
      repeats.push_back(tested[i].levels);
    } else {
      ++passed_over;
    }
  }
  if (repeats.empty()) refuse("--confirm: there is no result yet that can be repeated");
  remarks.push_back(fmt::format(
      "The plate repeats the best {}{}.", count_of(repeats.size(), "reaction"),
      passed_over == 0
          ? ""
          : fmt::format(", but for {} that cannot be run or that max_levels rules out", passed_over)));
  return repeats;
}

/// The controls that can join `wells` within the limits.
std::vector<control> controls_suiting(const campaign_folder& folder, reaction_list wells,
                                      const plate_limits& limits, notes& remarks) {
  std::vector<control> suiting;
  for (const auto& each : folder.controls) {
    if (add_if_allowed(wells, each.levels, limits, folder.space)) {
      suiting.push_back(each);
    } else {
      remarks.push_back(
          fmt::format("The control in {} is not on this plate, as max_levels leaves no place for its levels.",
                      each.at.name()));
    }
  }
  return suiting;
}

}  // namespace

planned_plate plan_plate(const campaign_folder& folder, const campaign_loop& loop,
                         std::optional<std::size_t> batch, std::size_t confirm, const execution& run) {
  const std::size_t wells = batch.value_or(confirm + folder.controls.size());
  const auto shape = shape_for(folder, wells);
  if (confirm + folder.controls.size() > wells)
    refuse("--batch {} has no room for --confirm {} and {}", wells, confirm,
           count_of(folder.controls.size(), "control"));
  auto how = next_plate(folder, run);
  how.limits.grid.width = shape.columns;
  const bool wants_new = confirm + folder.controls.size() < wells,
             is_grid = wants_new && !how.limits.grid.empty();
  if (is_grid && confirm > 0)
    refuse(
        "the best reactions form no grid of rows and columns; give --confirm a plate of its own, without "
        "--batch");

  planned_plate plate{.number = *how.number};
  auto chosen = repeats_for(folder, loop, confirm, how, plate.remarks);
  auto controls = folder.controls;
  const auto ask = [&] {
    auto with_repeats = how;
    with_repeats.fixed.append(chosen);
    // A grid has a well for every pick, and its controls displace some.
    return wants_new ? loop.preview(is_grid ? wells : wells - controls.size() - chosen.size(), with_repeats)
                           .reactions
                     : reaction_list();
  };
  auto picks = ask();
  if (how.fixed.size() < controls.size()) {
    // The model has chosen the plate's levels, and the controls follow.
    picks.append(chosen);
    controls = controls_suiting(folder, picks, how.limits, plate.remarks);
    for (const auto& each : controls) how.fixed.push_back(each.levels);
    picks = ask();
  }
  if (picks.empty() && chosen.empty())
    refuse("no reaction is left to suggest: all are run, pending, excluded or not available");
  const auto fresh = picks.size();
  picks.append(chosen);
  plate.wells = is_grid ? lay_out(controls, arrange(folder.space, picks, how.limits.grid, wells), picks)
                        : lay_out(controls, shape, picks);
  if (wants_new && plate.wells.size() < wells)
    plate.remarks.push_back(fmt::format("Only {} {}, so the plate has fewer wells than asked for.",
                                        count_of(fresh, "new reaction"), is_grid ? "fit one grid" : "left"));
  return plate;
}

}  // namespace atl::cli

#include "campaign/summary.hpp"

#include "screen/named_outcome.hpp"
#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

void count(tally& counts, const experiment& run, const outcome& measured, bool is_control) {
  counts.pending += run.state == well_state::pending ? 1 : 0;
  counts.lost += run.state == well_state::lost ? 1 : 0;
  counts.skipped += run.state == well_state::skipped ? 1 : 0;
  if (run.state != well_state::done) return;
  ++counts.results;
  counts.hits += !is_control && measured.hit && measured.reaches(run.outcome, *measured.hit) ? 1 : 0;
  if (!counts.best || measured.reaches(run.outcome, *counts.best)) counts.best = run.outcome;
}

void count_experiments(campaign_summary& found, const campaign_folder& folder) {
  for (const auto& each : folder.controls) found.controls.push_back({each.at, each.levels});
  for (const auto& run : folder.experiments) {
    const auto repeated =
        std::ranges::find_if(folder.controls, [&](const control& each) { return each.is(run); });
    const bool is_control = repeated != folder.controls.end();
    if (!run.where && !found.by_hand) found.by_hand.emplace();
    count(found.total, run, found.outcome, is_control);
    count(run.where ? found.plates[run.where->plate] : *found.by_hand, run, found.outcome, is_control);
    if (is_control && run.state == well_state::done)
      found.controls[static_cast<std::size_t>(repeated - folder.controls.begin())]
          .outcomes[run.where->plate] = run.outcome;
  }
}

/// The new reactions on a plate as large as the last one.
std::size_t next_wells(const campaign_summary& found, const campaign_folder& folder) {
  constexpr std::size_t smallest_plate = 24;
  if (found.plates.empty()) return smallest_plate;
  const auto& last = found.plates.rbegin()->second;
  const auto wells = last.results + last.pending + last.lost + last.skipped;
  return wells > folder.controls.size() ? wells - folder.controls.size() : smallest_plate;
}

/// `top` is the better of the two outcomes, if all are 0 or 1.
std::pair<bool, std::string> judge(const plate_forecast& next, const settings& config,
                                   std::optional<double> top) {
  if (config.aim == goal::hits) {
    const auto hit = config.outcome.hit ? format_number(next.hit) : significant(next.hit, 4);
    const auto rule = top == next.hit ? "= " + hit : "of " + or_better(config.outcome, hit);
    return {next.promises_hits(),
            fmt::format("about {:.1f} new hits ({} {})", next.expected_hits, config.outcome.name, rule)};
  }
  if (config.aim == goal::best && top)
    return {false, fmt::format("nothing better than {} = {}, which has been reached", config.outcome.name,
                               format_number(*top))};
  if (config.aim == goal::best)
    return {next.promises_gain(), fmt::format("a gain of about {} on the best {}",
                                              significant(next.expected_gain, 2), config.outcome.name)};
  return {next.promises_insight(),
          fmt::format("results that the model now knows to +-{}, where those so far spread by +-{}",
                      significant(next.mean_sd, 2), significant(next.outcome_sd, 2))};
}

void advise(campaign_summary& found, const campaign_folder& folder, const campaign_loop& loop,
            const execution& run) {
  if (found.remaining.count == 0) {
    found.worth_running = false;
    found.advice = "No reaction is left for another plate.";
    return;
  }
  try {
    found.next_plate = forecast(loop, next_wells(found, folder), {}, next_plate(folder, run));
  } catch (const input_error& error) {
    found.advice = fmt::format("Another plate like the last cannot be planned: {}.", error.what());
    return;
  }
  if (!found.next_plate) {
    found.advice = "It is too early to say what another plate would bring: that takes two different results.";
    return;
  }
  const auto [worth, promise] =
      judge(*found.next_plate, folder.config, found.outcome.is_binary() ? found.total.best : std::nullopt);
  found.worth_running = worth;
  found.advice =
      fmt::format("Another plate is {}worth running: from {}, expect {}.", worth ? "" : "probably not ",
                  count_of(found.next_plate->wells, "new reaction"), promise);
}

}  // namespace

campaign_summary summarize_campaign(const campaign_folder& folder, const campaign_loop& loop,
                                    const execution& run) {
  campaign_summary found{.outcome = loop.outcome()};
  count_experiments(found, folder);
  found.remaining = loop.remaining().size();
  const auto per = next_plate(folder, run).limits.per;
  found.best = best_conditions(loop, per ? 3 : 5, per, run);
  found.last_plate = check_last_plate(loop, run);
  found.sources = judge_sources(loop, run);
  advise(found, folder, loop, run);
  return found;
}

std::uint64_t shown(const pool_size& size) {
  std::uint64_t step = 1;
  while (!size.exact && size.count / step >= 100) step *= 10;
  return (size.count + step / 2) / step * step;
}

std::string describe(const std::optional<foresight>& check) {
  if (!check)
    return "The model has not been tested yet: that takes a plate of 3 results or more, with other data "
           "before it.";
  return fmt::format("The model predicted plate {} {} than chance (rank correlation {:.2f}, p = {:.2g}).",
                     check->batch, check->beats_chance() ? "better" : "no better", check->rank_correlation,
                     check->p_value);
}

std::string_view name_of(verdict judged) {
  constexpr std::array<std::string_view, 4> names{"too early", "helps", "unrelated", "misleads"};
  return names.at(static_cast<std::size_t>(judged));
}

std::string describe(const source_report& report) {
  constexpr std::array<std::string_view, 4> clauses{
      "cannot be judged yet", "helps: what did well there does well here", "says little about this screen",
      "misleads: what did well there does badly here"};
  return fmt::format("{} (agreement {:.2f} +- {:.2f})", clauses.at(static_cast<std::size_t>(report.verdict)),
                     report.effect.mean, report.effect.sd);
}

}  // namespace atl::cli

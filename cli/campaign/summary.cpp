#include "campaign/summary.hpp"

#include <cmath>

#include "screen/named_outcome.hpp"
#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

void count(tally& counts, const experiment& run, const outcome& measured, bool is_control, bool is_doubted) {
  counts.pending += run.state == well_state::pending ? 1 : 0;
  counts.lost += run.state == well_state::lost ? 1 : 0;
  counts.skipped += run.state == well_state::skipped ? 1 : 0;
  if (run.state != well_state::done) return;
  ++counts.results;
  if (is_doubted || !measured.classes.empty() || measured.may_be_worse(run.side)) return;
  counts.hits += !is_control && measured.hit && measured.reaches(run.outcome, *measured.hit) ? 1 : 0;
  if (!counts.best || measured.reaches(run.outcome, *counts.best)) counts.best = run.outcome;
}

void count_experiments(campaign_summary& found, const campaign_folder& folder) {
  for (const auto& each : folder.controls) found.controls.push_back({each.at, each.levels});
  for (std::size_t i = 0; i < folder.experiments.size(); ++i) {
    const auto& run = folder.experiments[i];
    const bool is_doubted = found.doubted.by_experiment[i];
    const auto repeated =
        std::ranges::find_if(folder.controls, [&](const control& each) { return each.is(run); });
    const bool is_control = repeated != folder.controls.end();
    if (!run.where && !found.by_hand) found.by_hand.emplace();
    count(found.total, run, found.outcome, is_control, is_doubted);
    count(run.where ? found.plates[run.where->plate] : *found.by_hand, run, found.outcome, is_control,
          is_doubted);
    if (run.state == well_state::done && !found.by_class.empty()) {
      ++found.by_class[static_cast<std::size_t>(run.outcome)];
      continue;  // a class cannot drift
    }
    if (is_control && run.state == well_state::done)
      found.controls[static_cast<std::size_t>(repeated - folder.controls.begin())]
          .outcomes[run.where->plate] = run.outcome;
  }
}

/// The new reactions on a plate as large as the last one.
std::size_t next_wells(const campaign_summary& found, const campaign_folder& folder) {
  constexpr std::size_t smallest_plate = 24;
  if (found.plates.empty()) return smallest_plate;
  const auto wells = std::ranges::count_if(folder.experiments, [&](const experiment& run) {
    return run.where && run.where->plate == found.plates.rbegin()->first &&
           std::ranges::none_of(folder.controls, [&](const control& each) { return each.is(run); });
  });
  return wells > 0 ? static_cast<std::size_t>(wells) : smallest_plate;
}

/// What a plate is expected to bring towards the goal.
std::string promise(const prospect& next, const outcome& measured, goal aim) {
  const plate_forecast& plate = *next.forecast;
  const auto amount = [&](double change) {
    return measured.is_log() ? "a factor of " + significant(std::exp(change), 3) : significant(change, 2);
  };
  if (aim == goal::hits) {
    const auto hit = measured.hit ? format_number(plate.hit) : significant(plate.hit, 4);
    const auto rule =
        measured.is_binary() && next.best == plate.hit ? "= " + hit : "of " + or_better(measured, hit);
    return fmt::format("about {:.1f} new hits ({} {})", plate.expected_hits, measured.name, rule);
  }
  if (aim == goal::map) {
    const auto* const sign = measured.is_log() ? "" : "+-";
    return fmt::format("results that the model now knows to {0}{1}, where those so far spread by {0}{2}",
                       sign, amount(plate.mean_sd), amount(plate.outcome_sd));
  }
  if (measured.is_binary())
    return fmt::format("nothing better than {} = {}, which has been reached", measured.name,
                       format_number(*next.best));
  if (plate.expected_gain == 0) return "no gain to speak of on the best " + measured.name;
  return fmt::format("a gain of about {} on the best {}", amount(plate.expected_gain), measured.name);
}

std::string advice_on_whole(const advice& next, const outcome& measured, goal aim) {
  const prospect& whole = next.whole;
  if (whole.exhausted) return "No reaction is left for another plate.";
  if (!whole.forecast)
    return "It is too early to say what another plate would bring: that takes two different results.";
  return fmt::format("Another plate is {}worth running: from {}, expect {}.{}",
                     whole.worth_running() == true ? "" : "probably not ",
                     count_of(whole.forecast->wells, "new reaction"), promise(whole, measured, aim),
                     whole.unsettled && !whole.promising
                         ? " That is little, but a clearly better result cannot be ruled out yet."
                         : "");
}

std::string advice_on_level(const prospect& next, const outcome& measured, goal aim) {
  if (next.exhausted) return "done, as no reaction is left";
  if (!next.forecast) return "go on, as it has too few different results to judge";
  if (next.unsettled && !next.promising) return "go on, as a clearly better result cannot be ruled out yet";
  if (next.forecast->wells == 0) return "probably done";
  return fmt::format("{}; from {}, expect {}", next.promising ? "go on" : "probably done",
                     count_of(next.forecast->wells, "well"), promise(next, measured, aim));
}

void advise_by_level(campaign_summary& found, const factor& owner, goal aim) {
  std::vector<std::string> open;
  for (const auto& [index, next] : found.next.by_level) {
    found.advice_by_level.push_back(advice_on_level(next, found.outcome, aim));
    if (next.worth_running() != false) open.push_back(owner.level_name(index));
  }
  if (!found.next.whole.forecast || found.next.whole.exhausted) return;
  found.advice =
      open.empty() ? fmt::format("Another plate is probably not worth running for any {}.", owner.name())
                   : fmt::format("Another plate is worth running for {} {}.", owner.name(), list_of(open, 8));
}

std::string untried_sentence(const advice& next, const space& where) {
  std::string lists;
  for (std::size_t f = 0; f < next.untried.size(); ++f) {
    std::vector<std::string> names;
    for (const level index : next.untried[f]) names.push_back(where[f].level_name(index));
    if (!names.empty())
      lists += fmt::format("{}{} {}", lists.empty() ? "" : "; ", where[f].name(), list_of(names, 8));
  }
  return lists.empty()
             ? ""
             : fmt::format(" But these are still untried, so the model can only guess at them: {}.", lists);
}

void add_advice(campaign_summary& found, const campaign_folder& folder, const campaign_loop& loop,
                const execution& run) {
  const goal aim = folder.config.aim;
  try {
    found.next = advise(loop, aim, next_wells(found, folder), next_plate(folder, run));
  } catch (const input_error& error) {
    found.next.last_plate = check_last_plate(loop, run);
    found.advice = fmt::format("Another plate like the last cannot be planned: {}.", error.what());
    return;
  }
  found.worth_running = found.next.worth_running();
  found.advice = advice_on_whole(found.next, found.outcome, aim);
  if (folder.config.per) advise_by_level(found, folder.space[*folder.config.per], aim);
  if (found.worth_running == false && !found.next.whole.exhausted)
    found.advice += untried_sentence(found.next, folder.space);
}

}  // namespace

campaign_summary summarize_campaign(const campaign_folder& folder, const campaign_loop& loop,
                                    const execution& run) {
  campaign_summary found{.outcome = loop.outcome(), .doubted = {folder, loop.review(run)}};
  found.by_class.resize(found.outcome.classes.size());
  count_experiments(found, folder);
  found.remaining = loop.remaining().size();
  if (!found.by_class.empty()) {
    found.advice = "For classes there is no advice on stopping; atl predict gives each candidate's chances.";
    return found;
  }
  const auto per = next_plate(folder, run).limits.per;
  found.best = best_conditions(loop, per ? 3 : 5, per, run);
  found.sources = judge_sources(loop, run);
  add_advice(found, folder, loop, run);
  return found;
}

std::string control_history::change() const {
  std::vector<double> sorted;
  sorted.reserve(outcomes.size());
  for (const auto& entry : outcomes) sorted.push_back(entry.second);
  const bool steady = std::ranges::is_sorted(sorted) || std::ranges::is_sorted(sorted, std::greater());
  std::ranges::sort(sorted);
  const double usual = sorted[sorted.size() / 2],
               drift = outcomes.rbegin()->second - outcomes.begin()->second;
  const auto [plate, farthest] = *std::ranges::max_element(
      outcomes, {}, [&](const auto& each) { return std::abs(each.second - usual); });
  if (steady) return fmt::format("drift {}{}", drift < 0 ? "" : "+", significant(drift, 3));
  return fmt::format("plate {} is {} {} the usual {}", plate, significant(std::abs(farthest - usual), 3),
                     farthest < usual ? "below" : "above", significant(usual, 4));
}

std::string_view bound_sign(std::int8_t side) { return side > 0 ? ">" : side < 0 ? "<" : ""; }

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

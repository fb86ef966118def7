#include "report/findings.hpp"

#include <set>

#include "report/structures.hpp"
#include "screen/named_outcome.hpp"

namespace atl::cli {
namespace {

std::optional<held_out> check_by_folds(const findings& found) {
  constexpr std::size_t least_reactions = 15, most_for_all_folds = 1000;
  std::set<reaction> different;
  for (const auto row : found.results.reactions()) different.emplace(row.begin(), row.end());
  if (different.size() < least_reactions) return std::nullopt;
  const auto& folder = found.folder;
  auto folds = stratified_folds(found.results, 5, folder.config.seed);
  // One fold is then a large enough test, at a fifth of the time.
  if (found.results.size() > most_for_all_folds) folds.resize(1);
  const screen so_far{.factors = folder.space.factors(),
                      .rows = found.results,
                      .sources = folder.sources,
                      .outcome = found.declared};
  return cross_validate(so_far, found.loop.strategy(), folds, {folder.config.seed, found.run}).pooled();
}

/// With many levels of `per`, there is no room for the runners-up.
std::vector<tested_conditions> best_to_show(const findings& found) {
  constexpr std::size_t most_with_runners_up = 24;
  auto best = found.summary.best;
  if (const auto per = found.folder.config.per; per && best.size() > most_with_runners_up) {
    const auto same_level = [&](const auto& a, const auto& b) { return a.levels[*per] == b.levels[*per]; };
    best.erase(std::unique(best.begin(), best.end(), same_level), best.end());
  }
  return best;
}

}  // namespace

findings::findings(const campaign_folder& files, const campaign_loop& told, const execution& how)
    : folder(files),
      loop(told),
      run(how),
      summary(summarize_campaign(files, told, how)),
      results(told.review(how).trusted),
      hit(declared.hit) {
  range.log = declared.is_log();
  extent with_sources;
  for (const result& each : loop.records().results.results()) with_sources.include(each.outcome);
  for (const result& each : results.results()) range.include(each.outcome);
  spread = range.length() > 0 ? range.length() : with_sources.length();
  binary = range.length() > 0 && declared.is_binary();
  if (!hit && range.length() > 0 && (binary || folder.config.aim == goal::hits))
    hit = hit_threshold(declared, results.outcomes());
  if (range.length() == 0) return;
  best = best_to_show(*this);
  checked = check_by_folds(*this);
}

bool findings::is_control(const experiment& each) const {
  return std::ranges::any_of(folder.controls, [&](const control& known) { return known.is(each); });
}

bool findings::is_set_aside(const experiment& each) const {
  return summary.doubted.by_experiment[static_cast<std::size_t>(&each - folder.experiments.data())];
}

std::string findings::shown(double value, int digits) const {
  return range.log ? significant(value, digits) : rounded(value, spread, digits);
}

bool findings::counts_as_hit(const experiment& each) const {
  return hit && each.state == well_state::done && declared.reaches(each.outcome, *hit) && !is_control(each) &&
         !declared.may_be_worse(each.side) && !is_set_aside(each);
}

double findings::merit(double value) const {
  if (range.length() == 0) return 0;
  return std::clamp(0.5 + declared.sign() * (range.share(value) - 0.5), 0.0, 1.0);
}

markup findings::hit_rule() const {
  if (binary && !declared.hit) return html("{} = {}", outcome(), measured(*hit));
  return html("{} of {}", outcome(),
              or_better(declared, declared.hit ? format_number(*hit) : measured(*hit)));
}

markup findings::shades() const {
  if (range.length() == 0) return {};
  const bool lower = declared.minimize;
  return shade_key(outcome(), measured(lower ? range.high : range.low),
                   measured(lower ? range.low : range.high));
}

std::string findings::measured(double value) const {
  // Four digits of the spread, but never fewer than two of the value.
  const auto near = range.log || std::abs(value) < spread / 1000 ? significant(value, range.log ? 4 : 2)
                                                                 : rounded(value, spread, 4);
  return std::ranges::min({format_number(value), near}, {}, &std::string::size);
}

held_out as_learnt(const outcome& measured, std::span<const double> observed,
                   std::span<const prediction> predicted) {
  held_out learnt;
  for (const double each : observed) learnt.observed.push_back(measured.learnt(each));
  for (const prediction& each : predicted) learnt.predicted.push_back(measured.learnt(each));
  return learnt;
}

std::string typical_error(const findings& found, const held_out& learnt) {
  const double error = rmse(learnt.observed, means_of(learnt.predicted));
  return found.range.log ? "a factor of " + significant(std::exp(error), 2) : found.estimate(error);
}

markup findings::conditions(reaction_view levels) const {
  markup text;
  for (std::size_t f = 0; f < levels.size(); ++f)
    text += html("{}{} <b>{}</b>", f == 0 ? "" : ", ", user_text(folder.space[f].name(), 30),
                 user_text(folder.space[f].level_name(levels[f])));
  return text;
}

std::string findings::lines(reaction_view levels) const {
  std::string text;
  for (std::size_t f = 0; f < levels.size(); ++f)
    text += fmt::format("\n{}: {}", clipped(folder.space[f].name(), 30),
                        clipped(folder.space[f].level_name(levels[f]), 60));
  return text;
}

markup findings::card(std::size_t factor, level index) const {
  return html("<figure>{}<figcaption><small>{}</small>{}</figcaption></figure>\n",
              structure_of(folder.details[factor].smiles[index]), user_text(folder.space[factor].name(), 30),
              user_text(folder.space[factor].level_name(index)));
}

}  // namespace atl::cli

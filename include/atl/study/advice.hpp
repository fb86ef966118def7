#pragma once

#include <atl/ready/goal.hpp>
#include <atl/study/forecast.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace atl {

/// Whether to go on with some of the candidates: all of them, or those of one level of `per`.
struct prospect {
  std::optional<plate_forecast> forecast{};  ///< For their wells; nothing until two results differ.
  std::optional<double> best{};              ///< Their best result.
  bool exhausted = false;                    ///< Whether no candidate is left.
  bool has_hit = false;                      ///< Whether a result reaches the declared `outcome::hit`.
  bool promising = false;                    ///< Whether the next plate itself promises enough for the goal.
  bool unsettled = false;                    ///< Whether a clearly better result may still be out there.

  /// Whether more wells are worth running. Unknown while there is no forecast.
  [[nodiscard]] std::optional<bool> worth_running() const {
    if (exhausted) return false;
    return forecast ? std::optional(promising || unsettled) : std::nullopt;
  }
};

/// Whether another plate is worth running, and why.
struct advice {
  prospect whole{};                                    ///< For the campaign as one.
  std::vector<std::pair<level, prospect>> by_level{};  ///< With `per`, for each of its offered levels.
  std::optional<foresight> last_plate{};               ///< As `check_last_plate`.
  /// By factor, the offered levels that could be run and have no result; none for a compound library.
  std::vector<std::vector<level>> untried{};

  /// With `per`, it is worth going on unless every level is done.
  [[nodiscard]] std::optional<bool> worth_running() const {
    if (by_level.empty() || !whole.forecast || whole.exhausted) return whole.worth_running();
    return std::ranges::any_of(by_level,
                               [](const auto& each) { return each.second.worth_running() != false; });
  }
};

namespace detail {

// Student's t with 6 degrees of freedom. A model's surprises are far more frequent than normal errors allow.
inline double heavy_tailed_cdf(double t) {
  if (std::isinf(t)) return t > 0 ? 1 : 0;
  const double x = t / std::sqrt(6 + t * t), rest = 1 - x * x;
  return 0.5 + x / 2 * (1 + rest / 2 + 3 * rest * rest / 8);
}

// How many of `candidates` are expected to leave the best of `outcomes` a tenth behind: a tenth of its size,
// or of the results' span if that is less or the scale is logarithmic.
inline double clearly_better(const outcome& measured, const std::vector<double>& outcomes,
                             std::span<const prediction> candidates) {
  const auto [low, high] = std::ranges::minmax(outcomes);
  const double best = measured.learnt(measured.minimize ? low : high);
  const double span = std::abs(measured.learnt(high) - measured.learnt(low));
  const double target = best + (measured.is_log() || best == 0 ? span : std::min(span, std::abs(best))) / 9;
  if (target > measured.bounds().range.high) return 0;
  double count = 0;
  for (const prediction& each : candidates)
    count += heavy_tailed_cdf(lead_over(measured, each, measured.told(target)));
  return count;
}

// Some of the candidates, with all that is needed to judge them.
struct candidate_group {
  std::vector<double> outcomes{};
  std::vector<prediction> wells{};  // on the next plate
  std::vector<prediction> left{};   // a sample of the other candidates

  [[nodiscard]] prospect judge(const outcome& measured, goal aim,
                               const std::optional<foresight>& last_plate) const {
    // Stopping with this many clearly better reactions expected costs more than a tenth of the best yield in
    // about 1% of campaigns; see `bench/quality stopping`. A model that failed its last test is trusted less.
    constexpr double tolerated = 0.1, tolerated_after_failure = 0.05;
    prospect found{.forecast = forecast_from(measured, outcomes, wells, last_plate),
                   .exhausted = wells.empty() && left.empty()};
    if (!outcomes.empty())
      found.best = std::ranges::max(outcomes, {}, [&](double each) { return measured.learnt(each); });
    found.has_hit = found.best && measured.hit && measured.reaches(*found.best, *measured.hit);
    if (!found.forecast) return found;
    plate_forecast& next = *found.forecast;
    next.clearly_better =
        clearly_better(measured, outcomes, wells) + clearly_better(measured, outcomes, left);
    found.promising = aim == goal::hits   ? next.promises_hits()
                      : aim == goal::best ? next.promises_gain()
                                          : next.promises_insight();
    const bool seeks_better = aim == goal::best || (aim == goal::hits && !found.has_hit);
    const bool failed_test = last_plate && !last_plate->beats_chance();
    found.unsettled =
        seeks_better && next.clearly_better > (failed_test ? tolerated_after_failure : tolerated);
    return found;
  }
};

inline std::vector<std::vector<level>> untried_levels(const ledger& records, reaction_span tried) {
  constexpr std::size_t library_size = 1000;  // nobody expects to try each of more levels than this
  auto untried = records.untried(tried, library_size);
  const pool all(records.space);
  for (std::size_t f = 0; f < untried.size(); ++f)
    std::erase_if(untried[f], [&](level value) { return all.restricted(f, {value}).count_up_to(1) == 0; });
  return untried;
}

}  // namespace detail

/// Judges the plate that `loop.ask(wells, how)` would give. It is worth running if it promises enough for the
/// goal. In a search for the best reaction, or for a first hit, it also is while a result that is better by a
/// tenth may be left.
template <class Strategy>
advice advise(const campaign<Strategy>& loop, goal aim, std::size_t wells, const ask_options& how = {}) {
  // Among billions of candidates some long shot would always be left, so only this many count. The levels of
  // `per` share a larger total.
  constexpr std::size_t sampled = 384, sampled_in_all = 48 * sampled;
  const observations& results = loop.review(how.run).trusted;
  const outcome measured = loop.outcome();
  const std::size_t f = how.limits.per ? loop.space().index_of(*how.limits.per) : 0;
  const bool too_early = summarize(results.outcomes()).sd == 0;
  const reaction_list next = too_early ? reaction_list() : loop.preview(wells, how).reactions;
  const pool rest = loop.remaining().without(next);
  const level_set& levels = rest.levels()[f];

  reaction_list rows = next;
  if (!how.limits.per) rows.append(rest.sample(sampled, loop.options().seed));
  for (std::size_t i = 0; how.limits.per && i < levels.size(); ++i) {
    const std::size_t share = std::clamp<std::size_t>(sampled_in_all / levels.size(), 1, sampled);
    rows.append(rest.restricted(f, {levels[i]}).sample(share, loop.options().seed));
  }
  const auto predictions = too_early ? std::vector<prediction>(rows.size()) : loop.predict(rows, how.run);

  detail::candidate_group whole{results.outcomes()};
  std::vector<detail::candidate_group> groups(how.limits.per ? levels.size() : 0);
  const auto group_of = [&](reaction_view row) {
    return how.limits.per && levels.contains(row[f]) ? &groups[levels.position_of(row[f])] : nullptr;
  };
  for (std::size_t row = 0; row < results.size(); ++row) {
    if (auto* const group = group_of(results.reactions()[row]))
      group->outcomes.push_back(results[row].outcome);
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (auto* const group : {&whole, group_of(rows[row])}) {
      if (group != nullptr) (row < next.size() ? group->wells : group->left).push_back(predictions[row]);
    }
  }

  advice found{.last_plate = check_last_plate(loop, how.run),
               .untried = detail::untried_levels(loop.records(), results.reactions())};
  found.whole = whole.judge(measured, aim, found.last_plate);
  for (std::size_t i = 0; i < groups.size(); ++i)
    found.by_level.emplace_back(levels[i], groups[i].judge(measured, aim, found.last_plate));
  return found;
}

}  // namespace atl

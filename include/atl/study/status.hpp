#pragma once

#include <atl/campaign.hpp>
#include <atl/detail/sort.hpp>
#include <atl/study/screen.hpp>
#include <atl/study/statistics.hpp>

#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace atl {

/// One reaction that has been run, perhaps several times.
struct tested_conditions {
  reaction levels{};       ///< The reaction.
  std::size_t runs = 0;    ///< How many results it has.
  summary observed{};      ///< Their mean and spread.
  prediction predicted{};  ///< The model's view, which also draws on similar reactions.
  std::int8_t side = 0;    ///< As in `result`, if all of its results agree on it.
};

/// The `count` reactions with the best mean outcome; with `per`, the best `count` for each level of that
/// factor, in level order. Of equal outcomes, the one with the better prediction comes first, and a bound
/// that hides a worse result comes last.
template <class Strategy>
std::vector<tested_conditions> best_conditions(const campaign<Strategy>& loop, std::size_t count,
                                               const std::optional<std::string>& per = {},
                                               const execution& run = {}) {
  const observations& results = loop.review(run).trusted;
  struct repeats {
    std::vector<double> values;
    std::int8_t side = 0;
  };
  std::map<reaction, repeats> outcomes;
  for (std::size_t row = 0; row < results.size(); ++row) {
    auto& [values, side] = outcomes[{results.reactions()[row].begin(), results.reactions()[row].end()}];
    side = values.empty() || side == results[row].side ? results[row].side : std::int8_t{0};
    values.push_back(results[row].outcome);
  }
  std::map<level, std::vector<tested_conditions>> groups;
  for (const auto& [levels, runs] : outcomes)
    groups[per ? levels[loop.space().index_of(*per)] : 0].push_back(
        {levels, runs.values.size(), summarize(runs.values), {}, runs.side});
  const double sign = -loop.options().outcome.sign();
  const auto rank = [&](const tested_conditions& each) {
    return std::tuple(loop.options().outcome.may_be_worse(each.side), sign * each.observed.mean,
                      sign * each.predicted.mean);
  };
  reaction_list contenders;
  for (auto& [group, tested] : groups) {
    detail::stable_sort(tested, {}, rank);
    std::size_t kept = std::min(count, tested.size());
    while (kept > 0 && kept < tested.size() && rank(tested[kept]) == rank(tested[kept - 1])) ++kept;
    tested.resize(kept);
    for (const auto& each : tested) contenders.push_back(each.levels);
  }
  const auto predictions = loop.predict(contenders, run);
  auto predicted = predictions.begin();
  std::vector<tested_conditions> best;
  for (auto& [group, tested] : groups) {
    for (auto& each : tested) each.predicted = *predicted++;
    detail::stable_sort(tested, {}, rank);
    tested.resize(std::min(count, tested.size()));
    best.insert(best.end(), tested.begin(), tested.end());
  }
  return best;
}

/// The `count` candidates without a result that have the best predictions; with `per`, the best `count` for
/// each offered level of that factor, in level order. Each level takes a search of its own.
template <class Strategy>
std::vector<tested_conditions> best_untested(const campaign<Strategy>& loop, std::size_t count,
                                             const std::optional<std::string>& per = {},
                                             const execution& run = {}) {
  if (loop.model(run) == nullptr) return {};
  const pool untested(loop.space(), loop.review(run).trusted.reactions());
  reaction_list rows = per ? reaction_list() : loop.best(count, untested, run).reactions;
  if (per) {
    const std::size_t f = loop.space().index_of(*per);
    const level_set& levels = untested.levels()[f];
    for (std::size_t i = 0; i < levels.size(); ++i)
      rows.append(loop.best(count, untested.restricted(f, {levels[i]}), run).reactions);
  }
  const auto predictions = loop.predict(rows, run);
  std::vector<tested_conditions> best(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    best[i] = {.levels = {rows[i].begin(), rows[i].end()}, .predicted = predictions[i]};
  return best;
}

/// How well a model foresaw results that it had not seen.
struct foresight {
  batch_number batch = 0;             ///< The plate that was checked.
  std::vector<double> observed;       ///< The outcomes.
  std::vector<prediction> predicted;  ///< What was predicted for each.
  double rank_correlation = 0;        ///< Spearman's, between the two.
  double p_value = 1;                 ///< How often shuffled outcomes correlate at least as well.

  /// Whether chance would do as well less than 5% of the time.
  [[nodiscard]] bool beats_chance() const { return p_value < 0.05; }
};

namespace detail {

// Scores the model of the results for which `known` holds on those in `unseen`.
template <class Strategy, class Known>
std::optional<foresight> foresee(const campaign<Strategy>& loop, Known known, const observations& unseen,
                                 const execution& run) {
  ledger earlier = loop.records();
  earlier.results = earlier.results.where(known);
  if (earlier.results.empty() || unseen.size() < 3) return std::nullopt;
  foresight check{
      unseen[0].batch, unseen.outcomes(),
      campaign(std::move(earlier), loop.strategy(), loop.options()).predict(unseen.reactions(), run)};
  std::vector<double> means(unseen.size());
  std::ranges::transform(check.predicted, means.begin(), &prediction::mean);
  const auto predicted = mid_ranks(means);
  auto observed = mid_ranks(check.observed);
  check.rank_correlation = correlation(predicted, observed);
  constexpr int shuffles = 999;
  random_engine random(loop.options().seed);
  int as_good = 1;
  for (int i = 0; i < shuffles; ++i) {
    random.shuffle(observed);
    as_good += correlation(predicted, observed) >= check.rank_correlation - 1e-12 ? 1 : 0;
  }
  check.p_value = as_good / (shuffles + 1.0);
  return check;
}

}  // namespace detail

/// Refits without the latest plate that has results, and checks the predictions for it. Nothing if that plate
/// has fewer than three results or nothing came before it.
template <class Strategy>
std::optional<foresight> check_last_plate(const campaign<Strategy>& loop, const execution& run = {}) {
  const observations& results = loop.review(run).trusted;
  auto batches = batches_of(results);
  std::erase(batches, unplanned);
  if (batches.empty()) return std::nullopt;
  const auto on_last = [last = batches.back()](const result& each) {
    return each.source == 0 && each.batch == last;
  };
  return detail::foresee(
      loop, [&](const result& each) { return !on_last(each); }, results.where(on_last), run);
}

/// What an earlier screen is worth.
enum class verdict {
  too_early,  ///< This screen's results cannot tell yet.
  helps,      ///< What did well there does well here.
  unrelated,  ///< It says little about this screen.
  misleads    ///< What did well there does badly here.
};

/// The verdict on one earlier screen.
struct source_report {
  atl::verdict verdict = verdict::too_early;  ///< In a word.
  /// The model's coefficient for the source under `guarded_transfer`. With other updates, the rank
  /// correlation between this screen's results and the predictions from the source alone.
  source_effect effect;
};

/// A verdict on each earlier screen, in the order of `transfer_from`.
template <class Strategy>
std::vector<source_report> judge_sources(const campaign<Strategy>& loop, const execution& run = {}) {
  const observations& results = loop.review(run).trusted;
  std::vector<source_effect> effects;
  if constexpr (requires { loop.model()->source_effects(); }) {
    if (loop.records().sources > 0) effects = loop.model(run)->source_effects();
  }
  for (auto source = static_cast<std::uint32_t>(effects.size()) + 1; source <= loop.records().sources;
       ++source) {
    const auto check =
        detail::foresee(loop, [&](const result& each) { return each.source == source; }, results, run);
    effects.push_back(
        check ? source_effect{check->rank_correlation, 1 / std::sqrt(static_cast<double>(results.size()) - 1)}
              : source_effect{0, 1});
  }
  const bool varied = summarize(results.outcomes()).sd > 0;
  std::vector<source_report> reports;
  for (const source_effect& effect : effects) {
    source_report& report = reports.emplace_back(source_report{.effect = effect});
    if (!varied) continue;
    if (std::abs(effect.mean) > 2 * effect.sd) {
      report.verdict = effect.mean > 0 ? verdict::helps : verdict::misleads;
    } else if (std::abs(effect.mean) + effect.sd < 0.35) {
      report.verdict = verdict::unrelated;
    }
  }
  return reports;
}

}  // namespace atl

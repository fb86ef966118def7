#pragma once

#include <atl/campaign.hpp>
#include <atl/detail/sort.hpp>
#include <atl/study/statistics.hpp>

#include <algorithm>
#include <map>
#include <vector>

namespace atl {

/// The settings of `reagent_effects`.
struct effect_options {
  std::size_t backgrounds = 64;  ///< Random candidates in which each level is tried; at least 1.
  std::size_t most_levels =
      500;          ///< A factor that offers more is judged on its most tried levels; at least 1.
  execution run{};  ///< Threads, progress and cancellation.
};

/// What choosing one level does to the prediction, compared with the average level of its factor.
struct level_effect {
  atl::level level = 0;  ///< The level.
  std::size_t runs = 0;  ///< This screen's results that have it.
  double mean = 0;       ///< The change in the outcome, or in its natural log, averaged over the backgrounds.
  double low = 0;        ///< A tenth of the backgrounds give less: the spread shows interactions.
  double high = 0;       ///< A tenth of the backgrounds give more.
};

namespace detail {

inline std::vector<level_effect> levels_to_judge(const level_set& offered, const std::vector<level>& tried,
                                                 std::size_t most) {
  std::map<level, std::size_t> runs;
  for (std::size_t i = 0; offered.size() <= most && i < offered.size(); ++i) runs[offered[i]] = 0;
  for (const level value : tried) {
    if (offered.contains(value)) ++runs[value];
  }
  std::vector<level_effect> levels;
  levels.reserve(runs.size());
  for (const auto& [value, count] : runs) levels.push_back({value, count});
  detail::stable_sort(levels, std::greater(), &level_effect::runs);
  levels.resize(std::min(most, levels.size()));
  return levels;
}

// By level, then by background: the predicted mean with factor `f` set to that level.
template <model M>
std::vector<std::vector<double>> swap_levels(const M& fitted, const space& where, reaction_span backgrounds,
                                             std::size_t f, const std::vector<level_effect>& levels,
                                             const execution& run) {
  const auto predictor =
      prepare(fitted, {.space = where, .rows = levels.size() * backgrounds.size(), .run = run});
  std::vector<std::vector<double>> means(levels.size(), std::vector<double>(backgrounds.size()));
  parallel_for("effects", levels.size(), run, [&](std::size_t i, std::size_t) {
    reaction_list rows;
    for (const auto background : backgrounds) {
      reaction row(background.begin(), background.end());
      row[f] = levels[i].level;
      rows.push_back(row);
    }
    for (std::size_t first = 0; first < rows.size(); first += block_rows) {
      const reaction_span block = rows.view().slice(first, block_rows);
      predictor(block, estimates{std::span(means[i]).subspan(first, block.size())});
    }
  });
  return means;
}

}  // namespace detail

/// By factor, the effect of each offered level on the outcome, best first; empty while there is no model or
/// candidate. This is partial dependence: each level is put into the same random candidates, so its effect
/// does not reflect the partners that it happened to be run with. The time does not grow with the space.
template <class Strategy>
std::vector<std::vector<level_effect>> reagent_effects(const campaign<Strategy>& loop,
                                                       const effect_options& options = {}) {
  detail::require(options.backgrounds >= 1 && options.most_levels >= 1,
                  "reagent_effects: backgrounds and most_levels must be at least 1");
  const pool candidates(loop.space());
  const reaction_list backgrounds =
      candidates.sample(loop.space().width() == 1 ? 1 : options.backgrounds, loop.options().seed);
  const auto* fitted = loop.model(options.run);
  if (fitted == nullptr || backgrounds.empty()) return {};
  const observations& results = loop.review(options.run).trusted;
  const double sign = loop.options().outcome.sign();
  std::vector<std::vector<level_effect>> effects;
  for (std::size_t f = 0; f < loop.space().width(); ++f) {
    auto& levels = effects.emplace_back(detail::levels_to_judge(
        candidates.levels()[f], results.reactions().view().column(f), options.most_levels));
    auto changes = detail::swap_levels(*fitted, loop.space(), backgrounds, f, levels, options.run);
    for (std::size_t b = 0; b < backgrounds.size(); ++b) {
      double average = 0;
      for (const auto& means : changes) average += means[b] / static_cast<double>(levels.size());
      for (auto& means : changes) means[b] = sign * (means[b] - average);
    }
    const std::size_t tenth = backgrounds.size() / 10;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      std::ranges::sort(changes[i]);
      levels[i].mean = summarize(changes[i]).mean;
      levels[i].low = changes[i][tenth];
      levels[i].high = changes[i][backgrounds.size() - 1 - tenth];
    }
    detail::stable_sort(levels, {}, [&](const level_effect& each) { return -sign * each.mean; });
  }
  return effects;
}

}  // namespace atl

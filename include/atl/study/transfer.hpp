#pragma once

#include <atl/study/cross_validation.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace atl {

/// The settings of `transfer_auc` and `transfer_matrix`.
struct transfer_options {
  std::size_t repeats = 10;  ///< Independent fits; at least 1.
  std::uint64_t seed = 0;    ///< Repeat `i` depends on `derive_seed(seed, i)` alone.
  execution run{};           ///< Threads, progress and cancellation.
};

/// How well a model of the screen's sources alone ranks its rows (Shim et al. 2022, Fig. 4): 1 is perfect,
/// 0.5 is chance, and less misleads.
template <strategy_like Strategy>
summary transfer_auc(const screen& finished, const Strategy& plan, const transfer_options& options = {}) {
  detail::require(!finished.sources.empty(), "transfer_auc: the screen has no source");
  detail::require(options.repeats >= 1, "transfer_auc: repeats must be at least 1");
  const std::vector<double> observed = finished.rows.outcomes();
  std::vector<double> areas(options.repeats);
  parallel_for("repeats", areas.size(), options.run, [&](std::size_t i, std::size_t) {
    const auto loop = detail::opening(finished, plan, derive_seed(options.seed, i));
    const auto area = auc(observed, means_of(loop.predict(finished.rows.reactions(), options.run.nested())));
    detail::require(area.has_value(), "transfer_auc: the screen's outcomes are all equal");
    areas[i] = *area;
  });
  return summarize(areas);
}

/// How well the model of one group of rows ranks another group.
struct transfer_cell {
  std::size_t rows = 0;  ///< How many rows were scored; on the diagonal, in the first repeat.
  /// Over the repeats. Nothing if the source is too small or the rows scored do not differ in outcome.
  std::optional<summary> auc;
};

/// The outcome of `transfer_matrix`.
struct transfer_table {
  /// The fewest different reactions that a group needs to serve as a source.
  static constexpr std::size_t least_reactions = 10;

  std::vector<std::string> groups;                ///< In alphabetical order.
  std::vector<std::size_t> matched;               ///< The factors on which conditions were matched.
  std::vector<std::vector<transfer_cell>> cells;  ///< By source, then by target.

  /// The cell of two groups; throws if there is none.
  [[nodiscard]] const transfer_cell& at(const std::string& source, const std::string& target) const {
    const auto position = [&](const std::string& name) {
      const auto found = std::ranges::find(groups, name);
      if (found == groups.end()) throw input_error("there is no group '" + name + "'");
      return static_cast<std::size_t>(found - groups.begin());
    };
    return cells[position(source)][position(target)];
  }
};

namespace detail {

// The factors that have a level in more than one group. The others are nested in the groups.
inline std::vector<std::size_t> shared_factors(std::span<const observations> groups, std::size_t width) {
  std::vector<std::size_t> shared;
  for (std::size_t f = 0; f < width; ++f) {
    std::map<level, const observations*> owners;
    const auto borrows = [&](const observations& group) {
      return std::ranges::any_of(group.reactions().view().column(f), [&](level value) {
        return owners.try_emplace(value, &group).first->second != &group;
      });
    };
    if (std::ranges::any_of(groups, borrows)) shared.push_back(f);
  }
  return shared;
}

// The rows of `target` whose levels of the `matched` factors occur together in `source`.
inline observations under_shared_conditions(const observations& source, const observations& target,
                                            std::span<const std::size_t> matched) {
  const auto conditions = [&](reaction_view row) {
    reaction key;
    for (const std::size_t f : matched) key.push_back(row[f]);
    return key;
  };
  std::set<reaction> tried;
  for (const auto row : source.reactions()) tried.insert(conditions(row));
  std::size_t row = 0;
  return target.where([&](const result&) { return tried.contains(conditions(target.reactions()[row++])); });
}

// One repeat for one source: tunes and fits on four fifths of it, then scores each of `tests`, with the last
// fifth in place of the one at `own`.
template <strategy_like Strategy>
std::vector<transfer_cell> transfer_once(screen source, std::span<const observations> tests, std::size_t own,
                                         const std::vector<Strategy>& candidates,
                                         const fit_context& context) {
  const auto held = stratified_folds(source.rows, 5, derive_seed(context.seed, 0))[0];
  const observations rest = source.rows.select(held);
  source.rows = rows_outside(source.rows, held);
  const auto folds = stratified_folds(source.rows, 5, derive_seed(context.seed, 1));
  const std::size_t best = candidates.size() == 1 ? 0 : grid_search(source, candidates, folds, context).best;
  auto loop = opening(source, candidates[best], context.seed);
  loop.tell(source.rows);
  std::vector<transfer_cell> cells(tests.size());
  for (std::size_t target = 0; target < tests.size(); ++target) {
    const observations& rows = target == own ? rest : tests[target];
    cells[target].rows = rows.size();
    if (rows.empty()) continue;
    if (const auto area = auc(rows.outcomes(), means_of(loop.predict(rows.reactions(), context.run))))
      cells[target].auc = summary{*area};
  }
  return cells;
}

}  // namespace detail

/// How well each group of a screen predicts each other one (Shim et al. 2022, Fig. 3). `groups` names the
/// group of each row.
///
/// In each repeat, the best of `candidates` under five-fold cross-validation is fitted to four fifths of the
/// source group. It scores the target's rows whose conditions the source also has; the diagonal scores the
/// last fifth. Conditions leave out the factors that are nested in the groups.
template <strategy_like Strategy>
transfer_table transfer_matrix(const screen& finished, std::span<const std::string> groups,
                               const std::vector<Strategy>& candidates,
                               const transfer_options& options = {}) {
  detail::require(groups.size() == finished.rows.size(), "transfer_matrix: each row needs one group");
  detail::require(!candidates.empty(), "transfer_matrix: there are no candidates");
  detail::require(options.repeats >= 1, "transfer_matrix: repeats must be at least 1");
  std::map<std::string, std::vector<std::size_t>> by_name;
  for (std::size_t row = 0; row < groups.size(); ++row) by_name[groups[row]].push_back(row);
  transfer_table table;
  std::vector<observations> parts;
  for (const auto& [name, rows] : by_name) {
    table.groups.push_back(name);
    parts.push_back(finished.rows.select(rows));
  }
  table.matched = detail::shared_factors(parts, finished.factors.size());

  outcome measured = finished.declared();
  measured.binary = finished.measured().binary;  // a small group may have too few ones to show it

  // By source, then by repeat.
  std::vector<std::vector<transfer_cell>> trials(parts.size() * options.repeats);
  parallel_for("models", trials.size(), options.run, [&](std::size_t step, std::size_t) {
    const std::size_t source = step / options.repeats;
    trials[step].resize(parts.size());
    if (detail::replicate_groups(parts[source]).size() < transfer_table::least_reactions) return;
    std::vector<observations> tests;
    tests.reserve(parts.size());
    for (const observations& target : parts)
      tests.push_back(detail::under_shared_conditions(parts[source], target, table.matched));
    trials[step] = detail::transfer_once(
        {.factors = finished.factors, .rows = parts[source], .outcome = measured}, tests, source, candidates,
        {derive_seed(options.seed, step % options.repeats), options.run.nested()});
  });
  for (std::size_t source = 0; source < parts.size(); ++source) {
    const auto repeats = std::span(trials).subspan(source * options.repeats, options.repeats);
    auto& cells = table.cells.emplace_back(repeats[0]);
    for (std::size_t target = 0; target < parts.size(); ++target) {
      std::vector<double> areas;
      for (const auto& repeat : repeats) {
        if (repeat[target].auc) areas.push_back(repeat[target].auc->mean);
      }
      if (!areas.empty()) cells[target].auc = summarize(areas);
    }
  }
  return table;
}

}  // namespace atl

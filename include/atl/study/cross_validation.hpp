#pragma once

#include <atl/detail/sort.hpp>
#include <atl/study/metrics.hpp>
#include <atl/study/opening.hpp>
#include <atl/study/statistics.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace atl {

/// For each fold, the rows that it holds out.
using fold_list = std::vector<std::vector<std::size_t>>;

namespace detail {

// The rows of each distinct reaction, in an order that depends on their content alone.
inline fold_list replicate_groups(const observations& rows) {
  fold_list groups;
  for (const std::size_t row : rows.by_reaction()) {
    if (groups.empty() || !same_reaction(rows.reactions()[groups.back()[0]], rows.reactions()[row]))
      groups.emplace_back();
    groups.back().push_back(row);
  }
  return groups;
}

// The rows that are not in `held`.
inline observations rows_outside(const observations& rows, std::span<const std::size_t> held) {
  std::vector<bool> is_held(rows.size());
  for (const std::size_t row : held) {
    require(row < rows.size(), "a fold names a row past the end of the screen");
    is_held[row] = true;
  }
  std::size_t row = 0;
  return rows.where([&](const result&) { return !is_held[row++]; });
}

}  // namespace detail

/// `count` folds that each get an equal share of low and high outcomes. Replicates of a reaction stay in one
/// fold, or the model would be tested on what it has seen. The order of `rows` does not matter.
inline fold_list stratified_folds(const observations& rows, std::size_t count, std::uint64_t seed = 0) {
  const fold_list groups = detail::replicate_groups(rows);
  if (count < 2 || count > groups.size()) {
    throw input_error("cannot make " + std::to_string(count) + " folds: there must be at least 2, and no " +
                      "more than the " + std::to_string(groups.size()) + " different reactions");
  }
  std::vector<std::pair<double, std::size_t>> by_outcome;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    double sum = 0;
    for (const std::size_t row : groups[g]) sum += rows[row].outcome;
    by_outcome.emplace_back(sum / static_cast<double>(groups[g].size()), g);
  }
  random_engine random(seed);
  random.shuffle(by_outcome);
  detail::stable_sort(by_outcome, {}, [](const auto& each) { return each.first; });
  // Classes are dealt in turn. Outcomes that all differ would then give the same folds for every seed.
  const std::span dealt(by_outcome);
  for (std::size_t first = rows.bounds().binary ? dealt.size() : 0; first < dealt.size(); first += count)
    random.shuffle(dealt.subspan(first, std::min(count, dealt.size() - first)));
  fold_list folds(count);
  for (std::size_t i = 0; i < dealt.size(); ++i)
    std::ranges::copy(groups[dealt[i].second], std::back_inserter(folds[i % count]));
  return folds;
}

/// One fold for each level of factor `index` that `rows` use, in level order. It tests predictions for a
/// reagent that has never been tried.
inline fold_list leave_one_level_out(const observations& rows, std::size_t index) {
  detail::require(index < rows.reactions().width(), "leave_one_level_out: there is no such factor");
  std::map<level, std::vector<std::size_t>> by_level;
  for (const auto& group : detail::replicate_groups(rows))
    std::ranges::copy(group, std::back_inserter(by_level[rows.reactions()[group[0]][index]]));
  detail::require(by_level.size() >= 2, "a factor needs results for at least 2 levels to leave one out");
  fold_list folds;
  for (auto& entry : by_level) folds.push_back(std::move(entry.second));
  return folds;
}

/// Outcomes beside the predictions of a model that had not seen them.
struct held_out {
  std::vector<std::size_t> rows;      ///< Their places in the screen.
  std::vector<double> observed;       ///< One per row.
  std::vector<prediction> predicted;  ///< One per row.
};

/// The outcome of `cross_validate`. Each metric is a mean over the folds.
struct validation {
  std::vector<held_out> folds;  ///< In the order given.

  /// All folds as one.
  [[nodiscard]] held_out pooled() const {
    held_out all;
    for (const held_out& fold : folds) {
      std::ranges::copy(fold.rows, std::back_inserter(all.rows));
      std::ranges::copy(fold.observed, std::back_inserter(all.observed));
      std::ranges::copy(fold.predicted, std::back_inserter(all.predicted));
    }
    return all;
  }

  /// `metric(fold)`, over the folds for which it gives a value. Nothing if there is none.
  template <class Metric>
  [[nodiscard]] std::optional<summary> measure(Metric metric) const {
    std::vector<double> values;
    for (const held_out& fold : folds) {
      if (const std::optional<double> value = metric(fold)) values.push_back(*value);
    }
    return values.empty() ? std::nullopt : std::optional(summarize(values));
  }

  /// The root of the folds' mean squared error. The mean of their roots would flatter small folds.
  [[nodiscard]] summary rmse() const {
    const auto squared = [](const held_out& f) {
      return std::pow(atl::rmse(f.observed, means_of(f.predicted)), 2);
    };
    const summary squares = measure(squared).value();
    const double root = std::sqrt(squares.mean), slope = root > 0 ? 0.5 / root : 0;
    return {root, slope * squares.sd, slope * squares.sem};
  }
  /// For classes, the share of labels that are predicted right.
  [[nodiscard]] summary accuracy() const {
    return measure([](const held_out& f) { return atl::accuracy(f.observed, means_of(f.predicted)); })
        .value();
  }
  /// The AUC, over the folds whose outcomes differ.
  [[nodiscard]] std::optional<summary> auc() const {
    return measure([](const held_out& f) { return atl::auc(f.observed, means_of(f.predicted)); });
  }
  /// The share of outcomes within two uncertainties of the prediction.
  [[nodiscard]] summary coverage() const {
    return measure([](const held_out& f) { return atl::coverage(f.observed, f.predicted); }).value();
  }
};

/// For each fold, fits `plan` to the other rows and the sources, and predicts the fold. Folds run in
/// parallel.
template <strategy_like Strategy>
validation cross_validate(const screen& finished, const Strategy& plan, const fold_list& folds,
                          const fit_context& context = {}) {
  detail::require(!folds.empty(), "cross_validate: there are no folds");
  validation outcome{std::vector<held_out>(folds.size())};
  const execution inner = folds.size() == 1 ? context.run : context.run.nested();
  parallel_for("folds", folds.size(), context.run, [&](std::size_t i, std::size_t) {
    const observations known = detail::rows_outside(finished.rows, folds[i]);
    detail::require(!folds[i].empty() && !known.empty(), "cross_validate: a fold holds no rows, or all");
    const observations unseen = finished.rows.select(folds[i]);
    auto loop = detail::opening(finished, plan, derive_seed(context.seed, i));
    loop.tell(known);
    outcome.folds[i] = {folds[i], unseen.outcomes(), loop.predict(unseen.reactions(), inner)};
  });
  return outcome;
}

/// The outcome of `grid_search`.
struct grid_result {
  std::vector<validation> trials;  ///< One per candidate.
  std::size_t best = 0;            ///< The candidate with the best score; of equals, the first.
};

/// Cross-validates each candidate on the same folds and seeds. The score is the accuracy for classes, the AUC
/// for 0/1 outcomes, and the RMSE for others or if no fold has both a 0 and a 1.
template <strategy_like Strategy>
grid_result grid_search(const screen& finished, const std::vector<Strategy>& candidates,
                        const fold_list& folds, const fit_context& context = {}) {
  detail::require(!candidates.empty(), "grid_search: there are no candidates");
  grid_result outcome;
  std::vector<double> losses;
  for (const Strategy& plan : candidates) {
    const validation& trial = outcome.trials.emplace_back(cross_validate(finished, plan, folds, context));
    const auto area = finished.measured().is_binary() ? trial.auc() : std::nullopt;
    const bool has_classes = class_model<typename Strategy::model_type> || !finished.outcome.classes.empty();
    losses.push_back(has_classes ? -trial.accuracy().mean : area ? -area->mean : trial.rmse().mean);
    // Equal means of different fold scores differ in their last bits.
    const double least = losses[outcome.best];
    if (losses.back() < least - 1e-12 * std::abs(least)) outcome.best = losses.size() - 1;
  }
  return outcome;
}

}  // namespace atl

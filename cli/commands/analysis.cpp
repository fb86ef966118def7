#include "commands/analysis.hpp"

#include <atl/study/controls.hpp>
#include <atl/study/cross_validation.hpp>
#include <atl/study/sweep.hpp>
#include <atl/study/transfer.hpp>
#include <map>
#include <set>

#include "commands/terminal.hpp"
#include "engines/engine.hpp"
#include "table/csv_writer.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

/// A screen to cross-validate, and what follows a strategy's name in its rows of the output.
struct trial {
  std::string suffix;
  screen data;
};

std::vector<trial> controls_for(const screen& given, const replay_options& replay, const execution& run) {
  std::vector<trial> controls{{" (shuffled)", given}, {" (one-hot)", without_features(given)}};
  controls[0].data.rows = shuffled_outcomes(given.rows, replay.seed);
  for (const auto& [suffix, features, kind] :
       {std::tuple{" (fingerprints)", feature_kind::smiles, encoding::fingerprints},
        std::tuple{" (descriptors)", feature_kind::descriptors, encoding::descriptors}}) {
    auto options = replay.screen;
    options.features = features;
    auto loaded = load_screen(options, run);
    // A table that lacks these features falls back on the others, which would repeat a row under a false
    // name.
    bool is_used = false;
    for (std::size_t f = 0; f < loaded.details.size(); ++f)
      is_used = is_used || (loaded.data.factors[f].kind() == kind && !loaded.details[f].numeric());
    if (is_used) controls.push_back({suffix, std::move(loaded.data)});
  }
  return controls;
}

fold_list folds_for(const screen& data, const validate_arguments& arguments) {
  if (arguments.leave_out.empty()) return stratified_folds(data.rows, arguments.folds, arguments.replay.seed);
  std::vector<std::string> names;
  names.reserve(data.factors.size());
  for (const auto& each : data.factors) names.push_back(each.name());
  const auto named = std::ranges::find(names, fold_heading(arguments.leave_out), fold_heading);
  if (named == names.end())
    refuse("--leave-out: {} is not one of the factors {}", in_quotes(arguments.leave_out), list_of(names));
  auto folds = leave_one_level_out(data.rows, static_cast<std::size_t>(named - names.begin()));
  if (folds.size() > most_folds)
    refuse("--leave-out: {} has more than the limit of {} levels; use --folds", *named, most_folds);
  return folds;
}

void check_groups(const std::vector<std::string>& groups, const std::string& column) {
  const std::set names(groups.begin(), groups.end());
  if (names.size() < 2 || names.size() > most_groups)
    refuse("--by: column {} has {}; it needs from 2 to {}", in_quotes(column),
           count_of(names.size(), "different value"), most_groups);
  if (fold(column).find("smiles") != std::string::npos) return;
  std::map<std::string, std::string> spellings;
  for (const auto& name : names) {
    if (const auto [other, added] = spellings.try_emplace(fold(name), name); !added)
      refuse("--by: {} and {} in column {} differ only in case or spaces; spell them alike, or rename one",
             in_quotes(other->second), in_quotes(name), in_quotes(column));
  }
}

void explain(const transfer_table& table, const screen& data) {
  std::vector<std::string> matched;
  matched.reserve(table.matched.size());
  for (const auto f : table.matched) matched.push_back(data.factors[f].name());
  say(matched.empty() ? "The groups share no level of any factor, so every row of a target is scored."
                      : "Conditions are matched on " + list_of(matched) + ".");
  if (!data.measured().is_binary())
    say("The outcome is not 0/1, so auc is the share of pairs of reactions that are ranked correctly.");
  const auto has_blank = [](const auto& cells) {
    return std::ranges::any_of(cells, [](const transfer_cell& cell) { return !cell.auc; });
  };
  if (std::ranges::any_of(table.cells, has_blank))
    say(fmt::format(
        "auc is blank where the source has fewer than {} reactions, or the target has no two different "
        "outcomes under the conditions that they share.",
        transfer_table::least_reactions));
}

}  // namespace

void run_validate(const validate_arguments& arguments) {
  const auto& replay = arguments.replay;
  progress_bar bar;
  const auto run = bar.run(replay.threads);
  const auto loaded = load_screen(replay.screen, run);
  std::vector<any_strategy> strategies;
  strategies.reserve(arguments.strategies.size());
  for (const auto& name : arguments.strategies)
    strategies.push_back(make_strategy(name, loaded.data.outcome, goal::map));
  say(loaded.remarks);
  auto trials = arguments.controls ? controls_for(loaded.data, replay, run) : std::vector<trial>();
  trials.insert(trials.begin(), {"", loaded.data});

  csv_writer out;
  out.text("strategy").text("metric").text("mean").text("sem").end_row();
  for (std::size_t s = 0; s < strategies.size(); ++s) {
    for (const auto& [suffix, data] : trials) {
      const auto found = cross_validate(data, strategies[s], folds_for(data, arguments), {replay.seed, run});
      const auto name = arguments.strategies[s] + suffix;
      const auto write = [&](std::string_view metric, const summary& value) {
        out.text(name).text(metric).estimate(value.mean).estimate(value.sem).end_row();
      };
      if (!data.outcome.classes.empty()) {
        write("accuracy", found.accuracy());
        continue;
      }
      if (!data.measured().is_binary()) {
        write("rmse", found.rmse());
      } else if (const auto area = found.auc()) {
        write("auc", *area);
      } else {
        refuse("no fold has both a 0 and a 1 in {}, so there is no AUC", in_quotes(replay.screen.outcome));
      }
      write("coverage", found.coverage());
    }
  }
  print(out.take());
}

void run_transfer(const replay_options& options) {
  if (fold_heading(options.screen.group_by) == fold_heading(options.screen.outcome))
    refuse("--by: the column that divides the screen cannot be the outcome");
  progress_bar bar;
  const auto run = bar.run(options.threads);
  const auto loaded = load_screen(options.screen, run);
  say(loaded.remarks);
  if (!loaded.data.outcome.classes.empty())
    refuse("transfer ranks reactions by a number, but {} has classes", in_quotes(options.screen.outcome));
  check_groups(loaded.groups, options.screen.group_by);
  const auto forests = sweep({}, [](const forest& sized) { return strategy{sized}; });
  const auto table = transfer_matrix(loaded.data, loaded.groups, forests, {.seed = options.seed, .run = run});
  explain(table, loaded.data);

  csv_writer out;
  out.text("source").text("target").text("auc").end_row();
  for (std::size_t source = 0; source < table.groups.size(); ++source) {
    for (std::size_t target = 0; target < table.groups.size(); ++target) {
      const auto& area = table.cells[source][target].auc;
      out.text(table.groups[source]).text(table.groups[target]);
      (area ? out.estimate(area->mean, 4) : out.blank()).end_row();
    }
  }
  print(out.take());
}

}  // namespace atl::cli

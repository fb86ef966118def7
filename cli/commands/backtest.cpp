#include <atl/study/backtest.hpp>

#include "commands/commands.hpp"
#include "commands/terminal.hpp"
#include "engines/engine.hpp"
#include "report/report.hpp"
#include "screen/named_outcome.hpp"
#include "table/csv_writer.hpp"
#include "table/files.hpp"
#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

namespace fs = std::filesystem;

/// Fails before the replay, not after it.
void check_output(const fs::path& file, const screen_options& inputs) {
  if (fs::is_directory(file) || (file.has_parent_path() && !fs::is_directory(file.parent_path())))
    refuse("cannot write {}: it must be a file in a folder that exists", file.string());
  std::error_code missing;
  const auto is_file = [&](const fs::path& input) { return fs::equivalent(input, file, missing); };
  if (is_file(inputs.file) || std::ranges::any_of(inputs.sources, is_file))
    refuse("{} holds results, so it is never written over", file.string());
}

std::string metrics_csv(const backtest_arguments& arguments, std::span<const backtest_result> results,
                        bool has_classes) {
  constexpr int digits = 10;
  std::vector<std::pair<std::string_view, double round_score::*>> metrics{{"hits", &round_score::hits},
                                                                          {"best", &round_score::best}};
  if (arguments.aim == goal::map)
    metrics.insert(metrics.end(), {{"rmse", &round_score::rmse}, {"rmse_all", &round_score::rmse_all}});
  if (arguments.forecasts)
    metrics.insert(metrics.end(), {{"expected_hits", &round_score::expected_hits},
                                   {"expected_best", &round_score::expected_best}});
  if (has_classes)
    metrics = {{"accuracy", &round_score::accuracy}, {"accuracy_all", &round_score::accuracy_all}};
  csv_writer out;
  out.text("strategy").text("round").text("experiments").text("metric").text("mean").text("sem").end_row();
  for (std::size_t s = 0; s < results.size(); ++s) {
    for (std::size_t i = 0; i < results[s].rounds.size(); ++i) {
      for (const auto& [name, metric] : metrics) {
        const auto [number, experiments] = results[s].rounds[i];
        const auto found = results[s].at(metric, i);
        out.text(arguments.strategies[s]).count(number).count(experiments).text(name);
        out.estimate(found.mean, digits).estimate(found.sem, digits).end_row();
      }
    }
  }
  return out.take();
}

std::string trace_csv(const backtest_arguments& arguments, std::span<const backtest_result> results,
                      const loaded_screen& loaded) {
  csv_writer out;
  out.text("strategy").text("repeat").text("round").text("row").end_row();
  for (std::size_t s = 0; s < results.size(); ++s) {
    for (std::size_t repeat = 0; repeat < results[s].repeats.size(); ++repeat) {
      std::size_t pick = 0;
      for (std::size_t round = 0; round < results[s].rounds.size(); ++round) {
        const auto number = results[s].rounds[round].number;
        for (; pick < results[s].repeats[repeat].scores[round].picks; ++pick) {
          const auto row = loaded.file_rows[results[s].repeats[repeat].picks[pick]];
          out.text(arguments.strategies[s]).count(repeat).count(number).count(row).end_row();
        }
      }
    }
  }
  return out.take_file();
}

/// The factors that `given` spells, as the screen does.
std::vector<std::string> factors_named(const std::vector<std::string>& given, const screen& finished) {
  std::vector<std::string> names, found;
  names.reserve(finished.factors.size());
  for (const auto& each : finished.factors) names.push_back(each.name());
  for (const auto& name : given) {
    const auto known = std::ranges::find(names, fold_heading(name), fold_heading);
    if (known == names.end())
      refuse("--rows and --columns: {} is not one of the factors {}", in_quotes(name), list_of(names));
    found.push_back(*known);
  }
  return found;
}

void say_hits(const screen& finished, double hit) {
  const auto hits = std::ranges::count_if(finished.rows.results(), [&](const result& each) {
    return finished.outcome.reaches(each.outcome, hit);
  });
  say(fmt::format("{} of {} rows are hits: {}", hits, finished.rows.size(),
                  or_better(finished.outcome, fmt::format("{:g}", hit))));
}

}  // namespace

void run_backtest(const backtest_arguments& arguments) {
  const auto& replay = arguments.replay;
  if (!arguments.trace.empty()) check_output(arguments.trace, replay.screen);
  if (!arguments.report.empty()) {
    check_output(arguments.report, replay.screen);
    if (fs::exists(arguments.report) && !fold(arguments.report.extension().string()).starts_with(".htm"))
      refuse("{} exists and is no web page, so it is not written over", arguments.report.string());
    if (!arguments.trace.empty() && fs::weakly_canonical(fs::absolute(arguments.report)) ==
                                        fs::weakly_canonical(fs::absolute(arguments.trace)))
      refuse("--report and --trace both name {}", arguments.report.string());
  }

  progress_bar bar;
  const auto loaded = load_screen(replay.screen, bar.run(replay.threads));
  std::vector<any_strategy> strategies;
  strategies.reserve(arguments.strategies.size());
  for (const auto& name : arguments.strategies)
    strategies.push_back(make_strategy(name, loaded.data.outcome, arguments.aim, arguments.beta));
  say(loaded.remarks);
  const bool has_classes = !loaded.data.outcome.classes.empty();
  if (has_classes && (arguments.hit || arguments.forecasts || !arguments.report.empty()))
    refuse("--hit, --forecast and --report need an outcome that is a number, but {} has classes",
           in_quotes(replay.screen.outcome));
  const backtest_options options{
      .initial = arguments.initial.value_or(loaded.data.sources.empty() ? arguments.batch : 0),
      .batch = arguments.batch,
      .rounds = arguments.rounds,
      .repeats = arguments.repeats,
      .hit = arguments.hit,
      .errors = has_classes || arguments.aim == goal::map,
      .forecasts = arguments.forecasts,
      .seed = replay.seed,
      .run = bar.run(replay.threads),
      .limits = {.grid = {factors_named(arguments.rows, loaded.data),
                          factors_named(arguments.columns, loaded.data)}}};
  std::vector<backtest_result> results;
  results.reserve(strategies.size());
  for (const auto& plan : strategies) results.push_back(backtest(loaded.data, plan, options));

  if (!has_classes) say_hits(loaded.data, results.front().hit);
  print(metrics_csv(arguments, results, has_classes));
  if (!arguments.trace.empty()) replace_file(arguments.trace, trace_csv(arguments, results, loaded));
  if (!arguments.report.empty())
    replace_file(
        arguments.report,
        backtest_report({replay.screen, arguments.aim, arguments.strategies, options}, loaded, results));
}

}  // namespace atl::cli

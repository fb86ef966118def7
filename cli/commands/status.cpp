#include <nlohmann/json.hpp>

#include "campaign/summary.hpp"
#include "commands/commands.hpp"
#include "commands/terminal.hpp"
#include "report/report.hpp"
#include "screen/named_outcome.hpp"
#include "table/files.hpp"
#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

using json = nlohmann::ordered_json;

template <class Value>
json or_null(const std::optional<Value>& value) {
  return value ? json(*value) : json();
}

json levels_json(const campaign_folder& folder, reaction_view levels) {
  json named;
  for (std::size_t f = 0; f < levels.size(); ++f)
    named[folder.space[f].name()] = folder.details[f].numeric() ? json(folder.details[f].values[levels[f]])
                                                                : json(folder.space[f].level_name(levels[f]));
  return named;
}

json tally_json(const tally& counts, const settings& config) {
  return {{"results", counts.results},
          {"pending", counts.pending},
          {"lost", counts.lost},
          {"skipped", counts.skipped},
          {"hits", config.outcome.hit ? json(counts.hits) : json()},
          {"best_outcome", or_null(counts.best)}};
}

json declaration_json(const outcome& measured) {
  auto presumed = json::array();
  if (measured.presumed.binary) presumed.push_back("binary");
  if (measured.presumed.range) presumed.push_back("range");
  if (measured.presumed.log) presumed.push_back("log");
  // JSON writes an open end as null.
  return {{"minimize", measured.minimize},
          {"range", {measured.range.low, measured.range.high}},
          {"log", measured.is_log()},
          {"binary", measured.is_binary()},
          {"presumed", presumed}};
}

json forecast_json(const std::optional<plate_forecast>& next) {
  if (!next) return {};
  return {{"wells", next->wells},
          {"hit", next->hit},
          {"expected_hits", next->expected_hits},
          {"expected_gain", next->expected_gain}};
}

json status_json(const campaign_folder& folder, const campaign_summary& found) {
  const auto& config = folder.config;
  auto out = tally_json(found.total, config);
  out["remaining"] = shown(found.remaining);
  out["remaining_is_exact"] = found.remaining.exact;
  out["goal"] = name_of(config.aim);
  out["outcome"] = config.outcome.name;
  out["declaration"] = declaration_json(found.outcome);
  for (const auto* key : {"plates", "best", "sources", "controls", "set_aside", "by_level"})
    out[key] = json::array();
  for (const auto& [number, counts] : found.plates) {
    json plate{{"plate", number}};
    plate.update(tally_json(counts, config));
    out["plates"].push_back(std::move(plate));
  }
  for (std::size_t k = 0; k < found.by_class.size(); ++k)
    out["classes"].push_back({{"class", found.outcome.classes[k]}, {"results", found.by_class[k]}});
  out["by_hand"] = found.by_hand ? tally_json(*found.by_hand, config) : json();
  for (const auto& each : found.best)
    out["best"].push_back({{"conditions", levels_json(folder, each.levels)},
                           {"runs", each.runs},
                           {"mean", each.observed.mean},
                           {"bound", each.side == 0 ? json() : json(bound_sign(each.side))},
                           {"sd", each.runs > 1 ? json(each.observed.sd) : json()},
                           {"predicted", each.predicted.mean},
                           {"uncertainty", each.predicted.uncertainty}});
  for (std::size_t i = 0; i < found.sources.size(); ++i)
    out["sources"].push_back({{"file", config.sources[i].file},
                              {"verdict", name_of(found.sources[i].verdict)},
                              {"agreement", found.sources[i].effect.mean},
                              {"sd", found.sources[i].effect.sd}});
  for (const auto& each : found.controls) {
    auto outcomes = json::array();
    for (const auto& [plate, outcome] : each.outcomes)
      outcomes.push_back({{"plate", plate}, {"outcome", outcome}});
    out["controls"].push_back(
        {{"well", each.at.name()}, {"conditions", levels_json(folder, each.levels)}, {"outcomes", outcomes}});
  }
  const auto& check = found.next.last_plate;
  out["last_plate"] = !check ? json()
                             : json{{"plate", check->batch},
                                    {"better_than_chance", check->beats_chance()},
                                    {"rank_correlation", check->rank_correlation},
                                    {"p_value", check->p_value}};
  for (const auto& each : found.doubted.entries)
    out["set_aside"].push_back({{"plate", or_null(each.plate)},
                                {"well", each.at ? json(each.at->name()) : json()},
                                {"reason", each.reason},
                                {"accept", each.line}});
  for (std::size_t i = 0; i < found.next.by_level.size(); ++i) {
    const auto& [index, next] = found.next.by_level[i];
    out["by_level"].push_back({{"level", folder.space[*config.per].level_name(index)},
                               {"best_outcome", or_null(next.best)},
                               {"next_plate", forecast_json(next.forecast)},
                               {"worth_running", or_null(next.worth_running())},
                               {"advice", found.advice_by_level[i]}});
  }
  out["next_plate"] = forecast_json(found.next.whole.exhausted ? std::nullopt : found.next.whole.forecast);
  out["worth_running"] = or_null(found.worth_running);
  out["advice"] = found.advice;
  return out;
}

/// Indented columns, each as wide as its widest cell.
std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows)
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("  {:<{}}", row[i], widths[i]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string progress_text(const campaign_summary& found, const settings& config) {
  const auto& total = found.total;
  auto text =
      fmt::format("{}, {} pending, {} lost, {} skipped. {}{} left to try.\n",
                  count_of(total.results, "result"), total.pending, total.lost, total.skipped,
                  found.remaining.exact ? "" : "About ", count_of(shown(found.remaining), "reaction"));
  std::vector<std::vector<std::string>> rows{{"plate", "results", "pending", "lost", "skipped",
                                              found.by_class.empty() ? "best" : "",
                                              config.outcome.hit ? "hits" : ""}};
  const auto add = [&](const std::string& label, const tally& counts) {
    rows.push_back({label, std::to_string(counts.results), std::to_string(counts.pending),
                    std::to_string(counts.lost), std::to_string(counts.skipped),
                    counts.best ? significant(*counts.best, 4) : "",
                    config.outcome.hit ? std::to_string(counts.hits) : ""});
  };
  for (const auto& [number, counts] : found.plates) add(std::to_string(number), counts);
  if (found.by_hand) add("by hand", *found.by_hand);
  return rows.size() > 1 ? text + aligned(rows) : text;
}

std::string best_text(const campaign_folder& folder, const campaign_summary& found) {
  if (found.best.empty()) return "";
  std::vector<std::vector<std::string>> rows(1);
  for (const auto& each : folder.space.factors()) rows[0].push_back(each.name());
  rows[0].insert(rows[0].end(), {folder.config.outcome.name, "runs", "predicted"});
  for (const auto& each : found.best) {
    auto& row = rows.emplace_back();
    for (std::size_t f = 0; f < each.levels.size(); ++f)
      row.push_back(folder.space[f].level_name(each.levels[f]));
    row.push_back(std::string(bound_sign(each.side)) + significant(each.observed.mean, 4) +
                  (each.runs > 1 ? " +- " + significant(each.observed.sd, 3) : ""));
    row.push_back(std::to_string(each.runs));
    const auto [low, high] = found.outcome.interval(each.predicted, 1);
    row.push_back(significant(each.predicted.mean, 4) +
                  (found.outcome.is_log()
                       ? fmt::format(" ({} to {})", significant(low, 2), significant(high, 2))
                       : " +- " + significant(each.predicted.uncertainty, 3)));
  }
  const auto& per = folder.config.per;
  return fmt::format("\nBest conditions so far{}:\n{}", per ? ", for each " + folder.space[*per].name() : "",
                     aligned(rows));
}

std::string controls_text(const campaign_summary& found) {
  std::string text;
  for (const auto& each : found.controls) {
    if (each.outcomes.empty()) continue;
    text += "Control " + each.at.name();
    for (const char* joint = ": "; const auto& [plate, outcome] : each.outcomes)
      text += fmt::format("{}{} on plate {}", std::exchange(joint, ", "), significant(outcome, 4), plate);
    text += each.outcomes.size() > 1 ? fmt::format(" ({}).\n", each.change()) : ".\n";
  }
  return text;
}

std::string classes_text(const campaign_summary& found) {
  std::vector<std::vector<std::string>> rows{{found.outcome.name, "results"}};
  for (std::size_t k = 0; k < found.by_class.size(); ++k)
    rows.push_back({found.outcome.classes[k], std::to_string(found.by_class[k])});
  return '\n' + aligned(rows) + '\n' + found.advice + '\n';
}

std::string status_text(const campaign_folder& folder, const campaign_summary& found) {
  if (!found.by_class.empty())
    return describe(found.outcome) + ".\n" + progress_text(found, folder.config) + classes_text(found);
  auto text = describe(found.outcome) + ".\n" + progress_text(found, folder.config) +
              best_text(folder, found) + '\n' + controls_text(found);
  for (const auto& line : found.doubted.lines()) text += line + '\n';
  text += describe(found.next.last_plate) + '\n';
  for (std::size_t i = 0; i < found.sources.size(); ++i)
    text += fmt::format("The source {} {}.\n", folder.config.sources[i].file, describe(found.sources[i]));
  text += found.advice + '\n';
  for (std::size_t i = 0; i < found.next.by_level.size(); ++i)
    text +=
        fmt::format("  {}: {}.\n", folder.space[*folder.config.per].level_name(found.next.by_level[i].first),
                    found.advice_by_level[i]);
  return text;
}

}  // namespace

void run_status(const folder_options& options, bool as_json) {
  progress_bar bar;
  const auto run = bar.run(options.threads);
  const auto folder = load_campaign(options.folder, run);
  say(folder.remarks);
  say(folder.encodings());
  const auto found = summarize_campaign(folder, open_loop(folder), run);
  print(as_json ? status_json(folder, found).dump(2) + '\n' : status_text(folder, found));
}

void run_report(const folder_options& options) {
  progress_bar bar;
  const auto run = bar.run(options.threads);
  const auto folder = load_campaign(options.folder, run);
  say(folder.remarks);
  if (!folder.config.outcome.classes.empty())
    refuse("there is no report for an outcome with classes; see atl status and atl predict");
  const auto file = options.folder / "report.html";
  const auto loop = open_loop(folder);
  say(set_aside_results(folder, loop.review(run)).lines());
  replace_file(file, campaign_report(folder, loop, run));
  print(file.string() + '\n');
}

}  // namespace atl::cli

#include "report/findings.hpp"
#include "report/report.hpp"
#include "screen/named_outcome.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

/// A sentence of `atl status`, whose terminal may lack the sign.
markup with_plus_minus(std::string sentence) {
  for (auto at = sentence.find(" +-"); at != std::string::npos; at = sentence.find(" +-", at))
    sentence.replace(at, 3, " ±");
  return html("{}", sentence);
}

markup campaign_goal(const findings& found) {
  const auto& config = found.folder.config;
  return html(
      "Goal: {}{}.",
      config.aim == goal::map    ? html("predict the {} of every reaction", found.outcome())
      : config.aim == goal::best ? html("find the {} {}", found.superlative(), found.outcome())
      : found.declared.hit
          ? html("find many reactions with {}", found.hit_rule())
          : html("find many reactions with {} {}", found.declared.minimize ? "low" : "high", found.outcome()),
      config.per ? html(", for each {}", user_text(found.folder.space[*config.per].name())) : markup{});
}

std::size_t hit_count(const findings& found) {
  return static_cast<std::size_t>(std::ranges::count_if(
      found.folder.experiments, [&](const auto& each) { return found.counts_as_hit(each); }));
}

/// Of several that tie, the one that heads the table, or else the first.
const experiment& best_experiment(const findings& found) {
  return *std::ranges::max_element(found.folder.experiments, {}, [&](const experiment& each) {
    return std::pair(each.state == well_state::done && !found.is_set_aside(each) &&
                         each.outcome == found.summary.total.best.value_or(each.outcome),
                     !found.best.empty() && each.levels == found.best.front().levels);
  });
}

/// A large number above what it counts.
markup tile(std::size_t count, std::string_view noun, std::string_view rest = "") {
  return html("<div><b>{}</b><small>{}{}{}</small></div>", with_commas(count), noun, count == 1 ? "" : "s",
              rest);
}

/// With `per`: each level's best result, the weakest first.
markup best_by_level(const findings& found) {
  constexpr std::size_t most_named = 8;
  const std::size_t per = *found.folder.config.per;
  const factor& owner = found.folder.space[per];
  std::map<level, double> best;
  for (std::size_t row = 0; row < found.results.size(); ++row) {
    const double outcome = found.results[row].outcome;
    double& known = best.try_emplace(found.results.reactions()[row][per], outcome).first->second;
    if (found.declared.reaches(outcome, known)) known = outcome;
  }
  std::vector<std::pair<level, double>> ranked(best.begin(), best.end());
  detail::stable_sort(ranked, {}, [&](const auto& each) { return found.merit(each.second); });
  markup list;
  for (const auto& [index, outcome] : std::span(ranked).first(std::min(most_named, ranked.size())))
    list += html("{}{} <b>{}</b>", list.empty() ? "" : ", ", user_text(owner.level_name(index), 40),
                 found.measured(outcome));
  if (ranked.size() > most_named)
    list += html(", and {} more up to <b>{}</b>", ranked.size() - most_named,
                 found.measured(ranked.back().second));
  return html("The {} {} so far for each {}: {}.", found.superlative(), found.outcome(),
              user_text(owner.name(), 30), list);
}

markup headline(const findings& found) {
  const tally& total = found.summary.total;
  if (total.results == 0)
    return total.pending > 0 ? html("No results yet. Run the {} and type each {} into its plate's file.",
                                    count_of(total.pending, "pending well"), found.outcome())
                             : html(
                                   "No results yet. Check the reagents below, then run <code>atl "
                                   "suggest</code> for a plate.");
  if (total.results > 1 && found.range.length() == 0)
    return html("All {} results have {} <b>{}</b>, so nothing tells the reagents apart yet.",
                with_commas(total.results), found.outcome(), found.measured(found.range.low));
  if (found.binary)
    return html("<b>{}</b> of the {} results are hits, with {}.", with_commas(hit_count(found)),
                with_commas(total.results), found.hit_rule());
  const auto& best = best_experiment(found);
  markup mapped;
  if (const auto& all = found.checked; all && found.folder.config.aim == goal::map)
    mapped = html("The model predicts results that it has not seen to about <b>{}{}</b>. ",
                  found.range.log ? "" : "±",
                  typical_error(found, as_learnt(found.declared, all->observed, all->predicted)));
  if (found.folder.config.per) return html("{}{}", mapped, best_by_level(found));
  return html("{}The {} {} so far is <b>{}</b>, with {} ({}).", mapped, found.superlative(), found.outcome(),
              std::string(bound_sign(best.side)) + found.measured(best.outcome),
              found.conditions(best.levels), best.where ? best.where->name() : "run by hand");
}

/// With `per`: the levels that still lack a hit, or a result.
markup levels_behind(const findings& found) {
  const auto& per = found.folder.config.per;
  if (!per || found.results.empty()) return {};
  const factor& owner = found.folder.space[*per];
  const bool by_hits = found.binary || found.declared.hit;
  std::vector<bool> served(owner.size());
  for (const auto& each : found.folder.experiments)
    if (by_hits ? found.counts_as_hit(each) : each.state == well_state::done)
      served[each.levels[*per]] = true;
  std::vector<std::string> names;
  for (level index = 0; index < owner.size(); ++index)
    if (owner.offered(index) && !served[index]) names.push_back(owner.level_name(index));
  const auto* const wanted = by_hits ? "hit" : "result";
  if (names.empty()) return html("<li>Every {} has a {}.</li>", user_text(owner.name()), wanted);
  return html("<li>There is no {} yet for {} {}.</li>", wanted, user_text(owner.name()), list_of(names, 8));
}

markup source_sentence(const findings& found, std::size_t index) {
  return html("The earlier screen {} {}.", user_text(found.folder.config.sources[index].file),
              with_plus_minus(describe(found.summary.sources[index])));
}

/// Whether cross-validation found the model little better than one that knows no reagent.
bool is_guessing(const findings& found, const held_out& all) {
  const held_out learnt = as_learnt(found.declared, all.observed, all.predicted);
  const auto means = means_of(learnt.predicted);
  return found.binary ? auc(learnt.observed, means).value_or(0) < 0.6
                      : r_squared(learnt.observed, means).value_or(0) < 0.1;
}

markup campaign_conclusion(const findings& found) {
  const auto& summary = found.summary;
  auto tiles = tile(summary.total.results, "result");
  if (found.binary || found.declared.hit) tiles += tile(hit_count(found), "hit");
  tiles += tile(summary.plates.size(), "plate");
  if (summary.total.pending > 0) tiles += tile(summary.total.pending, "well", " pending");
  if (summary.total.lost > 0) tiles += tile(summary.total.lost, "well", " lost");
  tiles += tile(shown(summary.remaining), "reaction",
                summary.remaining.exact ? " left to try" : " left to try (estimated)");

  markup points;
  for (const auto& line : summary.doubted.lines()) points += html("<li><b>{}</b></li>", line);
  points += levels_behind(found);
  if (summary.next.last_plate || (!found.checked && !found.results.empty()))
    points += html("<li>{}</li>", describe(summary.next.last_plate));
  if (const auto& all = found.checked)
    points += html(
        "<li>In cross-validation the model {}{}</li>", accuracy(found, all->observed, all->predicted),
        is_guessing(found, *all)
            ? html(" <b>That is little better than guessing, so do not rely on its predictions or reagent "
                   "effects yet.</b>")
            : markup{});
  for (std::size_t i = 0; i < summary.sources.size(); ++i)
    points += html("<li>{}</li>", source_sentence(found, i));
  if (!found.folder.remarks.empty())
    points += html(R"(<li>Reading the files raised <a href="#setup">{}</a>.</li>)",
                   count_of(found.folder.remarks.size(), "note"));
  return html(R"(<p class="lead">{}</p>{}<div class="tiles">{}</div><ul>{}</ul>)", headline(found),
              found.results.empty() ? markup{} : html("<p><b>{}</b></p>", with_plus_minus(summary.advice)),
              tiles, points);
}

markup source_verdicts(const findings& found) {
  markup rows;
  for (std::size_t i = 0; i < found.summary.sources.size(); ++i) {
    const auto [mean, sd] = found.summary.sources[i].effect;
    rows += html(R"(<tr><td>{}</td><td class="number">{}</td><td class="plot">{}</td></tr>)",
                 source_sentence(found, i), count_of(found.folder.sources[i].size(), "result"),
                 interval_plot({-1.5, 1.5}, mean, {mean - 2 * sd, mean + 2 * sd}, 0.0));
  }
  if (rows.empty()) return {};
  return html(
      R"(<table>{}</table><p class="note">Agreement is 1 if an earlier screen's pattern holds here in full, )"
      "0 (the tick) if it is unrelated, and -1 if it is reversed. The bar is the 95% interval.</p>",
      rows);
}

markup stopping_advice(const findings& found) {
  if (found.results.empty()) return {};
  const auto& summary = found.summary;
  markup points;
  for (std::size_t i = 0; i < summary.next.by_level.size(); ++i)
    points += html(
        "<li><b>{}</b>: {}.</li>",
        user_text(found.folder.space[*found.folder.config.per].level_name(summary.next.by_level[i].first)),
        with_plus_minus(summary.advice_by_level[i]));
  // A later tie is no improvement.
  const auto first_best = std::ranges::find_if(
      summary.plates, [&](const auto& plate) { return plate.second.best == summary.total.best; });
  if (first_best != summary.plates.end() && summary.plates.size() > 1 && !found.binary &&
      found.range.length() > 0 && !found.folder.config.per) {
    const auto later = std::ranges::count_if(summary.plates, [&](const auto& plate) {
      return plate.first > first_best->first && plate.second.results > 0;
    });
    points +=
        later == 0
            ? html("<li>The best result is on the latest plate.</li>")
            : html("<li>The best result was reached on plate {}, and the {} since brought none better.</li>",
                   first_best->first, count_of(static_cast<std::size_t>(later), "plate"));
  }
  const auto done = static_cast<double>(summary.total.results);
  const double share =
      100 * done / (done + static_cast<double>(summary.total.pending + summary.remaining.count));
  if (summary.remaining.count > 0)
    points += html("<li>The results cover {}% of the possible reactions.</li>",
                   share < 0.01 ? "less than 0.01" : "about " + rounded(share, 2 * share, 2));
  if (summary.total.pending > 0)
    points += html("<li>The advice is for a plate after the {}, and may change with their results.</li>",
                   count_of(summary.total.pending, "pending well"));
  if (summary.next.whole.forecast)
    points += html(
        "<li>The forecast is the model's own, so trust it as far as you trust its predictions above. "
        "It knows neither the cost of a plate nor any reagent that is not listed.</li>");
  return html("<p><b>{}</b></p><ul>{}</ul>", with_plus_minus(summary.advice), points);
}

/// Before any result, the time to spot a wrong SMILES.
markup reagent_gallery(const findings& found) {
  constexpr std::size_t most_shown = 50;
  markup gallery;
  for (std::size_t f = 0; found.results.empty() && f < found.folder.space.width(); ++f) {
    const factor& owner = found.folder.space[f];
    const std::size_t offered = owner.size() - owner.retired().size();
    markup cards;
    for (level index = 0, shown = 0; index < owner.size() && shown < most_shown; ++index) {
      if (!owner.offered(index)) continue;
      cards += found.card(f, index);
      ++shown;
    }
    gallery +=
        html(R"(<h3>{} <small>{}</small></h3><div class="cards">{}</div>)", user_text(owner.name()),
             offered > most_shown ? fmt::format("the first {} of {}", most_shown, with_commas(offered)) : "",
             cards);
  }
  return gallery;
}

markup campaign_setup(const findings& found) {
  constexpr std::size_t most_remarks = 100;
  const auto& folder = found.folder;
  markup rows = setting(html("Outcome"), user_text(describe(found.declared), 300)), remarks;
  for (std::size_t f = 0; f < folder.space.width(); ++f)
    rows += setting(user_text(folder.space[f].name()), user_text(folder.details[f].encoding, 300));
  rows += setting(html("Strategy"), html("{}, seed {}", folder.config.strategy, folder.config.seed));
  for (const auto& each : folder.controls)
    rows += setting(html("Control {}", each.at.name()), found.conditions(each.levels));
  for (const auto& remark : std::span(folder.remarks).first(std::min(most_remarks, folder.remarks.size())))
    remarks += html("<li>{}</li>", user_text(remark, 600));
  if (folder.remarks.size() > most_remarks)
    remarks += html("<li><code>atl status</code> lists the rest.</li>");
  return html(R"(<table class="settings">{}</table>{})", rows,
              remarks.empty() ? remarks : html("<h3>Notes on the files</h3><ul>{}</ul>", remarks));
}

}  // namespace

std::string campaign_report(const campaign_folder& folder, const campaign_loop& loop, const execution& run) {
  const findings found(folder, loop, run);
  const std::vector<section> sections{{"conclusion", "Conclusion", campaign_conclusion(found)},
                                      {"plates", "Plates", plate_maps(found)},
                                      {"progress", "Progress", progress_charts(found)},
                                      {"best", "Best conditions", best_tables(found)},
                                      {"model", "Predicted against observed", model_checks(found)},
                                      {"effects", "Reagent effects", effect_tables(found)},
                                      {"sources", "Earlier screens", source_verdicts(found)},
                                      {"map", "Where the picks went", picks_map(found)},
                                      {"stopping", "When to stop", stopping_advice(found)},
                                      {"reagents", "Reagents", reagent_gallery(found)},
                                      {"setup", "Setup", campaign_setup(found)}};
  return page(std::filesystem::canonical(folder.path).filename().string(), campaign_goal(found), sections);
}

}  // namespace atl::cli

#include <set>

#include "report/findings.hpp"

namespace atl::cli {
namespace {

using condition_list = std::vector<tested_conditions>;

/// The best predictions among the reactions that have no result; with `per`, one for each level.
condition_list most_promising(const findings& found) {
  // Each level of `per` takes a search of its own.
  constexpr std::size_t most_levels = 48, most_candidates = 10'000'000;
  if (found.spread == 0) return {};
  const auto& per = found.folder.config.per;
  if (!per) return best_untested(found.loop, 5, {}, found.run);
  const pool all(found.loop.space());
  if (all.levels()[*per].size() > most_levels || all.extent() > most_candidates) return {};
  return best_untested(found.loop, 1, found.folder.space[*per].name(), found.run);
}

extent likely_range(const findings& found, const prediction& predicted) {
  const auto [low, high] = found.declared.interval(predicted);
  return {low, high};
}

markup measured_cell(const findings& found, const tested_conditions& each) {
  if (each.runs == 1) return html("<b>{}{}</b>", bound_sign(each.side), found.measured(each.observed.mean));
  return html("<b>{}</b><br><small>sd {}, {} runs</small>", found.estimate(each.observed.mean),
              found.estimate(each.observed.sd), each.runs);
}

markup condition_table(const findings& found, const condition_list& rows, extent scale) {
  const auto& space = found.folder.space;
  // The factor that `per` names comes first. Too many factors for a column each share one.
  std::vector<std::size_t> columns(space.width() <= 6 ? space.width() : 0);
  std::iota(columns.begin(), columns.end(), std::size_t{0});
  std::ranges::stable_partition(columns, [&](std::size_t f) { return f == found.folder.config.per; });
  const bool tested = rows.front().runs > 0;

  markup head = columns.empty() ? html("<th>Conditions</th>") : markup{}, body;
  for (const auto f : columns) head += html("<th>{}</th>", user_text(space[f].name(), 30));
  const auto pending = found.loop.pending().sorted();
  for (const auto& each : rows) {
    markup cells = columns.empty() ? html("<td>{}</td>", found.conditions(each.levels)) : markup{};
    for (const auto f : columns) cells += html("<td>{}</td>", user_text(space[f].level_name(each.levels[f])));
    const extent likely = likely_range(found, each.predicted);
    body +=
        html(R"(<tr>{}<td class="number">{}</td><td class="number">{} <small>({} to {})</small></td>)"
             "<td class=\"plot\">{}</td></tr>\n",
             cells,
             tested ? measured_cell(found, each)
                    : html("<small>{}</small>", pending.contains_sorted(each.levels) ? "pending" : "not run"),
             found.estimate(each.predicted.mean), found.shown(likely.low, 2), found.shown(likely.high, 2),
             interval_plot(scale, each.predicted.mean, likely,
                           tested ? std::optional(each.observed.mean) : std::nullopt));
  }
  return html(R"(<div class="scroll"><table><thead><tr>{}<th class="number">{}</th>)"
              R"(<th class="number">Predicted</th><th class="plot"></th></tr></thead>{}</table></div>)",
              head, tested ? "Measured" : "", body);
}

/// Cards for the levels that have a structure and are not among those `drawn`.
markup further_cards(const findings& found, const condition_list& rows,
                     std::set<std::pair<std::size_t, level>>& drawn) {
  constexpr std::size_t most_cards = 20;
  markup cards;
  for (const auto& each : rows) {
    for (std::size_t f = 0; f < each.levels.size() && drawn.size() < most_cards; ++f) {
      const level index = each.levels[f];
      if (!found.folder.details[f].smiles[index].empty() && drawn.emplace(f, index).second)
        cards += found.card(f, index);
    }
  }
  return cards;
}

}  // namespace

markup best_tables(const findings& found) {
  const condition_list& measured = found.best;
  const auto untested = most_promising(found);
  if (measured.empty() && untested.empty()) return {};
  extent scale = found.range;
  for (const auto* rows : {&measured, &untested}) {
    for (const auto& each : *rows) {
      scale.include(likely_range(found, each.predicted).low);
      scale.include(likely_range(found, each.predicted).high);
    }
  }
  const auto& per = found.folder.config.per;
  const auto for_each = per ? html(", for each {}", user_text(found.folder.space[*per].name())) : markup{};

  markup body;
  std::set<std::pair<std::size_t, level>> drawn;
  if (!measured.empty()) {
    if (!per && found.folder.space.width() > 1) {
      const auto cards = further_cards(found, {measured.front()}, drawn);
      if (!cards.empty()) body += html(R"(<h3>In the best reaction</h3><div class="cards">{}</div>)", cards);
    }
    body += html("<h3>Best measured{}</h3>{}", for_each, condition_table(found, measured, scale));
  }
  if (!untested.empty())
    body += html("<h3>Most promising without a result{}</h3>{}", for_each,
                 condition_table(found, untested, scale));
  body +=
      html(R"(<p class="note">The dot is the prediction{}, and the tick what was measured. {} )"
           "The plots run from {} to {}.</p>",
           found.results.empty() ? ", from the earlier screens alone" : "",
           found.binary ? "A prediction is the chance of a 1, and the bar is the model's doubt about it."
                        : "The bar is where the model expects 19 of 20 new runs. A prediction also draws on "
                          "similar reactions, so a result far better than it may be luck: run it again.",
           found.shown(scale.low, 2), found.shown(scale.high, 2));
  const bool after_best = !drawn.empty();
  auto cards = further_cards(found, measured, drawn);
  cards += further_cards(found, untested, drawn);
  if (!cards.empty())
    body += html(R"(<h3>{} in these tables</h3><div class="cards">{}</div>)",
                 after_best ? "Other structures" : "Structures", cards);
  return body;
}

}  // namespace atl::cli

#include <atl/study/effects.hpp>

#include "report/findings.hpp"

namespace atl::cli {
namespace {

chart scatter_chart(const findings& found, const markup& title, std::span<const double> observed,
                    std::span<const prediction> predicted) {
  extent range = found.range;
  for (const auto& each : predicted) range.include(each.mean);
  chart plot(number_axis(html("Predicted {}", found.outcome()), range),
             number_axis(html("{} <small>measured {}</small>", title, found.outcome()), range),
             {half_page.x, 340});
  plot.line({range.low, range.low}, {range.high, range.high}, html(R"(class="guide")"));
  for (std::size_t i = 0; i < observed.size(); ++i)
    plot.dot({predicted[i].mean, observed[i]}, observed.size() > 400 ? 1.8 : 2.8, html(R"(class="result")"));
  return plot;
}

chart roc_chart(const findings& found, const markup& title, std::span<const double> observed,
                std::span<const prediction> predicted) {
  const bool lower = found.declared.minimize;
  std::vector<point> curve;
  for (const auto& each : roc_curve(observed, means_of(predicted)))
    curve.push_back(lower ? point{100 - 100 * each.true_positives, 100 - 100 * each.false_positives}
                          : point{100 * each.false_positives, 100 * each.true_positives});
  chart plot(
      number_axis(html("% of the failures run on the way"), {0, 100}),
      number_axis(html("{} <small>% of the hits found, in the model's order</small>", title), {0, 100}),
      {half_page.x, 340});
  plot.line({0, 0}, {100, 100}, html(R"(class="guide")"));
  plot.line(curve, html(R"(fill="none" stroke="#1b5c9e" stroke-width="2.5")"));
  return plot;
}

markup calibration_figure(const findings& found, const held_out& all) {
  chart plot(number_axis(html("Predicted {}", found.outcome()), found.range),
             number_axis(html("Calibration <small>mean measured {}</small>", found.outcome()), found.range));
  plot.line({found.range.low, found.range.low}, {found.range.high, found.range.high},
            html(R"(class="guide")"));
  std::vector<point> bins;
  for (const auto& bin : calibration(all.observed, means_of(all.predicted), 5))
    bins.push_back({bin.predicted, bin.observed});
  plot.series(bins, 1);
  return plot.figure(
      html(R"(<p class="note">The cross-validated results, in groups by their prediction. Near the )"
           "dashed line, the predicted chances can be taken at their word.</p>"));
}

markup check_figure(const findings& found, const markup& title, std::string_view method,
                    std::span<const double> observed, std::span<const prediction> predicted) {
  const bool has_classes = found.binary && std::ranges::min(observed) < std::ranges::max(observed);
  return (has_classes ? roc_chart : scatter_chart)(found, title, observed, predicted)
      .figure(html(R"(<p class="note">{} The model {}</p>)", method, accuracy(found, observed, predicted)));
}

markup effect_row(const findings& found, const factor& owner, const level_effect& effect, extent scale) {
  const auto x = [&](double value) { return 2 + 126 * scale.share(value); };
  const bool helps = found.declared.sign() * effect.mean > 0;
  const auto bar = html(R"(<path d="M{0:.1f} 3H{1:.1f}v12H{0:.1f}z" fill="{2}" fill-opacity="{3}"/>)"
                        R"(<path d="M{0:.1f} 0v18M{4:.1f} 9H{5:.1f}" stroke="#1c2430"/>)",
                        x(0), x(effect.mean), helps ? "#5a9bd0" : "#e8995a", effect.runs > 0 ? 1 : 0.35,
                        x(effect.low), x(effect.high));
  const auto change = found.range.log ? "×" + significant(std::exp(effect.mean), 2)
                                      : (effect.mean > 0 ? "+" : "") + found.estimate(effect.mean);
  return html("<tr><td>{}</td><td>{}</td><td class=\"number\">{}</td><td class=\"number\">{}</td></tr>\n",
              user_text(owner.level_name(effect.level), 60), drawing({130, 18}, "Effect", bar), change,
              effect.runs > 0 ? with_commas(effect.runs) : "none");
}

markup effect_table(const findings& found, std::size_t f, std::vector<level_effect> levels, extent scale) {
  constexpr std::size_t best_shown = 10, worst_shown = 4;
  const bool shows_all = levels.size() <= best_shown + worst_shown + 2;
  if (const auto& details = found.folder.details[f]; details.numeric() && shows_all)
    std::ranges::sort(levels, {}, [&](const level_effect& each) { return details.values[each.level]; });
  markup rows;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    if (shows_all || i < best_shown || i + worst_shown >= levels.size()) {
      rows += effect_row(found, found.folder.space[f], levels[i], scale);
    } else if (i == best_shown) {
      rows += html(R"(<tr><td class="note" colspan="4">… {} more in between</td></tr>)",
                   levels.size() - best_shown - worst_shown);
    }
  }
  return html(R"(<table class="effects"><tr><th>{}</th><th class="plot"></th><th class="number">Effect</th>)"
              R"(<th class="number">Runs</th></tr>{}</table>)",
              user_text(found.folder.space[f].name(), 40), rows);
}

}  // namespace

markup accuracy(const findings& found, std::span<const double> observed,
                std::span<const prediction> predicted) {
  const held_out learnt = as_learnt(found.declared, observed, predicted);
  const auto means = means_of(learnt.predicted);
  if (const auto area = found.binary ? auc(learnt.observed, means) : std::nullopt)
    return html("ranked a hit above a failure in {:.0f}% of the pairs (AUC {:.2f}), where chance gives 50%.",
                100 * *area, *area);
  const auto explained = r_squared(learnt.observed, means);
  return html("was typically off by {} (RMSE{}), and {:.0f}% of the results fell within its 95% intervals.",
              typical_error(found, learnt), explained ? fmt::format("; R² {:.2f}", *explained) : "",
              100 * coverage(learnt.observed, learnt.predicted));
}

markup model_checks(const findings& found) {
  markup figures;
  if (const auto& last = found.summary.next.last_plate)
    figures += check_figure(found, html("Plate {}", last->batch),
                            "Fitted without this plate, whose wells were picked for being promising or "
                            "uncertain: a hard test.",
                            last->observed, last->predicted);
  if (const auto& all = found.checked)
    figures += check_figure(found, html("Cross-validation"),
                            "Fitted to four fifths of the results and tested on the rest. Reactions unlike "
                            "any of them will be harder.",
                            all->observed, all->predicted);
  if (found.binary && found.checked) figures += calibration_figure(found, *found.checked);
  if (figures.empty()) return {};
  return html(R"(<p class="note">{}</p><div class="pair">{}</div>)",
              found.binary
                  ? "The further a curve of hits lies above the dashed line of chance, the better the model."
                  : "A perfect model would put every reaction on the dashed line.",
              figures);
}

markup effect_tables(const findings& found) {
  // With one factor, the effects would only repeat the best conditions.
  if (found.spread == 0 || found.folder.space.width() == 1) return {};
  const auto effects = reagent_effects(found.loop, {.run = found.run});
  std::vector<std::size_t> factors;
  extent scale{0, 0};
  for (std::size_t f = 0; f < effects.size(); ++f) {
    if (effects[f].size() > 1) factors.push_back(f);
    for (const auto& each : effects[f])
      for (const double value : {each.low, each.mean, each.high}) scale.include(value);
  }
  if (scale.length() == 0) return {};
  std::ranges::stable_sort(factors, std::greater(), [&](std::size_t f) {
    return std::abs(effects[f].front().mean - effects[f].back().mean);
  });
  markup tables;
  for (const auto f : factors) tables += effect_table(found, f, effects[f], scale);
  return html(
      R"(<p class="note">How each choice changes the predicted {}{}, against the average choice and with )"
      "all else equal; blue is for the better. The factor that matters most comes first. The line spans 8 in "
      "10 combinations of "
      "the other factors: a long one means that the effect depends on them. A choice with no runs is "
      R"(only a guess.</p><div class="pair">{}</div>)",
      found.outcome(), found.results.empty() ? " (from the earlier screens alone)" : "", tables);
}

}  // namespace atl::cli

#include "report/findings.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

/// The results of each plate that has any, and then those run by hand. Those set aside are left out.
struct batches {
  std::vector<std::string> names;
  std::vector<std::vector<const experiment*>> results;

  explicit batches(const findings& found) {
    for (const auto& each : found.folder.experiments) {
      if (each.state != well_state::done) continue;
      const auto name = name_of(each);
      if (names.empty() || names.back() != name) {
        names.push_back(name);
        results.emplace_back();
      }
      if (!found.is_set_aside(each)) results.back().push_back(&each);
    }
  }

  [[nodiscard]] axis across() const { return name_axis(html("Plate"), names); }

 private:
  static std::string name_of(const experiment& each) {
    return each.where ? std::to_string(each.where->plate) : "hand";
  }
};

/// A box from the lower to the upper quartile, on a line through all outcomes.
void draw_quartiles(chart& plot, double x, const std::vector<double>& sorted) {
  const auto at = [&](std::size_t quarters) { return sorted[(sorted.size() - 1) * quarters / 4]; };
  plot.line({x, at(0)}, {x, at(4)}, html(R"(class="whisker")"));
  plot.box({x - 0.35, at(1)}, {x + 0.35, at(3)}, html(R"(class="result")"));
  plot.line({x - 0.35, at(2)}, {x + 0.35, at(2)}, html(R"(stroke="#1c2430" stroke-width="2")"));
}

markup outcome_chart(const findings& found, const batches& all, point size) {
  const bool as_dots = all.names.size() <= 12 && found.results.size() <= 1200;
  extent range = found.range;
  if (found.hit) range.include(*found.hit);
  chart plot(all.across(), number_axis(found.outcome(), range), size);
  std::vector<point> record;
  for (std::size_t place = 0; place < all.results.size(); ++place) {
    const auto& results = all.results[place];
    if (results.empty()) continue;
    const auto x = static_cast<double>(place);
    std::vector<double> outcomes;
    for (const auto* each : results) {
      // Steps of the golden ratio spread any number of dots evenly.
      const double aside = std::fmod(0.5 + 0.618034 * static_cast<double>(outcomes.size()), 1.0) - 0.5;
      outcomes.push_back(each->outcome);
      if (as_dots)
        plot.dot({x + 0.6 * aside, each->outcome}, results.size() > 100 ? 1.8 : 2.8,
                 html(R"(class="result")"), found.measured(each->outcome) + found.lines(each->levels));
    }
    std::ranges::sort(outcomes);
    if (!as_dots) draw_quartiles(plot, x, outcomes);
    const double best = std::ranges::max({outcomes.front(), outcomes.back()}, {},
                                         [&](double each) { return found.merit(each); });
    record.push_back(
        {x, record.empty() || found.merit(best) > found.merit(record.back().y) ? best : record.back().y});
  }
  plot.series(record, 2);
  auto key = series_key(2, html("best so far"));
  key += as_dots ? mark_key(html(R"(<circle cx="9" cy="9" r="3" class="result"/>)"), html("a reaction"))
                 : mark_key(html(R"(<path d="M5 3h8v12h-8z" class="result"/>)"), html("the middle half"));
  if (found.hit) {
    plot.guide(*found.hit);
    key += mark_key(html(R"(<path d="M0 9h18" class="guide"/>)"), html("a hit"));
  }
  return plot.figure(html(R"(<div class="key">{}</div>)", key));
}

markup hit_chart(const findings& found, const batches& all) {
  std::vector<std::size_t> hits(all.results.size());
  for (std::size_t i = 0; i < hits.size(); ++i)
    for (const auto* each : all.results[i]) hits[i] += found.counts_as_hit(*each) ? 1 : 0;
  chart plot(all.across(), number_axis(html("Hits"), {0, static_cast<double>(std::ranges::max(hits))}, 1));
  for (std::size_t i = 0; i < hits.size(); ++i) {
    const auto x = static_cast<double>(i);
    plot.box({x - 0.3, 0}, {x + 0.3, static_cast<double>(hits[i])}, html(R"(fill="#1b5c9e")"),
             fmt::format("{} in {}", count_of(hits[i], "hit"), count_of(all.results[i].size(), "result")));
  }
  const bool provisional = !found.declared.hit && !found.binary;
  return plot.figure(
      html(R"(<p class="note">A hit has {}{}.</p>)", found.hit_rule(),
           provisional ? ", as the best 5% so far do. Set hit in campaign.toml to fix the bar" : ""));
}

markup control_chart(const findings& found, const batches& all) {
  // On the scale of all results, a drift that matters looks large and noise does not.
  chart plot(all.across(), number_axis(html("{} of the controls", found.outcome()), found.range),
             {half_page.x, 180});
  markup key;
  for (std::size_t style = 0; const auto& each : found.summary.controls) {
    std::vector<point> points;
    points.reserve(each.outcomes.size());
    for (const auto& [plate, outcome] : each.outcomes) {
      const auto place = std::ranges::find(all.names, std::to_string(plate)) - all.names.begin();
      points.push_back({static_cast<double>(place), outcome});
    }
    if (points.size() < 2) continue;
    plot.series(points, ++style);
    key += series_key(style, html("{}, {}", each.at.name(), each.change()));
  }
  return key.empty() ? key : plot.figure(html(R"(<div class="key">{}</div>)", key));
}

}  // namespace

markup progress_charts(const findings& found) {
  if (found.results.empty()) return {};
  const batches all(found);
  const auto controls = control_chart(found, all);
  if (!found.hit && controls.empty() && all.names.size() > 2) return outcome_chart(found, all, full_page);
  return html(R"(<div class="pair">{}{}{}</div>)",
              found.binary ? markup{} : outcome_chart(found, all, half_page),
              found.hit ? hit_chart(found, all) : markup{}, controls);
}

}  // namespace atl::cli

#include <atl/study/compare.hpp>

#include "engines/engine.hpp"
#include "report/chart.hpp"
#include "report/report.hpp"
#include "screen/named_outcome.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

/// A score that a backtest follows from round to round.
struct score_kind {
  double round_score::* member;
  markup title;
  bool lower_is_better;
  double spread;                ///< It sets the digits shown.
  extent possible;              ///< No band reaches past this.
  std::optional<double> limit;  ///< The best that the screen allows.

  [[nodiscard]] std::string shown(double value, int digits = 3) const {
    return possible.log ? significant(value, digits) : rounded(value, spread, digits);
  }
  [[nodiscard]] double direction() const { return lower_is_better ? -1 : 1; }
};

struct contender {
  std::string name;
  const backtest_result* result;
};

/// Strategies that were replayed on the same seeds. The first is random.
class replay_page {
 public:
  replay_page(const replay_setup& setup, const loaded_screen& loaded, std::vector<contender> contenders)
      : setup_(setup),
        loaded_(loaded),
        contenders_(std::move(contenders)),
        rounds_(random().rounds),
        last_(rounds_.size() - 1),
        outcome_(user_text(setup.screen.outcome, 40)) {
    range_.log = loaded.data.measured().is_log();
    const bool lower = loaded.data.outcome.minimize;
    for (const result& each : loaded.data.rows.results()) {
      range_.include(each.outcome);
      hits_ += loaded.data.outcome.reaches(each.outcome, random().hit) ? 1 : 0;
    }
    const auto all_hits = static_cast<double>(hits_);
    scores_ = {{&round_score::hits, html("Hits found"), false, 100, {0, all_hits}, all_hits},
               {&round_score::best, html("{} {} found", lower ? "Lowest" : "Highest", outcome_), lower,
                range_.length(), range_, lower ? range_.low : range_.high}};
    if (setup.aim == goal::best) std::swap(scores_[0], scores_[1]);
    if (setup.aim != goal::map) return;
    const double spread = range_.length() / 10;
    scores_.insert(
        scores_.begin(),
        {{&round_score::rmse, html("Error on the reactions not yet run (RMSE)"), true, spread, {0, HUGE_VAL}},
         {&round_score::rmse_all, html("Error on all reactions (RMSE)"), true, spread, {0, HUGE_VAL}}});
  }

  [[nodiscard]] std::string text() const {
    markup curves, tables;
    for (const auto& score : scores_) {
      curves += curve_chart(score);
      tables += score_table(score);
    }
    const bool banded = random().repeats.size() > 1;
    const std::vector<section> sections{
        {"conclusion", "Conclusion", conclusion()},
        {"curves", "Learning curves",
         html(R"(<p class="note">{}</p><div class="pair">{}</div>)",
              banded ? "A line is the mean of the replays, and its band the 95% interval of that mean."
                     : "One replay gives no 95% bands: raise --repeats.",
              curves)},
        {"scores", fmt::format("After {}", count_of(rounds_[last_].experiments, "experiment")),
         html(
             R"({}<p class="note">Each replay gives all strategies the same first rows, so the difference from )"
             "random is taken replay by replay. Its bar is the 95% interval, and the tick is no difference. "
             "The "
             "worst and best replays show how far a single campaign may stray.</p>",
             tables)},
        {"setup", "The screen", screen_facts()}};
    return page(
        "Backtest of " + setup_.screen.file.filename().string(),
        html("What each strategy would have found, had it picked the reactions of this finished screen."),
        sections);
  }

 private:
  [[nodiscard]] const backtest_result& random() const { return *contenders_[0].result; }
  [[nodiscard]] markup hit_rule() const {
    return html("{} of {}", outcome_, or_better(loaded_.data.outcome, fmt::format("{:.6g}", random().hit)));
  }
  [[nodiscard]] double final_mean(const contender& each, const score_kind& score) const {
    return each.result->at(score.member, last_).mean;
  }

  [[nodiscard]] std::string_view judgement(const contender& each, const score_kind& score) const {
    if (random().repeats.size() < 2) return "not judged on one replay";
    const auto gap = paired_difference(*each.result, random(), score.member, last_);
    if (!gap.excludes_zero()) return "not clearly different from random";
    return (gap.mean < 0) == score.lower_is_better ? "better than random" : "worse than random";
  }

  /// How soon a strategy gets as far as random picks do in the end.
  [[nodiscard]] markup saving(const contender& each, const score_kind& score) const {
    const double target = final_mean(contenders_[0], score);
    for (std::size_t i = 0; i < last_ && judgement(each, score).starts_with("better"); ++i) {
      if (score.direction() * (each.result->at(score.member, i).mean - target) >= 0)
        return html(" It needed {} to get as far as random picks did with {}.",
                    count_of(rounds_[i].experiments, "experiment"), rounds_[last_].experiments);
    }
    return {};
  }

  [[nodiscard]] markup conclusion() const {
    const score_kind& score = scores_[0];
    const auto shown = [&](const contender& each) { return score.shown(final_mean(each, score)); };
    const auto others = std::span(contenders_).subspan(contenders_.size() > 1 ? 1 : 0);
    const contender& leader = *std::ranges::min_element(
        others, {}, [&](const contender& each) { return -score.direction() * final_mean(each, score); });
    const auto feat = setup_.aim == goal::hits ? html("found <b>{}</b> of the {} hits", shown(leader), hits_)
                      : setup_.aim == goal::best
                          ? html("reached {} <b>{}</b>", outcome_, shown(leader))
                          : html("predicted the rest with an error of <b>{}</b>", shown(leader));
    markup points;
    for (const auto& each : std::span(contenders_).subspan(1))
      points += html("<li><b>{}</b> ({}) is {}.{}</li>", each.name, shown(each), judgement(each, score),
                     saving(each, score));
    if (rounds_[last_].experiments == loaded_.data.rows.size())
      points += html("<li>Every row was run, so all strategies end alike: compare their curves.</li>");
    return html(
        R"(<p class="lead">In {} of the {} reactions, <b>{}</b> {} on average{}.</p><ul>{}</ul>)",
        with_commas(rounds_[last_].experiments), with_commas(loaded_.data.rows.size()), leader.name, feat,
        contenders_.size() > 1 ? html(", against {} for random picks", shown(contenders_[0])) : markup{},
        points);
  }

  [[nodiscard]] markup curve_chart(const score_kind& score) const {
    extent range{.log = score.possible.log};
    if (score.member == &round_score::hits) range.include(0);
    std::vector<std::vector<point>> lines(contenders_.size()), bands(contenders_.size());
    for (std::size_t c = 0; c < contenders_.size(); ++c) {
      std::vector<point> upper;
      for (std::size_t i = 0; i <= last_; ++i) {
        const auto x = static_cast<double>(rounds_[i].experiments);
        const auto [mean, low, high] = confidence_interval(contenders_[c].result->values(score.member, i));
        lines[c].push_back({x, mean});
        range.include(mean);
        if (!std::isfinite(low)) continue;
        range.include(bands[c].emplace_back(point{x, std::max(low, score.possible.low)}).y);
        range.include(upper.emplace_back(point{x, std::min(high, score.possible.high)}).y);
      }
      bands[c].insert(bands[c].end(), upper.rbegin(), upper.rend());
    }
    // A limit far out of reach would flatten the curves.
    const bool shows_limit = score.limit && *score.limit <= range.high + range.length() / 2 &&
                             *score.limit >= range.low - range.length() / 2;
    if (shows_limit) range.include(*score.limit);

    chart plot(number_axis(html("Experiments"), {0, static_cast<double>(rounds_[last_].experiments)}, 1),
               number_axis(score.title, range), {half_page.x, 320});
    markup key;
    for (std::size_t c = 0; c < contenders_.size(); ++c) {
      if (!bands[c].empty())
        plot.line(bands[c], html(R"(class="band" fill="{}" fill-opacity=".18")", series_colour(c)));
      key += series_key(c, html("{}", contenders_[c].name));
    }
    for (std::size_t c = 0; c < contenders_.size(); ++c) plot.series(lines[c], c);
    if (shows_limit) {
      plot.guide(*score.limit);
      key += mark_key(html(R"(<path d="M0 9h18" class="guide"/>)"), html("the whole screen"));
    }
    return plot.figure(html(R"(<div class="key">{}</div>)", key));
  }

  [[nodiscard]] markup score_table(const score_kind& score) const {
    const auto shown = [&](double value) { return score.shown(value); };
    std::vector<interval> gaps;
    extent scale{0, 0};
    for (const auto& each : contenders_) {
      const auto& gap = gaps.emplace_back(paired_difference(*each.result, random(), score.member, last_));
      for (const double value : {gap.low, gap.high})
        if (std::isfinite(value)) scale.include(value);
    }
    markup rows;
    for (std::size_t c = 0; c < contenders_.size(); ++c) {
      const auto& [mean, low, high] = gaps[c];
      const auto [least, most] = std::ranges::minmax(contenders_[c].result->values(score.member, last_));
      const int digits = score.member == &round_score::hits ? 2 : 3;
      const bool compared = c > 0 && std::isfinite(low);
      rows += html(R"(<tr><td>{}</td><td class="number"><b>{}</b></td><td class="number">{} to {}</td>)"
                   R"(<td class="number">{}</td><td class="plot">{}</td></tr>)",
                   contenders_[c].name, shown(final_mean(contenders_[c], score)), score.shown(least, digits),
                   score.shown(most, digits),
                   compared ? html("{}{} <small>({} to {})</small>", mean > 0 ? "+" : "", shown(mean),
                                   shown(low), shown(high))
                            : markup{},
                   compared ? interval_plot(scale, mean, {low, high}, 0.0) : markup{});
    }
    return html(R"(<h3>{}</h3><div class="scroll"><table style="table-layout:fixed"><tr><th>Strategy</th>)"
                R"(<th class="number">Mean</th><th class="number">Single replays</th>)"
                R"(<th class="number">Against random</th><th class="plot"></th></tr>{}</table></div>)",
                score.title, rows);
  }

  [[nodiscard]] markup histogram() const {
    constexpr std::size_t bins = 25;
    if (range_.length() == 0) return {};
    std::array<double, bins> others{}, hits{};
    extent heights{0, 0};
    for (const result& each : loaded_.data.rows.results()) {
      const auto bin =
          std::min(bins - 1, static_cast<std::size_t>(std::max(range_.share(each.outcome), 0.0) * bins));
      ++(loaded_.data.outcome.reaches(each.outcome, random().hit) ? hits : others)[bin];
      heights.include(hits[bin] + others[bin]);
    }
    chart plot(number_axis(outcome_, range_),
               number_axis(html("Reactions <small>hits are dark</small>"), heights, 1));
    for (std::size_t bin = 0; bin < bins; ++bin) {
      const double left = range_.at(static_cast<double>(bin) / bins);
      const double right = range_.at((static_cast<double>(bin) + 0.92) / bins);
      plot.box({left, 0}, {right, hits[bin]}, html(R"(fill="#1a2868")"));
      plot.box({left, hits[bin]}, {right, hits[bin] + others[bin]}, html(R"(fill="#9cc3e4")"));
    }
    return plot.figure();
  }

  [[nodiscard]] markup screen_facts() const {
    auto rows = setting(html("Hits"), html("{} of {} rows, with {}", with_commas(hits_),
                                           with_commas(loaded_.data.rows.size()), hit_rule()));
    rows += setting(html("Replays"), html("{}, from seed {}", random().repeats.size(), setup_.options.seed));
    rows += setting(html("Each replay"),
                    html("{}, then {} of up to {}",
                         count_of(rounds_[0].number == 0 ? rounds_[0].experiments : 0, "random row"),
                         count_of(rounds_[last_].number, "round"), setup_.options.batch));
    for (const auto& source : setup_.screen.sources)
      rows += setting(html("Source"), user_text(source.filename().string()));
    for (std::size_t f = 0; f < loaded_.details.size(); ++f)
      rows +=
          setting(user_text(loaded_.data.factors[f].name(), 30), user_text(loaded_.details[f].encoding, 300));
    return html(R"(<div class="pair">{}<table class="settings">{}</table></div>)", histogram(), rows);
  }

  const replay_setup& setup_;
  const loaded_screen& loaded_;
  std::vector<contender> contenders_;
  const std::vector<backtest_round>& rounds_;
  std::size_t last_;
  markup outcome_;
  extent range_;
  std::size_t hits_ = 0;
  std::vector<score_kind> scores_;  ///< That of the goal comes first.
};

}  // namespace

std::string backtest_report(const replay_setup& setup, const loaded_screen& loaded,
                            std::span<const backtest_result> results) {
  std::vector<contender> contenders{{"random", nullptr}};
  for (std::size_t s = 0; s < results.size(); ++s) {
    if (setup.strategies[s] == "random") {
      contenders[0].result = &results[s];
    } else {
      contenders.push_back({setup.strategies[s], &results[s]});
    }
  }
  backtest_result baseline;
  if (contenders[0].result == nullptr) {
    baseline = backtest(loaded.data, make_strategy("random", setup.aim), setup.options);
    contenders[0].result = &baseline;
  }
  return replay_page(setup, loaded, std::move(contenders)).text();
}

}  // namespace atl::cli

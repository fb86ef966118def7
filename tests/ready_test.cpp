// What users rely on in the ready strategies, on simulated screens.

#include "catch.hpp"
#include "simulated.hpp"

#include <atl/any/by_goal.hpp>
#include <atl/study/advice.hpp>
#include <atl/study/backtest.hpp>

namespace {

atl::any_strategy ready(atl::goal aim) { return atl::ready::for_goal(aim); }

const simulated::chemistry& ready_lab() {
  static const simulated::chemistry truth({10, 8, 6, 4}, atl::encoding::fingerprints, 256, 3);
  return truth;
}

atl::observations with_outcomes(const atl::observations& data, auto change) {
  return data.transformed([&](atl::result& each) { each.outcome = change(each.outcome); });
}

auto informed(const auto& plan, const atl::observations& data, const atl::campaign_options& options = {}) {
  atl::campaign loop(ready_lab().space(), plan, options);
  loop.tell(data);
  return loop;
}

double mean_yield(const atl::reaction_list& wells) {
  return atl::summarize(ready_lab().run(wells).outcomes()).mean;
}

void for_hits_and_map(auto check) {
  check(ready(atl::goal::hits));
  check(ready(atl::goal::map));
}

}  // namespace

TEST_CASE("the first plate uses each level equally often", "[ready]") {
  atl::campaign loop(ready_lab().space(), ready(atl::goal::hits));
  atl::reaction_list wells;
  for (const std::size_t size : {24U, 96U}) {
    wells.append(loop.ask(size).reactions);
    for (std::size_t f = 0; f < loop.space().width(); ++f) {
      std::vector<int> uses(loop.space()[f].size());
      for (const auto row : wells) ++uses[row[f]];
      CHECK(std::ranges::max(uses) - std::ranges::min(uses) <= 1);
    }
  }
}

TEST_CASE("ready strategies pick alike when minimising, and at any thread count", "[ready]") {
  const auto data = ready_lab().sample(GENERATE(20U, 420U), 3);
  for_hits_and_map([&](const auto& plan) {
    const auto expected = informed(plan, data).ask(24, {.run = {.threads = 1}}).reactions;
    CHECK(informed(plan, data).ask(24, {.run = {.threads = 2}}).reactions == expected);
    CHECK(informed(plan, with_outcomes(data, std::negate{}), {.minimize = true}).ask(24).reactions ==
          expected);
  });
}

TEST_CASE("ready strategies stay sound on awkward outcomes", "[ready]") {
  const auto shape = GENERATE(
      as<double (*)(double)>(), [](double) { return 0.0; }, [](double) { return 1.0; },
      [](double) { return -7.5; }, [](double y) { return y > 20 ? 1.0 : 0.0; },
      [](double y) { return y > 20 ? 90.0 : 10.0; }, [](double y) { return y * 1e-200; },
      [](double y) { return y * 1e27; }, [](double y) { return 1e9 + y; },
      [](double y) { return -std::exp(y / 4); });
  const auto once = with_outcomes(ready_lab().sample(GENERATE(1U, 2U, 35U), 3), shape);
  for_hits_and_map([&](const auto& plan) {
    auto loop = informed(plan, once);
    if (once.size() > 1) loop.tell(once);
    const auto wells = loop.ask(8);
    CHECK(wells.size() == 8);
    for (const auto& each : loop.predict(wells)) {
      CHECK(std::isfinite(each.mean));
      CHECK((std::isfinite(each.uncertainty) && each.uncertainty >= 0));
    }
  });
}

TEST_CASE("yields are never predicted below zero", "[ready]") {
  const auto data = with_outcomes(ready_lab().sample(60), [](double yield) { return yield * yield / 100; });
  const auto where = ready_lab().space();
  for_hits_and_map([&](const auto& plan) {
    CHECK(std::ranges::min(informed(plan, data).predict(atl::pool(where).all()), {}, &atl::prediction::mean)
              .mean >= 0);
  });
}

TEST_CASE("one absurdly bad result does not blind the search for hits", "[ready]") {
  auto data = ready_lab().sample(60, 3);
  const double clean = mean_yield(informed(ready(atl::goal::hits), data).ask(24).reactions);
  data.add(data.reactions().select(std::vector<std::size_t>{0})[0], {.outcome = -1e6});
  CHECK(mean_yield(informed(ready(atl::goal::hits), data).ask(24).reactions) > 0.7 * clean);
}

TEST_CASE("each ready strategy beats random picks at its goal", "[ready]") {
  const auto screen = ready_lab().screen(3);
  const atl::backtest_options options{.initial = 12, .batch = 12, .rounds = 4, .repeats = 6, .errors = true};
  const auto last = [&](const auto& plan, double atl::round_score::* metric) {
    return atl::backtest(screen, plan, options).at(metric, 4).mean;
  };
  using atl::round_score;
  const auto blind =
      atl::ready::for_goal(atl::goal::map, std::optional(atl::any_acquisition{atl::random_picks{}}));
  const double top = std::ranges::max(screen.rows.outcomes());
  CHECK(last(ready(atl::goal::hits), &round_score::hits) > 5 * last(blind, &round_score::hits));
  CHECK(top - last(ready(atl::goal::best), &round_score::best) <
        0.5 * (top - last(blind, &round_score::best)));
  CHECK(last(ready(atl::goal::map), &round_score::rmse) < last(blind, &round_score::rmse));
}

TEST_CASE("each source gets its own verdict, whatever its scale", "[ready]") {
  const simulated::chemistry other({10, 8, 6, 4}, atl::encoding::one_hot, 0, 99);
  const auto related = ready_lab().sample(200, 3, 1);
  const auto verdicts = [&](const std::vector<atl::observations>& sources, std::size_t results) {
    auto loop = informed(ready(atl::goal::hits), ready_lab().sample(results, 3, 2));
    for (const auto& source : sources) loop.transfer_from(source);
    std::vector<atl::verdict> found;
    for (const auto& report : atl::judge_sources(loop)) found.push_back(report.verdict);
    return found;
  };
  using enum atl::verdict;
  const auto rescaled = with_outcomes(related, [](double yield) { return 5000 + yield / 1000; });
  CHECK(verdicts({related}, 0) == std::vector{too_early});
  CHECK(verdicts({rescaled}, 40) == std::vector{helps});
  CHECK(verdicts({with_outcomes(related, [](double yield) { return 100 - yield; })}, 40) ==
        std::vector{misleads});
  CHECK(verdicts({other.sample(200, 3, 1), rescaled}, 150) == std::vector{unrelated, helps});
}

TEST_CASE("a good source guides the first plate, and a misleading one is turned round", "[ready]") {
  const auto related = ready_lab().sample(200, 3, 1);
  const double average = atl::summarize(related.outcomes()).mean;
  atl::campaign helped(ready_lab().space(), ready(atl::goal::hits));
  helped.transfer_from(related);
  CHECK(mean_yield(helped.ask(12).reactions) > 2 * average);

  atl::campaign misled(ready_lab().space(), ready(atl::goal::hits));
  misled.transfer_from(with_outcomes(related, [](double yield) { return 100 - yield; }));
  for (int round = 0; round < 3; ++round) misled.tell(ready_lab().run(misled.ask(12), 3));
  CHECK(mean_yield(misled.ask(12).reactions) > 2 * average);
}

TEST_CASE("uncertainties cover most unseen outcomes, and forecasts come true", "[ready]") {
  const auto unseen = ready_lab().sample(600, 5, 9);
  double covered = 0;
  double expected = 0;
  double found = 0;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    auto loop = informed(ready(atl::goal::hits), ready_lab().sample(96, 5, seed));
    const auto predictions = loop.predict(unseen.reactions());
    for (std::size_t row = 0; row < unseen.size(); ++row)
      covered +=
          std::abs(predictions[row].mean - unseen[row].outcome) <= 2 * predictions[row].uncertainty ? 1 : 0;
    const auto next = atl::forecast(loop, 24).value();
    expected += next.expected_hits;
    for (const double outcome : ready_lab().run(loop.ask(24), 5, seed).outcomes())
      found += outcome >= next.hit ? 1 : 0;
  }
  CHECK(covered / 3600 == Approx(0.945).margin(0.045));
  CHECK(expected == Approx(found).epsilon(0.3));
}

TEST_CASE("a map keeps its doubts where all trees agree", "[ready]") {
  atl::campaign loop(ready_lab().space(), ready(atl::goal::map));
  const auto wells = loop.ask(48);
  std::vector<double> worked;
  for (const auto row : wells) worked.push_back(row[0] % 2);
  loop.tell(wells, worked);
  for (const auto& each : loop.predict(loop.remaining().all())) CHECK(each.sd > 0.1 * each.uncertainty);
}

TEST_CASE("a committee weighs its members by their shares", "[ready]") {
  const auto where = ready_lab().space();
  const auto rows = atl::pool(where).sample(20, 1);
  const auto model = atl::committee(0.75, atl::gaussian_process(), atl::forest({.trees = 8}))
                         .fit(where, ready_lab().sample(40, 3), {});
  const auto lead = atl::predict(model.lead(), where, rows);
  const auto other = atl::predict(boost::hana::at_c<0>(*model.others()), where, rows);
  const auto found = atl::predict(model, where, rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    CHECK(found[i].mean == Approx(0.75 * lead[i].mean + 0.25 * other[i].mean));
    CHECK(std::pow(found[i].sd, 4) ==
          Approx(std::pow(lead[i].sd, 3) * std::max(other[i].sd, lead[i].sd / 16)));
    CHECK(found[i].uncertainty == Approx(0.75 * lead[i].uncertainty + 0.25 * other[i].uncertainty));
  }
}

TEST_CASE("options of the process that are out of range are named", "[ready]") {
  CHECK_THROWS_WITH(atl::gaussian_process({.tuning_rows = 1}), mentions("tuning_rows"));
  CHECK_THROWS_WITH(atl::gaussian_process({.exact_rows = 100}), mentions("basis_rows"));
  CHECK_THROWS_WITH(atl::gaussian_process({.caution = NAN}), mentions("caution"));
  CHECK_THROWS_WITH(atl::committee(0.0, atl::gaussian_process(), atl::forest()), mentions("lead_share"));
}

namespace {

// Four plates of 24, of which `spoil(number, outcomes)` may change any.
auto four_plates(auto spoil, const atl::campaign_options& options = {},
                 const atl::reaction_list& controls = {}) {
  atl::campaign loop(ready_lab().space(), ready(atl::goal::hits), options);
  for (int number = 1; number <= 4; ++number) {
    atl::plate wells = loop.ask(24, {.fixed = controls});
    wells.reactions.append(controls);
    auto outcomes = ready_lab().run(wells, 1).outcomes();
    spoil(number, outcomes);
    loop.tell(wells, outcomes);
  }
  return loop;
}

auto scaling_plate_3(double strength) {
  return [strength](int number, std::vector<double>& outcomes) {
    for (double& each : outcomes) each *= number == 3 ? strength : 1;
  };
}

}  // namespace

TEST_CASE("a failed plate is set aside until it is accepted, and a sound one never is", "[review]") {
  const auto sound = four_plates(scaling_plate_3(1));
  CHECK(sound.review().trusted.size() == 96);

  auto loop = four_plates(scaling_plate_3(GENERATE(0.0, 0.5)));
  REQUIRE(loop.review().plates.size() == 1);
  CHECK(loop.review().plates[0].batch == 3);
  CHECK(loop.review().plates[0].observed < 0.6 * loop.review().plates[0].expected);
  const auto third =
      loop.results().where([](const atl::result& each) { return each.batch == 3; }).reactions();
  const auto predicted_mean = [&](const auto& told) {
    double sum = 0;
    for (const auto& each : told.predict(third)) sum += each.mean / 24;
    return sum;
  };
  CHECK(predicted_mean(loop) == Approx(mean_yield(third)).epsilon(0.15));
  CHECK(atl::campaign(loop.records(), loop.strategy(), {.review = false}).review().trusted.size() == 96);
  loop.accept(3);
  CHECK(loop.review().plates.empty());
  CHECK(predicted_mean(loop) < 0.8 * mean_yield(third));
}

TEST_CASE("two dead plates do not excuse each other", "[review]") {
  const int other = GENERATE(3, 4);
  const auto loop = four_plates([&](int number, std::vector<double>& outcomes) {
    if (number == 2 || number == other) std::ranges::fill(outcomes, 0);
  });
  CHECK(loop.review().plates.size() == 2);
}

TEST_CASE("controls speak for or against their plate", "[review]") {
  const auto best = atl::best_conditions(four_plates(scaling_plate_3(1)), 1).front().levels;
  const auto weak_but_for = [](double rest, double control) {
    return [=](int number, std::vector<double>& outcomes) {
      for (double& each : outcomes) each *= number != 3 ? 1 : &each == &outcomes.back() ? control : rest;
    };
  };
  CHECK(four_plates(weak_but_for(0.7, 0.3), {}, {best}).review().plates.size() == 1);
  CHECK(four_plates(weak_but_for(0.5, 1), {}, {best}).review().plates.empty());
  CHECK(four_plates(weak_but_for(1, 0.3), {}, {best}).review().plates.empty());
}

TEST_CASE("a plate of one new level that does not work is chemistry", "[review]") {
  const auto all = ready_lab().sample(400, 1);
  std::size_t row = 0;
  atl::campaign loop(ready_lab().space(), ready(atl::goal::hits));
  loop.tell(all.where([&](const atl::result&) { return all.reactions()[row++][3] != 0; }).slice(0, 96), 1);
  const auto dead = loop.best(24, atl::pool(loop.space()).restricted(3, {0})).reactions;
  loop.tell(atl::observations(dead, std::vector<double>(24)), 2);
  CHECK(loop.review().plates.empty());
}

TEST_CASE("a slipped decimal point is set aside, with or without a known range", "[review]") {
  const bool known = GENERATE(true, false);
  const double slip = GENERATE(10, 1000);
  const auto typo = [slip](int number, std::vector<double>& outcomes) {
    *std::ranges::max_element(outcomes) *= number == 2 ? slip : 1;
  };
  const auto loop = four_plates(
      typo,
      {.outcome = {.range = known ? atl::outcome_range{0, 100} : atl::outcome_range{}, .strict = false}});
  REQUIRE(loop.review().wells.size() == 1);
  const atl::doubted_well& found = loop.review().wells[0];
  CHECK(found.told.batch == 2);
  CHECK(found.counts_as.has_value() != known);
  CHECK(loop.predict(atl::reaction_list{found.levels})[0].mean < 110);
  CHECK(atl::best_conditions(loop, 1).front().observed.mean < 100);
}

TEST_CASE("a jump among zeros or noise is followed", "[review]") {
  const double noise = GENERATE(0.0, 2.0);
  atl::campaign loop(ready_lab().space(), ready(atl::goal::hits));
  const auto first = loop.ask(48);
  atl::random_engine random(1);
  std::vector<double> outcomes{60};
  while (outcomes.size() < first.size()) outcomes.push_back(noise * random.uniform());
  loop.tell(first, outcomes);
  CHECK(loop.review().wells.empty());
  const auto next = loop.ask(1)[0];
  CHECK(std::transform_reduce(next.begin(), next.end(), first[0].begin(), 0, std::plus{}, std::equal_to{}) >=
        2);
}

TEST_CASE("the first plate after a source tries every level", "[ready]") {
  const auto all = ready_lab().sample(200, 3, 1);
  std::size_t row = 0;
  atl::campaign loop(ready_lab().space(), ready(atl::goal::hits));
  loop.transfer_from(all.where([&](const atl::result&) { return all.reactions()[row++][0] != 4; }));
  const auto wells = loop.ask(24);
  CHECK(loop.records().untried(wells, 24) == std::vector<std::vector<atl::level>>(4));
}

TEST_CASE("advice goes by the levels of per, and names the untried ones", "[advice]") {
  std::vector<double> heats(30);
  std::iota(heats.begin(), heats.end(), 0.0);
  const atl::product_space where{atl::factor::one_hot("substrate", {"easy", "hard"}),
                                 atl::factor::numeric("heat", heats)};
  atl::campaign loop(where, ready(atl::goal::best), {.outcome = {.range = {0, 100}}});
  for (atl::level heat = 0; heat < 8; ++heat)
    loop.tell({{0, heat}, {1, heat}}, {30.0 + 10 * heat, 3.0 * heat});
  const atl::advice pooled = atl::advise(loop, atl::goal::best, 8);
  CHECK(pooled.worth_running() == false);
  CHECK(pooled.whole.forecast->expected_gain == 0);
  CHECK(pooled.untried[1].size() == 22);
  const atl::advice each = atl::advise(loop, atl::goal::best, 8, {.limits = {.per = "substrate"}});
  CHECK(each.worth_running() == true);
  CHECK(each.by_level.at(0).second.worth_running() == false);
  CHECK(each.by_level.at(1).second.worth_running() == true);
}

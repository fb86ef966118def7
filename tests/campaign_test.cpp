#include <atl/campaign.hpp>
#include <atl/ready/shim.hpp>
#include <atl/study/backtest.hpp>

#include "catch.hpp"
#include "forest_campaign.hpp"

using namespace fixture;

namespace {

bool same_tree(atl::tree_view a, atl::tree_view b) {
  return std::ranges::equal(a.nodes, b.nodes) && std::ranges::equal(a.leaves, b.leaves);
}

}  // namespace

TEST_CASE("a campaign finds better reactions than random picks") {
  const auto screen = lab().screen(3);
  const atl::backtest_options options{.initial = 24, .batch = 12, .rounds = 4, .repeats = 6, .run = {1}};
  const auto plan = forest_campaign().strategy();
  const auto found = atl::backtest(screen, plan, options);
  const auto blind = atl::backtest(screen, atl::strategy{atl::random_picks{}}, options);
  CHECK(found.at(&atl::round_score::hits, 4).mean > 4 * blind.at(&atl::round_score::hits, 4).mean);
  auto threaded = options;
  threaded.run.threads = 2;
  const auto again = atl::backtest(screen, plan, threaded);
  for (std::size_t i = 0; i < options.repeats; ++i) CHECK(found.repeats[i].picks == again.repeats[i].picks);
}

TEST_CASE("scant data get a sound answer") {
  auto loop = forest_campaign();
  const auto first = loop.ask(6);
  CHECK(distinct_wells(first) == 6);
  CHECK(loop.predict(first).empty());

  double expected = 0;
  SECTION("one result") {
    loop.tell(first.part({2}), {40});
    expected = 40;
  }
  SECTION("one class") { loop.tell(first, std::vector(6, 0.0)); }
  SECTION("identical rows") {
    loop.tell(first.part({0, 0, 0}), {7, 7, 7});
    expected = 7;
  }
  const auto next = loop.ask(6);
  for (const auto& each : loop.predict(next)) CHECK(each == atl::prediction{expected, 0, 0});
  auto both = first.reactions;
  both.append(next);
  CHECK(distinct_wells(both) == 12);
}

TEST_CASE("replicates that disagree are averaged, and their scatter shows as uncertainty") {
  auto loop = forest_campaign();
  const auto wells = loop.ask(1);
  loop.tell(wells.part({0, 0, 0, 0}), {10, 30, 10, 30});
  const auto found = loop.predict(wells)[0];
  CHECK(found.mean == Approx(20).margin(4));
  CHECK(found.uncertainty == Approx(10).margin(1));
}

TEST_CASE("a batch larger than what is left takes the rest") {
  auto loop = forest_campaign({}, simulated::chemistry({3, 1, 2}, atl::encoding::one_hot, 0).space());
  const auto first = loop.ask(4);
  loop.tell(first, {1, 2, 3, 4});
  const auto rest = loop.ask(96);
  CHECK(rest.size() == 2);
  CHECK(loop.ask(96).empty());
  loop.lose(rest.part({1}));
  CHECK((loop.ask(96).reactions == rest.part({1}).reactions));
  CHECK(loop.results().size() == 4);
}

TEST_CASE("minimising y picks what maximising -y picks") {
  auto low = forest_campaign({.minimize = true});
  auto high = forest_campaign();
  for (int round = 0; round < 3; ++round) {
    const auto wells = low.ask(8);
    REQUIRE((high.ask(8).reactions == wells.reactions));
    low.tell(lab().run(wells));
    high.tell(lab().run(wells).transformed([](atl::result& each) { each.outcome = -each.outcome; }));
    CHECK(low.predict(wells)[0].mean == -high.predict(wells)[0].mean);
  }
}

TEST_CASE("a copy with another seed, or rebuilt from the records, acts as a campaign begun that way") {
  const auto begin = [](std::uint64_t seed) {
    atl::campaign loop(lab().space(), atl::shim::growth(), {.seed = seed, .minimize = true});
    loop.transfer_from(lab().sample(40));
    loop.tell(lab().sample(6), 1);
    loop.transfer_from(lab().sample(25));
    return loop;
  };
  const auto first = begin(1);
  const auto second = begin(2);
  REQUIRE((first.model()->trees() != second.model()->trees()));
  CHECK((first.with_seed(2).model()->trees() == second.model()->trees()));
  const atl::campaign rebuilt(second.records(), second.strategy(), second.options());
  CHECK((rebuilt.model()->trees() == second.model()->trees()));
}

TEST_CASE("bad input is named and changes nothing") {
  auto loop = forest_campaign();
  loop.tell(lab().sample(20));
  const auto wells = loop.ask(2);
  const auto before = loop.preview(8);

  CHECK_THROWS_WITH(loop.tell(wells, {1, NAN}), mentions("outcome 1 is NaN"));
  CHECK_THROWS_WITH(loop.tell(wells, {HUGE_VAL, 1}), mentions("outcome 0"));
  CHECK_THROWS_WITH(loop.tell(wells, {1}), mentions("2 reactions came with 1 outcomes"));
  CHECK_THROWS_WITH(loop.tell(atl::reaction_list{{0, 0}}, {1}), mentions("has 2 levels"));
  CHECK_THROWS_WITH(loop.tell(atl::reaction_list{{0, 0, 0, 0}, {0, 8, 0, 0}}, {1, 1}), mentions("'factor1'"));
  CHECK_THROWS_WITH(atl::observations().add(wells[0], {.weight = -1}), mentions("weight"));
  CHECK_THROWS_WITH(loop.lose(before.reactions), mentions("not pending"));
  CHECK_THROWS_WITH(loop.correct(wells[0], 1, 2), mentions("no such result"));
  CHECK_THROWS_WITH(loop.transfer_from({}), mentions("no results"));
  CHECK_THROWS_WITH(loop.ask(0), mentions("at least 1"));
  CHECK_THROWS_WITH(loop.ask(4, {.limits = {{{"heat", 1}}}}), mentions("no factor 'heat'"));
  CHECK_THROWS_WITH(loop.ask(4, {.limits = {{{"factor0", 0}}}}), mentions("max_levels of 'factor0'"));
  CHECK_THROWS_WITH(loop.add_level("factor0", "new", std::vector{1.0F}), mentions("needs 2 descriptors"));
  CHECK_THROWS_WITH(loop.retire("factor0", 12), mentions("no level 12"));
  CHECK_THROWS_WITH(atl::strategy(atl::forest{}, atl::ucb{-1}), mentions("beta"));
  CHECK_THROWS_WITH(atl::tree_growth({.trees_per_batch = 0}), mentions("trees_per_batch"));
  CHECK_THROWS_WITH(atl::combined_reweighting({.target_weight = NAN}), mentions("target_weight"));
  CHECK_THROWS_WITH(forest_campaign({.search = {.scan_budget = NAN}}), mentions("scan_budget"));

  CHECK((loop.pending() == wells.reactions));
  CHECK(loop.results().size() == 20);
  const auto after = loop.preview(8);
  CHECK(after.number == before.number);
  CHECK((after.reactions == before.reactions));
}

TEST_CASE("the picks depend on the results, not on how they were told or on the threads") {
  const auto check = [](auto tidy) {
    tidy.transfer_from(lab().sample(50, 20, 9));
    const auto first = tidy.ask(4);
    const auto second = tidy.ask(4);
    const auto by_hand = lab().run(tidy.remaining().sample(3, 1));
    auto untidy = tidy;
    tidy.tell(lab().run(first), first.number);
    tidy.tell(lab().run(second), second.number);
    tidy.tell(by_hand);

    untidy.tell(by_hand.select(std::vector<std::size_t>{2, 0}));
    untidy.tell(lab().run(second.part({3, 1, 0, 2})));
    untidy.tell(first.part({1}), {-5});
    CHECK(untidy.preview(1).size() == 1);  // a model is fitted on the way
    untidy.tell(lab().run(first.part({3, 2, 0})));
    untidy.correct(first[1], -5, lab().yield(first[1]));
    untidy.tell(by_hand.select(std::vector<std::size_t>{1}));

    CHECK(untidy.pending().empty());
    CHECK((tidy.ask(24, {.run = {1}}).reactions == untidy.ask(24, {.run = {2}}).reactions));
    CHECK((tidy.model()->trees() == untidy.model()->trees()));
  };
  check(forest_campaign());
  check(atl::campaign(lab().space(), atl::shim::growth()));
}

TEST_CASE("a long call reports progress, and cancelling it changes nothing") {
  const simulated::chemistry truth({40, 30, 24, 12}, atl::encoding::descriptors, 2);
  auto loop = forest_campaign({}, truth.space());
  loop.tell(truth.sample(500));
  const auto stage = GENERATE(as<std::string>(), "trees", "scan");
  std::stop_source source;
  const auto stop_at_stage = [&](const atl::progress& now) {
    CHECK(now.done <= now.total);
    if (now.stage == stage) source.request_stop();
  };
  CHECK_THROWS_AS(loop.ask(8, {.run = {2, source.get_token(), stop_at_stage}}), atl::cancelled);
  CHECK(loop.pending().empty());
  auto fresh = forest_campaign({}, truth.space());
  fresh.tell(truth.sample(500));
  CHECK((loop.ask(8).reactions == fresh.ask(8).reactions));
}

TEST_CASE("levels can be added and retired after fitting") {
  auto loop = forest_campaign();
  const auto known = lab().sample(200);
  loop.tell(known);
  const auto before = loop.predict(known.reactions());
  const atl::level favourite = loop.preview(1)[0][1];
  const atl::level added = loop.add_level("factor0", "new", std::vector{-9.0F, 9.0F});
  loop.retire("factor1", favourite);
  CHECK((loop.predict(known.reactions()) == before));
  const auto wells = loop.ask(24);
  CHECK(distinct_wells(wells) == 24);
  CHECK(wells_by_level(wells, 0).contains(added));
  CHECK_FALSE(wells_by_level(wells, 1).contains(favourite));
  loop.offer("factor1", favourite);
  CHECK(wells_by_level(loop.ask(24), 1).contains(favourite));
}

TEST_CASE("a correction goes to the earliest plate, or the one named, whatever the order of telling") {
  const atl::reaction_list control{{0, 0, 0, 0}};
  auto loop = forest_campaign();
  for (const atl::batch_number plate : {3U, 1U, 2U}) loop.tell(atl::plate{plate, control}, {0.0});
  loop.correct(control[0], 0, 10);
  loop.correct(control[0], 0, 30, 3);
  CHECK(loop.results().canonical().outcomes() == std::vector{10.0, 0.0, 30.0});
}

TEST_CASE("exhaustive picks what top_k picks, and never searches") {
  const auto picks = [](auto batches, double budget) {
    atl::campaign loop(lab().space(), atl::strategy{atl::forest({.trees = 20}), atl::ucb{}, batches},
                       {.search = {.scan_budget = budget, .proof_budget = 0}});
    loop.tell(lab().sample(30));
    CHECK(loop.best(5).proven);
    return loop.ask(24);
  };
  const auto wells = picks(atl::exhaustive{}, 0);
  CHECK(wells.proven);
  CHECK((wells.reactions == picks(atl::top_k{}, 1).reactions));
}

TEST_CASE("the update rules are those of Shim et al.") {
  const auto source =
      lab().sample(80).transformed([](atl::result& each) { each.outcome = each.outcome > 20; });
  const auto after_two_batches = [&](const auto& plan) {
    atl::campaign loop(lab().space(), plan);
    loop.transfer_from(source);
    const auto start = loop.model()->trees();
    CHECK(start.size() == 5);
    loop.tell(loop.ask(3), {0, 0, 0});
    loop.tell(loop.ask(3), {1, 1, 1});
    return std::pair(start, loop.model()->trees());
  };

  SECTION("passive transfer never updates") {
    const auto [start, end] = after_two_batches(atl::shim::passive());
    CHECK((start == end));
  }
  SECTION("tree growth keeps its trees, and a batch of one class adds constants of that class") {
    const auto [start, end] = after_two_batches(atl::shim::growth());
    REQUIRE(end.size() == 11);
    for (std::size_t t = 0; t < 5; ++t) CHECK(same_tree(start[t], end[t]));
    for (std::size_t t = 5; t < 11; ++t) CHECK(same_tree(end[t], {{}, std::vector{t < 8 ? 0.0 : 1.0}}));
  }
  SECTION("without a source, batches are pooled until both classes are seen") {
    atl::campaign loop(lab().space(), atl::shim::growth());
    loop.tell(loop.ask(3), {0, 0, 0});
    loop.tell(loop.ask(3), {1, 1, 1});
    const auto pooled = loop.model()->trees();
    CHECK(pooled.size() == 6);
    CHECK_FALSE(pooled.nodes.empty());
    loop.tell(loop.ask(3), {1, 1, 1});
    CHECK(loop.model()->trees().size() == 9);
    CHECK((loop.model()->trees().nodes == pooled.nodes));
  }
  SECTION("reweighting grows by three trees a batch and counts a new result five times") {
    CHECK(after_two_batches(atl::shim::reweighting()).second.size() == 11);
    atl::campaign loop(lab().space(), atl::strategy{atl::stump_ensemble({.bootstrap = false}), atl::greedy{},
                                                    atl::combined_reweighting{}});
    const atl::reaction_list row{{0, 0, 0, 0}};
    loop.transfer_from({row, std::vector{0.0}});
    loop.tell(row, {1});
    CHECK(loop.predict(row)[0].mean == Approx(5.0 / 6));
  }
}

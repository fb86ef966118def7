// Plate limits, shares and the wells that new levels are owed.

#include "catch.hpp"
#include "forest_campaign.hpp"

using namespace fixture;

TEST_CASE("a plate keeps to its limits, shares and controls") {
  const auto seed = GENERATE(range(0U, 8U));
  auto loop = forest_campaign({.seed = seed});
  if (seed > 0) loop.tell(lab().sample(std::size_t{6} * seed, 5, seed));
  loop.exclude({{{0, {0, 1, 2, 3, 4, 5}}, {3, {seed % 4}}}});
  const atl::reaction_list control{{7, 7, 5, 2}};
  const auto open = loop.remaining();
  const auto all_open = [&](const atl::plate& wells) {
    return std::all_of(wells.begin(), wells.end(), [&](atl::reaction_view row) { return open.admits(row); });
  };

  auto wells = loop.preview(47, {.limits = {{{"factor0", 3}, {"factor3", 1}}}, .fixed = control});
  CHECK(all_open(wells));
  wells.reactions.append(control);
  CHECK(distinct_wells(wells) == 48);
  CHECK(wells_by_level(wells, 0).size() <= 3);
  CHECK(wells_by_level(wells, 3).size() == 1);

  wells = loop.preview(48, {.limits = {{{"factor0", 4}}, "factor1"}});
  CHECK(all_open(wells));
  CHECK(distinct_wells(wells) == 48);
  CHECK(wells_by_level(wells, 0).size() <= 4);
  for (const auto& [value, count] : wells_by_level(wells, 1)) CHECK(count == 6);

  CHECK_THROWS_WITH(loop.ask(24, {.limits = {{{"factor0", 1}, {"factor1", 1}, {"factor3", 2}}}}),
                    mentions("leaves room for 12"));
  CHECK_THROWS_WITH(loop.ask(4, {.limits = {{{"factor3", 1}}}, .fixed = {{0, 0, 0, 0}, {0, 0, 0, 1}}}),
                    mentions("control wells alone use 2"));
  CHECK(loop.ask(3, {.fixed = control}).size() == 3);
  CHECK(loop.pending().size() == 4);
}

TEST_CASE("limits and bans together starve no level of per") {
  auto loop = forest_campaign();
  const auto good = [](atl::reaction_view row) { return row[3] == 0 ? 0.0 : 50.0; };
  loop.exclude({{{1, {0}}, {3, {1, 2, 3}}}});
  for (int plate = 0; plate < 10; ++plate) {
    const auto wells = loop.ask(24, {.limits = {{{"factor3", 1}}, "factor1"}});
    std::vector<double> outcomes;
    for (const auto row : wells) outcomes.push_back(good(row));
    loop.tell(wells, outcomes);
  }
  const auto wells = wells_by_level(loop.results().reactions(), 1);
  CHECK(wells.at(0) * 5 >= wells.at(1) * 2);
}

TEST_CASE("a level of per with no candidates holds no place on the plate") {
  auto loop = forest_campaign();
  loop.exclude({{{3, {0}}}});
  for (int plate = 0; plate < 3; ++plate) {
    const auto wells = wells_by_level(loop.ask(24, {.limits = {{{"factor3", 2}}, "factor3"}}), 3);
    CHECK(wells.size() == 2);
    CHECK(wells.begin()->second == 12);
  }
}

TEST_CASE("a level added to per goes before the others that are untried") {
  const atl::space many = simulated::chemistry({96, 4}, atl::encoding::one_hot, 0).space();
  atl::campaign loop(many, atl::strategy{atl::forest{}, atl::ucb{}}, {.seed = GENERATE(range(0U, 4U))});
  const atl::ask_options shared{.limits = {.per = "factor0"}};
  loop.ask(24, shared);
  const atl::level added = loop.add_level("factor0", "new");
  CHECK(wells_by_level(loop.ask(24, shared), 0).contains(added));
}

TEST_CASE("a plate tries the levels that no well has had") {
  auto loop = forest_campaign();
  loop.tell(lab().sample(3));
  auto wells = loop.ask(24).reactions;
  wells.append(loop.results().reactions());
  for (std::size_t f = 0; f < 4; ++f) CHECK(wells_by_level(wells, f).size() == loop.space()[f].size());
}

TEST_CASE("several limits keep levels that are wanted together") {
  // The wanted wells have (0, 1), (0, 2), (1, 0) or (2, 0), so 0 leads the vote on both factors.
  const atl::space where = simulated::chemistry({3, 3, 12}, atl::encoding::one_hot, 0).space();
  const auto is_wanted = [](atl::reaction_view row) { return (row[0] == 0) != (row[1] == 0); };
  atl::campaign loop(where, atl::strategy{atl::forest{}, atl::ucb{}}, {.seed = GENERATE(range(0U, 4U))});
  const auto tried = loop.remaining().restricted(2, {0, 1, 2, 3, 4, 5}).all();
  std::vector<double> outcomes;
  for (const auto row : tried) outcomes.push_back(is_wanted(row) ? 90 : 0);
  loop.tell(tried, outcomes);
  const auto wells = loop.preview(6, {.limits = {.max_levels = {{"factor0", 1}, {"factor1", 1}}}});
  CHECK(std::ranges::all_of(wells, is_wanted));
}

TEST_CASE("a grid has one level to a row and one to a column") {
  const auto seed = GENERATE(range(0U, 4U));
  const std::size_t count = GENERATE(24U, 45U);
  auto loop = forest_campaign({.seed = seed});
  if (seed > 0) loop.tell(lab().sample(std::size_t{20} * seed, 5, seed));
  loop.exclude({{{0, {0, 1, 2}}, {1, {seed}}}});
  const atl::plate_limits limits{.max_levels = {{"factor0", 3}},
                                 .grid = {{"factor0"}, {"factor1", "factor3"}}};
  const auto wells = loop.preview(count, {.limits = limits});
  REQUIRE(distinct_wells(wells) == count);
  CHECK(limits.allow(loop.space(), wells));
  const auto places = atl::arrange(loop.space(), wells, limits.grid, count);
  for (std::size_t i = 0; i < count; ++i) {
    CHECK(loop.remaining().admits(wells[i]));
    CHECK(places[i].row < 4);
    CHECK(places[i].column < (count == 24 ? 6U : 12U));
    for (std::size_t j = 0; j < i; ++j) {
      if (places[i].row == places[j].row)
        REQUIRE((wells[i][0] == wells[j][0] && places[i].column != places[j].column));
      if (places[i].column == places[j].column)
        REQUIRE((wells[i][1] == wells[j][1] && wells[i][3] == wells[j][3]));
    }
  }
  CHECK_THROWS_WITH(atl::arrange(loop.space(), loop.remaining().sample(24, 1), limits.grid, 24),
                    mentions("do not fit"));
}

TEST_CASE("a grid goes where the model points, and per shares its lines or its wells") {
  auto loop = forest_campaign();
  const auto tried = loop.remaining().sample(150, 1);
  std::vector<double> outcomes;
  for (const auto row : tried) outcomes.push_back(row[0] == 2 ? 90 : 0);
  loop.tell(tried, outcomes);
  const atl::plate_grid grid{{"factor0"}, {"factor3"}};
  CHECK(wells_by_level(loop.preview(24, {.limits = {.grid = grid}}), 0).at(2) == 24);
  for (const auto* per : {"factor1", "factor3"}) {
    const auto shares =
        wells_by_level(loop.preview(96, {.limits = {.per = per, .grid = grid}}), loop.space().index_of(per));
    for (const auto& [value, count] : shares)
      CHECK(count == 96 / loop.space()[loop.space().index_of(per)].size());
  }
}

namespace {

struct budget_meter {
  double* seconds;

  template <class Model, class Acquisition>
  [[nodiscard]] atl::selection select(const Model& fitted, const Acquisition& scorer,
                                      const atl::batch_request& request) const {
    *seconds += request.search.scan_budget + request.search.proof_budget;
    return atl::top_k().select(fitted, scorer, request);
  }
};

}  // namespace

TEST_CASE("the levels of per share one search budget") {
  double seconds = 0;
  atl::campaign loop(lab().space(),
                     atl::strategy{atl::forest({.trees = 20}), atl::ucb{}, budget_meter{&seconds}},
                     {.search = {.scan_budget = 1, .proof_budget = 2}});
  loop.tell(lab().run(loop.remaining().sample(30, 1)));
  const auto wells = loop.ask(12, {.limits = {.per = "factor0"}});
  CHECK(wells_by_level(wells.reactions, 0).size() == 12);
  CHECK(seconds == Approx(3));
}

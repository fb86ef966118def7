#include <atl/acquisition/simple.hpp>
#include <atl/batch/top_k.hpp>
#include <atl/learner/forest.hpp>
#include <atl/space/matrix_space.hpp>

#include <set>

#include "catch.hpp"
#include "simulated.hpp"

namespace {

std::vector<atl::factor> plain_factors(const std::vector<std::size_t>& sizes) {
  return simulated::chemistry(sizes, atl::encoding::one_hot, 0).factors();
}

void ban_at_random(atl::space& where, std::size_t rules, atl::random_engine& random) {
  for (; rules > 0; --rules) {
    atl::exclusion rule;
    while (rule.conditions.size() < 2 + rules % 2) {
      const std::size_t f = random.below(where.width());
      if (where[f].size() == 1 && rule.conditions.size() < 2) continue;
      const auto any_level = [&] { return static_cast<atl::level>(random.below(where[f].size())); };
      rule.conditions.push_back({f, {any_level(), any_level()}});
    }
    where.exclude(rule);
  }
}

bool distinct_candidates(const atl::reaction_list& rows, const atl::pool& candidates) {
  std::set<atl::reaction> seen;
  return std::all_of(rows.begin(), rows.end(), [&](atl::reaction_view row) {
    return candidates.admits(row) && seen.emplace(row.begin(), row.end()).second;
  });
}

template <class Acquisition>
std::vector<double> scores_of(const atl::forest_model& model, const Acquisition& scorer,
                              const atl::space& where, const atl::reaction_list& rows) {
  std::vector<double> scores;
  for (const auto& each : atl::predict(model, where, rows)) scores.push_back(scorer(each.mean, each.sd));
  return scores;
}

}  // namespace

TEST_CASE("a pool counts, lists and samples what a plain filter of the product leaves") {
  const auto seed = GENERATE(range(0U, 20U));
  atl::random_engine random(seed);
  atl::product_space where(plain_factors({5, 1, 4, 6, 3}));
  const auto product = atl::pool(where).all();
  REQUIRE(product.size() == 360);
  auto taken = atl::pool(where).sample(40, seed);
  taken.append(atl::reaction_list(taken.view().slice(0, 5)));
  ban_at_random(where, seed % 7, random);
  where.retire("factor3", 2);

  atl::reaction_list expected;
  for (const auto row : product) {
    const bool banned =
        std::ranges::any_of(where.exclusions(), [&](const auto& rule) { return rule.bans(row); });
    if (row[3] != 2 && !banned && !taken.sorted().contains_sorted(row)) expected.push_back(row);
  }
  const atl::pool candidates(where, taken);
  CHECK(candidates.count() == expected.size());
  CHECK(candidates.count_up_to(10) == std::min<std::size_t>(10, expected.size()));
  CHECK((candidates.all() == expected));
  CHECK((candidates.sample(1000, seed).sorted() == expected));
  CHECK(distinct_candidates(candidates.sample(30, seed), candidates));
  CHECK(candidates.sample(30, seed).size() == std::min<std::size_t>(30, expected.size()));
}

TEST_CASE("a dead end in the last factor is found once, not under each of 1e12 prefixes") {
  atl::product_space where(plain_factors(std::vector<std::size_t>(7, 100)));
  for (atl::level value = 0; value < 2; ++value) {
    for (std::size_t f = 0; f < 6; f += 2) where.exclude({{{f, {value}}, {f + 1, {value}}}});
  }
  where.exclude({{"factor6", "level0"}});
  CHECK(atl::pool(where).restricted(6, {0}).count_up_to(1) == 0);
  CHECK(atl::pool(where).restricted(6, {0, 1}).count_up_to(5) == 5);
}

TEST_CASE("a product of 1e12 is counted, sampled and constrained without being built") {
  atl::product_space where(plain_factors({100, 100, 100, 100, 100, 100}));
  CHECK(atl::pool(where).count() == 1'000'000'000'000);
  where.exclude({{"factor0", "level0"}, {"factor5", "level1"}});
  where.exclude({{"factor5", "level1"}, {"factor2", "level7"}});
  CHECK(atl::pool(where).count() == 1'000'000'000'000 - 2 * 100'000'000ULL + 1'000'000);
  const auto drawn = atl::pool(where).sample(5000, 1);
  CHECK(drawn.size() == 5000);
  CHECK(distinct_candidates(drawn, atl::pool(where)));
  CHECK(static_cast<double>(std::ranges::count_if(
            drawn.view().column(3), [](atl::level l) { return l < 50; })) == Approx(2500).margin(150));

  SECTION("even when almost all of it is banned") {
    std::vector<atl::level> most(99);
    std::iota(most.begin(), most.end(), 1U);
    for (std::size_t f = 1; f < 6; ++f) where.exclude({{{f, most}}});
    CHECK(atl::pool(where).count() == 100);
    CHECK(atl::pool(where).sample(96, 1).size() == 96);
    CHECK(distinct_candidates(atl::pool(where).sample(96, 1), atl::pool(where)));
  }
}

TEST_CASE("past its budget, the size of a pool is a close estimate") {
  atl::random_engine random(GENERATE(range(0U, 3U)));
  atl::product_space where(plain_factors({20, 15, 12, 10, 10}));
  ban_at_random(where, 120, random);
  const atl::pool candidates(where);
  const std::size_t listed = candidates.all().size();
  CHECK(candidates.size().exact);
  CHECK(candidates.size().count == listed);
  const auto rough = candidates.size(200'000);
  CHECK_FALSE(rough.exact);
  CHECK(static_cast<double>(rough.count) == Approx(static_cast<double>(listed)).epsilon(0.2));

  const auto few = candidates.restricted(0, {0}).restricted(1, {0, 1}).restricted(2, {0, 1, 2});
  CHECK(few.size(0).exact);
  CHECK(few.size(0).count == few.all().size());
}

TEST_CASE("a space refuses what it cannot hold") {
  CHECK_THROWS_WITH(atl::product_space(plain_factors(std::vector<std::size_t>(10, 100))),
                    mentions("overflows"));
  CHECK_THROWS_WITH(atl::factor::one_hot("base", {}), mentions("'base' has no levels"));
  CHECK_THROWS_WITH(atl::factor::one_hot("base", {"a", "a"}), mentions("'a' twice"));
  CHECK_THROWS_WITH(atl::factor::descriptors("base", {"a", "b"}, {"pKa"}, {1, NAN}),
                    mentions("level 'b', column 'pKa'"));
  CHECK_THROWS_WITH(atl::factor::descriptors("base", {"a"}, {"x", "y"}, {1, 2, 3}),
                    mentions("multiple of 2"));
  CHECK_THROWS_WITH(atl::factor::fingerprints("base", {"a"}, 3, {8}), mentions("past its width"));
  CHECK_THROWS_WITH(atl::matrix_space(Eigen::Matrix2d{{1, 2}, {HUGE_VAL, 4}}), mentions("row 1, column '0'"));
  CHECK_THROWS_WITH(atl::listed_space(plain_factors({2, 2}), atl::reaction_list{{0, 2}}),
                    mentions("no level 2"));
}

TEST_CASE("a listed reaction may be run as often as it is listed") {
  const atl::listed_space where(plain_factors({2, 2}), atl::reaction_list{{1, 1}, {0, 1}, {1, 1}});
  CHECK((atl::pool(where, atl::reaction_list{{1, 1}}).all() == atl::reaction_list{{0, 1}, {1, 1}}));
  CHECK((atl::pool(where, atl::reaction_list{{1, 1}, {1, 1}}).all() == atl::reaction_list{{0, 1}}));
}

TEST_CASE("the scan and branch and bound find the highest scores") {
  const auto seed = GENERATE(range(0U, 12U));
  const auto kind =
      std::array{atl::encoding::descriptors, atl::encoding::one_hot, atl::encoding::fingerprints}[seed % 3];
  const simulated::chemistry truth({seed % 2 == 0 ? 70U : 9U, 6, 1, 7, 5}, kind, 40, seed);
  auto where = truth.space();
  const auto data = truth.sample(200, 10, seed);
  const auto model =
      atl::forest({.trees = 12, .max_depth = seed % 4 == 3 ? 1 : atl::unlimited}).fit(where, data, {seed});
  atl::random_engine random(seed);
  ban_at_random(where, 4, random);
  where.retire("factor1", 3);
  // The best by mean are taken too, so that the bounds point at reactions that may not be picked.
  auto taken = data.reactions();
  taken.append(
      atl::top_k().select(model, atl::greedy{}, {.candidates = atl::pool(where), .count = 10}).reactions);
  const atl::pool candidates(where, taken);

  const auto check = [&](const auto& scorer) {
    auto expected = scores_of(model, scorer, where, candidates.all());
    std::ranges::sort(expected, std::greater{});
    expected.resize(30);
    atl::batch_request request{.candidates = candidates, .count = 30, .seed = seed};
    atl::leaderboard from_nothing(30, seed);
    CHECK(atl::prove_best(model, scorer, request, from_nothing, 30));
    atl::leaderboard from_sample(30, seed);
    const auto sample = candidates.sample(1500, seed);
    const auto scores = scores_of(model, scorer, where, sample);
    for (std::size_t i = 0; i < sample.size(); ++i)
      from_sample.offer(scores[i], sample[i], [](atl::reaction_view) { return true; });
    CHECK(atl::prove_best(model, scorer, request, from_sample, 30));
    const auto scanned = atl::top_k().select(model, scorer, request);
    request.search.scan_budget = 0;
    const auto searched = atl::top_k().select(model, scorer, request);
    CHECK(searched.proven);
    for (const auto& rows :
         {from_nothing.reactions(), from_sample.reactions(), scanned.reactions, searched.reactions}) {
      CHECK(distinct_candidates(rows, candidates));
      CHECK(scores_of(model, scorer, where, rows) == expected);
    }
  };
  check(atl::ucb{.beta = 0});
  check(atl::ucb{.beta = 2});
  check(atl::variance{});
}

TEST_CASE("a search of a huge product keeps to its budget and says what it proved") {
  const simulated::chemistry truth({50, 50, 40, 40, 30, 10, 5}, atl::encoding::descriptors, 4);
  const auto where = truth.space();
  const auto data = truth.sample(300, 5);
  const auto model = atl::forest({.trees = 20}).fit(where, data, {});
  const atl::pool candidates(where, data.reactions());
  const auto pick = [&](const atl::forest_model& fitted, const auto& scorer, double budget,
                        unsigned threads) {
    auto picked = atl::top_k().select(
        fitted, scorer,
        {.candidates = candidates, .count = 96, .search = {.proof_budget = budget}, .run = {threads}});
    CHECK(picked.reactions.size() == 96);
    CHECK(distinct_candidates(picked.reactions, candidates));
    return picked;
  };

  const auto exact = pick(model, atl::greedy{}, 30, 1);
  CHECK(exact.proven);
  CHECK((exact.reactions == pick(model, atl::greedy{}, 30, 2).reactions));
  CHECK_FALSE(pick(model, atl::greedy{}, 0, 1).proven);
  // Bounds are cut short only where the sd is not wanted, so this takes the other path to the same scores.
  const auto uncut = pick(model, atl::ucb{.beta = 1e-30}, 30, 1);
  CHECK(uncut.proven);
  CHECK(scores_of(model, atl::greedy{}, where, uncut.reactions) ==
        scores_of(model, atl::greedy{}, where, exact.reactions));
  const auto loose = pick(model, atl::variance{}, 0.02, 1);
  CHECK_FALSE(loose.proven);
  CHECK((loose.reactions == pick(model, atl::variance{}, 0.02, 2).reactions));
  const auto flat = data.transformed([](atl::result& each) { each.outcome = 0; });
  CHECK(pick(atl::forest().fit(where, flat, {}), atl::variance{}, 0.02, 1).proven);
}

TEST_CASE("the shards of a scan merge into the whole") {
  const simulated::chemistry truth({30, 20, 12, 10}, atl::encoding::descriptors, 3);
  const auto where = truth.space();
  const auto model = atl::forest({.trees = 5, .max_depth = 3}).fit(where, truth.sample(100), {});
  const atl::pool candidates(where);
  const atl::batch_request request{.candidates = candidates, .count = 50};
  atl::leaderboard merged(50, 0);
  for (std::size_t i = 0; i < 3; ++i) merged.merge(atl::scan_best(model, atl::greedy{}, request, {i, 3}));
  CHECK((merged.reactions() == atl::scan_best(model, atl::greedy{}, request).reactions()));
}

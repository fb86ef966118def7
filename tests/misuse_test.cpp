// Calls that look harmless, and must not give a wrong answer in silence.

#include <atl/campaign.hpp>

#include <atomic>

#include "catch.hpp"
#include "forest_campaign.hpp"

namespace {

// Predicts the mean outcome whatever its seed, and notes the largest block that it is asked about.
struct averager {
  std::atomic<std::size_t>* largest_block;
  double mean = 0;

  [[nodiscard]] averager fit(const atl::space&, const atl::observations& data,
                             const atl::fit_context&) const {
    const auto outcomes = data.outcomes();
    return {largest_block,
            std::accumulate(outcomes.begin(), outcomes.end(), 0.0) / static_cast<double>(data.size())};
  }
  [[nodiscard]] auto prepare(const atl::scan_plan&) const {
    return [this](atl::reaction_span rows, atl::estimates out) {
      *largest_block = std::max<std::size_t>(*largest_block, rows.size());
      for (std::size_t row = 0; row < rows.size(); ++row) out.set(row, {mean});
    };
  }
};

atl::factor counting_to(const std::string& name, std::size_t size) {
  std::vector<double> values(size);
  std::iota(values.begin(), values.end(), 0.0);
  return atl::factor::numeric(name, values);
}

static_assert(!atl::composable<atl::ucb, atl::ucb> && !atl::composable<atl::ucb, atl::greedy>);

}  // namespace

TEST_CASE("what a temporary gives outlives it") {
  auto loop = fixture::forest_campaign();
  const atl::plate expected = loop.preview(3);
  const auto first = loop.preview(3)[0];
  STATIC_REQUIRE(std::same_as<decltype(first), const atl::reaction>);
  CHECK(atl::same_reaction(first, expected[0]));
  atl::reaction_list seen;
  for (const auto row : loop.preview(3).reactions.view()) seen.push_back(row);
  CHECK(seen == expected.reactions);

  const atl::pool whole = atl::pool(fixture::lab().space()).restricted(0, {1});
  const atl::pool left = fixture::forest_campaign().remaining();
  CHECK(whole.space()[3].name() == "factor3");
  CHECK(whole.count() * 12 == left.count());
}

TEST_CASE("best takes a pool of the campaign's own space, before or after it grew, and no other") {
  auto loop = fixture::forest_campaign();
  const atl::level added = loop.add_level("factor0", "new", std::vector<float>{0, 0});
  loop.tell({{added, 0, 0, 0}, {1, 1, 1, 1}}, {3.0, 4.0});
  CHECK(loop.best(2, atl::pool(fixture::lab().space())).reactions.size() == 2);
  const simulated::chemistry other({12, 8, 6, 4}, atl::encoding::descriptors, 2, 99);
  CHECK_THROWS_WITH(loop.best(2, atl::pool(other.space())), mentions("another space"));
  CHECK_THROWS_WITH(loop.best(2, atl::pool(atl::product_space{counting_to("x", 3)})), mentions("1 factors"));
}

TEST_CASE("a learner that ignores its seed gets a real sd, small blocks, and no blame for banned rows") {
  std::atomic<std::size_t> largest_block = 0;
  atl::product_space where{counting_to("x", GENERATE(3000U, 4000U))};
  where.exclude({{"x", "7"}});
  const auto undefined_at_7 = [](double mean, double, const atl::acquisition_context&,
                                 atl::reaction_view row) { return row[0] == 7 ? NAN : mean; };
  atl::campaign loop(where, atl::strategy{averager{&largest_block}, undefined_at_7, atl::exhaustive{}});
  loop.tell(loop.ask(9), {1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0});
  const auto next = loop.ask(1, {.run = {.threads = 1}});
  CHECK(largest_block <= 2048);
  CHECK(loop.predict(next)[0].sd == Approx(std::sqrt(60.0 / 81)).epsilon(0.5));
}

#include <atl/campaign.hpp>
#include <atl/learner.hpp>
#include <atl/study/combinations.hpp>
#include <atl/study/metrics.hpp>
#include <atl/uncertainty.hpp>
#include <atl/update.hpp>

#include <boost/core/demangle.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/length.hpp>

#include <set>

#include "catch.hpp"
#include "simulated.hpp"

using namespace atl;
namespace hana = boost::hana;

namespace {

const simulated::chemistry& shared_chemistry() {
  static const simulated::chemistry truth({6, 5, 4}, encoding::descriptors, 3);
  return truth;
}

struct played_campaign {
  reaction_list picks;
  std::vector<prediction> predicted;
};

template <class Strategy>
played_campaign play_three_plates(const Strategy& plan) {
  const auto& truth = shared_chemistry();
  campaign loop(truth.space(), plan, {.seed = 1});
  loop.transfer_from(truth.sample(40, 5));
  played_campaign played;
  for (int round = 0; round < 3; ++round) {
    const plate wells = loop.ask(6);
    loop.tell(truth.run(wells), wells.number);
    played.picks.append(wells);
  }
  played.predicted = loop.predict(pool(loop.space()).all());
  return played;
}

void check_played(const std::string& name, const played_campaign& played) {
  INFO(name);
  std::set<reaction> distinct;
  for (const auto row : played.picks) distinct.emplace(row.begin(), row.end());
  CHECK(distinct.size() == 18);
  CHECK(correlation(means_of(played.predicted), shared_chemistry().screen().rows.outcomes()) > 0.5);
  CHECK(std::ranges::all_of(played.predicted,
                            [](const prediction& p) { return p.uncertainty >= p.sd - 1e-12; }));
  CHECK(std::ranges::any_of(played.predicted, [](const prediction& p) { return p.sd > 0; }));
}

}  // namespace

TEST_CASE("30 of the 54 combinations of policies make sense, and each runs a campaign") {
  const auto strategies = combinations(
      hana::make_tuple(forest({.trees = 5}), stump_ensemble({.trees = 10}),
                       mlp({.layers = {16}, .learning_rate = 0.02, .epochs = 60, .validation = 0})),
      hana::make_tuple(tree_variance{}, ensemble({.members = 3}), mc_dropout({.masks = 10})),
      hana::make_tuple(greedy{}, variance{}, ucb{}), hana::make_tuple(combined_reweighting{}, tree_growth{}));
  STATIC_REQUIRE(decltype(hana::length(strategies))::value == 30);
  hana::for_each(strategies, [](const auto& plan) {
    check_played(boost::core::demangle(typeid(plan).name()), play_three_plates(plan));
  });
}

#include "catch.hpp"
#include "mixed_screen.hpp"

#include <atl/ready.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace {

// Drives two campaigns through the same random steps. One runs on one thread and is never saved; the other
// runs on two, gets each plate's results in reverse, and is saved and loaded. Plain sets say what they may
// pick.
template <class Strategy>
class random_walk {
 public:
  random_walk(const Strategy& plan, std::uint64_t seed)
      : random_(seed),
        plain_(first_space(seed), plan,
               {.seed = seed, .minimize = seed % 3 == 1 && !atl::class_model<typename Strategy::model_type>}),
        twin_(plain_),
        candidates_(as_set(plain_.remaining().all())) {
    if (seed % 2 == 1) both([](auto& loop) { loop.transfer_from(mixed::earlier_screen(loop.space())); });
  }

  void step() {
    const std::size_t choice = random_.below(12);
    if (choice < 3 || (choice < 8 && open_.empty())) {
      ask();
    } else if (choice < 8) {
      settle(choice < 7);
    } else if (choice == 8) {
      change_levels();
    } else if (choice == 9) {
      tell_badly();
    } else {
      reload();
    }
    REQUIRE(as_set(twin_.pending()) == pending_);
    REQUIRE(as_set(twin_.results().reactions()) == run_);
    REQUIRE(twin_.results().digest() == plain_.results().digest());
  }

 private:
  using reaction_set = std::multiset<atl::reaction>;

  static atl::space first_space(std::uint64_t seed) {
    atl::space all = atl::product_space(mixed::factors());
    if (seed % 4 < 2) return all;
    return atl::listed_space(mixed::factors(), atl::pool(all).sample(30, seed));  // few enough to run out
  }

  static reaction_set as_set(atl::reaction_span rows) {
    reaction_set found;
    for (const auto row : rows) found.emplace(row.begin(), row.end());
    return found;
  }

  template <class Change>
  void both(Change change) {
    change(plain_);
    change(twin_);
  }

  void ask() {
    reaction_set free = candidates_;
    std::erase_if(free, [&](const atl::reaction& row) {
      return run_.contains(row) || pending_.contains(row) || retired_.contains(row[1]);
    });
    const std::size_t count = 1 + random_.below(8);
    const atl::plate plate = plain_.ask(count, {.run = {.threads = 1}});
    REQUIRE(twin_.ask(count, {.run = {.threads = 2}}).reactions == plate.reactions);
    REQUIRE(plate.size() == std::min(count, free.size()));
    REQUIRE(std::ranges::includes(free, as_set(plate)));
    pending_.merge(as_set(plate));
    if (!plate.empty()) open_.push_back(plate);
  }

  // Tells or loses some wells of any open plate.
  void settle(bool told) {
    atl::plate& plate = open_[random_.below(open_.size())];
    std::vector<std::size_t> now, later;
    for (std::size_t well = 0; well < plate.size(); ++well)
      (well == 0 || random_.below(4) != 0 ? now : later).push_back(well);
    const atl::plate wells = plate.part(now);
    if (told) {
      plain_.tell(wells, mixed::yields(wells));
      std::ranges::reverse(now);
      for (const std::size_t well : now) twin_.tell(plate.part({well}), mixed::yields(plate.part({well})));
      run_.merge(as_set(wells));
    } else {
      both([&](auto& loop) { loop.lose(wells); });
    }
    for (const atl::reaction& row : as_set(wells)) pending_.erase(row);
    plate = plate.part(later);
    std::erase_if(open_, [](const atl::plate& each) { return each.empty(); });
  }

  void change_levels() {
    const std::size_t f = random_.below(3);
    const auto added = static_cast<atl::level>(plain_.space()[f].size());
    const std::string name = "new" + std::to_string(added);
    const std::uint64_t features = 1 + random_.below(255);
    both([&](auto& loop) {
      if (f == 0) loop.add_level("base", name);
      if (f == 1) loop.add_level("temperature", name, std::vector{static_cast<float>(features)});
      if (f == 2) loop.add_level("ligand", name, std::vector{features});
    });
    atl::reaction_list more;
    for (atl::reaction row : candidates_) {
      if (std::exchange(row[f], added) == 0) more.push_back(row);
    }
    if (plain_.space().listed() != nullptr) both([&](auto& loop) { loop.add_candidates(more); });
    candidates_.merge(as_set(more));

    const auto temperature = static_cast<atl::level>(random_.below(4));
    retired_.insert(temperature);
    both([&](auto& loop) { loop.retire("temperature", temperature); });
  }

  void tell_badly() {
    const std::string before = mixed::bytes_of(twin_, {.model = false});
    const atl::plate wells = open_.empty() ? atl::plate{1, {{0, 0, 0}}} : open_[0];
    std::vector<double> outcomes = mixed::yields(wells);
    outcomes.back() = std::nan("");
    REQUIRE_THROWS_AS(twin_.tell(wells, outcomes), atl::input_error);
    REQUIRE(mixed::bytes_of(twin_, {.model = false}) == before);
  }

  void reload() {
    const bool with_model = random_.below(3) != 0;
    twin_ = mixed::loaded(mixed::bytes_of(twin_, {.model = with_model}), twin_.strategy());
    REQUIRE(mixed::is_fitted(twin_) == (with_model && !twin_.records().results.empty()));
    const atl::reaction_list rows = atl::pool(plain_.space()).all();
    REQUIRE(twin_.predict(rows) == plain_.predict(rows));
  }

  atl::random_engine random_;
  atl::campaign<Strategy> plain_, twin_;
  reaction_set candidates_, pending_, run_;
  std::set<atl::level> retired_;
  std::vector<atl::plate> open_;
};

template <class Strategy>
void walk_randomly(const Strategy& plan, std::uint64_t seeds) {
  static_assert(atl::stores_model<Strategy>);
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    random_walk walk(plan, seed);
    for (int step = 0; step < 30; ++step) {
      CAPTURE(seed, step);
      walk.step();
    }
  }
}

}  // namespace

TEST_CASE("random steps through Shim's strategies", "[property]") {
  walk_randomly(atl::shim::passive(), 24);
  walk_randomly(atl::shim::reweighting(), 24);
  walk_randomly(atl::shim::growth(), 24);
}

TEST_CASE("random steps through Eyke's strategies", "[property]") {
  walk_randomly(atl::eyke::ensemble(atl::variance{}, {.members = 2}), 4);
  walk_randomly(atl::eyke::dropout(atl::variance{}, {.masks = 8}), 4);
}

TEST_CASE("random steps through the strategy for each goal", "[property]") {
  walk_randomly(atl::ready::hits(), 8);
  walk_randomly(atl::ready::best(), 8);
  walk_randomly(atl::ready::map(), 8);
}

TEST_CASE("random steps through the strategy for classes", "[property]") {
  walk_randomly(atl::ready::classes(), 4);  // each distinct yield is a class
}

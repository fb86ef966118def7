// Files of format 1 must keep loading, with their models.

#include "catch.hpp"
#include "mixed_screen.hpp"

#include <atl/ready.hpp>

#include <fstream>

namespace {

// Between them, these hold every kind of built-in model.
template <class Visit>
void for_each_fixture(Visit visit) {
  const std::string folder = ATL_SAVED_FORMAT_1 "/";
  const atl::mlp network({.layers = {16}});
  visit(folder + "growth", atl::shim::growth());
  visit(folder + "ensemble", atl::strategy{network, atl::ensemble({.members = 2}), atl::variance{}});
  visit(folder + "dropout", atl::strategy{network, atl::mc_dropout({.masks = 8}), atl::variance{}});
  visit(folder + "hits", atl::ready::hits());
  visit(folder + "map", atl::ready::map());
}

template <class Campaign>
std::vector<double> predictions_of(const Campaign& loop) {
  std::vector<double> values;
  for (const atl::prediction& each : loop.predict(atl::reaction_list{{0, 0, 0}, {1, 2, 4}, {3, 3, 1}}))
    values.insert(values.end(), {each.mean, each.sd, each.uncertainty});
  return values;
}

}  // namespace

TEST_CASE("files of format 1 give the predictions that they gave when saved", "[save]") {
  for_each_fixture([](const std::string& name, const auto& plan) {
    CAPTURE(name);
    const auto loop = atl::load(name + ".atl", plan);
    CHECK(mixed::is_fitted(loop));
    CHECK(loop.options().seed == 11);
    CHECK(loop.results().outcomes() == mixed::yields(loop.results().reactions()));
    CHECK(loop.results().size() == 12);
    CHECK(loop.pending().size() == 2);
    CHECK(loop.remaining().count() == 4 * 4 * 4 - 4 - 12 - 2);
    std::ifstream expected(name + ".txt");
    for (const double found : predictions_of(loop)) {
      double value = 0;
      REQUIRE(expected >> value);
      CHECK(found == Approx(value).margin(0.01));  // builds differ in the rounding of floats
    }
  });
}

// Runs only when named. It serves a new format, or a change to one that was never released.
TEST_CASE("write-fixtures", "[.]") {
  for_each_fixture([](const std::string& name, const auto& plan) {
    const auto loop = mixed::under_way(plan);
    atl::save(loop, name + ".atl");
    std::ofstream expected(name + ".txt");
    for (const double value : predictions_of(loop)) REQUIRE(expected << value << '\n');
  });
}

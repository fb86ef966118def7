#include "catch.hpp"
#include "mixed_screen.hpp"

#include <atl/ready.hpp>

#include <filesystem>
#include <fstream>
#include <functional>

namespace {

const atl::strategy saved_forest{atl::forest{{.trees = 8}}, atl::ucb{}};

// A learner that the archive cannot look into.
struct opaque_learner {
  std::function<double(double)> reshape;

  [[nodiscard]] atl::forest_model fit(const atl::space& where, const atl::observations& data,
                                      const atl::fit_context& context) const {
    const auto reshaped = data.transformed([&](atl::result& each) { each.outcome = reshape(each.outcome); });
    return atl::forest({.trees = 2}).fit(where, reshaped, context);
  }
};

struct save_folder {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("atl-save-" + std::to_string(::getpid()));

  save_folder() { std::filesystem::create_directories(path); }
  ~save_folder() { std::filesystem::remove_all(path); }
};

}  // namespace

TEST_CASE("a loaded campaign has the same records, model and next picks", "[save]") {
  auto original = mixed::under_way(saved_forest);
  const std::string bytes = mixed::bytes_of(original);
  auto copy = mixed::loaded(bytes, saved_forest);
  CHECK(mixed::is_fitted(copy));
  CHECK(copy.model()->trees() == original.model()->trees());
  CHECK(copy.remaining().all() == original.remaining().all());
  CHECK(copy.space()[0].level_name(3) == "DBU");
  CHECK(mixed::bytes_of(copy) == bytes);
  const atl::plate next = copy.ask(24);
  CHECK(next.number == 4);
  CHECK(next.reactions == original.ask(24).reactions);
}

TEST_CASE("the stored model serves only the strategy that made it", "[save]") {
  const auto original = mixed::under_way(saved_forest);
  const std::string bytes = mixed::bytes_of(original);
  const auto larger = mixed::loaded(bytes, atl::strategy{atl::forest{{.trees = 9}}, atl::ucb{}});
  CHECK_FALSE(mixed::is_fitted(larger));
  CHECK(larger.model()->trees().size() == 9);
  CHECK_FALSE(mixed::is_fitted(mixed::loaded(bytes, atl::shim::growth())));
  CHECK_FALSE(mixed::is_fitted(mixed::loaded(bytes, saved_forest, {.model = false})));
  CHECK(
      mixed::is_fitted(mixed::loaded(bytes, atl::strategy{atl::forest{{.trees = 8}}, atl::ucb{.beta = 2}})));
}

TEST_CASE("a model that cannot be stored is fitted again", "[save]") {
  const atl::strategy plan{opaque_learner{[](double y) { return y * y; }}};
  STATIC_REQUIRE(!atl::stores_model<std::remove_const_t<decltype(plan)>>);
  const auto original = mixed::under_way(plan);
  CHECK(mixed::loaded(mixed::bytes_of(original), plan).preview(5).reactions == original.preview(5).reactions);
}

TEST_CASE("every truncation and every altered byte is an error", "[save]") {
  const std::string bytes = mixed::bytes_of(mixed::under_way(atl::shim::passive()));
  CHECK_THROWS_WITH(mixed::loaded("", saved_forest), mentions("empty"));
  for (std::size_t size = 1; size < bytes.size(); ++size)
    REQUIRE_THROWS_WITH(mixed::loaded(bytes.substr(0, size), saved_forest), mentions("truncated"));
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string altered = bytes;
    altered[at] = static_cast<char>(altered[at] ^ (1 << at % 8));
    REQUIRE_THROWS_AS(mixed::loaded(altered, saved_forest), atl::input_error);
    if (at >= 24) REQUIRE_THROWS_WITH(mixed::loaded(altered, saved_forest), mentions("altered or damaged"));
  }
  std::string newer = bytes;
  newer[12] = 2;
  CHECK_THROWS_WITH(mixed::loaded(newer, saved_forest), mentions("format 2") && mentions("newer atl"));
  CHECK_THROWS_WITH(mixed::loaded("plate,well,yield\n", saved_forest), mentions("not a saved campaign"));
}

TEST_CASE("files are replaced whole, and errors name them", "[save]") {
  namespace fs = std::filesystem;
  const save_folder folder;
  const fs::path file = folder.path / "screen.atl";
  auto loop = mixed::under_way(saved_forest);
  atl::save(loop, file);
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(file, folder.path / "link.atl");
  loop.ask(2);
  atl::save(loop, folder.path / "link.atl");
  CHECK(atl::load(file, saved_forest).pending().size() == 4);
  CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));

  loop.tell({{0, 0, 0}}, {1.0});
  std::stop_source source;
  source.request_stop();
  CHECK_THROWS_AS(atl::save(loop, file, {.run = {.stop = source.get_token()}}), atl::cancelled);
  CHECK(atl::load(file, saved_forest).results().size() == 12);
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 2);

  CHECK_THROWS_WITH(atl::save(loop, folder.path / "absent" / "a.atl"), mentions("absent/a.atl"));
  CHECK_THROWS_WITH(atl::save(loop, folder.path), mentions("regular file"));
  CHECK_THROWS_WITH(atl::load(folder.path / "b.atl", saved_forest),
                    mentions("b.atl") && mentions("No such file"));
  CHECK_THROWS_WITH(atl::load(folder.path, saved_forest), mentions("unreadable"));
  std::ofstream(file, std::ios::app) << '\n';
  CHECK_THROWS_WITH(atl::load(file, saved_forest), mentions("screen.atl") && mentions("past its end"));
}

TEST_CASE("a streamed library is named in the file, not copied", "[save]") {
  const auto library = [](std::uint64_t seed) {
    return atl::factor::streamed("compound", 20'000, 64,
                                 [seed](atl::level first, std::span<std::uint64_t> words) {
                                   for (std::uint64_t& word : words) word = atl::derive_seed(seed, first++);
                                 });
  };
  atl::campaign loop(atl::product_space{library(1)}, saved_forest);
  loop.tell(loop.ask(4), {1.0, 2.0, 3.0, 4.0});
  const std::string bytes = mixed::bytes_of(loop);
  CHECK(bytes.size() < 4000);
  CHECK(mixed::loaded(bytes, saved_forest, {.streamed = {library(1)}}).ask(5).reactions ==
        loop.ask(5).reactions);
  CHECK_THROWS_WITH(mixed::loaded(bytes, saved_forest), mentions("'compound' was streamed"));
  CHECK_THROWS_WITH(mixed::loaded(bytes, saved_forest, {.streamed = {library(2)}}), mentions("not the one"));
  const auto one_changed = atl::factor::streamed("compound", 20'000, 64, [](atl::level first, auto words) {
    for (std::uint64_t& word : words) word = atl::derive_seed(first == 12'345 ? 2 : 1, first), ++first;
  });
  CHECK_THROWS_WITH(mixed::loaded(bytes, saved_forest, {.streamed = {one_changed}}), mentions("not the one"));
}

namespace {

// Its accessors look like those of a policy, but are not all that it knows.
class tuned_model {
 public:
  explicit tuned_model(double shrinkage) : shrinkage_(shrinkage) {}
  [[nodiscard]] double options() const { return shrinkage_; }
  [[nodiscard]] double state() const { return shrinkage_; }
  [[nodiscard]] double predict(const atl::space&, atl::reaction_view) const { return shrinkage_ * first; }
  double first = 0;

 private:
  double shrinkage_;
};

struct tuned_learner {
  static constexpr bool gives_sd = true;
  [[nodiscard]] static tuned_model fit(const atl::space&, const atl::observations& data,
                                       const atl::fit_context&) {
    tuned_model fitted(0.5);
    fitted.first = data[0].outcome;
    return fitted;
  }
};

}  // namespace

TEST_CASE("a model without parts() is fitted again, and the declared outcome is kept", "[save]") {
  const atl::strategy plan{tuned_learner{}, atl::exhaustive{}};
  atl::campaign loop(atl::product_space(mixed::factors()), plan,
                     {.outcome = {.name = "ee", .range = {-100, 100}}});
  const auto wells = loop.ask(1);
  loop.tell(wells, {70.0});
  const auto loaded = mixed::loaded(mixed::bytes_of(loop), plan);
  CHECK(loaded.predict(wells)[0].mean == 35);
  CHECK(loaded.outcome().name == "ee");
  CHECK(loaded.outcome().range == atl::outcome_range{-100, 100});
}

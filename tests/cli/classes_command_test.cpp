// Outcomes that are classes, through the command.

#include <fmt/format.h>

#include <set>

#include "catch.hpp"
#include "process.hpp"

namespace {

// A simulated phase diagram over 12 x 10 conditions.
std::string phase_at(int heat, int salt) { return heat > 7 ? "liquid" : salt > 4 ? "solid" : "gel"; }

struct phase_folder : atl::test::scratch {
  explicit phase_folder(const std::string& outcome = R"(classes = ["gel", "liquid", "solid", "glass"])") {
    write("campaign.toml", "format = 1\n[[outcomes]]\nname = \"phase\"\n" + outcome +
                               "\n[factors]\nheat = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]\n"
                               "salt = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]\n");
  }

  [[nodiscard]] atl::test::finished_process command(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin() + 1, path().string());
    return atl::test::run_atl(arguments);
  }

  static std::string truth(const atl::test::record& row) {
    return phase_at(std::stoi(row.at("heat")), std::stoi(row.at("salt")));
  }

  // Suggests a plate and fills it in. Returns it as it was suggested.
  std::vector<atl::test::record> run_plate(int number) const {
    REQUIRE(command({"suggest", "--batch", "12"}).status == 0);
    const auto file = fmt::format("plates/plate-{:03}.csv", number);
    auto text = read(file);
    auto wells = atl::test::records(text.substr(text.find("plate")));
    text = "plate,well,heat,salt,phase\n";
    for (const auto& row : wells)
      text += fmt::format("{},{},{},{},{}\n", number, row.at("well"), row.at("heat"), row.at("salt"),
                          truth(row) == "gel" ? "Gel" : truth(row));
    write(file, text);
    return wells;
  }
};

double metric_in(const atl::test::finished_process& done, const std::string& strategy,
                 const std::string& metric) {
  INFO(done.err);
  REQUIRE(done.status == 0);
  double last = -1;
  for (const auto& row : atl::test::records(done.out))
    if (row.at("strategy") == strategy && row.at("metric") == metric) last = std::stod(row.at("mean"));
  return last;
}

}  // namespace

TEST_CASE("a campaign learns classes, and predicts a chance for each") {
  const phase_folder folder;
  CHECK(atl::test::records(folder.command({"predict"}).out).at(0).at("gel").empty());
  for (int plate = 1; plate <= 3; ++plate) folder.run_plate(plate);
  CHECK(std::set<std::string>{"gel", "liquid", "solid"}.contains(folder.run_plate(4).at(0).at("predicted")));

  const auto predicted = atl::test::records(folder.command({"predict"}).out);
  REQUIRE(predicted.size() == 120);
  int right = 0;
  for (const auto& row : predicted) {
    const auto value = [&](const std::string& column) { return std::stod(row.at(column)); };
    right += row.at("predicted") == phase_folder::truth(row) ? 1 : 0;
    CHECK(value("gel") + value("liquid") + value("solid") == Approx(1).margin(0.002));
    CHECK(value("glass") == 0);
    CHECK(value("uncertainty") == Approx(1 - value(row.at("predicted"))).margin(0.002));
  }
  CHECK(right >= 112);
  CHECK_THAT(folder.command({"status"}).out,
             mentions(R"(phase: one of the classes "gel", "liquid")") && mentions("48 results"));
  CHECK_THAT(folder.command({"status", "--json"}).out, mentions(R"("class": "glass")"));
  CHECK_THAT(folder.command({"predict", "--top", "3"}).err, mentions("no class is better"));
  CHECK_THAT(folder.command({"suggest", "--confirm", "3"}).err, mentions("no class is better"));
  CHECK_THAT(folder.command({"report"}).err, mentions("no report"));

  folder.write("plates/extra.csv", "heat,salt,phase\n1,1,1\n");
  CHECK_THAT(folder.command({"status"}).err, mentions("extra.csv") && mentions("is not one of the classes"));
}

TEST_CASE("classes that cannot work are refused with their line") {
  const auto [setting, message] =
      GENERATE(table<std::string, std::string>({{R"(classes = ["gel"])", "two or more"},
                                                {R"(classes = ["gel", "Gel"])", "spelt alike"},
                                                {R"(classes = ["gel", "lost"])", "cannot be a class"},
                                                {R"(classes = ["gel", "salt"])", "name is taken"},
                                                {"classes = [1, 2]\nminimize = true", "no direction"}}));
  CHECK_THAT(phase_folder(setting).command({"status"}).err,
             mentions(message) && mentions("campaign.toml, line"));
}

TEST_CASE("backtest and validate give the accuracy on classes") {
  const atl::test::scratch folder;
  std::string words = "heat,salt,phase\n", numbers = words;
  for (int i = 0; i < 120; ++i) {
    words += fmt::format("{},{},{}\n", 1 + i / 10, 1 + i % 10, phase_at(1 + i / 10, 1 + i % 10));
    numbers += fmt::format("{},{},{}\n", 1 + i / 10, 1 + i % 10, phase_at(1 + i / 10, 1 + i % 10).size());
  }
  const auto named = folder.write("words.csv", words), numbered = folder.write("numbers.csv", numbers);
  const auto replayed = atl::test::run_atl({"backtest", named, "--outcome", "phase", "--batch", "8",
                                            "--rounds", "4", "--repeats", "4", "--strategy", "forest:entropy",
                                            "--strategy", "random", "--strategy", "auto"});
  CHECK(metric_in(replayed, "forest:entropy", "accuracy") > metric_in(replayed, "random", "accuracy"));
  CHECK(1 - metric_in(replayed, "random", "accuracy_all") ==
        Approx((1 - metric_in(replayed, "random", "accuracy")) * 80 / 120));
  CHECK(metric_in(replayed, "auto", "accuracy") > 0.9);
  CHECK(metric_in(atl::test::run_atl(
                      {"validate", numbered, "--outcome", "phase", "--classes", "--strategy", "forest"}),
                  "forest", "accuracy") > 0.95);
  CHECK_THAT(atl::test::run_atl({"validate", named, "--outcome", "phase", "--strategy", "passive"}).err,
             mentions("unknown strategy for classes"));
  CHECK_THAT(atl::test::run_atl({"backtest", named, "--outcome", "phase", "--hit", "1"}).err,
             mentions("has classes"));
}

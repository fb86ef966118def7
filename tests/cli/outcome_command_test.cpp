// The outcome as campaign.toml declares it, or as its name and results tell, and the results that do not fit
// it.

#include "example_campaign.hpp"

namespace {

/// A campaign over the numbers 0 to 39, whose first ones have been run.
struct series_campaign : example::example_campaign {
  series_campaign(const std::string& settings, const std::string& name, const std::vector<double>& outcomes) {
    std::string levels = "0", results = "x," + name + "\n";
    for (int x = 1; x < 40; ++x) levels += ", " + std::to_string(x);
    for (std::size_t x = 0; x < outcomes.size(); ++x) results += fmt::format("{},{}\n", x, outcomes[x]);
    write("campaign.toml", "format = 1\n" + settings + "\n[factors]\nx = [" + levels + "]\n");
    write("plates/hand.csv", results);
  }
  series_campaign(const std::string& name, const std::vector<double>& outcomes)
      : series_campaign("outcome = \"" + name + "\"", name, outcomes) {}

  [[nodiscard]] std::ranges::minmax_result<double> predicted() const {
    std::vector<double> means;
    for (const auto& row : atl::test::records(succeed({"predict"})))
      means.push_back(std::stod(row.at("predicted")));
    return std::ranges::minmax(means);
  }
};

}  // namespace

TEST_CASE("a name tells a range, unless the results say otherwise") {
  const auto range_of = [](const std::string& name, const std::vector<double>& outcomes) {
    return series_campaign(name, outcomes).status()["declaration"]["range"].dump();
  };
  for (const auto* name : {"yield", "Isolated Yield (%)", "yield_pct", "conversion"})
    CHECK(range_of(name, {-0.4, 30, 102}) == "[0.0,100.0]");
  CHECK(range_of("ee (%)", {5, 30}) == "[-100.0,100.0]");
  CHECK(range_of("yield (mg)", {5, 30}) == "[null,null]");
  CHECK(range_of("fee", {5, 30}) == "[null,null]");
  CHECK(range_of("yield", {40, 300, 520}) == "[0.0,null]");
  CHECK(range_of("yield", {40, 30, 850}) == "[0.0,100.0]");
}

TEST_CASE("no yield or ee is predicted outside its range") {
  CHECK(series_campaign("yield", {90, 78, 66, 54, 42, 30, 18}).predicted().min >= 0);
  CHECK(series_campaign("yield", {18, 30, 42, 54, 66, 78, 101.5}).predicted().max <= 100);
  CHECK(series_campaign("ee", {30, 10, -10, -30, -50, -70, -90}).predicted().min >= -100);
  CHECK(series_campaign("change", {90, 78, 66, 54, 42, 30, 18}).predicted().min < 10);
}

TEST_CASE("yields of 0 and 1 are yields") {
  const series_campaign low("outcome = \"yield\"\ngoal = \"best\"", "yield", {0, 1, 1, 0, 1, 0});
  CHECK(low.status()["declaration"]["binary"] == false);
  CHECK(low.status()["worth_running"] != false);
  CHECK_THAT(low.succeed({"status"}),
             mentions("yield: higher is better; from 0 to 100 (as its name tells)."));
}

TEST_CASE("an outcome can be declared") {
  const std::string ic50 = "[[outcomes]]\nname = \"IC50\"\nminimize = true\nlog = true\nat_most = 0.5\n";
  const series_campaign potent(ic50, "IC50", {1000, 100, 10, 1, 0.1});
  CHECK(potent.status()["hits"] == 1);
  CHECK(potent.predicted().min == Approx(0.025).margin(0.025));
  CHECK_THAT(series_campaign(ic50, "IC50", {5, 0}).refusal(),
             mentions("hand.csv, row 3: the IC50 0 is not above 0"));

  const std::string score = "[[outcomes]]\nname = \"score\"\nrange = [1, 5]\n";
  CHECK(series_campaign(score, "score", {1, 2, 3, 4, 5.1}).predicted().max <= 5);
  CHECK_THAT(
      series_campaign(score, "score", {45, 2, -30}).refusal(),
      mentions("row 2: the score 45 is far outside its declared range of 1 to 5") && mentions("row 4"));
}

TEST_CASE("a 0 or a -999 among potencies does not undo their log scale") {
  const double odd = GENERATE(0.0, -999.0);
  const series_campaign potent("outcome = 'IC50'\nminimize = true", "IC50",
                               {9000, 2100, 400, 95, 20, 4.2, 0.9, 0.21, 0.04, odd});
  CHECK(potent.status()["declaration"]["log"] == true);
  CHECK(potent.status()["set_aside"].size() == (odd < 0 ? 1 : 0));
  CHECK(potent.predicted().min > 0);
  CHECK_NOTHROW(potent.succeed({"report"}));
}

TEST_CASE("an energy that reaches below 0 stays on a plain scale") {
  const series_campaign falling("outcome = 'dG'\nminimize = true", "dG",
                                {60, 48, 31, 20, 11, 4.2, 0.9, 0.21, 0.04, -0.7});
  CHECK(falling.status()["declaration"]["log"] == false);
  CHECK(falling.status()["best_outcome"] == -0.7);
}

TEST_CASE("a bound is shown as one") {
  series_campaign potent("outcome = 'IC50'\nminimize = true", "IC50", {9, 7, 5, 3, 0.5});
  potent.replace("plates/hand.csv", "0.5", "<0.5");
  potent.replace("plates/hand.csv", ",9", ",>0.1");
  CHECK(potent.status()["best_outcome"] == 0.5);
  CHECK_THAT(potent.succeed({"status"}), mentions("<0.5"));
  CHECK(potent.status()["best"][0]["bound"] == "<");
  std::ignore = potent.succeed({"report"});
  CHECK_THAT(potent.read("report.html"), mentions("<b>&lt;0.5</b>"));
}

TEST_CASE("a declaration that contradicts itself is refused") {
  const auto [settings, message] = GENERATE(table<std::string, std::string>({
      {"hit = 3\n[[outcomes]]\nname = 'y'", R"(line 2: "hit" is the short form)"},
      {"[[outcomes]]\nname = 'y'\nrange = [5, 1]", "line 3: y: the range must run"},
      {"[[outcomes]]\nname = 'y'\nrange = 5", "two numbers"},
      {"[[outcomes]]\nname = 'y'\nminimize = true\nat_least = 5", "line 5: a lower y is better"},
      {"[[outcomes]]\nname = 'y'\nat_least = 1\nat_most = 5", "either at_least or at_most"},
      {"[[outcomes]]\nname = 'y'\nrange = [0, 1]\nat_least = 80", "no result in its range could be a hit"},
      {"[[outcomes]]\nname = 'y'\nlogs = true", R"(did you mean "log")"},
      {"[[outcomes]]\nlog = true", R"(lacks the key "name")"},
  }));
  CHECK_THAT(series_campaign(settings, "y", {1}).refusal(), mentions(message));
}

namespace {

/// The example campaign with a control, after three plates whose yields `spoil(plate, well, yield)` gives.
struct spoilt_campaign : example::example_campaign {
  explicit spoilt_campaign(const std::function<double(int, const std::string&, double)>& spoil) {
    append(
        "campaign.toml",
        "[[control]]\nwell = 'A1'\nligand = 'XPhos'\nbase = 'K3PO4'\nsolvent = 'THF'\ntemperature = 100\n");
    for (int plate = 1; plate <= 3; ++plate) {
      std::string text = "plate,well,yield\n";
      for (const auto& row : suggest(24))
        text += fmt::format("{},{},{}\n", plate, row.at("well"),
                            spoil(plate, row.at("well"), example::yield_of(row)));
      write(fmt::format("plates/results-{}.csv", plate), text);
    }
  }
};

}  // namespace

TEST_CASE("every command names what was set aside, with the line that accepts it") {
  const bool typo = GENERATE(true, false);
  const spoilt_campaign campaign([&](int plate, const std::string& well, double yield) {
    return plate != 2 ? yield : !typo ? 0.3 * yield : well == "B2" ? 850 : yield;
  });
  const std::string name = typo ? "plate 2, well B2" : "plate 2", line = "accept = [\"" + name + "\"]";
  const auto names_it = mentions("Set aside: " + name);
  const auto text = campaign.succeed({"status"});
  CHECK_THAT(text, mentions("Set aside: " + name) && mentions(line));
  CHECK_THAT(text, mentions(typo ? "(drift +0)" : "(plate 2 is 56.4 below the usual 80.5)"));
  CHECK_THAT(atl::test::run_atl({"report", campaign.path()}).err, mentions(line));
  CHECK_THAT(campaign.read("report.html"), mentions(typo ? "1 set aside" : "<small>24 set aside"));
  CHECK_THAT(atl::test::run_atl({"predict", campaign.path()}).err, mentions(line));
  CHECK_THAT(atl::test::run_atl({"suggest", campaign.path(), "--batch", "4"}).err, mentions(line));
  CHECK_THAT(campaign.read("report.html").substr(0, campaign.read("report.html").find("</section>")),
             names_it);
  CHECK(campaign.status()["best_outcome"] < 100);
  CHECK(campaign.status()["set_aside"].at(0)["accept"] == line);

  campaign.set(line);
  CHECK(campaign.status()["set_aside"].empty());
  CHECK((campaign.status()["best_outcome"] == 850) == typo);
  campaign.replace("campaign.toml", "plate 2", "plate 9");
  CHECK_THAT(campaign.refusal(), mentions("line 1") && mentions("names no result"));
}

TEST_CASE("advice to stop names the untried levels, and prints no absurd gain") {
  const series_campaign done("outcome = 'yield'\ngoal = 'best'", "yield", {20, 40, 60, 80, 100});
  CHECK(done.status()["worth_running"] == false);
  CHECK_THAT(done.status()["advice"].get<std::string>(),
             mentions("no gain to speak of") && mentions("still untried") && mentions(R"(x "5", "6")"));
}

TEST_CASE("a report shows a log outcome by its significant digits, on log axes") {
  const series_campaign potent("outcome = 'IC50'\nminimize = true", "IC50",
                               {9000, 2100, 400, 95, 20, 4.2, 0.9, 0.21, 0.04});
  std::ignore = potent.succeed({"report"});
  CHECK_THAT(potent.read("report.html"),
             mentions("so far is <b>0.04</b>") && mentions(">0.1</text>") && mentions(">1000</text>"));
}

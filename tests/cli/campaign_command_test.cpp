#include "example_campaign.hpp"

using namespace example;

TEST_CASE_METHOD(example_campaign, "a chemist's week") {
  // Monday: bans, limits, a control and last month's screen.
  std::string earlier = "ligand;base;solvent;conversion\n";
  for (const auto* ligand : {"SPhos", "XPhos", "PPh3", "PCy3", "AmPhos", "JohnPhos", "dppf"})
    for (const auto* base : {"K3PO4", "K2CO3", "NaOH"})
      for (const auto* solvent : {"dioxane", "DMF"})
        earlier += fmt::format(
            "{};{};{};{:.0f}\n", ligand, base, solvent,
            0.8 *
                yield_of({{"ligand", ligand}, {"base", base}, {"solvent", solvent}, {"temperature", "70"}}));
  write("last-month.csv", earlier);
  set("hit = 70");
  append("campaign.toml", R"(
    [plate]
    max_levels = { temperature = 1, ligand = 8 }
    [[exclude]]
    temperature = [40, 100]
    [[exclude]]
    ligand = "XPhos"
    base = "NaOH"
    [[control]]
    well = "D6"
    ligand = "PPh3"
    base = "K2CO3"
    solvent = "DMF"
    temperature = 70
    [[source]]
    file = "last-month.csv"
    outcome = "conversion"
    fixed = { temperature = 70 })");
  std::set<std::string> planned;
  const auto runnable_plate = [&] {
    auto plate = suggest(24);
    REQUIRE(distinct(plate, "well") == 24);
    CHECK(distinct(plate, "temperature") == 1);
    CHECK(distinct(plate, "ligand") <= 8);
    CHECK(reaction_in(plate.back()) == "PPh3,K2CO3,DMF,70");
    for (const auto& row : std::span(plate).first(23)) {
      CHECK(planned.insert(reaction_in(row)).second);
      CHECK_FALSE(reaction_in(row).starts_with("XPhos,NaOH"));
      CHECK(row.at("ligand") != "dppf");
    }
    return plate;
  };
  const auto first = runnable_plate();
  CHECK(read("plates/plate-001.csv")
            .starts_with("plate,well,ligand,base,solvent,temperature,yield,predicted,uncertainty\n1,A1,"));
  CHECK_THAT(read("stocks/stocks-001.csv"), mentions("temperature,70,24,A1-A6 B1-B6 C1-C6 D1-D6"));
  CHECK_THAT(refusal({"suggest", "--batch", "384"}), mentions("max_levels"));

  // Tuesday: a second plate while the first is pending.
  const auto second = runnable_plate();
  CHECK(status()["pending"] == 48);

  // Wednesday: the first plate typed into its file, the second as an instrument's workbook of fractions.
  std::string typed = "plate;well;ligand;base;solvent;temperature;yield;notes\r\n";
  for (const auto& row : first) {
    const record odd{{"A1", "lost"}, {"A2", "n.d."}, {"A3", "85%"}};
    auto line =
        fmt::format("1,{},{},{},", row.at("well"), reaction_in(row),
                    odd.contains(row.at("well")) ? odd.at(row.at("well")) : fmt::format("{}", yield_of(row)));
    std::ranges::replace(line, ',', ';');
    typed += line + "7\r\n";
  }
  planned.erase(reaction_in(first[0]));
  write("plates/plate-001.csv", typed);
  CHECK_THAT(refusal(), mentions("plate-001.csv, row 3") && mentions("read_as"));
  set(R"(read_as = { "n.d." = 0 })");

  std::vector<strings> cells{{"HPLC run 212"}, {"Plate", "Well", "Yield"}};
  for (const auto& row : second)
    cells.push_back({number_cell(2), row.at("well"), number_cell(yield_of(row) / 100)});
  write("plates/hplc.xlsx", workbook({{"Results", sheet_data(cells)}}));
  CHECK_THAT(refusal(), mentions("scale = { 2 = 100 }"));
  set("scale = { 2 = 100 }");

  write("plates/by-hand.csv",
        "ligand,base,solvent,temperature,yield\nSPhos,K3PO4,dioxane,85,97\nSPhso,K3PO4,dioxane,85,99\n");
  CHECK_THAT(refusal(), mentions("by-hand.csv, row 3") && mentions("\"SPhos\""));
  replace("plates/by-hand.csv", "SPhso", "SPhos");
  auto now = status();
  CHECK(std::vector<int>{now["results"], now["pending"], now["lost"]} == std::vector{49, 0, 1});

  // Thursday: a new ligand and a retired base.
  append("reagents/ligand.csv", "DavePhos,CN(C)c1ccccc1-c1ccccc1P(C1CCCCC1)C1CCCCC1,yes\n");
  replace("reagents/base.csv", "([O-])=O,yes\nK2CO3", "([O-])=O,no\nK2CO3");
  const auto third = runnable_plate();
  CHECK(column(third, "ligand").contains("DavePhos"));
  CHECK_FALSE(column(third, "base").contains("K3PO4"));
  CHECK(read("plates/plate-001.csv") == typed);
  export_results(third, "third.csv");

  // Friday: where things stand.
  now = status();
  CHECK(now["results"] == 73);
  CHECK(now["best"][0]["conditions"]["temperature"] == 85);
  CHECK(now["best"][0]["mean"] == 98);
  CHECK(now["best"][0]["sd"].get<double>() == Approx(std::sqrt(2)));
  CHECK(now["last_plate"]["plate"] == 3);
  CHECK(now["sources"][0]["verdict"] == "helps");
  CHECK(now["controls"][0]["outcomes"].size() == 3);
  CHECK(now["next_plate"]["wells"] == 23);
  CHECK_THAT(succeed({"status"}),
             mentions("than chance") && mentions("last-month.csv helps") && mentions("worth running"));
}

TEST_CASE_METHOD(example_campaign, "with per, every level has its share and its own best conditions") {
  set("per = \"solvent\"");
  export_results(suggest(20), "first.csv");
  const auto solvents = column(suggest(20), "solvent");
  for (const auto& solvent : solvents) CHECK(solvents.count(solvent) == 4);
  std::set<std::string> reported;
  const auto now = status();
  for (const auto& each : now["best"]) reported.insert(each["conditions"]["solvent"].get<std::string>());
  CHECK(reported.size() == 5);
}

TEST_CASE_METHOD(example_campaign, "equal results have no spread and give no forecast") {
  const std::string row = "PPh3,CsF,DMF,70,0.1\n";
  write("plates/hand.csv", "ligand,base,solvent,temperature,yield\n" + row + row + row);
  const auto now = status();
  CHECK(now["best"][0]["sd"] == 0);
  CHECK(now["next_plate"].is_null());
}

namespace {

/// The status of a campaign over the numbers 0 to 59, in which the even ones below 40 have been run.
template <class Outcome>
nlohmann::json status_of_series(const std::string& name, const std::string& goal, Outcome outcome) {
  const scratch folder;
  std::string levels = "0", results = "x," + name + "\n";
  for (int x = 1; x < 60; ++x) levels += ", " + std::to_string(x);
  for (int x = 0; x < 40; x += 2) results += std::to_string(x) + "," + std::to_string(outcome(x)) + "\n";
  folder.write("campaign.toml", "format = 1\noutcome = \"" + name + "\"\ngoal = \"" + goal +
                                    "\"\n[factors]\nx = [" + levels + "]\n");
  folder.write("plates/hand.csv", results);
  return nlohmann::json::parse(run_atl({"status", folder / "", "--json"}).out);
}

}  // namespace

TEST_CASE("only a percentage is taken to end at 100") {
  const auto rising = [](int x) { return 24 + 2 * x; };
  CHECK(status_of_series("yield", "best", rising)["worth_running"] == false);
  CHECK(status_of_series("area %", "best", rising)["worth_running"] == false);
  CHECK(status_of_series("TON", "best", rising)["worth_running"] == true);
}

TEST_CASE("the advice suits large numbers and outcomes of 0 or 1, whose ties the model breaks") {
  const auto area = status_of_series("area", "hits", [](int x) { return 696'900 + 1000 * x; });
  CHECK_THAT(area["advice"].get<std::string>(), mentions("(area of 734900 or more)"));
  const auto step = [](int x) { return x >= 16 ? 1 : 0; };
  CHECK_THAT(status_of_series("works", "best", step)["advice"].get<std::string>(),
             mentions("nothing better than works = 1"));
  const auto now = status_of_series("works", "hits", step);
  CHECK_THAT(now["advice"].get<std::string>(), mentions("(works = 1)"));
  REQUIRE(now["best"].size() == 5);
  for (std::size_t i = 1; i < 5; ++i) CHECK(now["best"][i]["predicted"] <= now["best"][i - 1]["predicted"]);
  for (const auto& each : now["best"]) CHECK(each["conditions"]["x"] > 16);
}

TEST_CASE("the order of rows and files, and the number of threads, never change a plate") {
  const example_campaign one, two;
  auto plate = one.suggest(24);
  one.export_results(plate, "all.csv");
  two.suggest(24);
  std::ranges::reverse(plate);
  two.export_results({plate.begin(), plate.begin() + 10}, "a.csv");
  two.export_results({plate.begin() + 5, plate.end()}, "z.csv");
  std::string ligands;
  for (const auto& row : records(two.read("reagents/ligand.csv")))
    ligands.insert(0, row.at("smiles") + ',' + row.at("name") + '\n');
  two.write("reagents/ligand.csv", "smiles,name\n" + ligands);
  std::ignore = one.succeed({"suggest", "--batch", "24", "--threads", "1"});
  std::ignore = two.succeed({"suggest", "--batch", "24", "--threads", "2"});
  CHECK(one.read("plates/plate-002.csv") == two.read("plates/plate-002.csv"));
}

TEST_CASE_METHOD(example_campaign, "predict lists every candidate, or the best that have no result") {
  const auto plate = suggest(96);
  CHECK(column(plate, "predicted").count("") == 96);
  export_results(plate, "first.csv");
  auto all = records(succeed({"predict"}));
  CHECK(all.size() == 900);
  std::set<std::string> run;
  for (const auto& row : plate) run.insert(reaction_in(row));
  std::erase_if(all, [&](const record& row) { return run.contains(reaction_in(row)); });
  const auto predicted = [](const record& row) { return std::stod(row.at("predicted")); };
  std::ranges::sort(all, std::greater{}, predicted);
  const auto top = records(succeed({"predict", "--top", "5"}));
  REQUIRE(top.size() == 5);
  for (std::size_t i = 0; i < top.size(); ++i) {
    CHECK(predicted(top[i]) == Approx(predicted(all[i])).epsilon(1e-4));
    CHECK_FALSE(run.contains(reaction_in(top[i])));
  }
}

TEST_CASE_METHOD(example_campaign, "a campaign learns from a cached compound library") {
  std::string library = "name,smiles\n";
  for (int i = 0; i < 5000; ++i) library += fmt::format("Z{},{}\n", i, i % 10 == 0 ? "CCN" : "CCO");
  write("library.csv", library);
  write("campaign.toml", "format = 1\noutcome = \"yield\"\n[factors]\ncompound = \"library.csv\"\n");
  std::string results = "plate,well,yield\n";
  for (const auto& row : suggest(96))
    results += fmt::format("1,{},{}\n", row.at("well"), row.at("compound").ends_with('0') ? 80 : 10);
  write("plates/docked.csv", results);
  CHECK_FALSE(list("cache").empty());
  const auto second = suggest(24);
  CHECK(distinct(second, "compound") == 24);
  for (const auto& row : second) CHECK(row.at("compound").ends_with('0'));
}

TEST_CASE_METHOD(example_campaign, "no yield is predicted above 100 until several are clearly past it") {
  write("campaign.toml", "format = 1\noutcome = \"yield\"\n[factors]\na = [1, 2, 3, 4]\nb = [1, 2, 3, 4]\n");
  const auto highest = [&](int offset) {
    std::string results = "a,b,yield\n";
    for (int i = 0; i < 9; ++i)
      results += fmt::format("{},{},{}\n", 1 + i / 3, 1 + i % 3, offset + 20 * (i / 3 + i % 3));
    write("plates/hand.csv", results);
    return std::stod(records(succeed({"predict", "--top", "1"})).at(0).at("predicted"));
  };
  CHECK(highest(21) == Approx(95).margin(5));
  CHECK(highest(60) > 140);
}

TEST_CASE_METHOD(example_campaign, "a huge space needs --top") {
  for (const auto* name : {"a", "b", "c", "d", "e"})
    append("campaign.toml", fmt::format("{} = [1, 2, 3, 4, 5, 6, 7, 8]\n", name));
  CHECK_THAT(refusal({"predict"}), mentions("--top"));
}

TEST_CASE_METHOD(example_campaign, "the last plate may be short, and after it there is none") {
  CHECK(suggest(890).back().at("well") == "S26");
  CHECK(suggest(24).size() == 10);
  CHECK_THAT(refusal({"suggest", "--batch", "1"}), mentions("no reaction is left"));
  CHECK(status()["worth_running"] == false);
}

TEST_CASE_METHOD(example_campaign, "bad arguments are bad input, and new overwrites nothing") {
  for (const auto* batch : {"0", "-1", "2.5", "many", "99999999999999999999"})
    CHECK_THAT(refusal({"suggest", "--batch", batch}), mentions("--batch"));
  set("strategy = \"gut-feeling\"");
  CHECK_THAT(refusal(), mentions("campaign.toml") && mentions("gut-feeling"));
  CHECK_THAT(refusal({"new"}), mentions("already exists"));
  CHECK_THAT(read("campaign.toml"), mentions("gut-feeling"));
  CHECK(run_atl({"status", *this / "elsewhere"}).status == 2);
  CHECK(run_atl({}).status == 2);
}

// Plates that suit the bench: grids, controls and repeats.

#include "example_campaign.hpp"

using namespace example;

namespace {

constexpr const char* warm_control =
    "[[control]]\nwell = \"B2\"\nligand = \"PPh3\"\nbase = \"CsF\"\nsolvent = \"DMF\"\ntemperature = 70\n";

}  // namespace

TEST_CASE_METHOD(example_campaign, "a control goes on the plates that suit it, and pins nothing") {
  append("campaign.toml", std::string("[plate]\nmax_levels = { temperature = 1 }\n") + warm_control);
  std::set<std::string> temperatures;
  for (int round = 0; round < 3; ++round) {
    const auto plate = suggest(24);
    REQUIRE(plate.size() == 24);
    CHECK(distinct(plate, "temperature") == 1);
    CHECK((reaction_in(plate[7]) == "PPh3,CsF,DMF,70") == (plate[0].at("temperature") == "70"));
    temperatures.insert(plate[0].at("temperature"));
  }
  CHECK(temperatures.size() > 1);
}

TEST_CASE_METHOD(example_campaign,
                 "a plate has one level to a row and one to a column, and prints with its names") {
  append("campaign.toml",
         std::string("[plate]\nrows = \"ligand\"\ncolumns = [\"base\", \"solvent\"]\n") + warm_control);
  for (const int wells : {24, 24, 21}) {
    const auto plate = suggest(wells);
    std::map<std::string, std::set<std::string>> lines;
    for (const auto& row : plate) {
      if (row.at("well") == "B2") continue;
      lines[row.at("well").substr(0, 1)].insert(row.at("ligand"));
      lines[row.at("well").substr(1)].insert(row.at("base") + row.at("solvent"));
    }
    CHECK(lines.size() == 10);
    for (const auto& line : lines) CHECK(line.second.size() == 1);
    CHECK(std::ssize(plate) == wells);
    if (wells == 24) export_results(plate, plate[0].at("plate") + ".csv");
  }
  std::ignore = succeed({"report"});
  CHECK_THAT(read("report.html"), mentions("Plate 3, to run") && mentions("Columns: <bdi class=\"short\">") &&
                                      !mentions("Plate 2, to run"));
  CHECK_THAT(refusal({"suggest", "--batch", "24", "--confirm", "2"}), mentions("a plate of its own"));
}

TEST_CASE_METHOD(example_campaign, "confirm repeats the best reactions that can still be run") {
  CHECK_THAT(refusal({"suggest", "--confirm", "2"}), mentions("no result yet"));
  write("plates/hand.csv",
        "ligand,base,solvent,temperature,yield\nSPhos,CsF,THF,40,90\nXPhos,CsF,THF,40,80\nPCy3,CsF,THF,70,"
        "70\nPPh3,CsF,THF,40,5\n");
  append("campaign.toml", "[[exclude]]\nligand = \"XPhos\"\n");
  std::ignore = succeed({"suggest", "--confirm", "2"});
  CHECK(column(records(read("plates/plate-001.csv")), "ligand") ==
        std::multiset<std::string>{"PCy3", "SPhos"});
  std::ignore = succeed({"suggest", "--confirm", "1", "--batch", "6"});
  const auto mixed = records(read("plates/plate-002.csv"));
  CHECK(mixed.size() == 6);
  CHECK(std::ranges::count(mixed, "SPhos,CsF,THF,40", reaction_in) == 1);
}

TEST_CASE_METHOD(example_campaign, "suggest clears away what a killed run left") {
  write("stocks/stocks-001.csv", "stale");
  write("plates/.atl-7.tmp", "draft");
  CHECK(suggest(6).size() == 6);
  CHECK(read("stocks/stocks-001.csv").starts_with("factor,"));
  CHECK(list("plates") == strings{"plate-001.csv"});
}

TEST_CASE("a replay reads words, and keeps to a grid") {
  const scratch folder;
  std::string rows = "ligand,base,yield\n";
  for (int i = 0; i < 64; ++i)
    rows += fmt::format("L{},B{},{}\n", i / 8, i % 8, i == 0 ? "no peak" : std::to_string(i));
  const auto done = run_atl({"backtest", folder.write("s.csv", rows), "--outcome", "yield", "--read-as",
                             "no peak=0", "--rows", "Ligand", "--columns", "base", "--initial", "0",
                             "--rounds", "1", "--repeats", "1", "--trace", folder / "trace.csv"});
  REQUIRE(done.status == 0);
  CHECK_THAT(done.err, mentions("of 64 rows"));
  std::set<int> ligands, bases;
  for (const auto& pick : records(folder.read("trace.csv"))) {
    ligands.insert(std::stoi(pick.at("row")) / 8);
    bases.insert(std::stoi(pick.at("row")) % 8);
  }
  CHECK(ligands.size() == 4);
  CHECK(bases.size() == 6);
}

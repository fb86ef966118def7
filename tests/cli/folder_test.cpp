#include "campaign/folder.hpp"

#include "bench_folder.hpp"
#include "campaign/layout.hpp"
#include "catch.hpp"
#include "scratch.hpp"

using namespace atl;
using namespace atl::cli;
using namespace atl::test;

using bench_folder::bench;
using bench_folder::strings;

TEST_CASE_METHOD(bench, "an export fills in the wells that a plate defines") {
  write("plates/hplc.csv",
        "Run 12\nPlate;Well;Yield (%);Notes\n001;a01;12,5;0.5\n1;A02;LOST;\n1;H12;;empty\n");
  write("plates/~$plate-001.xlsx", "lock");
  write("plates/.~lock.plate-001.csv#", "lock");
  CHECK(history() == strings{"1 A1 XPhos, 25: 12.5", "1 A2 SPhos, 60: lost", "1 A3 =A1, 0.125: pending"});
  CHECK(load().remarks.empty());
}

TEST_CASE_METHOD(bench, "a rounded copy counts once, with the most digits") {
  const std::string copy = GENERATE("plates/a.csv", "plates/z.csv");
  write(copy, "plate,well,ligand,heat,yield\n1,A1,xphos,25.0,86%\n1,A3,=A1,0.13,skip\n");
  write("plates/saved.xlsx",
        workbook({{"Notes", sheet_data({{"Run on Monday"}})},
                  {"Data", sheet_data({{"plate", "well", "yield"},
                                       {number_cell(1), "A1", number_cell(0.8567, percent)}})}}));
  CHECK(history() == strings{"1 A1 XPhos, 25: 85.67", "1 A2 SPhos, 60: pending", "1 A3 =A1, 0.125: skip"});
}

TEST_CASE_METHOD(bench, "rows that cannot be reconciled are refused with their places") {
  const auto [rows, message] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"plate,well,yield\n1,A1,51\n", "plate 1, well A1 has two different outcomes"},
      {"plate,well,yield\n1,A1,lost\n", "hplc.csv, row 2"},
      {"plate,well,yield\n1,A2,5\n1,A2,5.2\n", "two different outcomes"},
      {"plate,well,ligand,yield\n1,A2,XPhos,5\n", "two different levels of ligand"},
      {"plate,well,heat,yield\n1,A2,25,5\n", "plate-001.csv, row 3"},
      {"plate,well,yield\n1,B7,5\n",
       "more.csv, row 2: no row in any file gives the factor \"ligand\" for plate 1, well B7"},
      {"plate,well,yield\n,A2,5\n", "the row has no plate"},
      {"plate,well,yield\n1,7,5\n", "\"7\" is not a well"},
      {"plate,well,area\n1,A2,5\n", "no column is called \"yield\""},
      {"ligand,yield\nXPhos,5\n", "there is no \"heat\""},
      {"ligand,heat,yield\nXPhso,25,5\n", R"(row 2: unknown ligand "XPhso"; the nearest name is "XPhos")"},
      {"plate,well,yield,Yield (%)\n1,A2,,5\n", "several columns could be \"yield\""},
      {"plate,well,yield\n1,A2,05-Mar\n", "turned one into a date"},
      {"plate,well,yield\n1,A2,12.05.2026\n", "turned one into a date"},
      {"plate,well,yield\n1,A2,12. Mai\n", "turned one into a date"},
      {"1,A2,5\nplate,well,yield\n1,A3,\n", "row 1: this looks like data"},
      {"Plate ID,Well ID,ligand,heat,yield\n1,A1,XPhos,25,50\n", "if the column \"Plate ID\" says where"},
      {"plate,well,yield\n1,A2,n.d.\n", "read_as = { \"n.d.\" = 0 }"},
  }));
  write("plates/hplc.csv", "plate,well,yield\n1,A1,50\n");
  write("plates/more.csv", rows);
  CHECK_THROWS_AS(load(), input_error);
  CHECK_THROWS_WITH(load(), mentions(message));
}

TEST_CASE_METHOD(bench, "a spreadsheet that cannot be read is never passed over") {
  write("plates/photo.png", "picture");
  CHECK_THAT(load().remarks.at(0), mentions("photo.png: not read"));
  write("plates/plate-001.ods", "results");
  CHECK_THROWS_WITH(load(), mentions("plate-001.ods"));
}

TEST_CASE_METHOD(bench, "reactions run by hand count once only in a file that is a copy") {
  write("plates/a.csv", "ligand,heat,yield,well volume\nXPhos,80,50\n");
  write("plates/b.csv", "ligand,heat,yield\nXPhos,80,50.4\n");
  CHECK(outcomes() == std::vector{50.0, 50.4});
  append("plates/a.csv", "XPhos,80,10\nXPhos,80,10\nSPhos,25,\n");
  append("plates/b.csv", "XPhos,80,10\nXPhos,80,10\nSPhos,25,4\nSPhos,25,\n");
  CHECK(outcomes() == std::vector{4.0, 10.0, 10.0, 50.4});
  CHECK_THAT(remarks(), mentions("a.csv: its results run by hand are a copy of those in b.csv"));
  append("plates/a.csv", "XPhos,80,7\n");
  CHECK(outcomes() == std::vector{4.0, 7.0, 10.0, 10.0, 10.0, 10.0, 50.0, 50.4});
  CHECK_THAT(remarks(), mentions("neither is a copy"));
  CHECK(std::ranges::count(history(), "hand SPhos, 25: pending") == 1);
  const auto heat = load().space[1];
  CHECK_FALSE(heat.offered(heat.at("80")));
}

TEST_CASE_METHOD(bench, "words mean what campaign.toml says") {
  write("plates/hplc.csv", "plate,well,yield\n1,A1,N.D.\n1,A2,n/a\n");
  configure(R"(read_as = { "n.d." = 0, "n/a" = "lost" })");
  CHECK(history() == strings{"1 A1 XPhos, 25: 0", "1 A2 SPhos, 60: lost", "1 A3 =A1, 0.125: pending"});
  append("plates/hplc.csv", "1,A3,trace\n");
  CHECK_THROWS_WITH(load(), mentions(R"(read_as = { "n.d." = 0, "n/a" = "lost", "trace" = 0 })"));
}

TEST_CASE_METHOD(bench, "a plate of fractions among percentages is queried until it is settled") {
  write("plates/hand.csv", "ligand,heat,yield\nXPhos,60,80\n");
  write("plates/hplc.csv", "plate,well,yield\n1,A1,0\n1,A2,0\n1,A3,0\n");
  CHECK(outcomes() == std::vector{0.0, 0.0, 0.0, 80.0});
  write("plates/hplc.csv", "plate,well,yield\n1,A1,0.57\n1,A2,0\n1,A3,1\n");
  CHECK_THROWS_WITH(load(), mentions("scale = { 1 = 100 }"));
  configure("scale = { 1 = 1 }");
  CHECK(outcomes() == std::vector{0.57, 0.0, 1.0, 80.0});
  configure("scale = { 1 = 100 }");
  CHECK(outcomes() == std::vector{57.0, 0.0, 100.0, 80.0});
  write("plates/mended.csv", "plate,well,yield\n1,A1,57\n1,A2,0\n1,A3,100\n");
  CHECK(outcomes() == std::vector{57.0, 0.0, 100.0, 80.0});
  write("plates/next.csv",
        "plate,well,ligand,heat,yield\n2,A1,XPhos,1,0.1\n2,A2,XPhos,2,0.2\n2,A3,XPhos,3,0.3\n");
  CHECK_THROWS_WITH(load(), mentions("scale = { 1 = 100, 2 = 100 }"));
}

TEST_CASE_METHOD(bench, "a plate that is declared to hold fractions may overshoot") {
  write("plates/hplc.csv", "plate,well,yield\n1,A1,0.57\n1,A2,1.31\n");
  configure("scale = { 1 = 100 }");
  CHECK(outcomes() == std::vector{57.0, 131.0});
}

TEST_CASE_METHOD(bench, "a percentage among declared fractions is refused, unless it has its sign") {
  configure("scale = { 1 = 100 }");
  write("plates/hplc.csv", "plate,well,yield\n1,A1,0.5\n1,A2,0.8\n1,A3,45\n");
  CHECK_THROWS_WITH(load(), mentions("row 4") && mentions("45 is none"));
  write("plates/hplc.csv", "plate,well,yield\n1,A1,0.5\n1,A2,-3\n1,A3,0.2\n");
  CHECK_THROWS_WITH(load(), mentions("row 3") && mentions("-3 is none"));
  write("plates/hplc.csv", "plate,well,yield\n1,A1,0.5\n1,A2,0.8\n1,A3,45%\n");
  CHECK(outcomes() == std::vector{50.0, 80.0, 45.0});
  write("plates/late.csv", "plate,well,ligand,heat,yield\n1,B1,XPhos,1,0.8\n1,B2,XPhos,2,70\n");
  CHECK_THROWS_WITH(load(), mentions("late.csv, row 3"));
}

TEST_CASE_METHOD(bench, "a no under a heading that is nearly available is never passed over") {
  write("ligand.csv", "name,Available?\nXPhos,no\nSPhos,\n=A1,\n");
  CHECK(load().space[0].retired().size() == 1);
  const std::string heading = GENERATE("availability", "availble", "In stock");
  write("ligand.csv", "name," + heading + "\nXPhos,no\nSPhos,\n=A1,\n");
  CHECK_THROWS_WITH(load(), mentions("row 2") && mentions("call the column \"available\""));
}

TEST_CASE_METHOD(bench, "a control needs available reagents and an allowed combination") {
  const std::string control = "[[control]]\nwell = \"A1\"\nligand = \"XPhos\"\nheat = 60\n";
  configure("", control + "[[exclude]]\nligand = \"XPhos\"\nheat = 60");
  CHECK_THROWS_WITH(shape_for(load(), 4), mentions("A1 is a combination"));
  configure("", control + "[[exclude]]\nligand = \"XPhos\"");
  CHECK(shape_for(load(), 4).wells() == 24);
  write("ligand.csv", "name,available\nXPhos,no\nSPhos,\n=A1,\n");
  CHECK_THROWS_WITH(shape_for(load(), 4), mentions("\"XPhos\", which is not available"));
}

TEST_CASE_METHOD(bench, "the last plate is the highest that any row or file name mentions") {
  write("plates/export.csv", "plate,well,yield\n4,A1,\n");
  CHECK(load().last_plate == 4);
  write("plates/Plate-007 copy.csv", "plate,well,yield\n");
  CHECK(load().last_plate == 7);
}

TEST_CASE_METHOD(bench, "a mistake in campaign.toml is refused with its line") {
  const auto [top, sections, message] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>({
          {"minimise = true", "", R"(line 1: unknown key "minimise"; did you mean "minimize"?)"},
          {"goal = \"hit\"", "", "line 1: \"goal\" must be"},
          {"seed = \"7\"", "", "a whole number"},
          {"hit = nan", "", "a finite number"},
          {"per = \"lignd\"", "", "did you mean \"ligand\""},
          {"read_as = { n.d = 0 }", "", "needs quotes"},
          {"goal = hits", "", "campaign.toml, line 1"},
          {"", "hit = 70", "line 7: \"hit\" belongs at the top"},
          {"", "well = [1, 2]", "choose another name"},
          {"", "time = [1, \"long\"]", "a list of numbers or a list of names"},
          {"", "[plate]\nmax_level = { heat = 1 }", "line 8: unknown key \"max_level\""},
          {"", "[plate]\nmax_levels = { heat = 0 }", "at least 1"},
          {"", "[[exclude]]\nligand = \"XPhoss\"", "line 8: unknown ligand \"XPhoss\""},
          {"", "[[exclude]]\nheat = 6", "6 is not among the levels of heat"},
          {"", "[[control]]\nwell = \"A1\"\nligand = \"XPhos\"", "needs a level of heat"},
          {"", "[[source]]\nfile = \"old.csv\"", "old.csv: No such file"},
      }));
  configure(top, sections);
  CHECK_THROWS_AS(load(), input_error);
  CHECK_THROWS_WITH(load(), mentions(message));
}

TEST_CASE_METHOD(bench, "a format from the future is refused before its keys are judged") {
  write("campaign.toml", "robot = true\nformat = 2\n");
  CHECK_THROWS_WITH(load(), mentions("format 2 is newer"));
}

TEST_CASE_METHOD(bench, "a table with SMILES and numbers must choose") {
  write("base.csv", "name,smiles,price,pKa\nTEA,CCN(CC)CC,3,10.8\nDBU,C1CCC2=NCCCN2CC1,9,12\n");
  std::filesystem::remove_all(path() / "plates");
  configure("", "base = \"base.csv\"");
  CHECK_THROWS_WITH(load(), mentions(R"(numeric columns "pKa".)") && mentions("features"));
  configure("", R"(base = { file = "base.csv", features = ["pka"] })");
  CHECK(load().space[2].columns() == strings{"pKa"});
  configure("", R"(base = { file = "base.csv", features = "smiles" })");
  CHECK(load().space[2].kind() == encoding::fingerprints);
}

TEST_CASE_METHOD(bench, "sources, candidates and exclusions share the campaign's levels") {
  write("old.csv", "Ligand,conversion\ndppf,9\nxphos,8\n");
  write("list.csv", "heat,ligand\n25,XPhos\n60,SPhos\n25,XPhos\n");
  configure("candidates = \"list.csv\"",
            "[[source]]\nfile = \"old.csv\"\noutcome = \"conversion\"\nfixed = { heat = 40 }\n"
            "[[exclude]]\nligand = [\"sphos\", \"dppf\"]\nheat = 60.0");
  const auto campaign = load();
  CHECK(campaign.space.describe(campaign.sources.at(0).reactions()[0]) == "dppf, 40");
  CHECK_THAT(campaign.remarks.at(0), mentions("not offered: \"dppf\""));
  CHECK(campaign.space.listed()->size() == 2);
  CHECK(campaign.space.bans(campaign.space.at({"SPhos", "60"})));
  CHECK_FALSE(campaign.space.bans(campaign.space.at({"SPhos", "25"})));
}

TEST_CASE_METHOD(bench, "picks are grouped around the controls, and the stocks follow") {
  configure("", "[[control]]\nwell = \"A02\"\nligand = \"XPhos\"\nheat = 25");
  const auto campaign = load();
  const auto at = [&](const char* ligand, const char* heat) { return campaign.space.at({ligand, heat}); };
  const reaction_list picks{at("XPhos", "60"), at("SPhos", "25"), at("=A1", "60"), at("=A1", "25")};
  CHECK(stock_list(campaign, lay_out(campaign.controls, shape_for(campaign, 5), picks)) ==
        "factor,name,count,wells\nligand,'=A1,2,A1 A4\nligand,SPhos,1,A3\nligand,XPhos,2,A2 A5\n"
        "heat,25,3,A1-A3\nheat,60,2,A4-A5\n");
  CHECK_THROWS_WITH(shape_for(campaign, 1), mentions("leaves no well"));
}

TEST_CASE("every well's name reads back") {
  const auto shape = plate_shape::holding(10'000);
  for (well at; at.row < shape.rows; ++at.row, ++at.column) CHECK(parse_well(at.name()) == at);
  CHECK(well{31, 47}.name() == "AF48");
  CHECK(plate_shape::holding(25).wells() == 96);
}

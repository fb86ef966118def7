// Results as spreadsheets and instruments save them.

#include "bench_folder.hpp"
#include "campaign/plate_numbers.hpp"
#include "catch.hpp"

using namespace atl;
using namespace atl::cli;
using namespace atl::test;
using bench_folder::bench;
using bench_folder::strings;

namespace {

std::string as_utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char c : ascii) bytes.append({c, '\0'});
  return bytes;
}

sheet_xml one_result(const std::string& cell) {
  return {"Data", sheet_data({{"plate", "well", "yield"}, {"1", "A1", cell}})};
}

}  // namespace

TEST_CASE_METHOD(bench, "a formula counts only once it has been calculated") {
  write("plates/r.xlsx", workbook({one_result("<c><f>B9*2</f><v>0</v></c>")}));
  CHECK(outcomes() == std::vector{0.0});
  write("plates/r.xlsx", workbook({one_result("<c><f>B9*2</f><v>0</v></c>")}, "", {.uncalculated = true}));
  CHECK_THROWS_WITH(load(), mentions("=B9*2"));
  write("plates/r.xlsx",
        workbook({one_result(number_cell(0))}, "", {.uncalculated = true, .backslashes = true}));
  CHECK(outcomes() == std::vector{0.0});
}

TEST_CASE_METHOD(bench, "a time is no number") {
  write("plates/r.xlsx", workbook({one_result(number_cell(0.25, GENERATE(elapsed_hours, thai_date)))}));
  CHECK_THROWS_WITH(load(), mentions("a date or a time"));
}

TEST_CASE_METHOD(bench, "a workbook's booleans and escapes read as it shows them") {
  write("base.xlsx",
        workbook({{"Bases", sheet_data({{"name", "available"},
                                        {"_x00B5_-oxo_xD83D__xDE00_", R"(<c t="b"><v>false</v></c>)"},
                                        {"_x005F_x0041_", R"(<c t="b"><v>1</v></c>)"}})}}));
  std::filesystem::remove_all(path() / "plates");
  configure("", "base = \"base.xlsx\"");
  const auto base = load().space[2];
  CHECK(base.retired() == std::vector{base.at("µ-oxo😀")});
  CHECK(base.offered(base.at("_x0041_")));
}

TEST_CASE_METHOD(bench, "hidden rows and sheets count and are named, and summaries do not") {
  auto data = one_result("12");
  data.content.replace(data.content.rfind("<row>"), 5, R"(<row hidden="true">)");
  data.hidden = true;
  write("plates/r.xlsx",
        workbook({{"Counts", sheet_data({{"ligand", "n"}, {"XPhos", "1"}, {"Total", "1"}})},
                  data,
                  {"Summary", sheet_data({{"ligand", "heat", "yield"}, {"XPhos", "25", "12"}})}}));
  CHECK(outcomes() == std::vector{12.0});
  CHECK_THAT(remarks(), mentions("sheet is hidden") && mentions("1 hidden row: row 2") &&
                            mentions("\"Summary\": not read"));
}

TEST_CASE_METHOD(bench, "files that may hide results are refused") {
  const auto [name, content, message] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>({
          {"r.txt", as_utf16("plate\twell\tyield\n1\tA1\t5\n"), "encoding = "},
          {"r.txt", as_utf16("plate\twell\tyield\n1\tA1\t5\n").substr(2), "encoding = "},
          {"r.txt", "plate\twell\tyield\tnote\n1\tA1\t5\t60 \xB0\n", "encoding = "},
          {"plate-1.txt", "", "cloud drive"},
          {".r.xlsx.icloud", "stub", "not downloaded"},
          {"r.csv", "plate,well,yield,predicted;\n1,A1,,0.5;77\n", "\"77\" was typed beside"},
          {"r.csv", "plate,well,ligand,heat,yield\n2,A1,XPhos,375,\n", "375 is not on offer, but 0.375 is"},
          {"r.csv", "ligand,heat,yield\nXPhos,25 °C,1\nXPhos,40 K,2\n", "converts no units"},
          {"r.csv", "ligand,heat,yield\nXPhos,333 K,1\n", "may be another unit"},
          {"r.csv", ",1,2,3,,5\nA,1,2,3,4,5\n", "lack the number 4"},
          {"r.csv", ",1,2,3\nA,1,2,3\n,4,5,6\nB,1,2,3\n", "row 3: a line without a row's letter"},
          {"r.csv", "Absorbance\n,1,2,3\nA,1,2,3\n", "no grid of wells is headed \"yield\""},
          {"r.csv", "plate,well,yield\n1,A1,x\n1,A2,x\n1,Q,3\n", "also at row 3"},
      }));
  write("campaign.toml",
        "format = 1\noutcome = \"yield\"\n[factors]\nligand = \"ligand.csv\"\nheat = [0.375, 60]\n");
  write("plates/" + name, content);
  CHECK_THROWS_WITH(load(), mentions(message));
}

TEST_CASE_METHOD(bench, "notes in another encoding stop nothing") {
  write("plates/notes.txt", "The block reached 60 \xB0, and all went well, with a fair yield.\n");
  write("plates/blank.txt", "");
  CHECK_THAT(remarks(), mentions("not read"));
}

TEST_CASE_METHOD(bench, "every layout of the same results reads alike") {
  const auto [name, content] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"r.csv", "plate,well,yield\n1,A1,<1\n1,A2,≥ 90%\n1,A3,12.5\n"},
      {"r.csv", "well,yield\nA1,<=1\nA2,>90\nA3,12.5\n"},
      {"r.csv", "plate,well,heat,yield\n,,°C,(%)\n1,A1,25 °C,<1\n1,A2,60°C,>90\n1,A3,,12.5\n"},
      {"r.csv", "plate,well,Results,\n,,area,yield\n1,A1,7,<1\n1,A2,8,>90\n1,A3,9,12.5\n"},
      {"r.csv", "Heat,high\nvial,plate,well,yield\n7,1,A1,<1\n8,1,A2,>90\n9,1,A3,12.5\n"},
      {"r.csv", "Where,,yield\nplate,well,%\n1,A1,<1\n1,A2,>90\n1,A3,12.5\n"},
      {"r.csv", "Yield (%)\n;1;2;3;4\nA;<1;>90;12,5;\nB;;;;\n"},
      {"r.txt", "Plate 1 area\n\t1\t2\t3\nA\t7\t8\t9\n\nPlate 1 yield\n\t1\t2\t3\nA\t<1\t>90\t12.5\n"},
      {"r.xlsx",
       workbook({{"Layout", sheet_data({{"", "1", "2", "3"}, {"A", "XPhos", "SPhos", "other"}})},
                 {"Yield", sheet_data({{"", "1", "2", "3"}, {"A", "&lt;1", ">90", number_cell(12.5)}})}})},
  }));
  write("plates/" + name, content);
  CHECK(history() == strings{"1 A1 XPhos, 25: <1", "1 A2 SPhos, 60: >90", "1 A3 =A1, 0.125: 12.5"});
}

TEST_CASE_METHOD(bench, "results without a plate go to the one that they can belong to") {
  write("plates/lcms.csv", "well,yield\nA1,7\n");
  write("plates/plate-002.csv", "plate,well,ligand,heat,yield\n2,A1,SPhos,25,\n");
  CHECK_THROWS_WITH(load(), mentions("2 plates are pending"));
  write("plates/typed.csv", "plate,well,yield\n1,A1,7\n1,A2,8\n1,A3,9\n");
  CHECK(history().back() == "2 A1 SPhos, 25: pending");  // It is a copy of plate 1.
  write("plates/lcms_Plate2.csv", "well,yield\nA1,70\n");
  std::filesystem::remove(path() / "plates/lcms.csv");
  CHECK(history().back() == "2 A1 SPhos, 25: 70");
}

TEST_CASE("a date in a file's name is no plate") {
  CHECK(plate_in_name("HPLC Plate 12 (copy).csv") == 12U);
  CHECK(plate_in_name("plate-003_2026-05-01.csv") == 3U);
  for (const auto* name : {"plate_260501.csv", "plate 2026-05-01.csv", "plate 01.05.26.csv", "template2.csv"})
    CHECK_FALSE(plate_in_name(name));
}

TEST_CASE_METHOD(bench, "an import says how to read an instrument's export") {
  write("plates/Run7.asc",
        as_utf16("Sample\tyield\tArea %\nBlank 1\t0\t0\nJB12-P01-A02_rep\t1\t44\nJB12-P1-a1\t2\t55\n"));
  const std::string rule =
      "[[import]]\nfiles = \"run*.asc\"\nencoding = \"UTF-16\"\ncolumns = { yield = \"Area %\" }\nid = "
      "\"Sample\"\npattern = \"*-P{plate}-{well}*\"\n";
  configure("", rule);
  CHECK_THROWS_WITH(load(), mentions("\"Blank 1\" does not fit the pattern"));
  configure("", rule + "ignore = { Sample = [\"blank*\", \"\"] }");
  CHECK(outcomes() == std::vector{55.0, 44.0});
  configure("", rule + "ignore = { Kind = \"blank\" }");
  CHECK_THROWS_WITH(load(), mentions("no column is called \"Kind\""));
  configure("", "[[import]]\nfiles = \"*.asc\"\nencoding = \"no such\"");
  CHECK_THROWS_WITH(load(), mentions("no encoding called"));
}

TEST_CASE("a pattern never cuts a number in two") {
  const auto found = id_pattern::parse("*{plate}_{well}*")->match("run12_B10x");
  REQUIRE(found);
  CHECK(found->plate == "12");
  CHECK(found->well == "b10");
  CHECK_FALSE(id_pattern::parse("{plate}-{wel}"));
}

TEST_CASE("a number after a well is no part of it") {
  const std::string well = GENERATE("A1_1", "A1-1", "A1 1");
  const auto found = id_pattern::parse("*-P{plate}-{well}*")->match("JB12-P3-" + well);
  REQUIRE(found);
  CHECK(found->well == "a1");
  CHECK_FALSE(parse_well(well));
}

TEST_CASE_METHOD(bench, "a grid is read across an empty column") {
  write("plates/r.csv", "yield,1,,2,3\nA,55,,44,\n");
  CHECK(outcomes() == std::vector{55.0, 44.0});
}

TEST_CASE_METHOD(bench, "an import that names a percentage takes no plain column") {
  write("plates/r.csv", "plate,well,Area\n1,A1,1530\n");
  configure("", "[[import]]\nfiles = 'r.csv'\ncolumns = { yield = 'Area %' }");
  CHECK_THROWS_WITH(load(), mentions("no column is called \"Area %\""));
}

TEST_CASE_METHOD(bench, "a source's synonyms are queried, and its blanks are no reagent") {
  write("old.csv", "Phosphine,heat,yield,kind\nX-Phos,25,>9,\xE9\n,60,8,\nNA,60,7,\nSPhos,25,1,QC\n");
  configure("",
            "[[source]]\nfile = \"old.csv\"\nencoding = \"latin1\"\ncolumns = { ligand = \"Phosphine\" "
            "}\nignore = { kind = \"QC\" }");
  CHECK_THROWS_WITH(load(), mentions(R"("X-Phos" the same as "XPhos")"));
  write("ligand.csv", "name,aliases\nXPhos,L1; X-Phos\nSPhos,\n=A1,\n");
  const auto campaign = load();
  REQUIRE(campaign.sources.at(0).size() == 3);
  CHECK(campaign.space.describe(campaign.sources[0].reactions()[2]) == "XPhos, 25");
  CHECK(campaign.sources[0][2].side == 1);
  CHECK(campaign.encodings()[0] == "ligand: 3 levels, one-hot");
  write("ligand.csv", "name,aliases\nXPhos,sphos\nSPhos,\n=A1,\n");
  CHECK_THROWS_WITH(load(), mentions("already stands for \"SPhos\""));
}

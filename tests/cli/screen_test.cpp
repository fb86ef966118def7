#include "screen/screen.hpp"

#include "catch.hpp"
#include "scratch.hpp"

using namespace atl;
using namespace atl::cli;
using atl::test::scratch;

namespace {

using strings = std::vector<std::string>;

strings level_names(const factor& levels) {
  strings names;
  for (level index = 0; index < levels.size(); ++index) names.push_back(levels.level_name(index));
  return names;
}

loaded_screen load(const scratch& folder, const std::string& rows, screen_options options = {}) {
  options.file = folder.write("screen.csv", rows);
  options.outcome = "yield";
  return load_screen(options);
}

std::string remarks_of(const loaded_screen& loaded) {
  std::string text;
  for (const auto& remark : loaded.remarks) text += remark + '\n';
  return text;
}

}  // namespace

TEST_CASE("a screen is the same in any order of rows and columns") {
  const scratch folder;
  const auto one = load(folder, "ligand,heat,yield\nb,100,1\nNone,25,2\nb,25.0,\nA,9,3\nb,100,4\n");
  const auto two = load(folder, "Yield;Heat;Ligand\n4;1e2;b\n3;9,0;A\n1;100;b\n2;25;None\n");
  CHECK(level_names(one.data.factors[0]) == strings{"9", "25", "100"});
  CHECK(level_names(one.data.factors[1]) == strings{"A", "b", "None"});
  CHECK(one.data.rows.reactions() == two.data.rows.reactions());
  CHECK(one.data.rows.outcomes() == two.data.rows.outcomes());
  CHECK(one.file_rows[0] == 3);
  CHECK_THAT(remarks_of(one), mentions("left out 1 row") && mentions("heat: 3 levels, numeric"));
}

TEST_CASE("an index or a second outcome is not taken for a factor") {
  const scratch folder;
  std::string rows = "entry,ligand,yield\n";
  for (int i = 0; i < 8; ++i) rows += fmt::format("{},{},5\n", i, i % 2 == 0 ? "A" : "B");
  CHECK_THROWS_WITH(load(folder, rows), mentions("\"entry\"") && mentions("--factors"));
  CHECK(load(folder, rows, {.factors = {"ligand"}}).data.factors.size() == 1);
  CHECK_THROWS_WITH(load(folder, rows, {.factors = {"ligand", "yield"}}),
                    mentions("both the outcome and a factor"));
}

TEST_CASE("without a table, a rare spelling is a slip and an even split is a question") {
  const scratch folder;
  CHECK(level_names(load(folder, "ligand,yield\nXPhos,1\nxphos,2\nXPhos,3\nX Phos,4\n").data.factors[0]) ==
        strings{"XPhos"});
  CHECK_THROWS_WITH(load(folder, "metal,yield\nCo,1\nCO,2\n"), mentions("differs only in case"));
  folder.write("metal.csv", "name\nCo\nCO\n");
  CHECK(load(folder, "metal,yield\nCo,1\nCO,2\n").data.factors[0].size() == 2);
  CHECK_THROWS_WITH(load(folder, "metal,yield\nco,1\n"), mentions("fits several levels"));
}

TEST_CASE("a reagent table gives descriptors, fingerprints or neither") {
  const scratch folder;
  folder.write("base.csv", "name,smiles,pKa,cas\nTEA,CCN(CC)CC,10.8,121-44-8\nnone,,0,\n");
  const std::string rows = "base,yield\ntea,1\nnone,2\n";
  const auto described = load(folder, rows).data.factors[0];
  CHECK(described.columns() == strings{"pKa"});
  CHECK(described.values(described.at("TEA"))[0] == 10.8F);
  CHECK(load(folder, rows, {.features = feature_kind::smiles}).data.factors[0].width() == 1025);
  CHECK(load(folder, rows, {.features = feature_kind::smiles, .fingerprint = fingerprint_kind::atom_pair})
            .data.factors[0]
            .width() == 2049);
  CHECK(load(folder, rows, {.features = feature_kind::one_hot}).data.factors[0].kind() == encoding::one_hot);
}

TEST_CASE("a faulty reagent table is refused with its place") {
  const auto [reagents, message] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"name,pKa\nTEA,10.8\nDBU,\n", R"(base.csv, row 3, column "pKa": the descriptor of "DBU" is blank)"},
      {"name,pKa\nTEA,10.8\nDBU,n/a\n", R"(row 3, column "pKa": "n/a" is not a number)"},
      {"name,smiles\nTEA,CCN(CC)CC\nDBU,C1CC\n", R"(base.csv, row 3: "C1CC" is not a valid SMILES)"},
      {"name\nTEA\nTEA\n", "row 3: base \"TEA\" is already listed at"},
      {"name,available\nTEA,maybe\n", "neither yes nor no"},
      {"name\nTFA\nDBU\n", R"(screen.csv, row 2: unknown base "TEA"; the nearest name is "TFA")"},
  }));
  const scratch folder;
  folder.write("base.csv", reagents);
  CHECK_THROWS_WITH(load(folder, "base,yield\nTEA,1\n"), mentions(message));
}

TEST_CASE("long catalogue numbers that differ by one are different levels") {
  const scratch folder;
  CHECK(load(folder, "cid,yield\n123456789,1\n123456790,2\n").data.factors[0].size() == 2);
  folder.write("cid.csv", "name\n123456789\n");
  CHECK_THROWS_WITH(load(folder, "cid,yield\n123456790,2\n"), mentions("unknown cid"));
}

TEST_CASE("a smiles column is its own table, in which case matters") {
  const scratch folder;
  const auto loaded = load(folder, "SMILES,yield\nc1ccccc1,1\nC1CCCCC1,2\n");
  CHECK(loaded.data.factors[0].kind() == encoding::fingerprints);
  CHECK(level_names(loaded.data.factors[0]) == strings{"C1CCCCC1", "c1ccccc1"});
}

TEST_CASE("a source may have other levels and lack a factor") {
  const scratch folder;
  folder.write("base.csv", "name,pKa\nTEA,10\nDBU,12\n");
  const auto source = folder.write("old.csv", "base,yield\nMTBD,7\nDBU,8\n");
  const auto loaded = load(folder, "base,heat,yield\nTEA,25,1\nDBU,60,2\n", {.sources = {source}});
  const auto& base = loaded.data.factors[0];
  CHECK(base.retired() == std::vector{base.at("MTBD")});
  CHECK(product_space(loaded.data.factors).describe(loaded.data.sources.at(0).reactions()[1]) ==
        "MTBD, (not recorded)");
  CHECK(loaded.data.sources[0].outcomes() == std::vector{8.0, 7.0});
  CHECK_THAT(remarks_of(loaded), mentions("known but not offered: \"MTBD\""));
}

TEST_CASE("only quantities become numeric factors") {
  const scratch folder;
  const auto kind = [&](const std::string& rows, const screen_options& options = {}) {
    return load(folder, rows, options).data.factors[0].kind();
  };
  CHECK(kind("heat,yield\n25 °C,1\n60 °C,2\n") == encoding::descriptors);
  CHECK(kind("amine,yield\n3g,1\n4g,2\n") == encoding::one_hot);
  CHECK(kind("amine id,yield\n3,1\n4,2\n") == encoding::one_hot);
  CHECK(kind("amine,yield\n3,1\n4,2\n", {.features = feature_kind::one_hot}) == encoding::one_hot);
  CHECK_THROWS_WITH(kind("heat,yield\n25,1\nNA,2\n60,3\n"),
                    mentions("row 3") && mentions("column of numbers"));
  CHECK_THROWS_WITH(kind("base,Yield 2,yield\nA,1,1\nB,1,2\n"), mentions("\"Yield 2\" looks like"));
}

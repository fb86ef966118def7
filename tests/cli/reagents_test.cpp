// Reagent tables as people keep them.

#include <atl/ext/draft_file.hpp>

#include "bench_folder.hpp"
#include "campaign/layout.hpp"
#include "catch.hpp"

using namespace atl;
using namespace atl::cli;
using namespace atl::test;
using bench_folder::strings;

namespace {

/// A campaign with a table of bases as its third factor.
struct shelf : bench_folder::bench {
  shelf() { std::filesystem::remove_all(path() / "plates"); }

  [[nodiscard]] factor bases(const std::string& rows, const std::string& keys = "") const {
    write("base.csv", rows);
    configure("", "base = { file = \"base.csv\"" + keys + " }");
    return load().space[2];
  }
};

}  // namespace

TEST_CASE_METHOD(shelf, "the names and structures may stand under other headings") {
  CHECK(bases("Base,pKa\nTEA,10\nDBU,12\n").find("DBU"));
  CHECK_THROWS_WITH(bases("Label,pKa\nTEA,10\n"), mentions("name = "));
  const auto named = bases("Label,Structure\nTEA,CCN(CC)CC\n", R"(, name = "label", smiles = "Structure")");
  CHECK(named.kind() == encoding::fingerprints);
  CHECK(named.find("TEA"));
  CHECK_THROWS_WITH(bases("name,smiles a,smiles b\nTEA,CCN(CC)CC,O\n"),
                    mentions("could each hold the structures"));

  write("all.xlsx",
        workbook({{"Acids", sheet_data({{"name"}, {"TFA"}})}, {"Bases", sheet_data({{"name"}, {"TEA"}})}}));
  configure("", R"(base = { file = "all.xlsx", sheet = "bases" })");
  CHECK(load().space[2].find("TEA"));
}

TEST_CASE_METHOD(shelf, "numbers from the store room are no chemistry, and go to the stock list") {
  CHECK(bases("name,No.,MW,Price (EUR),CAS,base_smiles\nTEA,1,101.2,30,121-44-8,CCN(CC)CC\n").kind() ==
        encoding::fingerprints);
  const auto campaign = load();
  CHECK_THAT(stock_list(campaign, {{{0, 0}, campaign.space.at({"XPhos", "25", "TEA"})}}),
             mentions("wells,No.,MW,Price (EUR),CAS\n") && mentions("base,TEA,1,A1,1,101.2,30,'121-44-8\n") &&
                 mentions("heat,25,1,A1,,,,\n"));
  CHECK(bases("name,id,MW,pKa,dipole\nTEA,1,101,10,\nDBU,2,152,12,3\n").columns() == strings{"MW", "pKa"});
  CHECK_THAT(remarks(), mentions("have blanks: \"dipole\"") && mentions("descriptors: \"id\""));
  CHECK(bases("name,Cat. No.,Preis (€/g),cat loading\nTEA,84409,3,5\n").columns() == strings{"cat loading"});
  CHECK(bases("name,price\nTEA,1\n", R"(, features = ["price"])").columns() == strings{"price"});
}

TEST_CASE_METHOD(shelf, "all bad SMILES are named with their causes, or retired on request") {
  std::string rows = "name,smiles\nTEA,CCN(CC)CC\nopen,C1CC\nfull,FC(F)(F)(F)F\n";
  CHECK_THROWS_WITH(bases(rows), mentions("row 3") && mentions("ring closures") && mentions("row 4") &&
                                     mentions("valence"));
  CHECK(bases(rows, ", skip_bad_smiles = true").retired().size() == 2);
  for (int i = 0; i < 4100; ++i) rows += fmt::format("c{},C\n", i);
  CHECK(bases(rows, ", skip_bad_smiles = true").retired().size() == 2);
  CHECK_THAT(remarks(), mentions("retired 2 rows"));
  CHECK_THROWS_WITH(bases(rows), mentions("ring closures"));
}

TEST_CASE_METHOD(shelf, "a structure and numbers describe a mixture together") {
  const std::string rows =
      "name,smiles a,smiles b,share\ndry,C1CCOC1,O,0\ndamp,C1CCOC1,O,0.2\nwet,C1CCOC1,O,1\n";
  const auto mixtures = bases(rows, R"(, features = ["smiles a", "smiles b", "share"])");
  const auto shared = [&](const char* a, const char* b) {
    const auto x = mixtures.bits(std::array{mixtures.at(a)}), y = mixtures.bits(std::array{mixtures.at(b)});
    int count = 0;
    for (std::size_t i = 0; i < x.size(); ++i) count += std::popcount(x[i] & y[i]);
    return count;
  };
  CHECK(shared("dry", "dry") > shared("dry", "damp"));
  CHECK(shared("dry", "damp") > shared("dry", "wet"));
  CHECK(shared("dry", "wet") > 0);
  CHECK(remarks().empty());
  std::ignore = bases(rows, R"(, features = ["smiles a", "smiles b"])");
  CHECK_THAT(remarks(), mentions(R"(cannot tell these apart by their features: "damp", "dry", "wet")"));
}

TEST_CASE("a write clears away old drafts, and leaves those in use") {
  const scratch folder;
  std::filesystem::last_write_time(folder.write(".atl-1.tmp", "old"),
                                   std::filesystem::file_time_type::clock::now() - std::chrono::hours(2));
  folder.write(".atl-2.tmp", "in use");
  draft_file(folder / "file").create();
  CHECK(folder.list() == strings{".atl-2.tmp", "file"});
}

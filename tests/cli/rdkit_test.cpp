#include <atl/ext/rdkit.hpp>

#include <GraphMol/Fingerprints/MorganFingerprints.h>
#include <GraphMol/SmilesParse/SmilesWrite.h>

#include <atl/ext/features.hpp>

#include "catch.hpp"

using namespace atl;
using strings = std::vector<std::string>;

TEST_CASE("packed fingerprints hold RDKit's own bits") {
  const strings smiles{"CC(=O)Oc1ccccc1C(=O)O", "", "[Na+].[OH-]"};
  const auto packed = fingerprints_of(smiles, morgan{.bits = 1000});
  REQUIRE(packed.size() == 3 * words_for(1000));
  for (std::size_t i = 0; i < smiles.size(); ++i) {
    const std::unique_ptr<ExplicitBitVect> plain(
        RDKit::MorganFingerprints::getFingerprintAsBitVect(*parse_smiles(smiles[i]), 2, 1000));
    CHECK((plain->getNumOnBits() == 0) == smiles[i].empty());
    for (unsigned bit = 0; bit < 1000; ++bit)
      REQUIRE((packed[i * words_for(1000) + bit / 64] >> bit % 64 & 1) == plain->getBit(bit));
  }
}

TEST_CASE("atom pairs reach three bonds and no further") {
  // These differ only in which ends of the chain carry F and Cl, four or more bonds from N and O.
  const strings smiles{"FCCCCNCCCCOCCCCCl", "ClCCCCNCCCCOCCCCF"};
  const auto differ = [&](const atom_pair& kind) {
    const auto packed = fingerprints_of(smiles, kind);
    return !std::ranges::equal(std::span(packed).first(32), std::span(packed).last(32));
  };
  CHECK_FALSE(differ({}));
  CHECK(differ({.max_distance = 5}));
}

TEST_CASE("threads change neither the fingerprints nor which fault is reported") {
  strings smiles;
  for (std::size_t i = 0; i < 600; ++i)
    smiles.push_back(std::string(1 + i % 7, 'C') + "N" + std::string(i % 5, 'C'));
  CHECK(fingerprints_of(smiles, morgan{}, {.threads = 1}) ==
        fingerprints_of(smiles, morgan{}, {.threads = 3}));
  smiles[590] = smiles[255] = smiles[256] = "C(";
  CHECK_THROWS_WITH(fingerprints_of(smiles, morgan{}, {.threads = 3}), mentions("entry 255"));
}

TEST_CASE("text that is only partly a SMILES is refused") {
  const std::string text = GENERATE("C1CC", "CC O", "CCé", "C(C)(C)(C)(C)C", "c1cccc1", "none");
  CHECK_THROWS_AS(fingerprints_of(strings{"C", text}), smiles_error);
}

TEST_CASE("stereoisomers, ions and reagents without a structure all differ") {
  const strings smiles{"C[C@H](N)C(=O)O",
                       "C[C@@H](N)C(=O)O",
                       "CC(N)C(=O)O",
                       "C/C=C/C",
                       "C/C=C\\C",
                       "[Cs+].[F-]",
                       "[K+].[F-]",
                       "[Na+].[OH-]",
                       "O",
                       "Cl[Zn]Cl",
                       "Cl[Mg]Cl",
                       "",
                       ""};
  CHECK(indistinct_levels(smiles_factor("additive", {}, smiles), smiles.size()).empty());
  CHECK(indistinct_levels(smiles_factor("additive", {}, smiles, atom_pair{}), smiles.size()).empty());
}

TEST_CASE("a molecule has one fingerprint, however it is spelt and wherever it is listed") {
  const strings smiles{"N[C@@H](C)C(=O)O",    "CCO",          "OC(=O)[C@@H](N)C",
                       "[H][C@](C)(C(=O)O)N", "C[C@H]1CCCN1", "N1CCC[C@@H]1C"};
  for (const std::size_t twin : {2U, 3U})
    REQUIRE(RDKit::MolToSmiles(*parse_smiles(smiles[twin])) == RDKit::MolToSmiles(*parse_smiles(smiles[0])));
  auto groups = indistinct_levels(smiles_factor("amine", {}, smiles), smiles.size());
  std::ranges::sort(groups);
  CHECK(groups == std::vector<std::vector<level>>{{0, 2, 3}, {4, 5}});
}

TEST_CASE("molecules of one shape share more bits than those of opposite hands, whatever R and S say") {
  // L-serine is S and L-cysteine is R.
  const auto packed = fingerprints_of(strings{"N[C@@H](CO)C(=O)O", "N[C@@H](CS)C(=O)O", "N[C@H](CS)C(=O)O"});
  int same = 0, opposite = 0;
  for (std::size_t i = 0, words = packed.size() / 3; i < words; ++i) {
    same += std::popcount(packed[i] & packed[words + i]);
    opposite += std::popcount(packed[i] & packed[2 * words + i]);
  }
  CHECK(same > 2 * opposite);
}

TEST_CASE("a metal complex may be drawn with plain bonds") {
  const auto [plain, dative] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"C[N](C)(C)[Ni]Cl", "CN(C)(C)->[Ni]Cl"}, {"Cl[Pd](Cl)[n]1ccccc1", "Cl[Pd](Cl)<-n1ccccc1"}}));
  CHECK(fingerprints_of(strings{plain}) == fingerprints_of(strings{dative}));
}

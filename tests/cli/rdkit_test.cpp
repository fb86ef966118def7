#include <atl/ext/rdkit.hpp>

#include <GraphMol/Fingerprints/MorganFingerprints.h>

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

TEST_CASE("levels with one fingerprint stay distinguishable") {
  const strings smiles{"C[C@H](N)C(=O)O", "CCO", "C[C@@H](N)C(=O)O", "CC(N)C(=O)O"};
  const auto amines = smiles_factor("amine", {"S", "ethanol", "R", "rac"}, smiles);
  const auto bits = [&](level index) { return amines.bits(std::array{index}); };
  CHECK(amines.width() == 1026);
  CHECK(bits(0) != bits(2));
  CHECK(bits(0) != bits(3));
  CHECK(bits(2) != bits(3));
  CHECK(std::ranges::equal(std::span<const std::uint64_t>(bits(2)).first(16),
                           fingerprints_of(strings{smiles[0]})));
}

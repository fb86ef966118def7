#include <atl/ready/shim.hpp>
#include <atl/study.hpp>

#include <Eigen/SVD>

#include "catch.hpp"
#include "simulated.hpp"

namespace {

atl::product_space bases_and_ligands() {
  return {atl::factor::descriptors("base", {"Et3N", "DBU", "MTBD"}, {"pKa"}, {10, 12, 13}),
          atl::factor::one_hot("ligand", {"XPhos", "SPhos"})};
}

/// The features of `rows` in full, and for each column whether it is a descriptor.
std::pair<Eigen::MatrixXd, std::vector<bool>> expanded(const atl::space& where,
                                                       const atl::reaction_list& rows) {
  std::vector<double> entries;
  std::vector<bool> is_descriptor;
  for (std::size_t f = 0; f < where.width(); ++f) {
    const atl::factor& owner = where[f];
    for (std::size_t c = 0; c < (owner.width() > 0 ? owner.width() : owner.size()); ++c) {
      is_descriptor.push_back(owner.kind() == atl::encoding::descriptors);
      for (const auto row : rows) {
        entries.push_back(is_descriptor.back()                         ? owner.values(row[f])[c]
                          : atl::rule{f, c, 0.5F}.holds(where, row[f]) ? 1.0F
                                                                       : 0.0F);
      }
    }
  }
  return {Eigen::Map<Eigen::MatrixXd>(entries.data(), std::ssize(rows), std::ssize(is_descriptor)),
          is_descriptor};
}

/// Knows the truth, whatever it is told: 10 per level of the base, and twice that with the second ligand.
struct knowing_learner {
  struct fitted {
    double sign;
    [[nodiscard]] atl::prediction predict(const atl::space&, atl::reaction_view row) const {
      return {sign * 10 * row[0] * (1 + row[1])};
    }
  };
  static constexpr bool gives_sd = true;
  [[nodiscard]] fitted fit(const atl::space&, const atl::observations& data, const atl::fit_context&) const {
    return {std::copysign(1.0, data[0].outcome)};
  }
};

}  // namespace

TEST_CASE("the rules of a stump ensemble add up to its predictions") {
  const auto kind = GENERATE(atl::encoding::one_hot, atl::encoding::descriptors, atl::encoding::fingerprints);
  const simulated::chemistry truth({7, 5, 3}, kind, 70);
  const auto where = truth.space();
  const auto fitted =
      atl::stump_ensemble({.trees = 40, .features_per_split = 3}).fit(where, truth.sample(60), {});
  const auto [baseline, rules] = atl::rules_of(fitted);
  CHECK(rules.size() > 3);
  const auto rows = atl::pool(where).all();
  const auto predicted = atl::predict(fitted, where, rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    double sum = baseline;
    for (const auto& each : rules) sum += each.holds(where, rows[i][each.factor]) ? each.effect : 0;
    REQUIRE(sum == Approx(predicted[i].mean).epsilon(1e-5));
  }
  CHECK_THROWS_WITH(atl::rules_of(atl::forest().fit(where, truth.sample(60), {})), mentions("one split"));
}

TEST_CASE("a rule names its reagents") {
  const auto where = bases_and_ligands();
  CHECK(atl::rule{0, 0, 11, 0.125}.describe(where) == "+0.125 if base: pKa > 11 (DBU, MTBD)");
  CHECK(atl::rule{0, 0, 9, 2}.describe(where, 1) == "+2 if base: pKa > 9 (Et3N and 2 more)");
  CHECK(atl::rule{1, 1, 0.5F, -3}.describe(where) == "-3 if ligand is SPhos");
}

TEST_CASE("each round's splits are those of the trees that it added") {
  const auto where = bases_and_ligands();
  atl::campaign loop(where, atl::strategy{atl::stump_ensemble({.bootstrap = false}), atl::tree_growth{}});
  loop.transfer_from({atl::reaction_list{{0, 0}, {2, 0}}, std::vector{5.0, 50.0}});
  loop.tell(loop.reserve(atl::reaction_list{{1, 0}, {1, 1}}), {10.0, 40.0});
  loop.tell(loop.reserve(atl::reaction_list{{0, 1}}), {7.0});
  const auto rounds = atl::splits_by_round(loop);
  REQUIRE(rounds.size() == 3);
  CHECK(rounds[0].added.splits_by_factor == std::vector<std::size_t>{5, 0});
  CHECK(atl::feature_name(where[0], rounds[0].added.features.at(0).column) == "pKa");
  CHECK(rounds[1].added.splits_by_factor == std::vector<std::size_t>{0, 3});
  CHECK(rounds[2].batch == 2);
  CHECK(rounds[2].added.trees == 3);
  CHECK(rounds[2].added.features.empty());
}

TEST_CASE("a reagent's effect is its partial dependence, on the outcome's own scale") {
  const bool minimize = GENERATE(false, true);
  atl::campaign loop(bases_and_ligands(), atl::strategy{knowing_learner{}}, {.minimize = minimize});
  CHECK(atl::reagent_effects(loop).empty());
  loop.tell(atl::reaction_list{{2, 1}, {2, 0}}, {40.0, 20.0});
  const auto effects = atl::reagent_effects(loop);
  const auto& strongest = minimize ? effects.at(0).back() : effects.at(0).front();
  CHECK(strongest.level == 2);
  CHECK(strongest.runs == 2);
  CHECK(strongest.mean == Approx(15));
  CHECK(strongest.low == Approx(10));
  CHECK(strongest.high == Approx(20));
  CHECK(effects.at(1).at(0).mean == Approx(minimize ? -5 : 5));
  CHECK(atl::reagent_effects(loop, {.most_levels = 2}).at(0).size() == 1);
}

TEST_CASE("the principal components match a singular value decomposition of the full matrix") {
  const auto kind = GENERATE(atl::encoding::one_hot, atl::encoding::descriptors, atl::encoding::fingerprints);
  const auto where =
      simulated::chemistry({9, 6, 4}, kind, kind == atl::encoding::descriptors ? 5 : 130).space();
  const auto candidates = atl::pool(where).sample(50, 1), picks = atl::pool(where, candidates).sample(7, 2);
  atl::reaction_list rows = candidates;
  rows.append(picks);
  auto [matrix, is_descriptor] = expanded(where, rows);
  for (Eigen::Index c = 0; c < matrix.cols(); ++c) {
    matrix.col(c).array() -= matrix.col(c).head(50).mean();
    if (is_descriptor[static_cast<std::size_t>(c)])
      matrix.col(c) /= matrix.col(c).head(50).norm() / std::sqrt(50);
  }
  // A square matrix spares the solver its QR step, which is slow to compile.
  const Eigen::MatrixXd square = matrix.topRows(50).lazyProduct(matrix.topRows(50).transpose());
  const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::NoQRPreconditioner> solved(square, Eigen::ComputeFullU);

  const auto components = atl::principal_components(where, candidates, picks);
  for (Eigen::Index k = 0; k < 2; ++k) {
    const auto& found = components.at(static_cast<std::size_t>(k));
    CHECK(found.explained == Approx(solved.singularValues()[k] / square.trace()));
    CHECK(std::accumulate(found.factor_shares.begin(), found.factor_shares.end(), 0.0) == Approx(1));
    const Eigen::VectorXd direction = matrix.topRows(50).transpose().lazyProduct(solved.matrixU().col(k));
    const Eigen::VectorXd expected = matrix.lazyProduct(direction.normalized().eval());
    const double sign = std::copysign(1.0, expected[0] * found.candidates[0]);
    for (std::size_t row = 0; row < 57; ++row) {
      REQUIRE((row < 50 ? found.candidates[row] : found.others[row - 50]) ==
              Approx(sign * expected[static_cast<Eigen::Index>(row)]).margin(1e-4));
    }
  }
}

TEST_CASE("candidates that vary in one direction, or in none, give flat components") {
  const auto where = bases_and_ligands();
  const auto line = atl::principal_components(where, atl::reaction_list{{0, 0}, {1, 0}, {2, 0}});
  CHECK(line[0].explained == Approx(1));
  CHECK(line[1].candidates == std::vector<double>(3));
  CHECK(atl::principal_components(where, atl::reaction_list{{1, 1}})[0].explained == 0);
}

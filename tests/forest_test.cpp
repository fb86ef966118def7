#include <atl/learner/stump_ensemble.hpp>
#include <atl/search/scan.hpp>
#include <atl/space/matrix_space.hpp>

#include <set>

#include "catch.hpp"
#include "simulated.hpp"

namespace {

using atl::encoding;

// Column `column` of the expanded matrix, as `tree_node` defines it.
float expanded_feature(const atl::factor& source, atl::level value, std::size_t column) {
  if (column >= source.width()) return column - source.width() == value ? 1 : 0;
  if (source.kind() == encoding::descriptors) return source.values(value)[column];
  return atl::detail::test_bit(source.bits({&value, 1}).data(), column) ? 1 : 0;
}

bool takes_right(const atl::space& where, const atl::tree_node& node, atl::reaction_view row) {
  return expanded_feature(where[node.factor], row[node.factor], node.column) > node.threshold;
}

atl::prediction walk_trees(const atl::tree_list& trees, const atl::space& where, atl::reaction_view row) {
  Eigen::ArrayXd values(trees.size());
  for (std::size_t t = 0; t < trees.size(); ++t) {
    std::int32_t at = trees[t].nodes.empty() ? ~0 : 0;
    while (at >= 0) {
      const auto node = trees[t].nodes[static_cast<std::size_t>(at)];
      at = node.child[takes_right(where, node, row) ? 1 : 0];
    }
    values[static_cast<Eigen::Index>(t)] = trees[t].leaves[~static_cast<std::uint32_t>(at)];
  }
  const double variance = (values - values.mean()).square().mean();
  return {values.mean(), std::sqrt(variance),
          std::sqrt(variance + trees.residual / static_cast<double>(trees.size()))};
}

template <class Kernel>
std::vector<atl::prediction> run_kernel(const Kernel& kernel, atl::reaction_span rows) {
  atl::estimate_buffer buffer;
  const auto out = buffer.resize(rows.size(), true, true);
  kernel(rows, out);
  std::vector<atl::prediction> found(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) found[i] = {out.mean[i], out.sd[i], out.uncertainty[i]};
  return found;
}

double worst_scan_error(const atl::tree_list& trees, const atl::space& where, atl::reaction_span rows,
                        const std::vector<atl::prediction>& found) {
  double worst = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto plain = walk_trees(trees, where, rows[i]);
    worst = std::max({worst, std::abs(plain.mean - found[i].mean), std::abs(plain.sd - found[i].sd),
                      std::abs(plain.uncertainty - found[i].uncertainty)});
  }
  return worst;
}

// Checks each node of a tree that was grown on all of `data` against a search of the expanded matrix.
class split_auditor {
 public:
  split_auditor(const atl::space& where, const atl::observations& data, atl::tree_view tree)
      : where_(where), data_(data), tree_(tree) {
    std::vector<std::size_t> rows(data.size());
    std::iota(rows.begin(), rows.end(), std::size_t{0});
    audit(tree.nodes.empty() ? ~0 : 0, rows);
  }

  double least_share = 1;  // of the best gain, that a node reached
  double worst_leaf = 0;   // distance from the weighted mean
  bool midway = true;
  bool fully_grown = true;

 private:
  struct totals {
    double weight = 0, sum = 0;
  };

  [[nodiscard]] double gain(const atl::tree_node& node, const std::vector<std::size_t>& rows) const {
    std::array<totals, 2> sides;
    for (const std::size_t row : rows) {
      auto& side = sides[takes_right(where_, node, data_.reactions()[row]) ? 1 : 0];
      side.weight += data_[row].weight;
      side.sum += data_[row].weight * data_[row].outcome;
    }
    const auto [left, right] = sides;
    if (left.weight == 0 || right.weight == 0) return -1;
    return std::pow(left.sum / left.weight - right.sum / right.weight, 2) /
           (1 / left.weight + 1 / right.weight);
  }

  [[nodiscard]] std::set<float> values(std::uint32_t f, std::uint32_t column,
                                       const std::vector<std::size_t>& rows) const {
    std::set<float> found;
    for (const std::size_t row : rows)
      found.insert(expanded_feature(where_[f], data_.reactions()[row][f], column));
    return found;
  }

  [[nodiscard]] double best_gain(const std::vector<std::size_t>& rows) const {
    double best = -1;
    for (std::uint32_t f = 0; f < where_.width(); ++f) {
      const std::size_t columns =
          where_[f].kind() == encoding::one_hot ? where_[f].size() : where_[f].width();
      for (std::uint32_t column = 0; column < columns; ++column) {
        for (const float cut : values(f, column, rows)) best = std::max(best, gain({f, column, cut}, rows));
      }
    }
    return best;
  }

  void audit(std::int32_t at, const std::vector<std::size_t>& rows) {
    if (at < 0) {
      totals all;
      for (const std::size_t row : rows)
        all = {all.weight + data_[row].weight, all.sum + data_[row].weight * data_[row].outcome};
      worst_leaf = std::max(worst_leaf,
                            std::abs(tree_.leaves[~static_cast<std::uint32_t>(at)] - all.sum / all.weight));
      fully_grown = fully_grown && best_gain(rows) < 1e-9;
      return;
    }
    const atl::tree_node& node = tree_.nodes[static_cast<std::size_t>(at)];
    least_share = std::min(least_share, (gain(node, rows) + 1e-6) / (best_gain(rows) + 1e-6));
    const auto present = values(node.factor, node.column, rows);
    const auto above = present.upper_bound(node.threshold);
    REQUIRE((above != present.begin() && above != present.end()));
    midway = midway && node.threshold == *std::prev(above) / 2 + *above / 2;
    std::array<std::vector<std::size_t>, 2> sides;
    for (const std::size_t row : rows)
      sides[takes_right(where_, node, data_.reactions()[row]) ? 1 : 0].push_back(row);
    audit(node.child[0], sides[0]);
    audit(node.child[1], sides[1]);
  }

  const atl::space& where_;
  const atl::observations& data_;
  atl::tree_view tree_;
};

struct forest_case {
  std::vector<std::size_t> sizes;
  encoding kind;
  std::size_t width, rows;
};

}  // namespace

TEST_CASE("every split is the best of the expanded matrix") {
  const auto [sizes, kind, width, rows] =
      GENERATE(values<forest_case>({{{7, 1, 5, 9}, encoding::descriptors, 19, 200},
                                    {{60, 4}, encoding::descriptors, 3, 200},
                                    {{250}, encoding::descriptors, 5, 250},
                                    {{70, 3, 4}, encoding::one_hot, 0, 200},
                                    {{12, 9}, encoding::fingerprints, 300, 90},
                                    {{5000}, encoding::fingerprints, 200, 300}}));
  const bool binary = GENERATE(false, true);
  CAPTURE(sizes, binary);
  const simulated::chemistry truth(sizes, kind, width);
  const auto where = truth.space();
  atl::random_engine random(1);
  const auto data = truth.sample(rows, 5).transformed([&](atl::result& each) {
    each.weight = 0.25 * static_cast<double>(1 + random.below(20));
    if (binary) each.outcome = each.outcome > 20 ? 1 : 0;
  });
  const auto model = atl::forest({.trees = 1, .features_per_split = atl::unlimited, .bootstrap = false})
                         .fit(where, data, {});
  const split_auditor found(where, data, model.trees()[0]);
  CHECK(found.least_share > 0.999);
  CHECK(found.worst_leaf < 1e-9);
  CHECK(found.midway);
  CHECK(found.fully_grown);
}

TEST_CASE("binned, drawn and random splits still separate every row") {
  const auto options =
      GENERATE(values<atl::forest_options>({{}, {.features_per_split = 2}, {.extra_trees = true}}));
  const auto kind = GENERATE(encoding::descriptors, encoding::fingerprints);
  const simulated::chemistry truth({600, 3}, kind, kind == encoding::descriptors ? 6 : 1500);
  const auto where = truth.space();
  const auto data = truth.sample(900, 5);
  auto whole = options;
  whole.trees = 2;
  whole.bootstrap = false;
  const auto found = atl::predict(atl::forest(whole).fit(where, data, {}), where, data.reactions());
  double worst = 0;
  for (std::size_t i = 0; i < data.size(); ++i)
    worst = std::max(worst, std::abs(found[i].mean - data[i].outcome));
  CHECK(worst < 1e-5);
}

TEST_CASE("the scans agree with a walk down each tree") {
  const auto [sizes, kind, width, rows] =
      GENERATE(values<forest_case>({{{15, 12, 8, 4}, encoding::descriptors, 5, 900},
                                    {{70, 1, 11, 13}, encoding::one_hot, 0, 300},
                                    {{3, 700}, encoding::descriptors, 2, 2100},
                                    {{4200, 3}, encoding::descriptors, 2, 300},
                                    {{90, 7, 5}, encoding::fingerprints, 130, 200},
                                    {{2, 3}, encoding::descriptors, 1, 1}}));
  const auto options = GENERATE(
      values<atl::forest_options>({{.trees = 5},
                                   {.trees = 7, .max_depth = 1},
                                   {.trees = 3, .max_leaves = 40, .extra_trees = true, .one_hot = true}}));
  CAPTURE(sizes, options.trees);
  const simulated::chemistry truth(sizes, kind, width);
  auto where = truth.space();
  const auto trees = atl::forest(options).fit(where, truth.sample(rows, 5), {}).trees();
  where.retire("factor0", 1);
  const atl::grid layout(atl::pool(where).levels());
  std::vector<atl::level> buffer;
  const auto all = layout.fill(0, layout.prefixes(), buffer);
  REQUIRE(atl::reaction_list(all).sorted() == atl::pool(where).all());

  const auto walked = run_kernel(atl::detail::traversal_scan(trees, {where}), all);
  CHECK(worst_scan_error(trees, where, all, walked) < 1e-3);
  CHECK((run_kernel(atl::detail::sliced_scan(trees, where), all) == walked));
  CHECK((run_kernel(atl::detail::tile_scan(trees, where, layout), all) == walked));
  if (options.max_depth == 1)
    CHECK(worst_scan_error(trees, where, all, run_kernel(atl::detail::additive_scan(trees, where), all)) <
          1e-3);
}

TEST_CASE("tiles are scored alike whether a product has few or many, and however large the trees") {
  const std::size_t first_size = GENERATE(20U, 140U);
  const std::size_t rows = GENERATE(900U, 5000U);
  const simulated::chemistry truth({first_size, 12, 8, 4}, encoding::descriptors, 2);
  const auto where = truth.space();
  const auto trees = atl::forest({.trees = 3}).fit(where, truth.sample(rows, 5), {}).trees();
  const atl::grid layout(atl::pool(where).levels());
  REQUIRE(layout.prefixes() == first_size);
  std::vector<atl::level> buffer;
  const auto all = layout.fill(0, layout.prefixes(), buffer);
  CHECK((run_kernel(atl::detail::tile_scan(trees, where, layout), all) ==
         run_kernel(atl::detail::traversal_scan(trees, {where}), all)));
}

TEST_CASE("a library too wide for tables is scanned by its bits and identities") {
  const simulated::chemistry truth({5000}, encoding::fingerprints, 70);
  const auto where = truth.space();
  const auto trees = atl::forest({.trees = 3, .one_hot = true}).fit(where, truth.sample(600, 5), {}).trees();
  const auto all = atl::pool(where).all();
  const auto sliced = run_kernel(atl::detail::sliced_scan(trees, where), all);
  CHECK(worst_scan_error(trees, where, all, sliced) < 1e-3);
  CHECK((run_kernel(atl::detail::traversal_scan(trees, {where}), all) == sliced));
}

TEST_CASE("the kernels for a matrix agree with a walk down each tree") {
  const std::size_t rows = GENERATE(1U, 40U, 1500U);
  const simulated::chemistry truth({1531}, encoding::descriptors, 3);
  const auto where = truth.space();
  const auto trees = atl::forest({.trees = 5}).fit(where, truth.sample(rows, 5), {}).trees();
  const auto all = atl::pool(where).all();
  const auto walked = run_kernel(atl::detail::traversal_scan(trees, {where, all.size()}), all);
  CHECK(worst_scan_error(trees, where, all, walked) < 1e-3);
  CHECK((run_kernel(atl::detail::traversal_scan(trees, {where}), all) == walked));

  using visits = std::vector<std::pair<std::size_t, std::size_t>>;
  const auto leaves_by = [&](const auto& scan) {
    visits found;
    scan.for_each_leaf(all, [&](std::size_t row, std::size_t leaf) { found.emplace_back(row, leaf); });
    std::ranges::sort(found);
    return found;
  };
  const visits sliced = leaves_by(atl::detail::sliced_scan(trees, where));
  CHECK((leaves_by(atl::detail::traversal_scan(trees, {where, all.size()})) == sliced));
  const auto first = std::span(sliced).first(5);
  double sum = 0;
  for (const auto& [row, leaf] : first) sum += trees.leaves[leaf];
  CHECK(sum / 5 == Approx(atl::predict(atl::forest_model(trees), where, all)[0].mean));
}

TEST_CASE("a forest keeps to its limits and does not depend on the threads") {
  const simulated::chemistry truth({20, 10, 8}, encoding::descriptors, 4);
  const auto where = truth.space();
  const auto data = truth.sample(500, 5);
  const auto grow = [&](const atl::forest_options& options, unsigned threads = 1, std::uint64_t seed = 0) {
    return atl::forest(options).fit(where, data, {seed, {.threads = threads}}).trees();
  };
  CHECK(grow({.trees = 4, .max_depth = 3}).leaves.size() == 32);
  CHECK(grow({.trees = 4, .max_leaves = 11}).leaves.size() == 44);
  CHECK((grow({}, 1) == grow({}, 2)));
  CHECK((grow({.features_per_split = 3, .extra_trees = true}, 1) ==
         grow({.features_per_split = 3, .extra_trees = true}, 2)));
  CHECK((grow({.trees = 2}, 1, 1) != grow({.trees = 2}, 1, 2)));

  CHECK_THROWS_WITH(grow({.trees = 0}), mentions("trees"));
  CHECK_THROWS_WITH(grow({.max_depth = 0}), mentions("max_depth"));
  CHECK_THROWS_WITH(grow({.max_leaves = 1}), mentions("max_leaves"));
  CHECK_THROWS_WITH(atl::forest().fit(where, {}, {}), mentions("no results"));
}

TEST_CASE("constant and repeated columns keep their odds of being drawn") {
  // Bits 0 to 2 are copies of a useless column, bit 3 gives the outcome and the other four are constant.
  const atl::product_space where{atl::factor::fingerprints("f", {}, 8, {0b0000, 0b0111, 0b1000, 0b1111})};
  atl::observations data(atl::pool(where).all(), std::vector{0.0, 0.0, 1.0, 1.0});
  data.state_bounds(atl::outcome_bounds{.range = {0, 1}, .binary = true});
  const auto model = atl::stump_ensemble({.trees = 20'000, .bootstrap = false}).fit(where, data, {});
  const auto useful = std::ranges::count(model.trees().nodes, 3U, &atl::tree_node::column);
  // It is one of the 2 drawn in 1/4 of the trees; in 3/14 both are constant, and it then comes first in 1/4.
  CHECK(static_cast<double>(useful) / 20'000 == Approx(0.25 + 3.0 / 14 / 4).margin(0.012));
}

TEST_CASE("outcomes of any scale and offset give the same trees") {
  const simulated::chemistry truth({9, 8, 7}, encoding::descriptors, 3);
  const auto where = truth.space();
  const auto data =
      truth.sample(200, 5).transformed([](atl::result& each) { each.outcome = std::round(each.outcome); });
  const auto [scale, offset] = GENERATE(table<double, double>({{0x1p-80, 0}, {0x1p80, 0}, {1, 0x1p30}}));
  const auto moved = data.transformed(
      [scale = scale, offset = offset](atl::result& each) { each.outcome = each.outcome * scale + offset; });
  const atl::forest learner({.trees = 5, .max_depth = 4});
  const auto plain = learner.fit(where, data, {});
  const auto other = learner.fit(where, moved, {});
  CHECK((plain.trees().nodes == other.trees().nodes));
  const auto expected = atl::predict(plain, where, data.reactions())[0];
  const auto found = atl::predict(other, where, data.reactions())[0];
  CHECK((found.mean - offset) / scale == Approx(expected.mean));
  CHECK(found.sd / scale == Approx(expected.sd).epsilon(1e-4));
}

TEST_CASE("a forest fits 100,000 rows of a matrix and scans a million unseen ones in small blocks") {
  constexpr atl::level known = 100'000;
  atl::random_engine random(1);
  const Eigen::MatrixXd x =
      Eigen::MatrixXd::NullaryExpr(known + 1'000'000, 4, [&] { return random.uniform(); });
  const auto truth = [&](atl::level row) { return x(row, 0) * x(row, 1) + x(row, 2); };
  const atl::matrix_space where(x);
  atl::observations data;
  for (atl::level row = 0; row < known; ++row) data.add({&row, 1}, {truth(row)});
  const auto model = atl::forest({.trees = 4}).fit(where, data, {});

  double squares = 0;
  std::size_t unseen = 0;
  std::size_t largest_block = 0;
  atl::scan(model, atl::pool(where), atl::scan_parts::mean, {.threads = 1},
            [&](atl::reaction_span rows, atl::estimates found, std::size_t) {
              largest_block = std::max(largest_block, rows.size());
              for (std::size_t i = 0; i < rows.size(); ++i) {
                if (rows[i][0] < known) continue;
                squares += std::pow(found.mean[i] - truth(rows[i][0]), 2);
                ++unseen;
              }
            });
  CHECK(unseen == 1'000'000);
  CHECK(largest_block <= 32'768);
  CHECK(std::sqrt(squares / 1e6) < 0.02);  // the outcome's sd is 0.36
}

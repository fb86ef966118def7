// `fit` and `row_loop`, as someone with a matrix uses them.

#include "catch.hpp"
#include "matrix_problems.hpp"
#include "mixed_screen.hpp"

#include <atl/ready.hpp>

#include <list>
#include <set>

namespace {

// It remembers its results by level, so it needs the training rows to be kept.
struct nearest_row {
  struct model_type {
    std::vector<atl::level> levels;
    std::vector<double> outcomes;

    [[nodiscard]] double predict(const atl::space& where, atl::reaction_view row) const {
      const auto gap = [&](atl::level other) {
        return std::abs(where[0].values(other)[0] - where[0].values(row[0])[0]);
      };
      return outcomes[static_cast<std::size_t>(std::ranges::min_element(levels, {}, gap) - levels.begin())];
    }
  };

  [[nodiscard]] model_type fit(const atl::space&, const atl::observations& data,
                               const atl::fit_context&) const {
    return {data.reactions().column(0), data.outcomes()};
  }
};

template <class Model>
std::string model_bytes(const Model& fitted) {
  std::ostringstream out;
  atl::save(fitted, out);
  return out.str();
}

template <class Model>
Model model_from(const std::string& bytes) {
  std::istringstream in(bytes);
  return atl::load_model<Model>(in);
}

template <class... Policies>
void check_fit(double most_error, const Policies&... policies) {
  const Eigen::MatrixXd unseen = matrices::uniform(300, 3, 2);
  const auto fitted = [&] {  // its data are gone before it predicts
    const atl::detail::float_rows x = matrices::uniform(200, 3, 1).cast<float>();
    return atl::fit(policies..., x, matrices::smooth(x.cast<double>()));
  }();
  const atl::row_predictions found = fitted.predict(unseen);
  CHECK(matrices::rmse(found.mean, matrices::smooth(unseen)) < most_error);
  CHECK(found.sd.maxCoeff() > 0);
  CHECK((found.uncertainty.array() >= found.sd.array() * (1 - 1e-6)).all());
  CHECK(fitted.predict(unseen.row(7)).mean[0] == Approx(found.mean[7]).margin(1e-5));
  CHECK(model_from<std::remove_const_t<decltype(fitted)>>(model_bytes(fitted)).predict(unseen).mean ==
        found.mean);
}

}  // namespace

TEST_CASE("every learner fits a matrix, predicts new rows and can be saved", "[fit]") {
  check_fit(0.001, atl::gaussian_process());
  check_fit(0.15, atl::forest());
  check_fit(0.2, atl::forest({.one_hot = true}));
  check_fit(0.4, atl::stump_ensemble());
  check_fit(0.2, atl::mlp({.layers = {32}, .learning_rate = 0.02, .epochs = 150}));
  check_fit(0.2, atl::mlp({.layers = {32}, .learning_rate = 0.02, .epochs = 150}),
            atl::mc_dropout({.masks = 8}));
  check_fit(0.4, nearest_row(), atl::ensemble());
}

TEST_CASE("a learner of one's own is fitted once, and finds its training rows again", "[fit]") {
  const auto fitted = atl::fit(nearest_row(), Eigen::Vector3d(0, 1, 2), Eigen::Vector3d(10, 30, 20));
  CHECK(fitted.predict(Eigen::Vector4d(1.9, 0.2, 0.9, -5)).mean == Eigen::Vector4d(20, 10, 30, 10));
}

TEST_CASE("fit and predict take any dense expression", "[fit]") {
  const Eigen::MatrixXd x = matrices::uniform(50, 3, 1).cast<float>().cast<double>();
  const Eigen::VectorXf y = matrices::smooth(x).cast<float>();
  const atl::forest trees({.trees = 5});
  const auto fitted = atl::fit(trees, x, y);
  const Eigen::VectorXd expected = fitted.predict(x).mean;
  const auto check = [&](const auto& rows, const auto& outcomes) {
    CHECK(atl::fit(trees, rows, outcomes).predict(rows).mean == expected);
  };
  atl::detail::float_rows padded = atl::detail::float_rows::Zero(60, 5);
  padded.bottomRightCorner(50, 3) = x.cast<float>();
  check(atl::detail::float_rows(x.cast<float>()), y.transpose());
  check(padded.bottomRightCorner(50, 3), y.cast<double>());
  check((x * Eigen::Matrix3d::Identity()).array(), y.array());
  CHECK(fitted.predict(x.topRows(0)).mean.size() == 0);
}

TEST_CASE("a large matrix is predicted block by block", "[fit]") {
  const Eigen::MatrixXd x = matrices::uniform(30, 1100, 1);
  Eigen::MatrixXd many = x.replicate(140, 1);  // just over one block
  const auto fitted = atl::fit(nearest_row(), x, x.col(5));
  CHECK(fitted.predict(many).mean == x.col(5).replicate(140, 1));
  many(4100, 17) = std::nan("");
  CHECK_THROWS_WITH(fitted.predict(many), mentions("row 4100, column 17"));
}

TEST_CASE("a forest keeps no copy of its rows", "[fit]") {
  const Eigen::MatrixXd x = matrices::uniform(2000, 50, 1);
  CHECK(model_bytes(atl::fit(atl::stump_ensemble(), x, x.col(0))).size() < 2000);
}

TEST_CASE("columns keep their resolution far from 0", "[fit]") {
  const Eigen::VectorXd seconds = Eigen::VectorXd::LinSpaced(40, 0, 39);
  const auto fitted = atl::fit(atl::forest(), seconds.array() + 1.7e9, seconds);
  CHECK(matrices::rmse(fitted.predict(seconds.array() + 1.7e9).mean, seconds) < 0.5);
}

TEST_CASE("one far row does not blind a process to its column", "[fit]") {
  Eigen::MatrixXd rows(40, 2);
  rows << Eigen::VectorXd::LinSpaced(40, 0, 1), Eigen::ArrayXd::LinSpaced(40, 0, 90).sin().matrix();
  const Eigen::VectorXd outcomes = (6 * rows.col(0)).array().sin() + rows.col(1).array();
  Eigen::MatrixXd with_stray = rows;
  with_stray(20, 0) = 1e4;
  const auto fitted = atl::fit(atl::gaussian_process(), with_stray, outcomes);
  CHECK(matrices::rmse(fitted.predict(rows).mean, outcomes) < 0.01);
}

TEST_CASE("a loop over rows takes a negative value as told", "[fit]") {
  atl::row_loop loop(Eigen::VectorXd::LinSpaced(12, 0, 11), atl::strategy{atl::forest{}}, {.minimize = true});
  loop.tell({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {9000, 2100, 400, 95, 20, 4.2, 0.9, 0.21, 0.04, -1});
  CHECK_FALSE(loop.campaign().outcome().is_log());
}

TEST_CASE("weights count, and a weight of 0 leaves a row out", "[fit]") {
  const Eigen::Vector3d x(1, 1, std::nan("")), y(10, 20, std::nan(""));
  const auto fitted =
      atl::fit(atl::forest({.bootstrap = false}), x, y, {.weights = Eigen::Vector3d(1, 3, 0)});
  CHECK(fitted.predict(Eigen::Vector2d(1, 1)).mean[0] == Approx(17.5));
}

TEST_CASE("fit honours a declared outcome, and presumes no log scale", "[fit]") {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(20, 0, 19), y = x.array().exp();
  CHECK_FALSE(atl::fit(atl::forest(), x, y).outcome().is_log());
  const auto fitted = atl::fit(atl::gaussian_process(), x, y, {.outcome = {.log = true}});
  CHECK(fitted.predict(Eigen::Vector2d(2.5, 0)).mean[0] == Approx(std::exp(2.5)).epsilon(1e-3));
}

TEST_CASE("fit names what is wrong with its input", "[fit]") {
  Eigen::MatrixXd x = matrices::uniform(5, 2, 1);
  Eigen::VectorXd y = x.col(0);
  const atl::forest trees;
  const auto fitted = atl::fit(trees, x, y);
  CHECK_THROWS_WITH(fitted.predict(x.col(0)), "the matrix has 1 columns where 2 are expected");
  CHECK_THROWS_WITH(atl::fit(trees, x, y.head(4)), "fit: 5 rows came with 4 outcomes");
  CHECK_THROWS_WITH(atl::fit(trees, x, x), mentions("one column or one row"));
  CHECK_THROWS_WITH(atl::fit(trees, x.topRows(0), y.head(0)), mentions("at least one row"));
  CHECK_THROWS_WITH(atl::fit(trees, x, y, {.weights = y.head(2)}), "fit: 5 rows came with 2 weights");
  CHECK_THROWS_WITH(atl::fit(trees, x, y, {.weights = -y}), mentions("weight 0 is not"));
  CHECK_THROWS_WITH(atl::fit(trees, x, y, {.weights = 0 * y}), mentions("no row has a weight"));
  CHECK_THROWS_WITH(model_from<atl::fit_result<atl::gaussian_process>>(model_bytes(fitted)),
                    mentions("it holds an"));
  CHECK_THROWS_WITH(mixed::loaded(model_bytes(fitted), atl::shim::growth()),
                    mentions("not a saved campaign"));
  y[3] = HUGE_VAL;
  CHECK_THROWS_WITH(atl::fit(trees, x, y), mentions("outcome 3 is NaN"));
  x(2, 1) = 1e200;
  CHECK_THROWS_WITH(atl::fit(trees, x, x.col(0)), mentions("row 2, column 1"));
}

TEST_CASE("a loop over rows asks, holds out, appends and is saved", "[fit]") {
  const Eigen::MatrixXd x = matrices::uniform(40, 2, 1);
  const Eigen::VectorXd y = matrices::smooth(x);
  atl::row_loop loop(x.topRows(30), atl::ready::hits());
  CHECK_THROWS_WITH(loop.predict(), mentions("before a value is told"));
  loop.hold_out({3, 4, 5});
  const auto first = loop.ask(20);
  loop.tell(first, y(first));
  const Eigen::VectorXd outside = loop.predict(x.bottomRows(10)).mean;
  CHECK(matrices::rmse(outside, y.tail(10)) < 0.1);

  const auto before = loop;
  CHECK(loop.append(x.middleRows(30, 4)) == 30);
  CHECK(loop.append(x.bottomRows(6)) == 34);
  CHECK(before.rows() == 30);
  CHECK(before.predict(x.bottomRows(10)).mean == outside);
  CHECK(loop.predict().mean.isApprox(loop.predict(x).mean, 1e-6));

  atl::row_loop resumed(mixed::loaded(mixed::bytes_of(loop.campaign()), atl::ready::hits()));
  CHECK(resumed.predict().mean == loop.predict().mean);
  const auto rest = loop.ask(100);
  CHECK(resumed.ask(100) == rest);
  std::set<Eigen::Index> asked(first.begin(), first.end());
  asked.insert(rest.begin(), rest.end());
  CHECK(asked.size() == 37);
  CHECK_FALSE(asked.contains(4));
  loop.release({4});
  loop.lose({rest[0]});
  const auto again = loop.ask(5);
  CHECK(std::set(again.begin(), again.end()) == std::set<Eigen::Index>{4, rest[0]});

  CHECK_THROWS_WITH(loop.tell({40}, {1.0}), "the matrix has 40 rows, so no row 40");
  CHECK_THROWS_WITH(loop.hold_out({1, -1}), mentions("no row -1"));
  CHECK_THROWS_WITH(loop.tell({1, 2}, {1.0}), "2 rows came with 1 values");
  CHECK_THROWS_WITH(loop.append(x.col(0)), mentions("1 columns where 2"));
  CHECK_THROWS_WITH(loop.append(Eigen::Matrix2d{{1, 2}, {3, HUGE_VAL}}), mentions("row 1, column 1"));
  CHECK(loop.rows() == 40);
}

TEST_CASE("appended rows share memory, and copies keep their own", "[fit]") {
  const atl::detail::float_rows x = matrices::uniform(100, 2, 1).cast<float>();
  const atl::factor borrowed = atl::matrix_space::in_place(x)[0];
  CHECK(borrowed.values(0).data() == x.data());
  CHECK_THROWS_WITH(atl::matrix_space::in_place(x.col(0)), mentions("row after row"));
  const atl::factor grown = borrowed.with_rows(std::array{1.0F, 2.0F});
  const atl::factor one = grown.with_rows(std::array{3.0F, 4.0F}),
                    other = grown.with_rows(std::array{5.0F, 6.0F});
  CHECK(one.values(0).data() == grown.values(0).data());
  CHECK(one.values(101)[0] == 3);
  CHECK(other.values(101)[0] == 5);
  CHECK(other.values(99)[1] == x(99, 1));
  CHECK(grown.size() == 101);
}

TEST_CASE("candidates of any type become a matrix", "[fit]") {
  const std::list<std::string> words{"a", "abc"};
  const auto ends = [](const std::string& word) { return Eigen::Vector2i(word.front(), word.back()); };
  CHECK(atl::feature_matrix(words, ends) == Eigen::Matrix2d{{97, 97}, {97, 99}});
  CHECK_THROWS_WITH(atl::feature_matrix(words, std::identity()),
                    "candidate 1 has 3 features where the others have 1");
}

// The code of docs/matrices.md and docs/classes.md, on simulated data.

#include <atl/atl.hpp>
#include <atl/ext/save.hpp>

#include <sstream>

int main() {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Random(200, 3), unseen = Eigen::MatrixXd::Random(100, 3);
  const Eigen::VectorXd y = X.col(0) + X.col(1).cwiseAbs2(), weights = Eigen::VectorXd::LinSpaced(200, 1, 2);
  std::stringstream file;

  const auto trees = atl::fit(atl::forest{{.trees = 200}}, X, y, {.weights = weights, .seed = 7});
  const auto bagged =
      atl::fit(atl::stump_ensemble{}, atl::ensemble{{.members = 20, .bootstrap = true}}, X, y);
  const auto exact = atl::fit(atl::gaussian_process{{.kernel = atl::kernel_shape::rbf, .noise = 0}}, X, y);

  atl::save(trees, file);
  const auto loaded = atl::load_model<atl::fit_result<atl::forest>>(file);

  atl::row_loop loop(X, atl::strategy{atl::forest{}, atl::thompson{}});
  loop.hold_out({0, 1, 2});
  const Eigen::Index first_new = loop.append(unseen);
  loop.tell({first_new, 5}, {0.25, y[5]});

  const Eigen::VectorXi labels = (2 * y).array().floor().cast<int>();
  const auto model = atl::fit(atl::classifier{atl::forest{}}, X, labels);
  const atl::class_predictions found = model.predict(X);  // found.label, .chances and .classes

  const auto least_sure = [](std::span<const double> chances) { return 1 - std::ranges::max(chances); };
  atl::row_loop labelling(X, atl::strategy{atl::classifier{atl::forest{}}, least_sure});
  const std::vector<Eigen::Index> rows = labelling.ask(10);
  labelling.tell(rows, labels(rows));

  const bool agree = loaded.predict(unseen).mean == trees.predict(unseen).mean && found.label == labels &&
                     exact.predict(X).mean.isApprox(y, 1e-4) && bagged.predict(X).sd.maxCoeff() > 0;
  return agree && loop.ask(1000).size() == 295 && labelling.ask(10).size() == 10 ? 0 : 1;
}

// Classes: forests of them, and loops that label a table.

#include <atl/ready/classes.hpp>
#include <atl/ready/fit.hpp>
#include <atl/ready/row_loop.hpp>

#include <fstream>
#include <map>
#include <optional>
#include <sstream>

#include "problems.hpp"

namespace {

struct labelled_table {
  atl::detail::float_rows x;
  Eigen::VectorXi labels;
};
using table_maker = std::function<labelled_table()>;

// The cells after the first of each line of a plain CSV file, without its heading.
std::vector<std::vector<std::string>> cells_of(const std::filesystem::path& file) {
  std::ifstream in(file);
  if (!in) throw std::runtime_error("cannot read " + file.string());
  std::vector<std::vector<std::string>> rows;
  std::string line;
  for (std::getline(in, line); std::getline(in, line);) {
    std::istringstream cells(line.substr(line.find(',') + 1));
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) rows.back().push_back(cell);
  }
  return rows;
}

// A public table, standardised. Its two files list the samples in the same order.
table_maker public_table(const std::string& name) {
  return [=] {
    const auto features = cells_of(bench::public_data() / name / "sample.csv");
    const auto numbers = [](const std::vector<std::string>& row) {
      std::vector<double> values(row.size());
      std::ranges::transform(row, values.begin(), [](const std::string& cell) { return std::stod(cell); });
      return values;
    };
    Eigen::MatrixXd x = atl::feature_matrix(features, numbers);
    for (auto column : x.colwise()) {
      column.array() -= column.mean();
      column = column.normalized() * std::sqrt(x.rows());
    }
    labelled_table table{x.cast<float>(), Eigen::VectorXi(x.rows())};
    std::map<std::string, int> classes;
    for (Eigen::Index i = 0; const auto& row : cells_of(bench::public_data() / name / "reactions.csv"))
      table.labels[i++] = classes.emplace(row[0], static_cast<int>(classes.size())).first->second;
    return table;
  };
}

// Five classes of two normal clouds each, in half of the columns.
labelled_table simulated_clouds() {
  constexpr Eigen::Index rows = 12'000, columns = 20;
  atl::random_engine random(1);
  const auto normal = [&] { return static_cast<float>(random.normal()); };
  const Eigen::MatrixXf centres = Eigen::MatrixXf::NullaryExpr(10, columns / 2, normal);
  labelled_table table{atl::detail::float_rows::NullaryExpr(rows, columns, normal), Eigen::VectorXi(rows)};
  for (Eigen::Index i = 0; i < rows; ++i) {
    const auto cloud = static_cast<int>(random.below(10));
    table.x.row(i).head(columns / 2) += centres.row(cloud);
    table.labels[i] = cloud / 2;
  }
  return table;
}

void share_table(const std::string& name, const labelled_table& table) {
  bench::trial::share(name + "_x", atl::detail::row_values(table.x),
                      static_cast<std::size_t>(table.x.cols()));
  bench::trial::share(name + "_y", atl::detail::row_values(table.labels), 1);
}

double percent_wrong(const Eigen::VectorXi& found, const Eigen::VectorXi& labels) {
  return 100 * (found.array() != labels.array()).cast<double>().mean();
}

// It is fitted to the even rows and predicts the odd ones. The error is the mean over several seeds.
bench::row class_forest(const std::string& name, const table_maker& make, bool predicts) {
  const auto body = [=](bench::trial& trial) {
    constexpr std::uint64_t seeds = 8;
    const labelled_table all = make();
    const auto half = [&](Eigen::Index first) {
      const auto rows = Eigen::seq(first, all.x.rows() - 1, 2);
      return labelled_table{all.x(rows, Eigen::seqN(0, all.x.cols())), all.labels(rows)};
    };
    const labelled_table train = half(0), test = half(1);
    share_table("train", train);
    share_table("test", test);
    trial.share("seeds", seeds);
    const auto fit = [&](std::uint64_t seed) {
      return atl::fit(atl::classifier{atl::forest{}}, train.x, train.labels,
                      {.seed = seed, .run = trial.run()});
    };
    std::optional model = fit(0);
    atl::class_predictions found;
    trial.time([&] { predicts ? void(found = model->predict(test.x, trial.run())) : void(model = fit(0)); });
    double wrong = 0;
    for (std::uint64_t seed = 0; seed < seeds; ++seed)
      wrong += percent_wrong(fit(seed).predict(test.x, trial.run()).label, test.labels) / seeds;
    trial.error(wrong);
  };
  return {(predicts ? "Predict " : "Fit ") + name, body};
}

// Batches of 10, the first at random. The error counts the whole table, with labelled rows as right.
template <class Strategy>
bench::row labelling(const std::string& name, const Strategy& plan, const std::string& table_name,
                     std::size_t labels, std::uint64_t seeds) {
  const auto body = [=](bench::trial& trial) {
    constexpr std::size_t batch = 10;
    const labelled_table table = public_table(table_name)();
    share_table("all", table);
    trial.share("labels", static_cast<double>(labels));
    trial.share("seeds", static_cast<double>(seeds));
    double wrong = 0;
    trial.time([&] {
      wrong = 0;
      for (std::uint64_t seed = 0; seed < seeds; ++seed) {
        atl::row_loop loop(table.x, plan, {.seed = seed});
        while (loop.campaign().results().size() < labels) {
          const auto rows = loop.ask(batch, trial.run());
          loop.tell(rows, table.labels(rows));
        }
        const auto told = loop.campaign().results().reactions().column(0);
        Eigen::VectorXi found = loop.predict(trial.run()).label;
        found(told) = table.labels(told);
        wrong += percent_wrong(found, table.labels);
      }
    });
    trial.items(static_cast<double>(seeds));
    trial.error(wrong / static_cast<double>(seeds));
  };
  return bench::if_data({name + ": " + std::to_string(labels) + " of " + table_name, body, "run"});
}

// One row at a time, to a matrix of 100,000.
void append_rows(bench::trial& trial) {
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(100'000, 20);
  atl::row_loop loop(x, atl::ready::classes());
  trial.time([&] {
    auto grown = loop;
    for (Eigen::Index row = 0; row < 1000; ++row) grown.append(x.row(row));
  });
}

}  // namespace

std::vector<bench::row> bench::rows() {
  std::vector<row> all{{"Append 1,000 rows to 100,000", append_rows}};
  for (const bool predicts : {false, true}) {
    for (const char* name : {"digits", "breast_cancer"})
      all.push_back(if_data(class_forest(name, public_table(name), predicts)));
    all.push_back(class_forest("6,000 x 20, simulated", simulated_clouds, predicts));
  }
  struct protocol {
    const char* table;
    std::size_t labels;
    std::uint64_t seeds;
  };
  for (const auto [table, labels, seeds] :
       {protocol{"digits", 200, 8}, {"breast_cancer", 60, 16}, {"wine", 40, 32}}) {
    all.push_back(labelling("Label", atl::ready::classes(), table, labels / 2, seeds));
    all.push_back(labelling("Label", atl::ready::classes(), table, labels, seeds));
    all.push_back(labelling("Label with a forest",
                            atl::strategy{atl::classifier{atl::forest{}}, atl::exhaustive{}}, table, labels,
                            seeds));
  }
  return all;
}

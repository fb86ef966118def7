#pragma once

// The simulated problems that the learners are timed on.

#include <atl/space/matrix_space.hpp>

#include <cstdlib>
#include <filesystem>
#include <numbers>

#include "harness.hpp"
#include "simulated.hpp"

namespace bench {

struct problem {
  atl::space space;
  atl::observations train, test;
};
using problem_maker = std::function<problem()>;

inline constexpr std::size_t test_rows = 2000;

inline problem_maker screen(const std::vector<std::size_t>& sizes, atl::encoding kind, std::size_t width,
                            std::size_t rows) {
  return [=] {
    const simulated::chemistry truth(sizes, kind, width);
    const atl::space space = truth.space();
    const auto drawn = atl::pool(space).sample(rows + test_rows, 1);
    return problem{space, truth.run(drawn.view().slice(0, rows), 5),
                   truth.run(drawn.view().slice(rows, test_rows))};
  };
}

// Friedman's first test function, in which five columns matter.
template <class Row>
double friedman(const Row& x) {
  return 10 * std::sin(std::numbers::pi * x[0] * x[1]) + 20 * std::pow(x[2] - 0.5, 2) + 10 * x[3] + 5 * x[4];
}

inline problem_maker matrix(Eigen::Index size, Eigen::Index columns, atl::level rows) {
  return [=] {
    atl::random_engine random(1);
    const Eigen::MatrixXf x =
        Eigen::MatrixXf::NullaryExpr(size, columns, [&] { return static_cast<float>(random.uniform()); });
    problem made{atl::matrix_space(x)};
    for (atl::level i = 0; i < rows + test_rows; ++i) {
      const double y = friedman(x.row(i)) + 2 * random.uniform();
      (i < rows ? made.train : made.test).add({&i, 1}, {y});
    }
    return made;
  };
}

// The peers get consecutive candidates in the order of the product, which suits their branch predictors best.
inline atl::reaction_list first_candidates(const atl::space& space, std::uint64_t most) {
  atl::reaction_list rows;
  atl::reaction row(space.width());
  for (std::uint64_t left = std::min(most, atl::pool(space).extent()); left > 0; --left) {
    rows.push_back(row);
    for (std::size_t f = row.size(); f-- > 0; row[f] = 0) {
      if (++row[f] < space[f].size()) break;
    }
  }
  return rows;
}

inline std::filesystem::path public_data() {
  const char* const folder = std::getenv("ATL_DATA_DIR");
  return folder == nullptr ? "" : folder;
}

inline row if_data(row plain) {
  if (public_data().empty()) plain.body = [](trial& trial) { trial.skip("ATL_DATA_DIR is not set"); };
  return plain;
}

inline row on_two_threads(row single) {
  single.against = single.name;
  single.name += ", 2 threads";
  single.threads = 2;
  return single;
}

}  // namespace bench

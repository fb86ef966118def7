#pragma once

// What an area of bench/speed is written with. An area is AREA.cpp, which defines `bench::rows()`, a line
// `atl_add_bench(AREA)` in CMakeLists.txt and, if it has peers, peers/AREA.py.

#include <atl/model/predict.hpp>

#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace benchmark {
class State;
}

namespace bench {

/// One run of a row. The row makes its data, calls `time` once and then states what it can of the rest.
class trial {
 public:
  trial(benchmark::State& state, unsigned threads) : state_(state), threads_(threads) {}

  /// The row's number of threads.
  [[nodiscard]] atl::execution run() const { return {.threads = threads_}; }

  /// Times `work`, which may be called many times.
  void time(const std::function<void()>& work);

  /// How many of the row's units one call of `work` covers; 1 unless stated.
  void items(double count);
  /// The error of the result, lower being better. No peer's may be clearly lower.
  void error(double value);
  /// The floating-point operations in one call, for the share of the peak. One on doubles counts as two.
  void flops(double count);
  /// The integer or bitwise operations on 32-bit lanes in one call, for the share of the peak.
  void lane_operations(double count);
  /// Leaves the row out, as when its data are missing.
  void skip(const std::string& reason);

  /// Gives the peers a row-major matrix as `data[name]`.
  static void share(const std::string& name, std::span<const float> values, std::size_t columns);
  /// Gives the peers a setting as `data.number(name)`.
  static void share(const std::string& name, double value);
  /// Gives the peers NAME_x, the expanded features of `rows`, and NAME_levels.
  static void share(const std::string& name, const atl::space& where, atl::reaction_span rows);
  /// As for reactions, with the outcomes as NAME_y.
  static void share(const std::string& name, const atl::space& where, const atl::observations& rows);

 private:
  benchmark::State& state_;
  unsigned threads_;
};

/// One line of the table.
struct row {
  std::string name;                  ///< Unique in its area, with no `|`.
  std::function<void(trial&)> body;  ///< May be called more than once.
  std::string unit;                  ///< What `trial::items` counts, such as "candidate and tree".
  std::string against;               ///< An earlier row of the area to compare with, in place of peers.
  unsigned threads = 1;              ///< With one thread the clock is CPU time, otherwise wall time.
  bool wall_clock = false;           ///< For work done in another process.
};

/// Each area defines this.
std::vector<row> rows();

/// The root mean squared error of a model on `test`.
template <atl::model M>
double rmse(const M& fitted, const atl::space& where, const atl::observations& test) {
  const auto predictions = atl::predict(fitted, where, test.reactions(), {.threads = 1});
  double squares = 0;
  for (std::size_t i = 0; i < test.size(); ++i) squares += std::pow(predictions[i].mean - test[i].outcome, 2);
  return std::sqrt(squares / static_cast<double>(test.size()));
}

}  // namespace bench

// Candidates of your own type: labels 80 of 900 simulated beams as safe or not, and predicts the rest.
#include <atl/atl.hpp>

int main() {
  std::vector<std::pair<double, double>> beams(900);  // span and depth
  for (size_t i = 0; i < 900; ++i) beams[i] = {2 + i % 30, 0.1 * (1 + std::floor(double(i) / 30))};
  const auto is_safe = [&](Eigen::Index i) { return beams[size_t(i)].first < 15 * beams[size_t(i)].second; };

  const auto features = [](const auto& beam) { return std::array{beam.first, beam.second}; };
  atl::row_loop loop(atl::feature_matrix(beams, features), atl::ready::classes());
  for (int round = 0; round < 20; ++round) {
    for (const Eigen::Index i : loop.ask(4)) loop.tell({i}, std::array{is_safe(i)});
  }
  return loop.predict().label[870] == 1 && loop.predict().label[29] == 0 ? 0 : 1;
}

// Writes a simulated coupling as the files that a chemist would have, for tools/demo:
//   reagents/*.csv   ligands, bases, solvents and additives, with descriptors
//   last-month.csv   96 results with a related substrate
//   screen.csv       the result of every reaction with this month's substrate

#include <array>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "simulated.hpp"

namespace {

// The simulation has one more factor after these: the substrate.
constexpr std::array<std::string_view, 4> reagents{"ligand", "base", "solvent", "additive"};

std::string name_of(std::size_t f, atl::level index) {
  return std::string(reagents[f]) + '-' + std::to_string(index + 1);
}

std::ofstream create(const std::filesystem::path& file) {
  std::ofstream out;
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out.open(file);
  out << std::fixed;
  return out;
}

void write_reagents(const std::filesystem::path& folder, std::size_t f, const atl::factor& levels) {
  auto out = create(folder / (std::string(reagents[f]) + ".csv"));
  out << std::setprecision(3) << "name";
  for (const auto& column : levels.columns()) out << ',' << column;
  for (atl::level index = 0; index < levels.size(); ++index) {
    out << '\n' << name_of(f, index);
    for (const float value : levels.values(index)) out << ',' << value;
  }
  out << '\n' << std::flush;
}

void write_results(const std::filesystem::path& file, const atl::observations& results) {
  auto out = create(file);
  for (const auto name : reagents) out << name << ',';
  out << std::setprecision(1) << "yield\n";
  for (std::size_t row = 0; row < results.size(); ++row) {
    for (std::size_t f = 0; f < reagents.size(); ++f) out << name_of(f, results.reactions()[row][f]) << ',';
    out << std::clamp(results[row].outcome, 0.0, 100.0) << '\n';
  }
  out.flush();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: simulate-screen DIR\n";
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  const simulated::chemistry coupling({16, 8, 6, 4, 2}, atl::encoding::descriptors, 4);
  const auto space = coupling.space();
  const auto with_substrate = [&](atl::level substrate) {
    return atl::pool(space).restricted(reagents.size(), {substrate});
  };
  constexpr double noise = 3;

  std::filesystem::create_directories(folder / "reagents");
  for (std::size_t f = 0; f < reagents.size(); ++f) write_reagents(folder / "reagents", f, space[f]);
  write_results(folder / "last-month.csv", coupling.run(with_substrate(0).sample(96, 0), noise));
  write_results(folder / "screen.csv", coupling.run(with_substrate(1).all(), noise));
}

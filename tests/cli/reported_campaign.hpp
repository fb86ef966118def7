#pragma once

#include <fmt/format.h>

#include <functional>

#include "catch.hpp"
#include "process.hpp"

namespace atl::test {

/// A simulated campaign of 12 ligands, 8 bases and 6 temperatures, whose yields add up from 0 to 88.5.
class reported_campaign : public scratch {
 public:
  /// `oddity` ends the name of each ligand, of a factor and of the outcome.
  explicit reported_campaign(const std::string& settings, std::string oddity = "")
      : oddity_(std::move(oddity)) {
    std::string ligands = "name,smiles\n";
    for (std::size_t i = 0; i < 12; ++i)
      ligands += fmt::format("L{}{},PC{}\n", i, oddity_, std::string(i, 'C'));
    write("ligand.csv", ligands);
    write("campaign.toml", fmt::format(R"(format = 1
outcome = "yield{0}"
strategy = "forest"
{1}
[factors]
ligand = "ligand.csv"
"base{0}" = ["B0", "B1", "B2", "B3", "B4", "B5", "B6", "B7"]
heat = [20, 30, 40, 50, 60, 70]
)",
                                       oddity_, settings));
  }

  /// The plates run through all reactions in a scattered order. `typed` turns a yield into its cell.
  void add_plates(int count, int rows, int columns,
                  const std::function<std::string(double)>& typed = as_number) const {
    std::string text = "plate,well," + headings();
    for (int i = 0; i < count * rows * columns; ++i)
      text += fmt::format("{},{:c}{},{}", 1 + i / (rows * columns), 'A' + i / columns % rows, 1 + i % columns,
                          row(i * 205 % 576, typed));
    write("plates/all.csv", text);
  }

  [[nodiscard]] std::string report() const {
    const auto done = run_atl({"report", path()});
    INFO(done.err);
    REQUIRE(done.status == 0);
    CHECK(done.out == *this / "report.html\n");
    return read("report.html");
  }

  /// Writes the whole screen, and gives the arguments that replay it.
  [[nodiscard]] std::vector<std::string> backtest() const {
    std::string text = headings();
    for (int i = 0; i < 576; ++i) text += row(i, as_number);
    return {"backtest",   write("screen.csv", text),
            "--outcome",  "yield" + oddity_,
            "--strategy", "forest",
            "--rounds",   "3",
            "--repeats",  "5"};
  }

 private:
  static std::string as_number(double yield) { return fmt::format("{}", yield); }
  [[nodiscard]] std::string headings() const {
    return fmt::format("ligand,base{0},heat,yield{0}\n", oddity_);
  }
  [[nodiscard]] std::string row(int index, const std::function<std::string(double)>& typed) const {
    const int ligand = index / 48, base = index / 6 % 8, heat = index % 6;
    return fmt::format("L{}{},B{},{},{}\n", ligand, oddity_, base, 20 + 10 * heat,
                       typed(5 * ligand + 4 * base + 1.1 * heat));
  }

  std::string oddity_;
};

}  // namespace atl::test

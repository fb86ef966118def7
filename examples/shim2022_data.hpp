#pragma once

// Reads the data of Shim et al. 2022. Its CSV files have no quoted cells.

#include <atl/study/screen.hpp>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

namespace shim2022 {

class data_set {
 public:
  explicit data_set(std::filesystem::path folder) : folder_(std::move(folder)) {
    for (const std::string name : {"nucleophile", "electrophile", "catalyst", "base", "solvent"})
      factors_.push_back(reagents(name, name == "nucleophile" ? "additional/nucleophile" : name));
  }

  // The reactions in `file`, and the type of nucleophile in each.
  [[nodiscard]] std::pair<atl::screen, std::vector<std::string>> by_type(const std::string& file) const {
    atl::screen all{factors_};
    std::vector<std::string> types;
    const atl::product_space space(factors_);
    const auto rows = read(file);
    for (const auto& row : std::span(rows).subspan(1)) {
      all.rows.add(space.at({row.begin() + 1, row.begin() + 6}), {.outcome = std::stod(row.back())});
      types.push_back(row.front());
    }
    return {std::move(all), std::move(types)};
  }

  [[nodiscard]] atl::screen transfer(const std::string& source, const std::string& target,
                                     bool minimize) const {
    return {factors_, by_type(target).first.rows, {by_type(source).first.rows}, minimize};
  }

  // One of the 30 pairs. The paper seeks the rarer class, which here is product = 0.
  [[nodiscard]] atl::screen pair(const std::string& source, const std::string& target) const {
    return transfer("atl_pairs/source_" + source, "atl_pairs/target_" + target, true);
  }

 private:
  [[nodiscard]] std::vector<std::vector<std::string>> read(const std::string& name) const {
    const auto file = folder_ / (name + ".csv");
    std::ifstream lines(file);
    std::vector<std::vector<std::string>> rows;
    for (std::string line; std::getline(lines, line);) {
      boost::split(rows.emplace_back(), line, boost::is_any_of(","));
      if (rows.back().size() != rows[0].size() || rows[0].size() < 7)
        throw atl::input_error(file.string() + ", line " + std::to_string(rows.size()) +
                               ": wrong number of cells");
    }
    if (rows.empty()) throw atl::input_error("cannot read " + file.string());
    return rows;
  }

  // The columns are the name, the SMILES and the descriptors.
  [[nodiscard]] atl::factor reagents(const std::string& name, const std::string& file) const {
    const auto rows = read(file);
    std::vector<std::string> levels;
    std::vector<float> values;
    for (const auto& row : std::span(rows).subspan(1)) {
      levels.push_back(row[0]);
      for (const auto& cell : std::span(row).subspan(2)) values.push_back(std::stof(cell));
    }
    return atl::factor::descriptors(name, levels, {rows[0].begin() + 2, rows[0].end()}, values);
  }

  std::filesystem::path folder_;
  std::vector<atl::factor> factors_;
};

}  // namespace shim2022

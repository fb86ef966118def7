#pragma once

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "catch.hpp"
#include "process.hpp"

namespace example {

using namespace atl::test;
using nlohmann::json;
using strings = std::vector<std::string>;

inline std::string reaction_in(const record& row) {
  return fmt::format("{},{},{},{}", row.at("ligand"), row.at("base"), row.at("solvent"),
                     row.at("temperature"));
}

/// A simulated yield for the reagents that `atl new` writes.
inline double yield_of(const record& row) {
  static const std::map<std::string, double> effects{
      {"SPhos", 45},   {"XPhos", 40}, {"RuPhos", 35}, {"JohnPhos", 20}, {"AmPhos", 15},
      {"PtBu3", 10},   {"K3PO4", 25}, {"Cs2CO3", 18}, {"K2CO3", 12},    {"CsF", 6},
      {"dioxane", 15}, {"THF", 10},   {"n-BuOH", 5},  {"70", 6},        {"100", 3}};
  double sum = 2.5;
  for (const auto* factor : {"ligand", "base", "solvent", "temperature"})
    if (effects.contains(row.at(factor))) sum += effects.at(row.at(factor));
  return sum;
}

inline std::multiset<std::string> column(const std::vector<record>& rows, const std::string& heading) {
  std::multiset<std::string> cells;
  for (const auto& row : rows) cells.insert(row.at(heading));
  return cells;
}

inline std::size_t distinct(const std::vector<record>& rows, const std::string& heading) {
  const auto cells = column(rows, heading);
  return std::set(cells.begin(), cells.end()).size();
}

/// The campaign that `atl new` writes.
struct example_campaign : scratch {
  example_campaign() { REQUIRE(run_atl({"new", path()}).status == 0); }

  void set(const std::string& line) const { write("campaign.toml", line + '\n' + read("campaign.toml")); }

  void replace(const std::string& file, const std::string& old_text, const std::string& new_text) const {
    auto text = read(file);
    write(file, text.replace(text.find(old_text), old_text.size(), new_text));
  }

  [[nodiscard]] std::string succeed(strings arguments) const {
    arguments.insert(arguments.begin() + 1, path());
    const auto done = run_atl(std::move(arguments));
    INFO(done.err);
    REQUIRE(done.status == 0);
    return done.out;
  }

  [[nodiscard]] std::string refusal(strings arguments = {"status"}) const {
    arguments.insert(arguments.begin() + 1, path());
    const auto done = run_atl(std::move(arguments));
    REQUIRE(done.status == 2);
    CHECK(done.out.empty());
    return done.err;
  }

  std::vector<record> suggest(int wells) const {
    const auto printed = succeed({"suggest", "--batch", std::to_string(wells)});
    return records(read(printed.substr(0, printed.size() - 1)));
  }

  [[nodiscard]] json status() const { return json::parse(succeed({"status", "--json"})); }

  void export_results(const std::vector<record>& plate, const std::string& name) const {
    std::string text = "plate,well,yield\n";
    for (const auto& row : plate)
      text += fmt::format("{},{},{}\n", row.at("plate"), row.at("well"), yield_of(row));
    write("plates/" + name, text);
  }

  /// Checks that plates/ holds nothing but whole plates with no reaction twice, and returns how many.
  [[nodiscard]] std::size_t whole_plates(std::size_t wells) const {
    std::set<std::string> reactions;
    const auto names = list("plates");
    for (std::size_t i = 0; i < names.size(); ++i) {
      REQUIRE(names[i] == fmt::format("plate-{:03}.csv", i + 1));
      for (const auto& row : records(read("plates/" + names[i]))) reactions.insert(reaction_in(row));
    }
    REQUIRE(reactions.size() == wells * names.size());
    return names.size();
  }
};

}  // namespace example

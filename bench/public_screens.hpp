#pragma once

// The public screens as bench/quality reads them.

#include <atl/campaign.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "engines/engine.hpp"
#include "screen/screen.hpp"

namespace bench {

struct public_screen {
  std::string name, outcome;
  std::vector<std::string> factors{};     ///< None means every other column.
  std::vector<std::string> substrates{};  ///< What divides it into screens of one substrate.
};

inline const std::vector<public_screen> public_screens{
    {"suzuki", "yield", {}, {"quinoline", "indazole"}},
    {"buchwald", "yield", {}, {"aryl_halide"}},
    {"arylation", "yield", {}, {"concentration", "temperature"}},
    {"bromopyridine", "response", {}, {"nucleophile"}},
    {"reductive_amination", "conversion", {}, {"substrate"}},
    {"thiol_addition", "ddg", {}, {"imine"}},
    {"suzuki_selectivity", "conversion", {"ligand", "base", "solvent"}},
    {"reizman_i", "yield", {"catalyst", "seconds", "temperature", "loading"}},
    {"reizman_ii", "yield", {"catalyst", "seconds", "temperature", "loading"}},
    {"catechol", "product_2", {"solvent_a", "solvent_b", "fraction_b", "minutes", "temperature"}}};

inline atl::screen load_public(const std::filesystem::path& folder, const std::string& name) {
  const auto& known = *std::ranges::find(public_screens, name, &public_screen::name);
  return atl::cli::load_screen(
             {.file = folder / name / "reactions.csv", .outcome = known.outcome, .factors = known.factors})
      .data;
}

/// A finished screen that answers for any of its reactions, with the first of their replicates.
class laboratory {
 public:
  explicit laboratory(atl::screen finished) : screen_(std::move(finished)) {
    for (std::size_t i = 0; i < screen_.rows.size(); ++i) {
      const auto row = screen_.rows.reactions()[i];
      if (outcomes_.try_emplace({row.begin(), row.end()}, screen_.rows[i].outcome).second)
        reactions_.push_back(row);
    }
  }

  [[nodiscard]] const atl::reaction_list& reactions() const { return reactions_; }
  [[nodiscard]] atl::outcome declared() const { return screen_.declared(); }

  [[nodiscard]] std::vector<double> run(atl::reaction_span wells) const {
    std::vector<double> found;
    for (const auto row : wells) found.push_back(outcomes_.at({row.begin(), row.end()}));
    return found;
  }

  /// A campaign with the command's defaults, and no results.
  [[nodiscard]] atl::campaign<atl::any_strategy> start(atl::goal aim, std::uint64_t seed,
                                                       const atl::outcome& measured) const {
    return {atl::listed_space(screen_.factors, reactions_),
            atl::cli::make_strategy("auto", aim),
            {.seed = seed, .outcome = measured}};
  }

  /// The parts that `group(reaction)` divides it into.
  template <class Group>
  [[nodiscard]] std::vector<laboratory> divided(Group group) const {
    std::map<decltype(group(reactions_[0])), std::vector<std::size_t>> parts;
    for (std::size_t i = 0; i < screen_.rows.size(); ++i)
      parts[group(screen_.rows.reactions()[i])].push_back(i);
    std::vector<laboratory> labs;
    for (const auto& entry : parts) {
      atl::screen part = screen_;
      part.rows = screen_.rows.select(entry.second);
      labs.emplace_back(std::move(part));
    }
    return labs;
  }

  [[nodiscard]] std::size_t index_of(const std::string& name) const {
    return static_cast<std::size_t>(std::ranges::find(screen_.factors, name, &atl::factor::name) -
                                    screen_.factors.begin());
  }
  [[nodiscard]] const atl::factor& factor(std::size_t index) const { return screen_.factors[index]; }

 private:
  atl::screen screen_;
  std::map<atl::reaction, double> outcomes_;
  atl::reaction_list reactions_;
};

}  // namespace bench

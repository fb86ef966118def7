// Reruns the experiments of Shim et al., Chem. Sci. 2022, 13, 6655 (doi:10.1039/d1sc06932b), and prints them
// as Markdown tables. docs/shim2022.md sets them beside the paper's.
//
//   ATL_DATA_DIR=/path/to/data example-shim2022

#include <atl/ready/shim.hpp>
#include <atl/study.hpp>

#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <set>

#include "shim2022_data.hpp"

namespace shim2022 {
namespace {

using numbers = std::vector<double>;
using words = std::vector<std::string>;

constexpr std::size_t seeds = 200;

words nucleophiles() { return {"benzamide", "sulfonamide", "alcohol", "aniline", "pyrazole", "alkylamine"}; }
atl::forest_sizes paper_sizes() { return {{1, 2, 3, 5, atl::unlimited}, {1, 3, 5, 10, 20, 50, 100, 200}}; }
std::string size_name(std::size_t size) {
  return size == atl::unlimited ? "unlimited" : std::to_string(size);
}

void print_head(const std::string& title, const words& columns) {
  std::cout << "\n## " << title << "\n\n|";
  for (const auto& column : columns) std::cout << ' ' << column << " |";
  std::cout << "\n|";
  for (std::size_t i = 0; i < columns.size(); ++i) std::cout << "---|";
  std::cout << '\n';
}

void print_row(const std::string& name, std::span<const double> values, int decimals = 2) {
  std::cout << "| " << name << " |" << std::fixed << std::setprecision(decimals);
  for (const double value : values) std::cout << ' ' << value << " |";
  std::cout << '\n';
}

auto plain(const atl::forest& sized) { return atl::strategy{sized}; }

// A forest of any size for the source, to which each round adds stumps.
struct source_forest {
  atl::forest sized;

  [[nodiscard]] std::size_t trees() const { return sized.trees(); }
  [[nodiscard]] static source_forest with_trees(std::size_t count) {
    return {atl::forest({.trees = count, .max_depth = 1})};
  }
  [[nodiscard]] atl::forest_model fit(const atl::space& where, const atl::observations& data,
                                      const atl::fit_context& context) const {
    return sized.fit(where, data, context);
  }
};

auto growth_from(const atl::forest& sized) { return atl::strategy{source_forest{sized}, atl::tree_growth{}}; }

// The mean hits after each round of three reactions.
template <class Strategy>
numbers hits(const atl::screen& finished, const Strategy& plan, std::size_t repeats = seeds) {
  const auto found = atl::backtest(
      finished, plan,
      {.initial = 0, .batch = 3, .rounds = 5, .repeats = repeats, .hit = finished.minimize ? 0 : 1});
  numbers means;
  for (std::size_t round = 0; round < 5; ++round)
    means.push_back(found.at(&atl::round_score::hits, round).mean);
  return means;
}

void print_rounds_head(const std::string& title) {
  print_head(title, {"Hits after round", "1", "2", "3", "4", "5"});
}

atl::screen without_source(atl::screen finished) {
  finished.sources.clear();
  return finished;
}

void figure_3(const data_set& data) {
  const auto [all, types] = data.by_type("reactions_unique");
  const auto table = atl::transfer_matrix(all, types, atl::sweep({}, plain));
  words columns = table.groups;
  columns.insert(columns.begin(), "Source");
  print_head("Fig. 3: AUC on each type of nucleophile", columns);
  for (const auto& source : table.groups) {
    numbers areas;
    for (const auto& target : table.groups) areas.push_back(table.at(source, target).auc.value().mean);
    print_row(source, areas);
  }
}

void figure_4(const data_set& data, const std::string& target) {
  const auto finished = data.pair("benzamide", target);
  const auto sizes = paper_sizes();
  const auto areas = atl::sweep(sizes, [&](const atl::forest& sized) {
    return atl::transfer_auc(finished, plain(sized), {.repeats = seeds}).mean;
  });
  words columns{"Depth, by trees"};
  std::ranges::transform(sizes.trees, std::back_inserter(columns), size_name);
  print_head("Fig. 4: AUC from benzamide to " + target, columns);
  for (std::size_t i = 0; i < sizes.depths.size(); ++i)
    print_row(size_name(sizes.depths[i]),
              std::span(areas).subspan(i * sizes.trees.size(), sizes.trees.size()));
}

void figure_5a(const atl::screen& finished) {
  print_rounds_head("Fig. 5A: benzamide to pyrazole");
  const auto row = [](const std::string& name, const atl::screen& rows, const auto& plan) {
    print_row(name, hits(rows, plan, 1000));
  };
  row("random", finished, atl::shim::growth(atl::random_picks{}));
  row("passive", finished, atl::shim::passive());
  row("reweighting", finished, atl::shim::reweighting());
  row("tree growth", finished, atl::shim::growth());
  row("tree growth, no source", without_source(finished), atl::shim::growth());
}

// A campaign of tree growth after some rounds.
auto grown_campaign(const atl::screen& finished, std::uint64_t seed, int rounds = 3) {
  atl::campaign loop(atl::listed_space(finished.factors, finished.rows.reactions()), atl::shim::growth(),
                     {.seed = seed, .minimize = finished.minimize});
  loop.transfer_from(finished.sources[0]);
  for (int round = 1; round <= rounds; ++round) {
    const auto plate = loop.ask(3);
    numbers outcomes;
    for (const auto well : plate) {
      std::size_t row = 0;
      while (!std::ranges::equal(finished.rows.reactions()[row], well)) ++row;
      outcomes.push_back(finished.rows[row].outcome);
    }
    loop.tell(plate, outcomes);
  }
  return loop;
}

void first_round_ties(const atl::screen& finished) {
  numbers counts(2);
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const auto scores = atl::means_of(grown_campaign(finished, seed, 0).predict(finished.rows.reactions()));
    counts[0] += static_cast<double>(std::set(scores.begin(), scores.end()).size()) / seeds;
    counts[1] += static_cast<double>(std::ranges::count(scores, std::ranges::min(scores))) / seeds;
  }
  print_head("Ties in round 1", {"Source model", "Different scores", "Reactions with the best"});
  print_row("five stumps", counts, 1);
}

words with_factors(words columns, const atl::screen& finished) {
  for (const auto& each : finished.factors) columns.push_back(each.name());
  return columns;
}

void figure_5b(const atl::screen& finished) {
  std::vector<numbers> splits(4, numbers(finished.factors.size()));
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    for (const auto& [round, added] : atl::splits_by_round(grown_campaign(finished, seed))) {
      for (std::size_t f = 0; f < finished.factors.size(); ++f)
        splits[round][f] += static_cast<double>(added.splits_by_factor[f]) / seeds;
    }
  }
  print_head("Fig. 5B: mean splits on each factor", with_factors({"Trees of"}, finished));
  for (std::size_t round = 0; round < splits.size(); ++round)
    print_row(round == 0 ? "the source" : "round " + std::to_string(round), splits[round]);

  const auto loop = grown_campaign(finished, 0);
  std::cout << "\nThe rules of one such model, for the chance of a hit:\n\n";
  for (const auto& each : atl::rules_of(*loop.model()).rules)
    std::cout << "- " << each.describe(loop.space(), 3) << '\n';
}

void figure_5c(const atl::screen& finished) {
  const auto components =
      atl::principal_components(atl::product_space(finished.factors), finished.rows.reactions());
  print_head("Fig. 5C: the share of each factor in the principal components",
             with_factors({"Component", "Variance explained"}, finished));
  for (std::size_t k = 0; k < components.size(); ++k) {
    numbers shares = components[k].factor_shares;
    shares.insert(shares.begin(), components[k].explained);
    print_row(std::to_string(k + 1), shares);
  }

  numbers clusters(3);
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const auto picks = grown_campaign(finished, seed).results();
    std::set<std::tuple<atl::batch_number, atl::level, atl::level>> visited;
    for (std::size_t i = 0; i < picks.size(); ++i)
      visited.emplace(picks[i].batch, picks.reactions()[i][2], picks.reactions()[i][4]);
    for (const auto& each : visited) clusters[std::get<0>(each) - 1] += 1.0 / seeds;
  }
  print_head("Fig. 5C: how the picks spread", {"Round", "1", "2", "3"});
  print_row("Pairs of catalyst and solvent among the 3 picks", clusters);
}

void figure_6(const atl::screen& finished) {
  print_rounds_head("Fig. 6: tree growth from source forests of each size");
  const auto measure = [&](const atl::forest& sized) {
    return std::pair("depth " + size_name(sized.options().max_depth) + ", trees " + size_name(sized.trees()),
                     hits(finished, growth_from(sized), 1000));
  };
  for (const auto& sizes : {atl::forest_sizes{paper_sizes().depths, {5}}, {{1}, {1, 10, 25, 100}}}) {
    for (const auto& [name, found] : atl::sweep(sizes, measure)) print_row(name, found);
  }
}

void target_weights(const atl::screen& finished) {
  print_rounds_head("Reweighting with each weight on the target");
  for (const int weight : {1, 3, 5, 10, 30, 100}) {
    const atl::combined_reweighting update({.target_weight = static_cast<double>(weight)});
    print_row("weight " + std::to_string(weight),
              hits(finished, atl::strategy{atl::stump_ensemble{}, atl::greedy{}, update}, 1000));
  }
}

// The size of forest that five rounds of five-fold cross-validation prefer.
auto cross_validated(const atl::screen& source) {
  const auto plans = atl::sweep(paper_sizes(), plain);
  atl::fold_list folds;
  for (std::uint64_t seed = 0; seed < 5; ++seed)
    std::ranges::copy(atl::stratified_folds(source.rows, 5, seed), std::back_inserter(folds));
  return plans[atl::grid_search(source, plans, folds).best];
}

void simple_against_cross_validated(const data_set& data) {
  numbers tuned, five_stumps, best_simple;
  for (const auto& source : nucleophiles()) {
    const auto plan = cross_validated(data.by_type("atl_pairs/source_" + source).first);
    for (const auto& target : nucleophiles()) {
      if (target == source) continue;
      const auto finished = data.pair(source, target);
      const auto area = [&](const auto& each) {
        return atl::transfer_auc(finished, each, {.repeats = 50}).mean;
      };
      const auto simple =
          atl::sweep({{1, 2}, {5, 10, 20}}, [&](const atl::forest& sized) { return area(plain(sized)); });
      tuned.push_back(area(plan));
      five_stumps.push_back(simple[0]);
      best_simple.push_back(std::ranges::max(simple));
    }
  }
  print_head("Simple against cross-validated forests on the 30 pairs (level: within 0.03 in AUC)",
             {"Pairs in which it is", "ahead", "level", "behind"});
  for (const auto& [name, areas] :
       {std::pair{"five stumps", five_stumps}, {"the best simple forest, in hindsight", best_simple}}) {
    numbers counts(3);
    for (std::size_t i = 0; i < areas.size(); ++i)
      ++counts[areas[i] > tuned[i] + 0.03 ? 0 : areas[i] >= tuned[i] - 0.03 ? 1 : 2];
    print_row(name, counts, 0);
  }
}

numbers final_hits(const atl::screen& finished) {
  return {hits(finished, atl::shim::growth(atl::random_picks{})).back(),
          hits(finished, atl::shim::passive()).back(), hits(finished, atl::shim::reweighting()).back(),
          hits(finished, atl::shim::growth()).back(),
          hits(without_source(finished), atl::shim::growth()).back()};
}

void other_targets(const data_set& data) {
  print_head("Hits after five rounds on other targets",
             {"Transfer", "Random", "Passive", "Reweighting", "Tree growth", "No source"});
  numbers means(5);
  for (const auto& source : nucleophiles()) {
    for (const auto& target : nucleophiles()) {
      if (target == source) continue;
      std::ranges::transform(means, final_hits(data.pair(source, target)), means.begin(),
                             [](double sum, double found) { return sum + found / 30; });
    }
  }
  print_row("mean of the 30 pairs", means);
  for (const std::string source : {"benzamide", "sulfonamide", "alcohol"}) {
    print_row(
        source + " to piperidyl amide",
        final_hits(data.transfer("atl_pairs/source_" + source, "additional/target_piperidyl_amide", true)));
  }
  print_row("malonate to indanone",
            final_hits(data.transfer("additional/source_malonate", "additional/target_indanone", false)));
  print_row("boronate to pyridylboronic acid",
            final_hits(
                data.transfer("additional/source_boronate", "additional/target_pyridylboronic_acid", false)));
}

void rerun(const data_set& data) {
  const auto pyrazole = data.pair("benzamide", "pyrazole");
  figure_3(data);
  figure_4(data, "aniline");
  figure_4(data, "pyrazole");
  figure_5a(pyrazole);
  first_round_ties(pyrazole);
  figure_5b(pyrazole);
  figure_5c(pyrazole);
  figure_6(pyrazole);
  target_weights(pyrazole);
  simple_against_cross_validated(data);
  other_targets(data);
}

}  // namespace
}  // namespace shim2022

int main() {
  const char* const folder = std::getenv("ATL_DATA_DIR");
  if (folder == nullptr) {
    std::cout << "SKIPPED: ATL_DATA_DIR is not set\n";
    return 0;
  }
  try {
    shim2022::rerun(shim2022::data_set(std::filesystem::path(folder) / "shim"));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

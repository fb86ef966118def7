#include "engines/engine.hpp"

#include <string>
#include <utility>

namespace atl::cli {
namespace {

template <class Value>
Value named(std::string_view name, const std::string& kind,
            std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::string names;
  for (const auto& [known, value] : choices) {
    if (known == name) return value;
    names.append(names.empty() ? "" : ", ").append(known);
  }
  throw input_error("unknown " + kind + " '" + std::string(name) + "': choose from " + names);
}

any_strategy random_strategy(const strategy_choice& choice) {
  if (choice.scorer && choice.scorer->traits().needs_model)
    throw input_error("the strategy 'random' takes no acquisition");
  return forest_strategy({choice.aim, any_acquisition{random_picks{}}});
}

}  // namespace

any_strategy make_strategy(std::string_view text, goal aim, double beta) {
  const ucb bound{.beta = beta};
  bound.validate();
  const std::size_t colon = text.find(':');
  strategy_choice choice{aim};
  if (colon != std::string_view::npos) {
    choice.scorer = named<any_acquisition>(text.substr(colon + 1), "acquisition",
                                           {{"greedy", {greedy{}}},
                                            {"variance", {variance{}}},
                                            {"ucb", {bound}},
                                            {"ei", {expected_improvement{}}},
                                            {"pi", {probability_of_improvement{}}},
                                            {"thompson", {thompson{}}},
                                            {"random", {random_picks{}}}});
  }
  return named<any_strategy (*)(const strategy_choice&)>(text.substr(0, colon), "strategy",
                                                         {{"auto", auto_strategy},
                                                          {"random", random_strategy},
                                                          {"passive", passive_strategy},
                                                          {"reweighting", reweighting_strategy},
                                                          {"tree-growth", tree_growth_strategy},
                                                          {"ensemble", ensemble_strategy},
                                                          {"mc-dropout", dropout_strategy},
                                                          {"forest", forest_strategy},
                                                          {"gp", process_strategy}})(choice);
}

any_strategy make_strategy(std::string_view text, const outcome& measured, goal aim, double beta) {
  if (measured.classes.empty()) return make_strategy(text, aim, beta);
  const std::size_t colon = text.find(':');
  class_scorer scorer;
  if (colon != std::string_view::npos) {
    if (text.starts_with("random:")) throw input_error("the strategy 'random' takes no acquisition");
    scorer.by_entropy = named<bool>(text.substr(colon + 1), "acquisition for classes",
                                    {{"margin", false}, {"entropy", true}});
  }
  return named<any_strategy (*)(class_scorer)>(text.substr(0, colon), "strategy for classes",
                                               {{"auto", class_process_strategy},
                                                {"random", class_random_strategy},
                                                {"forest", class_forest_strategy},
                                                {"gp", class_process_strategy}})(scorer);
}

}  // namespace atl::cli

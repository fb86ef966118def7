#pragma once

#include <atl/any/acquisition.hpp>
#include <atl/any/strategy.hpp>
#include <atl/outcome/outcome.hpp>
#include <atl/ready/goal.hpp>
#include <optional>
#include <string_view>

namespace atl::cli {

/// The strategy written `NAME` or `NAME:ACQUISITION`. `beta` serves an explicit `:ucb`. Throws input_error,
/// listing the choices, for an unknown name.
any_strategy make_strategy(std::string_view text, goal aim, double beta = 0.5);

/// As `make_strategy`, for whichever kind of outcome `measured` is. Classes have no goal but their accuracy.
any_strategy make_strategy(std::string_view text, const outcome& measured, goal aim, double beta = 0.5);

/// `margin` or `entropy`, chosen at run time.
struct class_scorer {
  bool by_entropy = false;

  double operator()(std::span<const double> chances) const {
    return by_entropy ? entropy()(chances) : margin()(chances);
  }
};

struct strategy_choice {
  goal aim;
  std::optional<any_acquisition> scorer;  ///< If the user named one.
};

// Each learner is compiled in a source file of its own.
any_strategy passive_strategy(const strategy_choice& choice);
any_strategy reweighting_strategy(const strategy_choice& choice);
any_strategy tree_growth_strategy(const strategy_choice& choice);
any_strategy forest_strategy(const strategy_choice& choice);
any_strategy ensemble_strategy(const strategy_choice& choice);
any_strategy dropout_strategy(const strategy_choice& choice);
any_strategy auto_strategy(const strategy_choice& choice);
any_strategy process_strategy(const strategy_choice& choice);
any_strategy class_process_strategy(class_scorer scorer);
any_strategy class_forest_strategy(class_scorer scorer);
any_strategy class_random_strategy(class_scorer scorer);

}  // namespace atl::cli

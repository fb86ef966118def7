#pragma once

#include <atl/learner/mlp/state.hpp>
#include <atl/outcome/observations.hpp>

#include <algorithm>
#include <cmath>

namespace atl::detail::nn {

// Logistic for 0/1 outcomes, otherwise standardising.
inline mlp_link link_for(const observations& data) {
  const auto [low, high] = std::ranges::minmax(data.results(), {}, &result::outcome);
  const double range = high.outcome - low.outcome;
  if (range == 0) return {.offset = low.outcome, .scale = 0};
  const outcome_bounds bounds = data.bounds();
  if (bounds.binary) return {.logistic = true, .offset = bounds.range.low};

  mlp_link link;
  double total = 0;
  for (const result& each : data.results()) total += each.weight;
  for (const result& each : data.results()) link.offset += each.weight / total * each.outcome;
  double squares = 0;
  for (const result& each : data.results())
    squares += each.weight / total * std::pow((each.outcome - link.offset) / range, 2);
  link.scale = range * std::sqrt(squares);
  link.lowest = std::max(link.lowest, bounds.range.low);
  link.highest = std::min(link.highest, bounds.range.high);
  return link;
}

// The derivative by output `z` of the log loss, or of the Huber loss of the standardised error, which keeps
// a failed well from pulling its neighbours down. An output past a limit has no error if the outcome is at
// that limit.
inline double loss_slope(const mlp_link& link, double z, double outcome) {
  if (link.logistic) return link(std::clamp(z, -20.0, 20.0)) - outcome;
  const double error = z - (outcome - link.offset) / link.scale;
  const bool at_limit = error < 0 ? outcome <= link.lowest : outcome >= link.highest;
  return at_limit ? 0 : std::clamp(error, -0.5, 0.5);
}

}  // namespace atl::detail::nn

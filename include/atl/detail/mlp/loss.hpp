#pragma once

#include <atl/learner/mlp_state.hpp>
#include <atl/space/observations.hpp>

#include <algorithm>
#include <cmath>

namespace atl::detail::nn {

// Logistic for 0/1 outcomes, otherwise standardising. An extreme that many outcomes share exactly, such as a
// yield of 0, is taken for a limit of the scale.
inline mlp_link link_for(const observations& data) {
  const auto [low, high] = std::ranges::minmax(data.results(), {}, &result::outcome);
  const double range = high.outcome - low.outcome;
  if (range == 0) return {.offset = low.outcome, .scale = 0};
  if (data.binary()) return {.logistic = true, .offset = low.outcome};

  mlp_link link;
  double total = 0;
  for (const result& each : data.results()) total += each.weight;
  for (const result& each : data.results()) link.offset += each.weight / total * each.outcome;
  double squares = 0;
  for (const result& each : data.results())
    squares += each.weight / total * std::pow((each.outcome - link.offset) / range, 2);
  link.scale = range * std::sqrt(squares);
  const auto piled = [&](double outcome) {
    const auto count = static_cast<double>(std::ranges::count(data.results(), outcome, &result::outcome));
    return count >= std::max(3.0, 0.05 * static_cast<double>(data.size()));
  };
  if (piled(low.outcome)) link.lowest = low.outcome;
  if (piled(high.outcome)) link.highest = high.outcome;
  return link;
}

// The derivative by output `z` of the log loss, or of the Huber loss of the standardised error, which keeps
// a failed well from pulling its neighbours down. An output past a limit has no error if the outcome is at
// that limit.
inline double loss_slope(const mlp_link& link, double z, double outcome) {
  if (link.logistic) return link(std::clamp(z, -20.0, 20.0)) - outcome;
  const double error = z - (outcome - link.offset) / link.scale;
  return outcome == (error < 0 ? link.lowest : link.highest) ? 0 : std::clamp(error, -0.5, 0.5);
}

}  // namespace atl::detail::nn

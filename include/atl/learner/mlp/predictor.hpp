#pragma once

#include <atl/learner/mlp/level_terms.hpp>
#include <atl/model/shape.hpp>
#include <atl/random.hpp>

#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace atl::detail::nn {

// One thinned network.
template <class Scalar>
struct dropout_mask {
  std::vector<std::vector<Scalar>> factors;  // by hidden layer and unit: 0, or 1 / (1 - dropout)
  std::vector<std::size_t> dropped;          // the units of the first layer that have 0

  dropout_mask(const basic_mlp_state<Scalar>& state, std::uint64_t seed) {
    random_engine random(seed);
    for (std::size_t layer = 0; layer + 1 < state.layers.size(); ++layer) {
      for (Scalar& each : factors.emplace_back(view(state.layers[layer]).width))
        each = random.uniform() < state.dropout ? 0 : static_cast<Scalar>(1 / (1 - state.dropout));
    }
    for (std::size_t unit = 0; unit < factors[0].size(); ++unit) {
      if (factors[0][unit] == 0) dropped.push_back(unit);
    }
  }
};

// Scores reactions a chunk at a time, so that the units stay in the cache. The mean is the whole network's,
// and the sd is the spread over the masks.
template <class Scalar>
class predictor {
 public:
  predictor(const basic_mlp_state<Scalar>& state, const scan_plan& plan, std::size_t masks,
            std::uint64_t seed)
      : state_(state) {
    check_shape(state.inputs, plan.space);
    for (std::size_t f = 0, row = 0; f < state.inputs.size(); row += state.inputs[f++].rows())
      factors_.emplace_back(state.inputs[f], plan.space[f], view(state.layers[0]).from(row), plan.rows);
    for (std::size_t i = 0; i < masks; ++i) masks_.emplace_back(state, derive_seed(seed, i));
  }

  void operator()(reaction_span rows, estimates out) const {
    const bool thinned = !masks_.empty() && !out.sd.empty();
    workspace work(state_, std::min(chunk, rows.size()), thinned);
    for (std::size_t first = 0; first < rows.size(); first += chunk) {
      const reaction_span part = rows.slice(first, chunk);
      first_layer(part, work);
      upper_layers(1, part.size(), work,
                   [](std::size_t) { return [](auto, auto, auto units) { return units; }; });
      for (std::size_t i = 0; i < part.size(); ++i) out.mean[first + i] = outcome(work.units.back(), i);
      if (thinned) spread(work, out.mean.subspan(first, part.size()), out.sd.subspan(first, part.size()));
    }
    if (!thinned) std::ranges::fill(out.sd, 0);
    for (std::size_t i = 0; i < out.uncertainty.size(); ++i) {
      const double chance = out.mean[i] - state_.link.offset;
      const double noise = state_.link.logistic ? chance * (1 - chance) : state_.noise * state_.noise;
      out.uncertainty[i] = std::sqrt(out.sd[i] * out.sd[i] + noise);
    }
  }

 private:
  static constexpr std::size_t chunk = 48;

  struct workspace {
    std::vector<typename level_terms<Scalar>::workspace> factors;
    std::vector<const Scalar*> terms;   // by row and factor
    std::vector<matrix<Scalar>> units;  // by hidden layer
    matrix<Scalar> shared;              // what the masks have in common

    workspace(const basic_mlp_state<Scalar>& state, std::size_t rows, bool thinned)
        : factors(state.inputs.size()), terms(rows * factors.size()) {
      for (std::size_t i = 0; i + 1 < state.layers.size(); ++i)
        units.emplace_back(static_cast<Eigen::Index>(rows), state.layers[i].cols());
      if (thinned) shared.resize(units[0].rows(), state.layers[1].cols());
    }
  };

  void first_layer(reaction_span rows, workspace& work) const {
    const std::size_t count = factors_.size();
    for (std::size_t f = 0; f < count; ++f) factors_[f].find(rows, f, work.factors[f], &work.terms[f]);
    const auto units = view(work.units[0]);
    const Scalar* bias = view(state_.layers[0]).last();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      sum_rows<Scalar>(
          count, units.width, [terms = &work.terms[i * count]](std::size_t f) { return terms[f]; },
          [to = units[i], bias](std::size_t column, auto sums) {
            simd::store(to + column, rectified(sums + load(bias + column)));
          });
    }
  }

  void upper_layers(std::size_t first, std::size_t count, workspace& work, auto gate_of) const {
    for (std::size_t i = first; i < work.units.size(); ++i)
      apply_layer(work.units[i - 1], count, state_.layers[i], work.units[i], gate_of(i));
  }

  [[nodiscard]] double outcome(const matrix<Scalar>& last_units, std::size_t row) const {
    return state_.link(apply_output(view(last_units)[row], state_.layers.back()));
  }

  void spread(workspace& work, std::span<const double> means, std::span<double> sds) const {
    const std::size_t count = means.size();
    const bool deep = work.units.size() > 1;
    if (deep) {
      const auto by = view(state_.layers[1]);
      multiply<Scalar>({count, by.width, by.rows - 1}, entries(view(work.units[0])), lines(by),
                       into(view(work.shared)));
    }
    std::array<double, chunk> sums{};
    std::array<double, chunk> squares{};
    for (const auto& mask : masks_) {
      const matrix<Scalar>& last_units =
          deep ? thin_deep(mask, count, work) : thin_shallow(mask, count, work);
      for (std::size_t i = 0; i < count; ++i) {
        const double change = outcome(last_units, i) - means[i];
        sums[i] += change;
        squares[i] += change * change;
      }
    }
    const auto masks = static_cast<double>(masks_.size());
    for (std::size_t i = 0; i < count; ++i)
      sds[i] = std::sqrt(std::max(0.0, squares[i] - sums[i] * sums[i] / masks) / masks);
  }

  // A mask's second layer is the shared product less the terms of the few units dropped.
  const matrix<Scalar>& thin_deep(const dropout_mask<Scalar>& mask, std::size_t count,
                                  workspace& work) const {
    const auto gate_of = [&mask](std::size_t layer) {
      return [factors = mask.factors[layer].data()](std::size_t, std::size_t column, auto units) {
        return units * load(factors + column);
      };
    };
    const auto by = view(state_.layers[1]);
    const std::size_t* dropped = mask.dropped.data();
    multiply<Scalar>(
        {count, by.width, mask.dropped.size()},
        [units = view(work.units[0]), dropped](std::size_t row, std::size_t k) {
          return units[row][dropped[k]];
        },
        [by, dropped](std::size_t k) { return by[dropped[k]]; },
        [to = view(work.units[1]), whole = view(work.shared), bias = by.last(), gate = gate_of(1),
         kept = static_cast<Scalar>(1 / (1 - state_.dropout))](std::size_t row, std::size_t column,
                                                               auto lost) {
          const auto sums = (load(whole[row] + column) - lost) * kept + load(bias + column);
          simd::store(to[row] + column, gate(row, column, rectified(sums)));
        });
    upper_layers(2, count, work, gate_of);
    return work.units.back();
  }

  static const matrix<Scalar>& thin_shallow(const dropout_mask<Scalar>& mask, std::size_t count,
                                            workspace& work) {
    const auto units = view(work.units[0]);
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t i = 0; i < units.width; i += pack_size<Scalar>)
        simd::store(view(work.shared)[row] + i, load(units[row] + i) * load(&mask.factors[0][i]));
    }
    return work.shared;
  }

  const basic_mlp_state<Scalar>& state_;
  std::vector<level_terms<Scalar>> factors_;
  std::vector<dropout_mask<Scalar>> masks_;
};

}  // namespace atl::detail::nn

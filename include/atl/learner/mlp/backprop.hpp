#pragma once

#include <atl/learner/mlp/inputs.hpp>
#include <atl/random.hpp>
#include <atl/space/space.hpp>

#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace atl::detail::nn {

// Laid out as `basic_mlp_state::layers`.
template <class Scalar>
using parameters = std::vector<matrix<Scalar>>;

// The forward and backward passes over minibatches of a fixed list of reactions.
template <class Scalar>
class backprop {
 public:
  backprop(const space& where, reaction_span rows, std::vector<std::size_t> layers, std::size_t batch,
           double dropout, random_engine& random)
      : layers_(std::move(layers)), outputs_(batch), masks_(layers_.size()) {
    for (std::size_t f = 0; f < where.width(); ++f) {
      inputs_.emplace_back(where[f], rows, f, batch, padded(layers_[0]));
      first_rows_.push_back(first_rows_.back() + inputs_.back().rows());
    }
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      units_.push_back(zeros<Scalar>(batch, padded(layers_[i])));
      transposed_.push_back(zeros<Scalar>(padded(layers_[i]), i == 0 ? 0 : padded(layers_[i - 1])));
    }
    const std::size_t widest = padded(std::ranges::max(layers_));
    ones_.assign(widest, 1);
    kept_ = static_cast<Scalar>(1 / (1 - dropout));
    if (dropout == 0) return;
    mask_pool_.assign(mask_starts + widest, kept_);
    std::fill_n(mask_pool_.begin(), std::lround(dropout * static_cast<double>(mask_pool_.size())), Scalar{0});
    random.shuffle(mask_pool_);
  }

  // Uniform weights that keep the units' variance alike from layer to layer. The first layer starts small,
  // since what it starts with stays as noise in the rows of rare features. Padding units get zeros, so they
  // never fire and never learn.
  [[nodiscard]] parameters<Scalar> initial(random_engine& random) const {
    parameters<Scalar> weights;
    const auto add = [&](std::size_t rows, std::size_t live_rows, std::size_t units, double sd) {
      const auto layer = view(weights.emplace_back(zeros<Scalar>(rows + 1, padded(units))));
      for (std::size_t row = 0; row < live_rows; ++row) {
        for (std::size_t unit = 0; unit < units; ++unit)
          layer[row][unit] = static_cast<Scalar>((random.uniform() - 0.5) * std::sqrt(12.0) * sd);
      }
    };
    const auto root = [](std::size_t count) { return std::sqrt(static_cast<double>(count)); };
    add(first_rows_.back(), first_rows_.back(), layers_[0], 0.15 / input_length / root(inputs_.size()));
    for (std::size_t i = 1; i < layers_.size(); ++i)
      add(padded(layers_[i - 1]), layers_[i - 1], layers_[i], 1 / root(layers_[i - 1]));
    add(1, 1, layers_.back(), 0.5 / root(layers_.back()));
    return weights;
  }

  // The output for each row of `batch`. Units are dropped only if there is a generator.
  std::span<Scalar> forward(const parameters<Scalar>& weights, std::span<const std::uint32_t> batch,
                            random_engine* random) {
    draw_masks(batch.size(), random);
    const auto first = view(weights[0]);
    for (std::size_t f = 0; f < inputs_.size(); ++f) inputs_[f].forward(batch, first.from(first_rows_[f]));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      sum_rows<Scalar>(
          inputs_.size(), first.width, [this, row = batch[i]](std::size_t f) { return inputs_[f].term(row); },
          [to = view(units_[0])[i], bias = first.last(), mask = masks_[0][i]](std::size_t column, auto sums) {
            simd::store(to + column, rectified(sums + load(bias + column)) * load(mask + column));
          });
    }
    for (std::size_t i = 1; i < units_.size(); ++i) {
      apply_layer(units_[i - 1], batch.size(), weights[i], units_[i],
                  [masks = masks_[i].data()](std::size_t row, std::size_t column, auto units) {
                    return units * load(masks[row] + column);
                  });
    }
    for (std::size_t i = 0; i < batch.size(); ++i)
      outputs_[i] = apply_output(view(units_.back())[i], weights.back());
    return {outputs_.data(), batch.size()};
  }

  // The gradient, given the loss's slope at each output of the last `forward`, which had a generator. Each
  // layer's units are overwritten by their slopes once they have served.
  void backward(const parameters<Scalar>& weights, std::span<const std::uint32_t> batch,
                std::span<const Scalar> slopes, parameters<Scalar>& gradient) {
    const auto through = [kept = kept_](rows_of<Scalar> units) {
      return [kept, units](std::size_t row, std::size_t column, pack<Scalar> slope) {
        simd::store(units[row] + column, load(units[row] + column) > 0 ? slope * kept : pack<Scalar>{});
      };
    };
    const auto top = view(units_.back());
    const auto slope_at = [slopes](std::size_t a, std::size_t b) {
      return slopes[a + b];
    };  // one of them is 0
    multiply<Scalar, 1>({1, top.width, batch.size()}, slope_at, lines(top), into(view(gradient.back())));
    view(gradient.back())[1][0] = std::accumulate(slopes.begin(), slopes.end(), Scalar{0});
    multiply<Scalar, 1>({batch.size(), top.width, 1}, slope_at, lines(view(weights.back())), through(top));

    for (std::size_t i = units_.size(); i-- > 0;) {
      const auto own = view(std::as_const(units_[i]));
      const auto to = view(gradient[i]);
      sum_rows<Scalar>(
          batch.size(), own.width, lines(own),
          [bias = to.last()](std::size_t column, auto sums) { simd::store(bias + column, sums); });
      if (i == 0) {
        for (std::size_t f = 0; f < inputs_.size(); ++f)
          inputs_[f].backward(batch, own, to.from(first_rows_[f]));
        break;
      }
      const auto below = view(units_[i - 1]);
      multiply<Scalar>(
          {below.width, own.width, batch.size()},
          [below](std::size_t unit, std::size_t row) { return below[row][unit]; }, lines(own), into(to));
      transpose(view(weights[i]), view(transposed_[i]));
      multiply<Scalar>({batch.size(), below.width, own.width}, entries(own), lines(view(transposed_[i])),
                       through(below));
    }
  }

  // The inputs and layers of the network with these weights.
  [[nodiscard]] basic_mlp_state<Scalar> unfolded(parameters<Scalar> weights) const {
    basic_mlp_state<Scalar> state;
    std::size_t rows = 0;
    for (const auto& input : inputs_) rows += state.inputs.emplace_back(input.description()).rows();
    const auto trained = view(std::as_const(weights[0]));
    matrix<Scalar> first = zeros<Scalar>(rows + 1, trained.width);
    add_row(view(first).last(), trained.last(), trained.width);
    for (std::size_t f = 0, row = 0; f < inputs_.size(); row += state.inputs[f++].rows())
      inputs_[f].unfold(state.inputs[f], trained.from(first_rows_[f]), view(first).from(row));
    weights[0] = std::move(first);
    state.layers = std::move(weights);
    return state;
  }

 private:
  static constexpr std::size_t mask_starts = 2048;

  // A row's mask is a random window on one shuffled pool, which takes one draw in place of one per unit.
  void draw_masks(std::size_t count, random_engine* random) {
    for (auto& layer : masks_) {
      layer.assign(count, ones_.data());
      if (random == nullptr || mask_pool_.empty()) continue;
      for (auto& mask : layer) mask = mask_pool_.data() + (*random)() % mask_starts;
    }
  }

  std::vector<std::size_t> layers_;
  std::vector<training_input<Scalar>> inputs_;
  std::vector<std::size_t> first_rows_{0};  // where each input's weights start
  std::vector<matrix<Scalar>> units_, transposed_;
  std::vector<Scalar> outputs_, ones_, mask_pool_;
  std::vector<std::vector<const Scalar*>> masks_;  // by layer and row
  Scalar kept_;                                    // what a unit that is not dropped is multiplied by
};

}  // namespace atl::detail::nn

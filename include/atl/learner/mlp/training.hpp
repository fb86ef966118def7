#pragma once

#include <atl/learner/mlp/adam.hpp>
#include <atl/learner/mlp/backprop.hpp>
#include <atl/learner/mlp/loss.hpp>
#include <atl/learner/mlp/options.hpp>
#include <atl/model/concepts.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace atl::detail::nn {

// A random split that keeps the replicates of a reaction together, so that none is judged on its own copy.
struct row_split {
  std::vector<std::uint32_t> training, held_out;

  row_split(reaction_span rows, double share, std::uint64_t seed) {
    std::vector<std::uint64_t> hashes;
    hashes.reserve(rows.size());
    for (const auto row : rows) hashes.push_back(hash_reaction(seed, row));
    const auto order = order_by(hashes);
    const std::uint64_t first_trained =
        hashes[order[static_cast<std::size_t>(share * static_cast<double>(rows.size()))]];
    for (const std::size_t row : order)
      (hashes[row] < first_trained ? held_out : training).push_back(static_cast<std::uint32_t>(row));
  }

  // Trains on all rows of an outcome that only rows held out have, as those of a rare class may be.
  void train_on(double outcome, const observations& data) {
    const auto has_it = [&](std::uint32_t row) { return data[row].outcome == outcome; };
    if (std::ranges::any_of(training, has_it)) return;
    std::ranges::copy_if(held_out, std::back_inserter(training), has_it);
    std::erase_if(held_out, has_it);
  }
};

// One fit. What is judged on the rows held out, and kept, is a running average of the weights, which is free
// of the minibatches' jitter.
template <class Scalar>
class training {
 public:
  training(const mlp_options& options, const space& where, const observations& data,
           const fit_context& context)
      : options_(options),
        data_(data),
        run_(context.run),
        random_(context.seed),
        link_(link_for(data)),
        rows_(data.reactions(), options.validation, random_()),
        batch_(std::min(options.batch, data.size())),
        network_(where, data.reactions(), options.layers, batch_, options.dropout, random_),
        weights_(network_.initial(random_)),
        gradient_(weights_),
        average_(weights_),
        optimiser_(weights_, options.learning_rate, options.weight_decay) {
    gradient_.back().setZero();
    if (const outcome_bounds bounds = data.bounds(); bounds.binary) {
      for (const double outcome : {bounds.range.low, bounds.range.high}) rows_.train_on(outcome, data);
    }
  }

  basic_mlp_state<Scalar> run() && {
    parameters<Scalar> best = average_;
    double least_error = HUGE_VAL;
    std::size_t best_epoch = 0;
    std::size_t best_step = 0;
    const std::size_t epochs = link_.scale > 0 ? options_.epochs : 0;
    for (std::size_t epoch = 1; epoch <= epochs; ++epoch) {
      train_epoch();
      run_.report("epochs", epoch, epochs);
      const double error = held_out_error();
      if (error <= least_error) {
        least_error = error;
        best = average_;
        best_epoch = epoch;
        best_step = steps_;
      } else if (epoch - best_epoch >= options_.patience && steps_ - best_step >= least_steps) {
        break;
      }
    }
    basic_mlp_state<Scalar> state = network_.unfolded(std::move(best));
    state.link = link_;
    state.dropout = options_.dropout;
    // The outcomes' own variance counts as one more row, so that few rows held out give a cautious figure.
    const auto judged = static_cast<double>(rows_.held_out.size());
    if (epochs > 0) state.noise = link_.scale * std::sqrt((judged * least_error + 1) / (judged + 1));
    return state;
  }

 private:
  // On few rows an epoch is a single step, and patience counted in epochs alone would stop too soon.
  static constexpr std::size_t least_steps = 200;

  void train_epoch() {
    random_.shuffle(rows_.training);
    const std::size_t size = rows_.training.size();
    const std::size_t steps = (size + batch_ - 1) / batch_;
    const double per_weight = static_cast<double>(steps) / total_weight(rows_.training);
    for (std::size_t step = 0; step < steps; ++step) {
      run_.check();
      const std::size_t first = step * size / steps;
      const auto batch = std::span(rows_.training).subspan(first, (step + 1) * size / steps - first);
      const std::span<Scalar> outputs = network_.forward(weights_, batch, &random_);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const result& each = data_[batch[i]];
        outputs[i] =
            static_cast<Scalar>(each.weight * per_weight * loss_slope(link_, outputs[i], each.outcome));
      }
      network_.backward(weights_, batch, outputs, gradient_);
      optimiser_.step(weights_, gradient_);
      ++steps_;
      if ((steps - 1 - step) % 16 == 0) update_average();
    }
  }

  // The average leans on the latest quarter of the run, however long that has been.
  void update_average() {
    const auto share = static_cast<Scalar>(1 / (1 + 0.25 * averaged_++));
    for (std::size_t i = 0; i < weights_.size(); ++i) average_[i] += share * (weights_[i] - average_[i]);
  }

  // The weighted mean of the squared standardised errors; 0 if no row is held out.
  double held_out_error() {
    const double total = total_weight(rows_.held_out);
    double error = 0;
    for (std::size_t first = 0; first < rows_.held_out.size(); first += batch_) {
      run_.check();
      const auto batch =
          std::span(rows_.held_out).subspan(first, std::min(batch_, rows_.held_out.size() - first));
      const std::span<Scalar> outputs = network_.forward(average_, batch, nullptr);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const result& each = data_[batch[i]];
        error += each.weight / total * std::pow((link_(outputs[i]) - each.outcome) / link_.scale, 2);
      }
    }
    return error;
  }

  [[nodiscard]] double total_weight(std::span<const std::uint32_t> rows) const {
    double total = 0;
    for (const std::uint32_t row : rows) total += data_[row].weight;
    return total;
  }

  const mlp_options& options_;
  const observations& data_;
  const execution& run_;
  random_engine random_;
  mlp_link link_;
  row_split rows_;
  std::size_t batch_;
  backprop<Scalar> network_;
  parameters<Scalar> weights_, gradient_, average_;
  adam<Scalar> optimiser_;
  std::size_t steps_ = 0;
  double averaged_ = 0;
};

}  // namespace atl::detail::nn

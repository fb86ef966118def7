#pragma once

#include <atl/learner/mlp/state.hpp>
#include <atl/space/level_tables.hpp>
#include <atl/space/moments.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

namespace atl::detail::nn {

// The standardised descriptors of `levels`. The cut-off keeps a reagent unlike any seen from swamping the
// network.
template <class Scalar>
void standardise(const mlp_input& input, const factor& source, std::span<const level> levels,
                 matrix<Scalar>& out) {
  using line = Eigen::Map<const Eigen::Array<float, 1, Eigen::Dynamic>>;
  const auto width = std::ssize(input.scales);
  const line scales(input.scales.data(), width);
  const line shifts(input.shifts.data(), width);
  out.resize(std::ssize(levels), width);
  Eigen::Index row = 0;
  for (const level each : levels) {
    const line values(source.values(each).data(), width);
    out.row(row++) = (values * scales - shifts).max(-10.0F).min(10.0F).template cast<Scalar>();
  }
}

// The root-mean-square length of a level's features during training.
inline constexpr double input_length = 3;

// One factor's part of the first layer during training. A minibatch computes each of its levels once.
//
// Equal 0/1 columns share one row of weights. Features are scaled so that a level's have the same mean length
// in every factor, which lets one learning rate serve one-hot levels, descriptors and fingerprints.
template <class Scalar>
class training_input {
 public:
  training_input(const factor& source, reaction_span rows, std::size_t index, std::size_t batch,
                 std::size_t units)
      : used_(rows, index),
        flags_(source, used_.levels, false),
        input_{source.kind(), source.width()},
        slot_of_level_(used_.levels.size(), absent),
        table_(zeros<Scalar>(std::min(batch, used_.levels.size()), units)) {
    if (source.kind() == encoding::descriptors) measure_descriptors(source);
    standardise(input_, source, used_.levels, descriptors_);
    auto squares = static_cast<double>(descriptors_.squaredNorm());
    for (std::size_t flag = 0; flag < flags_.count; ++flag)
      flag_values_.push_back(static_cast<Scalar>(std::sqrt(flags_.columns_of(flag).size())));
    for (std::size_t each = 0; each < used_.levels.size(); ++each) {
      for_each_bit({flags_.bits.data() + each * flags_.words, flags_.words}, [&](std::size_t flag) {
        flag_list_.push_back(static_cast<std::uint32_t>(flag));
        squares += flag_values_[flag] * flag_values_[flag];
      });
      flag_starts_.push_back(flag_list_.size());
    }
    if (squares > 0)
      gain_ =
          static_cast<Scalar>(input_length * std::sqrt(static_cast<double>(used_.levels.size()) / squares));
    descriptors_ *= gain_;
    for (Scalar& value : flag_values_) value *= gain_;
  }

  [[nodiscard]] std::size_t rows() const { return input_.scales.size() + flags_.count; }

  // The factor's term of the first layer for a row of the last minibatch. `backward` wants its slope there.
  Scalar* term(std::size_t row) { return view(table_)[slot_of_level_[used_.of_row[row]]]; }

  void forward(std::span<const std::uint32_t> batch, rows_of<const Scalar> weights) {
    for (const std::uint32_t each : present_) slot_of_level_[each] = absent;
    present_.clear();
    for (const std::uint32_t row : batch) {
      const std::uint32_t each = used_.of_row[row];
      if (slot_of_level_[each] != absent) continue;
      slot_of_level_[each] = static_cast<std::uint32_t>(present_.size());
      present_.push_back(each);
    }
    const auto table = view(table_);
    const auto values = view(std::as_const(descriptors_));
    multiply<Scalar>(
        {present_.size(), table.width, values.width},
        [values, at = present_.data()](std::size_t slot, std::size_t k) { return values[at[slot]][k]; },
        lines(weights), into(table));
    for (std::size_t slot = 0; flags_.count > 0 && slot < present_.size(); ++slot) {
      const auto flags = flags_of(present_[slot]);
      multiply<Scalar, 1>(
          {1, table.width, flags.size()},
          [flags, value = flag_values_.data()](std::size_t, std::size_t k) { return value[flags[k]]; },
          [flags, by = weights.from(values.width)](std::size_t k) { return by[flags[k]]; },
          [to = table[slot]](std::size_t, std::size_t column, auto sums) {
            simd::store(to + column, load(to + column) + sums);
          });
    }
  }

  // `slopes` has a row for each of the batch.
  void backward(std::span<const std::uint32_t> batch, rows_of<const Scalar> slopes,
                rows_of<Scalar> gradient) {
    const auto table = view(table_);
    std::fill(table[0], table[present_.size()], Scalar{0});
    for (std::size_t i = 0; i < batch.size(); ++i) add_row(term(batch[i]), slopes[i], table.width);
    const auto values = view(std::as_const(descriptors_));
    multiply<Scalar>(
        {values.width, table.width, present_.size()},
        [values, at = present_.data()](std::size_t c, std::size_t slot) { return values[at[slot]][c]; },
        lines(table), into(gradient));
    std::fill(gradient[values.width], gradient[rows()], Scalar{0});
    for (std::size_t slot = 0; slot < present_.size(); ++slot) {
      for (const std::uint32_t flag : flags_of(present_[slot]))
        add_row(gradient[values.width + flag], table[slot], table.width, flag_values_[flag]);
    }
  }

  [[nodiscard]] mlp_input description() const {
    mlp_input described = input_;
    described.columns = flags_.columns;
    std::ranges::sort(described.columns);
    return described;
  }

  // Adds the trained weights to the rows of `described`, in which each column has its own again.
  void unfold(const mlp_input& described, rows_of<const Scalar> trained, rows_of<Scalar> out) const {
    const std::size_t dense = input_.scales.size();
    for (std::size_t c = 0; c < dense; ++c) add_row(out[c], trained[c], out.width, gain_);
    for (std::size_t flag = 0; flag < flags_.count; ++flag) {
      const auto columns = flags_.columns_of(flag);
      for (const std::uint32_t column : columns) {
        const auto position = std::ranges::lower_bound(described.columns, column) - described.columns.begin();
        add_row(out[dense + static_cast<std::size_t>(position)], trained[dense + flag], out.width,
                flag_values_[flag] / static_cast<Scalar>(columns.size()));
      }
    }
    if (input_.kind != encoding::one_hot || flags_.count == 0) return;
    // With the levels' mean moved into the bias, a level that has no results stands for an average one.
    std::vector<Scalar> mean(out.width);
    for (std::size_t row = 0; row < flags_.count; ++row)
      add_row(mean.data(), out[row], out.width, 1 / static_cast<Scalar>(flags_.count));
    for (std::size_t row = 0; row < flags_.count; ++row)
      add_row(out[row], mean.data(), out.width, Scalar{-1});
    add_row(out.last(), mean.data(), out.width);
  }

 private:
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  void measure_descriptors(const factor& source) {
    const descriptor_moments moments(source, used_.levels);
    for (std::size_t c = 0; c < source.width(); ++c) {
      input_.scales.push_back(static_cast<float>(moments.scale(c)));
      input_.shifts.push_back(static_cast<float>(moments.means[c] * input_.scales.back()));
    }
  }

  [[nodiscard]] std::span<const std::uint32_t> flags_of(std::size_t each) const {
    return {flag_list_.data() + flag_starts_[each], flag_starts_[each + 1] - flag_starts_[each]};
  }

  distinct_levels used_;
  flag_table flags_;
  mlp_input input_;
  Scalar gain_ = 1;
  matrix<Scalar> descriptors_;  // by position in `used_.levels`, as are the flag lists
  std::vector<Scalar> flag_values_;
  std::vector<std::uint32_t> flag_list_;
  std::vector<std::size_t> flag_starts_{0};
  std::vector<std::uint32_t> present_;  // the levels of the minibatch, one per row of `table_`
  std::vector<std::uint32_t> slot_of_level_;
  matrix<Scalar> table_;
};

}  // namespace atl::detail::nn

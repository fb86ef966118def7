#pragma once

#include <atl/learner/mlp/inputs.hpp>
#include <atl/model/concepts.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace atl::detail::nn {

// One factor's term of a fitted first layer. It is tabulated for a factor of few levels, and otherwise
// computed for a few rows at a time.
template <class Scalar>
class level_terms {
 public:
  struct workspace {
    std::vector<level> levels;
    std::vector<std::size_t> flags;
    matrix<Scalar> descriptors, table;
  };

  level_terms(const mlp_input& input, const factor& source, rows_of<const Scalar> weights, std::uint64_t rows)
      : input_(input), source_(source), weights_(weights) {
    if (input.kind == encoding::fingerprints) row_of_bit_.assign(input.width, unused);
    for (std::size_t i = 0; i < input.columns.size() && input.columns[i] < row_of_bit_.size(); ++i)
      row_of_bit_[input.columns[i]] = static_cast<std::uint32_t>(i);
    if (source.size() > std::min<std::uint64_t>(rows, 1024)) return;
    workspace all;
    all.levels.resize(source.size());
    std::iota(all.levels.begin(), all.levels.end(), level{0});
    compute(all);
    table_ = std::move(all.table);
  }

  // Points `terms[i * stride]` at the term of `rows[i][index]`.
  void find(reaction_span rows, std::size_t index, workspace& work, const Scalar** terms) const {
    const std::size_t stride = rows.width();
    if (table_.size() > 0) {
      for (std::size_t i = 0; i < rows.size(); ++i) terms[i * stride] = view(table_)[rows[i][index]];
      return;
    }
    const auto changes = [&](std::size_t i) { return i == 0 || rows[i][index] != rows[i - 1][index]; };
    work.levels.clear();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (changes(i)) work.levels.push_back(rows[i][index]);
    }
    compute(work);
    for (std::size_t i = 0, seen = 0; i < rows.size(); ++i) {
      if (changes(i)) ++seen;
      terms[i * stride] = view(work.table)[seen - 1];
    }
  }

 private:
  static constexpr std::uint32_t unused = ~std::uint32_t{0};

  void compute(workspace& work) const {
    const std::size_t dense = input_.scales.size();
    if (view(work.table).rows < work.levels.size())
      work.table = zeros<Scalar>(work.levels.size(), weights_.width);
    const auto table = view(work.table);
    standardise(input_, source_, work.levels, work.descriptors);
    multiply<Scalar>({work.levels.size(), table.width, dense}, entries(view(work.descriptors)),
                     lines(weights_), into(table));
    if (input_.columns.empty()) return;

    const std::size_t words = words_for(row_of_bit_.size());
    const auto bits = words > 0 ? source_.bits(work.levels) : std::vector<std::uint64_t>();
    for (std::size_t i = 0; i < work.levels.size(); ++i) {
      work.flags.clear();
      for_each_bit({bits.data() + i * words, words}, [&](std::size_t bit) {
        if (bit < input_.width && row_of_bit_[bit] != unused) work.flags.push_back(row_of_bit_[bit]);
      });
      const std::size_t identity = input_.width + work.levels[i];
      if (identity <= input_.columns.back()) {
        const auto found = std::ranges::lower_bound(input_.columns, identity);
        if (*found == identity)
          work.flags.push_back(static_cast<std::size_t>(found - input_.columns.begin()));
      }
      sum_rows<Scalar>(
          work.flags.size(), table.width,
          [flags = work.flags.data(), by = weights_.from(dense)](std::size_t k) { return by[flags[k]]; },
          [to = table[i]](std::size_t column, auto sums) {
            simd::store(to + column, load(to + column) + sums);
          });
    }
  }

  const mlp_input& input_;
  const factor& source_;
  rows_of<const Scalar> weights_;
  std::vector<std::uint32_t> row_of_bit_;
  matrix<Scalar> table_;
};

}  // namespace atl::detail::nn

#pragma once

#include <atl/learner/forest/features.hpp>
#include <atl/learner/forest/leaf_sums.hpp>

#include <span>
#include <vector>

namespace atl::detail {

// Scores stumps. Each depends on one factor, so the sums over trees are one table entry per factor, however
// many trees there are. They are integers, which makes the variance exact.
class additive_scan {
 public:
  // No tree may have more than one node, and all factors must be narrow.
  additive_scan(const tree_list& trees, const space& where)
      : values_(trees), first_level_(where.width() + 1) {
    for (std::size_t f = 0; f < where.width(); ++f) first_level_[f + 1] = first_level_[f] + where[f].size();
    terms_.resize(first_level_.back());
    std::vector<std::vector<std::uint64_t>> bits;  // by factor, once a fingerprint is needed
    for (std::size_t t = 0; t < trees.size(); ++t) {
      const std::int32_t* steps = &values_.steps[trees.first_leaf(t)];
      if (trees[t].nodes.empty()) {
        constant_.add(steps[0]);
        continue;
      }
      const tree_node node = trees[t].nodes[0];
      const factor& source = where[node.factor];
      const std::span terms(&terms_[first_level_[node.factor]], source.size());
      if (source.kind() == encoding::fingerprints) {
        bits.resize(where.width());
        if (bits[node.factor].empty()) bits[node.factor] = source.bits(all_levels(source));
      }
      const std::uint64_t* packed = bits.empty() ? nullptr : bits[node.factor].data();
      for (level value = 0; value < terms.size(); ++value)
        terms[value].add(steps[goes_right(node, source, value, packed, value) ? 1 : 0]);
    }
  }

  void operator()(reaction_span rows, estimates out) const {
    const auto trees = static_cast<std::int64_t>(values_.trees);
    const double per_tree = values_.step / values_.trees;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      term total = constant_;
      for (std::size_t f = 0; f < rows.width(); ++f) {
        const term& own = terms_[first_level_[f] + rows[row][f]];
        total = {total.sum + own.sum, total.squares + own.squares};
      }
      out.mean[row] = values_.mean(static_cast<std::int32_t>(total.sum));
      if (out.sd.empty()) continue;
      const double sd = out.sd[row] =
          per_tree * std::sqrt(static_cast<double>(trees * total.squares - total.sum * total.sum));
      if (!out.uncertainty.empty()) out.uncertainty[row] = std::sqrt(sd * sd + values_.noise_variance);
    }
  }

 private:
  struct term {
    std::int64_t sum = 0, squares = 0;

    void add(std::int64_t value) {
      sum += value;
      squares += value * value;
    }
  };

  leaf_values values_;
  std::vector<std::size_t> first_level_;
  std::vector<term> terms_;  // by factor and level
  term constant_;
};

}  // namespace atl::detail

#pragma once

#include <atl/random.hpp>
#include <atl/space/level_tables.hpp>
#include <atl/space/moments.hpp>
#include <atl/space/space.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace atl {

/// One direction in which reactions differ.
struct principal_component {
  double explained = 0;               ///< Its share of the variance; 0 if nothing varies.
  std::vector<double> factor_shares;  ///< How much of the direction lies in each factor; they sum to 1 or 0.
  std::vector<double> candidates;     ///< The coordinate of each candidate.
  std::vector<double> others;         ///< The coordinate of each other reaction.
};

namespace detail {

// The feature matrix of some reactions, as sparse rows per level. The first `fitted` reactions set the scale.
class factored_matrix {
 public:
  factored_matrix(const space& where, reaction_span rows, std::size_t fitted)
      : rows_(rows.size()), fitted_(fitted) {
    for (std::size_t f = 0; f < where.width(); ++f) add(where[f], rows.column(f));
  }

  [[nodiscard]] std::size_t columns() const { return owners_.size(); }
  [[nodiscard]] std::size_t factor_of(std::size_t column) const { return owners_[column]; }
  [[nodiscard]] double variance() const { return variance_; }

  // The centred coordinate of each reaction along `direction`.
  [[nodiscard]] std::vector<double> project(const std::vector<double>& direction) const {
    std::vector<double> scores(rows_);
    for (const block& each : blocks_) {
      std::vector<double> by_level(each.entries.size());
      for (std::size_t l = 0; l < by_level.size(); ++l) {
        for (const auto& [column, value] : each.entries[l]) by_level[l] += value * direction[column];
      }
      for (std::size_t row = 0; row < rows_; ++row) scores[row] += by_level[each.level_of[row]];
    }
    const double sum = std::accumulate(scores.data(), scores.data() + fitted_, 0.0);
    for (double& score : scores) score -= sum / static_cast<double>(fitted_);
    return scores;
  }

  // The covariance matrix times `direction`.
  [[nodiscard]] std::vector<double> stretch(const std::vector<double>& direction) const {
    const std::vector<double> scores = project(direction);
    std::vector<double> product(columns());
    for (const block& each : blocks_) {
      std::vector<double> by_level(each.entries.size());
      for (std::size_t row = 0; row < fitted_; ++row)
        by_level[each.level_of[row]] += scores[row] / static_cast<double>(fitted_);
      for (std::size_t l = 0; l < by_level.size(); ++l) {
        for (const auto& [column, value] : each.entries[l]) product[column] += value * by_level[l];
      }
    }
    return product;
  }

 private:
  struct block {
    std::vector<std::vector<std::pair<std::size_t, double>>> entries{};  // by distinct level
    std::vector<std::uint32_t> level_of{};                               // by reaction
  };

  void add(const factor& owner, const std::vector<level>& column) {
    const distinct_levels used({column.data(), column.size(), 1}, 0);
    blocks_.push_back({.level_of = used.of_row});
    blocks_.back().entries.resize(used.levels.size());
    if (owner.kind() == encoding::descriptors)
      return add_descriptors(owner, used.levels, descriptor_moments(owner, std::span(column).first(fitted_)));
    std::vector<double> counts(used.levels.size());
    for (std::size_t row = 0; row < fitted_; ++row) ++counts[used.of_row[row]];
    add_bits(owner, used.levels, counts);
  }

  void add_descriptors(const factor& owner, const std::vector<level>& levels,
                       const descriptor_moments& moments) {
    for (std::size_t c = 0; c < owner.width(); ++c) {
      if (moments.sds[c] == 0) continue;
      for (std::size_t l = 0; l < levels.size(); ++l)
        blocks_.back().entries[l].emplace_back(
            columns(), (owner.values(levels[l])[c] - moments.means[c]) * moments.scale(c));
      owners_.push_back(blocks_.size() - 1);
      ++variance_;
    }
  }

  void add_bits(const factor& owner, const std::vector<level>& levels, const std::vector<double>& counts) {
    const bool one_hot = owner.kind() == encoding::one_hot;
    const auto packed = one_hot ? std::vector<std::uint64_t>() : owner.bits(levels);
    const std::size_t words = words_for(owner.width());
    std::vector<double> set(one_hot ? levels.size() : owner.width());
    for (std::size_t l = 0; l < levels.size(); ++l) {
      const auto add_bit = [&](std::size_t bit) {
        blocks_.back().entries[l].emplace_back(columns() + bit, 1);
        set[bit] += counts[l];
      };
      if (one_hot) add_bit(l);
      for_each_bit({packed.data() + l * words, words}, add_bit);
    }
    for (const double count : set) {
      const double share = count / static_cast<double>(fitted_);
      variance_ += share * (1 - share);
    }
    owners_.resize(columns() + set.size(), blocks_.size() - 1);
  }

  std::size_t rows_, fitted_;
  std::vector<block> blocks_;
  std::vector<std::size_t> owners_;
  double variance_ = 0;
};

// Power iteration, at right angles to `other` (a unit vector or zero). Returns the variance along the
// direction; if there is none, the direction is zero.
inline double widest_direction(const factored_matrix& features, const std::vector<double>& other,
                               std::vector<double>& direction) {
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  double variance = 0;
  for (int step = 0; step < 1000; ++step) {
    direction = features.stretch(direction);
    const double overlap = dot(direction, other);
    for (std::size_t c = 0; c < direction.size(); ++c) direction[c] -= overlap * other[c];
    const double length = std::sqrt(dot(direction, direction));
    const bool flat = features.variance() == 0 || length <= 1e-12 * features.variance();
    for (double& entry : direction) entry = flat ? 0 : entry / length;
    if (flat) return 0;
    if (std::abs(length - std::exchange(variance, length)) <= 1e-13 * length) break;
  }
  return variance;
}

}  // namespace detail

/// The first two principal components of `candidates` (Shim et al. 2022, Fig. 5C), with `others`, such as the
/// picks, placed on the same map. Descriptors are standardised; bits and one-hot levels count as 0 or 1. For
/// a large space, give a `pool::sample`.
inline std::array<principal_component, 2> principal_components(const space& where, reaction_span candidates,
                                                               reaction_span others = {}) {
  detail::require(!candidates.empty(), "principal_components: there are no candidates");
  reaction_list rows(candidates);
  rows.append(others);
  where.check(rows);
  const detail::factored_matrix features(where, rows, candidates.size());
  std::array<principal_component, 2> components;
  std::vector<double> previous(features.columns());
  random_engine random(0);
  for (principal_component& component : components) {
    std::vector<double> direction(features.columns());
    for (double& entry : direction) entry = random.uniform() - 0.5;
    const double variance = detail::widest_direction(features, previous, direction);
    component.explained = variance > 0 ? variance / features.variance() : 0;
    component.factor_shares.resize(where.width());
    for (std::size_t c = 0; c < direction.size(); ++c)
      component.factor_shares[features.factor_of(c)] += direction[c] * direction[c];
    component.candidates = features.project(direction);
    component.others.assign(component.candidates.data() + candidates.size(),
                            component.candidates.data() + rows.size());
    component.candidates.resize(candidates.size());
    previous = std::move(direction);
  }
  return components;
}

}  // namespace atl

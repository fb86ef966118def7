#pragma once

#include <atl/learner/gp/kernel_columns.hpp>
#include <atl/learner/gp/latent_data.hpp>
#include <atl/random.hpp>
#include <atl/space/moments.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace atl::detail {

// The marginal likelihood of some results as a function of the kernel. Matrices over pairs of rows are
// filled in their lower half alone.
template <class Real>
class evidence {
 public:
  evidence(const space& where, const process_kernel& kernel, latent_data<Real>& data, const execution& run)
      : where_(where), data_(data), run_(run), size_(std::ssize(data.rows)) {
    for (std::size_t f = 0; f < where.width(); ++f) {
      table& each = tables_.emplace_back(table{distinct_levels(data.rows, f)});
      const auto& levels = each.used.levels;
      each.one_per_row = std::ssize(levels) == size_ && std::ranges::is_sorted(each.used.of_row);
      if (!kernel.factors[f].relevance.empty()) {
        each.points = centred_points(where[f], kernel.factors[f].scales, levels);
        continue;
      }
      each.closeness.resize(std::ssize(levels), std::ssize(levels));
      level_comparer<Real>(where[f], kernel.factors[f], levels)
          .compare(levels, [&](std::size_t i, const auto& values) {
            each.closeness.col(static_cast<Eigen::Index>(i)) = values;
          });
    }
  }

  [[nodiscard]] bool one_sided() const { return data_.one_sided(); }

  void solve(const process_kernel& kernel) {
    product_.setOnes(size_, size_);
    for (std::size_t f = 0; f < tables_.size(); ++f) {
      table& each = tables_[f];
      tabulate(kernel.factors[f], where_[f].kind(), each);
      if (each.one_per_row) {
        product_ *= each.values;
        continue;
      }
      by_level_.resize(size_, each.values.cols());
      for_each_cell(
          each, [&](Eigen::Index i, Eigen::Index a, Eigen::Index b) { by_level_(i, b) = each.values(a, b); });
      for (Eigen::Index j = 0; j < size_; ++j)
        lower(product_, j) *= by_level_.col(each.level_of(j)).tail(size_ - j);
    }
    dense_vector<Real> amplitudes(size_);
    std::ranges::transform(data_.rows, amplitudes.data(),
                           [&](reaction_view row) { return static_cast<Real>(kernel.amplitude(row)); });
    rough_.setZero(size_, size_);
    for (Eigen::Index j = 0; j < size_; ++j) {
      auto column = lower(product_, j);
      lower(rough_, j) = static_cast<Real>(kernel.rough / kernel.signal) * fourth_power(column);
      column *= amplitudes.array().tail(size_ - j) * (amplitudes[j] * static_cast<Real>(kernel.signal));
      lower(rough_, j) *= column;
    }
    posterior_ = exact_posterior<Real>(product_ + rough_, kernel, data_, run_);
  }

  // Moves the stand-ins of one-sided results a step towards the last `solve`.
  void propagate() { detail::propagate(posterior_, data_); }

  // The log marginal likelihood at the last `solve`, less a term that only `propagate` changes.
  [[nodiscard]] double log_likelihood() const {
    double value = 0;
    for (Eigen::Index i = 0; i < size_; ++i) {
      value += std::log(posterior_.whitening(i, i)) -
               posterior_.weights[i] * data_.results[static_cast<std::size_t>(i)].value / 2;
    }
    return value;
  }

  // The gradient of the log marginal likelihood at the last `solve`, in the shape of the kernel, with each
  // parameter on the scale of its prior.
  [[nodiscard]] process_kernel gradient(const process_kernel& kernel) {
    array pull = lower_gram(posterior_.whitening, run_);
    const auto alpha = posterior_.weights.array();
    process_kernel slopes{.signal = 0, .rough = 0, .noise = 0};
    std::vector<double> by_noise;
    dense_vector<Real> by_amplitude = dense_vector<Real>::Zero(size_);
    for (Eigen::Index j = 0; j < size_; ++j) {
      const std::size_t row = by_noise.size();
      auto column = lower(pull, j);
      column = alpha[j] * alpha.tail(size_ - j) - column;
      column[0] /= 2;
      slopes.noise +=
          by_noise.emplace_back(column[0] * kernel.noise_of(data_.rows[row]) / data_.results[row].weight);
      const Real by_signal = (column * lower(product_, j)).sum();
      const Real by_rough = (column * lower(rough_, j)).sum();
      slopes.signal += by_signal;
      slopes.rough += by_rough;
      by_amplitude.array().tail(size_ - j) += column * (lower(product_, j) + lower(rough_, j));
      by_amplitude[j] += by_signal + by_rough;
      column *= lower(product_, j) + 5 * lower(rough_, j);
    }
    for (std::size_t f = 0; f < tables_.size(); ++f) {
      factor_kernel& own = slopes.factors.emplace_back(factor_slopes(f, kernel.factors[f], pull));
      for (std::size_t row = 0; row < by_noise.size() && !own.traits.empty(); ++row) {
        own.traits[data_.rows[row][f]].amplitude += by_amplitude[static_cast<Eigen::Index>(row)];
        own.traits[data_.rows[row][f]].noise += by_noise[row];
      }
    }
    return slopes;
  }

  // Sets each level's effect from the last `solve`, and scatters the positions, which have no slope while
  // equal.
  void start_traits(process_kernel& kernel, random_engine& random) const {
    constexpr std::size_t most_levels = 4096;
    std::vector<dense_vector<Real>> averages;
    dense_vector<Real> pulls = posterior_.weights * static_cast<Real>(kernel.signal);
    for (const table& each : tables_) {
      const auto& average = averages.emplace_back(each.values.rowwise().mean());
      for (Eigen::Index i = 0; i < size_; ++i) pulls[i] *= average[each.level_of(i)];
    }
    for (std::size_t f = 0; f < tables_.size(); ++f) {
      if (where_[f].size() > most_levels) continue;
      dense_vector<Real> weights = dense_vector<Real>::Zero(averages[f].size());
      for (Eigen::Index i = 0; i < size_; ++i) weights[tables_[f].level_of(i)] += pulls[i];
      const Real centre = weights.sum();
      weights.array() /= averages[f].array();
      std::vector<level_traits> traits(where_[f].size());
      level_comparer<Real>(where_[f], kernel.factors[f], tables_[f].used.levels)
          .evaluate(kernel.factors[f], all_levels(where_[f]), [&](std::size_t i, const auto& values) {
            traits[i].effect = weights.dot(values.matrix()) - centre;
          });
      for (const level index : tables_[f].used.levels) {
        for (double& coordinate : traits[index].position) coordinate = 0.2 * (random.uniform() - 0.5);
      }
      kernel.factors[f].traits = std::move(traits);
    }
  }

 private:
  using array = Eigen::Array<Real, Eigen::Dynamic, Eigen::Dynamic>;
  struct table {
    distinct_levels used;
    bool one_per_row = false;  // whether row i has level i of `used`, as in a matrix with no replicates
    array closeness{}, similarity{}, values{};
    descriptor_similarity<array> curve{};
    dense<Real> points{}, stretched{};  // if relevances are learned: a row per level, without and with them

    [[nodiscard]] Eigen::Index level_of(Eigen::Index row) const {
      return used.of_row[static_cast<std::size_t>(row)];
    }
  };

  auto lower(array& matrix, Eigen::Index column) const { return matrix.col(column).tail(size_ - column); }

  // Centring keeps the rounding small when distances are taken from dot products.
  static dense<Real> centred_points(const factor& source, std::span<const float> scales,
                                    std::span<const level> levels) {
    const descriptor_moments moments(source, levels);
    dense<Real> points(std::ssize(levels), std::ssize(scales));
    for (Eigen::Index i = 0; i < points.rows(); ++i) {
      const auto values = source.values(levels[static_cast<std::size_t>(i)]);
      for (std::size_t c = 0; c < values.size(); ++c)
        points(i, static_cast<Eigen::Index>(c)) =
            static_cast<Real>((values[c] - moments.means[c]) * scales[c]);
    }
    return points;
  }

  static void measure_distances(const std::vector<double>& relevance, table& each) {
    each.stretched = each.points;
    for (Eigen::Index c = 0; c < each.points.cols(); ++c)
      each.stretched.col(c) *= static_cast<Real>(relevance[static_cast<std::size_t>(c)]);
    each.closeness.resize(each.points.rows(), each.points.rows());
    each.closeness.matrix().noalias() = each.stretched * each.stretched.transpose();
    const dense_vector<Real> norms = each.closeness.matrix().diagonal();
    for (Eigen::Index b = 0; b < norms.size(); ++b)
      each.closeness.col(b) = (norms.array() + norms[b] - 2 * each.closeness.col(b)).max(0);
  }

  static void tabulate(const factor_kernel& kernel, encoding kind, table& each) {
    if (!kernel.relevance.empty()) measure_distances(kernel.relevance, each);
    if (kind == encoding::descriptors) {
      each.curve.compute(kernel, each.closeness, each.similarity);
    } else {
      each.similarity = each.closeness;
    }
    each.values = static_cast<Real>(kernel.shared) +
                  static_cast<Real>((1 - kernel.shared) * kernel.smooth) * each.similarity;
    each.values.matrix().diagonal().setOnes();
    if (kernel.traits.empty()) return;
    const trait_points<Real> points(kernel, each.used.levels);
    for (Eigen::Index b = 0; b < each.values.cols(); ++b)
      each.values.col(b) *= decay(points.distances(each.used.levels[static_cast<std::size_t>(b)]), 1);
  }

  // Sums the lower half of a matrix over pairs of rows into pairs of levels.
  array sum_by_levels(const table& each, array& pull) {
    if (each.one_per_row) return pull.matrix().template triangularView<Eigen::Lower>().toDenseMatrix();
    by_level_.setZero(size_, each.values.cols());
    for (Eigen::Index j = 0; j < size_; ++j)
      by_level_.col(each.level_of(j)).tail(size_ - j) += lower(pull, j);
    array sums = array::Zero(each.values.rows(), each.values.cols());
    for_each_cell(each,
                  [&](Eigen::Index i, Eigen::Index a, Eigen::Index b) { sums(a, b) += by_level_(i, b); });
    return sums;
  }

  // `pull` is the slope by the log of the factors' product, for each pair of rows.
  factor_kernel factor_slopes(std::size_t f, const factor_kernel& own, array& pull) {
    const table& each = tables_[f];
    array sums = sum_by_levels(each, pull);
    sums.matrix().diagonal().setZero();

    factor_kernel slopes{
        .sharpness = 0, .contrast = 0, .traits = std::vector<level_traits>(own.traits.size())};
    for (Eigen::Index a = 0; a < sums.cols() && !own.traits.empty(); ++a) {
      const level first = each.used.levels[static_cast<std::size_t>(a)];
      for (Eigen::Index b = 0; b < a; ++b) {
        const level second = each.used.levels[static_cast<std::size_t>(b)];
        const double pair = sums(a, b) + sums(b, a);
        slopes.contrast -=
            pair * own.contrast * std::pow(own.traits[first].effect - own.traits[second].effect, 2);
        for (std::size_t c = 0; c < level_traits().position.size(); ++c) {
          const double push = 2 * pair * (own.traits[first].position[c] - own.traits[second].position[c]);
          slopes.traits[first].position[c] -= push;
          slopes.traits[second].position[c] += push;
        }
      }
    }
    const double similar = (1 - own.shared) * own.smooth;
    sums /= static_cast<Real>(own.shared) + static_cast<Real>(similar) * each.similarity;
    const double by_similarity = (sums * each.similarity).sum() * similar;
    slopes.shared = (sums.sum() * (1 - own.shared) - by_similarity) * own.shared;
    slopes.smooth = by_similarity * (1 - own.smooth);
    if (where_[f].kind() != encoding::descriptors) return slopes;
    slopes.matern = each.curve.by_share(sums) * similar;
    each.curve.times_fall(each.similarity, sums);
    slopes.sharpness = -(sums * each.closeness).sum() * similar * own.sharpness;
    if (!own.relevance.empty())
      slopes.relevance = column_sums(each.stretched, sums, -2 * similar * own.sharpness);
    return slopes;
  }

  // For each column x of `points`, `scale` times the sum of weights(a, b) (x[a] - x[b])^2.
  static std::vector<double> column_sums(const dense<Real>& points, const array& weights, double scale) {
    dense_vector<Real> totals = dense_vector<Real>::Zero(weights.rows());
    for (Eigen::Index b = 0; b < weights.cols(); ++b) {
      totals.array() += weights.col(b);
      totals[b] += weights.col(b).sum();
    }
    const dense<Real> mixed = weights.matrix() * points;
    std::vector<double> sums;
    sums.reserve(static_cast<std::size_t>(points.cols()));
    for (Eigen::Index c = 0; c < points.cols(); ++c)
      sums.push_back(scale * points.col(c).dot(totals.cwiseProduct(points.col(c)) - 2 * mixed.col(c)));
    return sums;
  }

  // Each row i, with its level a, against each level b.
  template <class Visit>
  void for_each_cell(const table& each, Visit visit) const {
    for (Eigen::Index b = 0; b < each.values.cols(); ++b) {
      for (Eigen::Index i = 0; i < size_; ++i) visit(i, each.level_of(i), b);
    }
  }

  const space& where_;
  latent_data<Real>& data_;
  const execution& run_;
  Eigen::Index size_;
  std::vector<table> tables_;
  array product_, rough_, by_level_;
  basis_posterior<Real> posterior_;
};

}  // namespace atl::detail

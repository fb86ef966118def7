#pragma once

#include <atl/detail/process/kernel_columns.hpp>
#include <atl/detail/process/latent_data.hpp>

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
      each.closeness.resize(std::ssize(levels), std::ssize(levels));
      level_comparer<Real>(where[f], kernel.factors[f].scales, levels)
          .compare(levels, [&](std::size_t i, const auto& values) {
            each.closeness.col(static_cast<Eigen::Index>(i)) = values;
          });
    }
  }

  // Solves for `kernel`, and moves the stand-ins of one-sided results a step towards it.
  void solve(const process_kernel& kernel) {
    product_.setOnes(size_, size_);
    for (std::size_t f = 0; f < tables_.size(); ++f) {
      table& each = tables_[f];
      tabulate(kernel.factors[f], where_[f].kind(), each);
      by_level_.resize(size_, each.values.cols());
      for_each_cell(
          each, [&](Eigen::Index i, Eigen::Index a, Eigen::Index b) { by_level_(i, b) = each.values(a, b); });
      for (Eigen::Index j = 0; j < size_; ++j)
        lower(product_, j) *= by_level_.col(each.level_of(j)).tail(size_ - j);
    }
    rough_ = static_cast<Real>(kernel.rough) * fourth_power(product_) * product_;
    product_ *= static_cast<Real>(kernel.signal);
    posterior_ = exact_posterior<Real>(product_ + rough_, kernel.noise, data_, run_);
    propagate(posterior_, data_);
  }

  // The gradient of the log marginal likelihood at the last `solve`, in the order of `unconstrained`. Pairs
  // of rows are summed into pairs of levels first.
  [[nodiscard]] std::vector<double> gradient(const process_kernel& kernel) {
    array pull = lower_gram(posterior_.whitening, run_);
    const auto alpha = posterior_.weights.array();
    double by_rough = 0;
    double by_signal = 0;
    double by_noise = 0;
    for (Eigen::Index j = 0; j < size_; ++j) {
      auto column = lower(pull, j);
      column = alpha[j] * alpha.tail(size_ - j) - column;
      column[0] /= 2;
      by_noise += column[0] * kernel.noise / data_.results[static_cast<std::size_t>(j)].weight;
      by_signal += (column * lower(product_, j)).sum();
      by_rough += (column * lower(rough_, j)).sum();
      column *= lower(product_, j) + 5 * lower(rough_, j);
    }
    std::vector<double> slopes;
    for (std::size_t f = 0; f < tables_.size(); ++f) {
      const table& each = tables_[f];
      const factor_kernel& own = kernel.factors[f];
      by_level_.setZero(size_, each.values.cols());
      for (Eigen::Index j = 0; j < size_; ++j)
        by_level_.col(each.level_of(j)).tail(size_ - j) += lower(pull, j);
      array sums = array::Zero(each.values.rows(), each.values.cols());
      for_each_cell(each,
                    [&](Eigen::Index i, Eigen::Index a, Eigen::Index b) { sums(a, b) += by_level_(i, b); });
      sums.matrix().diagonal().setZero();
      const double by_contrast = own.effects.empty() ? 0 : -(sums * each.gaps).sum();
      const double similar = (1 - own.shared) * own.smooth;
      sums /= static_cast<Real>(own.shared) + static_cast<Real>(similar) * each.similarity;
      const double by_similarity = (sums * each.similarity).sum() * similar;
      const double by_sharpness =
          where_[f].kind() == encoding::descriptors
              ? -(sums * each.similarity * each.closeness).sum() * similar * own.sharpness
              : 0;
      slopes.insert(slopes.end(), {(sums.sum() * (1 - own.shared) - by_similarity) * own.shared,
                                   by_similarity * (1 - own.smooth), by_sharpness, by_contrast});
    }
    slopes.insert(slopes.end(), {by_signal, by_rough, by_noise});
    return slopes;
  }

  // Sets each level's effect from the last `solve`: the posterior mean with the other factors averaged out.
  void learn_effects(process_kernel& kernel) const {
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
      std::vector<float> effects(where_[f].size());
      level_comparer<Real>(where_[f], kernel.factors[f].scales, tables_[f].used.levels)
          .evaluate(kernel.factors[f], all_levels(where_[f]), [&](std::size_t i, const auto& values) {
            effects[i] = static_cast<float>(weights.dot(values.matrix()) - centre);
          });
      kernel.factors[f].effects = std::move(effects);
    }
  }

 private:
  using array = Eigen::Array<Real, Eigen::Dynamic, Eigen::Dynamic>;
  struct table {
    distinct_levels used;
    array closeness{}, similarity{}, gaps{}, values{};

    [[nodiscard]] Eigen::Index level_of(Eigen::Index row) const {
      return used.of_row[static_cast<std::size_t>(row)];
    }
  };

  auto lower(array& matrix, Eigen::Index column) const { return matrix.col(column).tail(size_ - column); }

  static void tabulate(const factor_kernel& kernel, encoding kind, table& each) {
    each.similarity = each.closeness;
    if (kind == encoding::descriptors) each.similarity = decay(each.closeness, kernel.sharpness);
    each.values = static_cast<Real>(kernel.shared) +
                  static_cast<Real>((1 - kernel.shared) * kernel.smooth) * each.similarity;
    each.values.matrix().diagonal().setOnes();
    if (kernel.effects.empty()) return;
    dense_vector<Real> effects(each.values.rows());
    std::ranges::transform(each.used.levels, effects.data(),
                           [&](level index) { return kernel.effect(index); });
    each.gaps.resizeLike(each.values);
    for (Eigen::Index b = 0; b < effects.size(); ++b)
      each.gaps.col(b) = (effects.array() - effects[b]).square() * static_cast<Real>(kernel.contrast);
    each.values *= decay(each.gaps, 1);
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

// The hyperparameters as logits and logarithms.
inline std::vector<double> unconstrained(const process_kernel& kernel) {
  const auto logit = [](double share) { return std::log(share / (1 - share)); };
  std::vector<double> point;
  for (const auto& each : kernel.factors) {
    point.insert(point.end(),
                 {logit(each.shared), logit(each.smooth), std::log(each.sharpness), std::log(each.contrast)});
  }
  point.insert(point.end(), {std::log(kernel.signal), std::log(kernel.rough), std::log(kernel.noise)});
  return point;
}

inline void constrain(const std::vector<double>& point, process_kernel& kernel) {
  const auto logistic = [](double value) { return 1 / (1 + std::exp(-value)); };
  auto next = point.begin();
  for (auto& each : kernel.factors) {
    for (double* share : {&each.shared, &each.smooth}) *share = logistic(*next++);
    for (double* size : {&each.sharpness, &each.contrast}) *size = std::exp(*next++);
  }
  for (double* size : {&kernel.signal, &kernel.rough, &kernel.noise}) *size = std::exp(*next++);
}

// Climbs the marginal likelihood under unit normal priors centred on `kernel`. Resilient propagation needs no
// line search, so expectation propagation can converge alongside it. Effects are taken from an early, smooth
// fit.
template <class Real>
void tune_kernel(evidence<Real>& fit, process_kernel& kernel, std::size_t iterations, bool with_effects,
                 const execution& run) {
  constexpr double farthest = 5;
  const auto centre = unconstrained(kernel);
  auto point = centre;
  std::vector<double> steps(point.size(), 0.3);
  std::vector<double> previous(point.size());
  for (std::size_t iteration = 0; iteration < iterations; ++iteration) {
    fit.solve(kernel);
    const auto slopes = fit.gradient(kernel);
    if (with_effects && iteration == iterations / 4) fit.learn_effects(kernel);
    for (std::size_t i = 0; i < point.size(); ++i) {
      const double slope = slopes[i] - (point[i] - centre[i]);
      if (slope * previous[i] > 0) steps[i] = std::min(steps[i] * 1.3, 0.8);
      if (slope * previous[i] < 0) steps[i] /= 2;
      // The prior alone would not pull farther than the slope.
      point[i] = std::clamp(point[i] + std::clamp(slope, -steps[i], steps[i]), centre[i] - farthest,
                            centre[i] + farthest);
      previous[i] = slope * previous[i] < 0 ? 0 : slope;
    }
    constrain(point, kernel);
    run.report("kernel", iteration + 1, iterations);
  }
}

}  // namespace atl::detail

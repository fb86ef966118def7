#pragma once

#include <atl/learner/gp/kernel_columns.hpp>
#include <atl/learner/gp/state.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <vector>

namespace atl::detail {

// How many bits each of `levels` has set.
inline std::vector<double> bit_counts(const factor& library, std::span<const level> levels) {
  const auto words = library.bits(levels);
  const std::size_t stride = words_for(library.width());
  std::vector<double> counts;
  for (auto first = words.begin(); first != words.end(); first += static_cast<std::ptrdiff_t>(stride)) {
    counts.push_back(std::transform_reduce(first, first + static_cast<std::ptrdiff_t>(stride), 0, std::plus{},
                                           [](std::uint64_t word) { return std::popcount(word); }));
  }
  return counts;
}

// The latent mean and covariance of a process.
template <class Real>
class latent_predictor {
 public:
  using vector = dense_vector<Real>;

  struct block {
    reaction_span rows;
    vector mean;
    dense<Real> trends, kernel, whitened;
  };

  latent_predictor(const basic_process_state<Real>& state, const space& where, std::uint64_t expected_rows)
      : state_(&state),
        where_(&where),
        size_(std::ssize(state.basis)),
        columns_(where, state.kernel, state.basis, expected_rows),
        whitening_(Eigen::Map<const dense<Real>>(state.whitening.data(), size_, size_)) {
    for (const auto& guide : state.guides) guides_.emplace_back(*guide.source, where, expected_rows);
  }

  // Fills `trends`, and `mean` with the prior mean.
  void prior(reaction_span rows, block& out) const {
    constexpr std::size_t step = 256;
    constexpr double offset_sd = 0.4;
    out.trends.resize(static_cast<Eigen::Index>(state_->trend_count()), std::ssize(rows));
    out.trends.row(0).setConstant(static_cast<Real>(offset_sd));
    out.mean.setZero(std::ssize(rows));
    if (const size_trend& size = state_->size; size.scale != 0) {
      std::ranges::transform(bit_counts((*where_)[size.factor], rows.column(size.factor)),
                             out.trends.row(out.trends.rows() - 1).begin(), [&](double count) {
                               return static_cast<Real>((count - size.centre) * size.scale);
                             });
    }
    block source;
    for (std::size_t g = 0; g < guides_.size(); ++g) {
      const auto& guide = state_->guides[g];
      for (std::size_t first = 0; first < rows.size(); first += step) {
        guides_[g].predict(rows.slice(first, step), false, source);
        const vector trend =
            (source.mean.array() - static_cast<Real>(guide.centre)) * static_cast<Real>(guide.scale);
        const auto start = static_cast<Eigen::Index>(first);
        out.mean.segment(start, trend.size()) += trend * static_cast<Real>(guide.prior.mean);
        out.trends.row(static_cast<Eigen::Index>(g) + 1).segment(start, trend.size()) =
            trend.transpose() * static_cast<Real>(guide.prior.sd);
      }
    }
  }

  void predict(reaction_span rows, bool with_variance, block& out) const {
    out.rows = rows;
    prior(rows, out);
    columns_.compute(rows, out.kernel);
    const Eigen::Map<const dense<Real>> trends(state_->trends.data(), size_, out.trends.rows());
    for (Eigen::Index i = 0; i < out.kernel.cols(); ++i) {
      for (Eigen::Index t = 0; t < trends.cols(); ++t) out.kernel.col(i) += trends.col(t) * out.trends(t, i);
      out.mean[i] += learned(out, i);
    }
    if (with_variance) whitening_.multiply(out.kernel, out.whitened);
  }

  [[nodiscard]] double noise(const block& found, Eigen::Index i) const {
    return state_->kernel.noise_of(found.rows[static_cast<std::size_t>(i)]);
  }

  // The mean, less the prior mean.
  [[nodiscard]] Real learned(const block& found, Eigen::Index i) const {
    return found.kernel.col(i).dot(Eigen::Map<const vector>(state_->weights.data(), size_));
  }

  [[nodiscard]] double variance(const block& found, Eigen::Index i) const {
    return std::max(state_->kernel.variance(found.rows[static_cast<std::size_t>(i)]) +
                        found.trends.col(i).squaredNorm() - found.whitened.col(i).squaredNorm(),
                    0.0);
  }

 private:
  const basic_process_state<Real>* state_;
  const space* where_;
  Eigen::Index size_;
  kernel_columns<Real> columns_;
  lower_strips<Real> whitening_;
  std::vector<latent_predictor> guides_;
};

template <class Real>
class latent_covariance {
 public:
  latent_covariance(const basic_process_state<Real>& state, const space& where, reaction_span rows,
                    const execution& run)
      : state_(&state),
        rows_(rows),
        among_(where, state.kernel, rows, 0),
        variances_(rows.size()),
        trends_(std::ssize(rows), static_cast<Eigen::Index>(state.trend_count())),
        whitened_(std::ssize(state.basis), std::ssize(rows)) {
    constexpr std::size_t step = 256;
    const latent_predictor<Real> predictor(state, where, rows.size());
    parallel_for("covariance", (rows.size() + step - 1) / step, run, [&](std::size_t index, std::size_t) {
      typename latent_predictor<Real>::block found;
      predictor.predict(rows.slice(index * step, step), true, found);
      const auto first = static_cast<Eigen::Index>(index * step);
      whitened_.middleCols(first, found.mean.size()) = found.whitened.topRows(whitened_.rows());
      trends_.middleRows(first, found.mean.size()) = found.trends.transpose();
      for (Eigen::Index i = 0; i < found.mean.size(); ++i)
        variances_[static_cast<std::size_t>(first + i)] = predictor.variance(found, i);
    });
  }

  [[nodiscard]] double variance(std::size_t row) const { return variances_[row]; }
  [[nodiscard]] double noise(std::size_t row) const { return state_->kernel.noise_of(rows_[row]); }

  void column(std::size_t row, std::span<float> out) const {
    const auto j = static_cast<Eigen::Index>(row);
    dense<Real> values;
    among_.compute(rows_.view().slice(row, 1), values);
    for (Eigen::Index t = 0; t < trends_.cols(); ++t) values += trends_.col(t) * trends_(j, t);
    values.col(0).noalias() -= whitened_.transpose() * whitened_.col(j);
    Eigen::Map<dense<float>>(out.data(), std::ssize(out), 1) = values.template cast<float>();
  }

 private:
  const basic_process_state<Real>* state_;
  reaction_list rows_;
  kernel_columns<Real> among_;
  std::vector<double> variances_;
  dense<Real> trends_, whitened_;
};

}  // namespace atl::detail

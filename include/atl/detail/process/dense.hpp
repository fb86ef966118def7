#pragma once

#include <atl/detail/matrix_product.hpp>
#include <atl/execution.hpp>

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <vector>

namespace atl::detail {

template <class Real>
using dense = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;
template <class Real>
using dense_vector = Eigen::Matrix<Real, Eigen::Dynamic, 1>;

// These two raise values that are too small to matter, since subnormal numbers are slow.
template <class Array>
auto decay(const Array& distances, double rate) {
  using scalar = typename Array::Scalar;
  return (distances * static_cast<scalar>(-rate)).max(scalar(-20)).exp();
}
template <class Array>
auto fourth_power(const Array& values) {
  return values.max(typename Array::Scalar(1e-4)).square().square();
}

// Calls `body(first, width)` on fixed panels of `size` columns. Panels skip the zeros of triangular matrices,
// and keep the arithmetic the same at any thread count.
template <class Body>
void for_each_panel(Eigen::Index size, const execution& run, Body body) {
  const Eigen::Index width = size > 384 ? 96 : 48;
  const execution quiet{run.threads, run.stop};
  parallel_for("panels", static_cast<std::size_t>((size + width - 1) / width),
               quiet.for_work(std::pow(size, 3) / 100), [&](std::size_t panel, std::size_t) {
                 const Eigen::Index first = static_cast<Eigen::Index>(panel) * width;
                 body(first, std::min(width, size - first));
               });
}

// Overwrites the lower half of a symmetric matrix with its Cholesky factor. Rounding can leave a kernel
// matrix just short of positive definite; then the diagonal is raised until it is.
template <class Real>
void factorize(dense<Real>& matrix) {
  matrix.template triangularView<Eigen::StrictlyUpper>() = matrix.transpose();
  const dense_vector<Real> diagonal = matrix.diagonal();
  for (Real jitter = Real(1e-6); Eigen::LLT<Eigen::Ref<dense<Real>>>(matrix).info() != Eigen::Success;
       jitter *= 10) {
    require(jitter < 10, "gaussian_process: the kernel matrix is not positive definite");
    matrix.template triangularView<Eigen::StrictlyLower>() = matrix.transpose();
    matrix.diagonal() = diagonal.array() * (1 + jitter) + jitter;
  }
}

// The lower triangular R with R'R = A^-1, given the lower half of A.
template <class Real>
dense<Real> whitening_of(dense<Real> matrix, const execution& run) {
  factorize(matrix);
  const Eigen::Index size = matrix.rows();
  dense<Real> inverse = dense<Real>::Identity(size, size);
  for_each_panel(size, run, [&](Eigen::Index first, Eigen::Index width) {
    const Eigen::Index rest = size - first;
    matrix.bottomRightCorner(rest, rest)
        .template triangularView<Eigen::Lower>()
        .solveInPlace(inverse.block(first, first, rest, width));
  });
  return inverse;
}

// The lower half of R'R for a lower triangular R.
template <class Real>
dense<Real> lower_gram(const dense<Real>& lower, const execution& run) {
  const Eigen::Index size = lower.rows();
  dense<Real> gram = dense<Real>::Zero(size, size);
  for_each_panel(size, run, [&](Eigen::Index first, Eigen::Index width) {
    const auto rows = lower.bottomRows(size - first);
    gram.block(first, 0, width, first + width).noalias() =
        rows.middleCols(first, width).transpose() * rows.leftCols(first + width);
  });
  return gram;
}

// A lower triangular matrix, cut into strips of rows for multiplying it with many columns.
template <class Real>
class lower_strips {
 public:
  template <class Lower>
  explicit lower_strips(const Lower& lower) : size_(lower.rows()) {
    for (Eigen::Index first = 0; first < size_; first += height) {
      const Eigen::Index rows = std::min(height, size_ - first);
      strips_.push_back(dense<Real>::Zero(padded(rows), first + rows));
      strips_.back().topRows(rows) = lower.block(first, 0, rows, first + rows).template cast<Real>();
    }
  }

  // The rows of a product: those of the matrix, then some zeros.
  [[nodiscard]] Eigen::Index rows() const { return padded(size_); }

  void multiply(const dense<Real>& columns, dense<Real>& out) const {
    out.resize(rows(), columns.cols());
    const auto count = static_cast<std::size_t>(columns.cols());
    const auto size = static_cast<std::size_t>(size_);
    const auto stride = static_cast<std::size_t>(rows());
    Real* to = out.data();
    for (const dense<Real>& strip : strips_) {
      const auto width = static_cast<std::size_t>(strip.rows());
      product::multiply<Real>(
          {count, width, static_cast<std::size_t>(strip.cols())},
          [from = columns.data(), size](std::size_t column, std::size_t k) {
            return from[column * size + k];
          },
          [from = strip.data(), width](std::size_t k) { return from + k * width; },
          [to, stride](std::size_t column, std::size_t row, product::pack<Real> sums) {
            simd::store(to + column * stride + row, sums);
          });
      to += width;
    }
  }

 private:
  static constexpr Eigen::Index height = 64;
  static Eigen::Index padded(Eigen::Index rows) {
    return static_cast<Eigen::Index>(product::padded(static_cast<std::size_t>(rows)));
  }

  Eigen::Index size_;
  std::vector<dense<Real>> strips_;
};

}  // namespace atl::detail

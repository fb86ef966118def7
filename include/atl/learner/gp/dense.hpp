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
  constexpr scalar least_exponent = sizeof(scalar) > sizeof(float) ? -60 : -20;
  return (distances * static_cast<scalar>(-rate)).max(least_exponent).exp();
}
template <class Array>
auto fourth_power(const Array& values) {
  return values.max(typename Array::Scalar(1e-4)).square().square();
}

inline constexpr Eigen::Index panel_width = 48;

// Calls `body(first, width)` on fixed panels of the columns from `start` to `size`. Panels skip the zeros of
// triangular matrices, and keep the arithmetic the same at any thread count.
template <class Body>
void for_each_panel(Eigen::Index start, Eigen::Index size, double products, const execution& run, Body body) {
  const execution quiet{run.threads, run.stop};
  const auto panels = static_cast<std::size_t>((size - start + panel_width - 1) / panel_width);
  parallel_for("panels", panels, quiet.for_work(products / 50), [&](std::size_t panel, std::size_t) {
    const Eigen::Index first = start + static_cast<Eigen::Index>(panel) * panel_width;
    body(first, std::min(panel_width, size - first));
  });
}

// A Cholesky factor, in the lower half of `lower`, and the inverses of its diagonal blocks. With those, all
// the work is in matrix products, which are several times faster than Eigen's triangular solves.
template <class Real>
struct cholesky {
  dense<Real> lower;
  std::vector<dense<Real>> inverses;

  // Rounding can leave a kernel matrix just short of positive definite; then its diagonal is raised.
  cholesky(const dense<Real>& matrix, const execution& run) : lower(matrix) {
    constexpr auto least_jitter = static_cast<Real>(sizeof(Real) > sizeof(float) ? 1e-12 : 1e-6);
    for (Real jitter = least_jitter; !factorize(run); jitter *= 10) {
      require(jitter < 10, "gaussian_process: the kernel matrix is not positive definite");
      lower = matrix;
      lower.diagonal() = matrix.diagonal().array() * (1 + jitter) + jitter;
    }
  }

 private:
  bool factorize(const execution& run) {
    const Eigen::Index size = lower.rows();
    inverses.clear();
    for (Eigen::Index done = 0; done < size; done += panel_width) {
      const Eigen::Index step = std::min(panel_width, size - done);
      const Eigen::Index rest = size - done - step;
      Eigen::Ref<dense<Real>> corner = lower.block(done, done, step, step);
      const Eigen::LLT<Eigen::Ref<dense<Real>>> factor(corner);
      if (factor.info() != Eigen::Success) return false;
      factor.matrixL().solveInPlace(inverses.emplace_back(dense<Real>::Identity(step, step)));
      const dense<Real> below = lower.block(done + step, done, rest, step) * inverses.back().transpose();
      lower.block(done + step, done, rest, step) = below;
      for_each_panel(done + step, size, std::pow(rest, 2) * panel_width / 2, run,
                     [&](Eigen::Index first, Eigen::Index width) {
                       const auto rows = below.bottomRows(size - first);
                       lower.block(first, first, size - first, width).noalias() -=
                           rows * rows.topRows(width).transpose();
                     });
    }
    return true;
  }
};

// The lower triangular R with R'R = A^-1, given the lower half of A.
template <class Real>
dense<Real> whitening_of(const dense<Real>& matrix, const execution& run) {
  const cholesky<Real> factor(matrix, run);
  const Eigen::Index size = matrix.rows();
  dense<Real> inverse = dense<Real>::Identity(size, size);
  for_each_panel(0, size, std::pow(size, 3) / 6, run, [&](Eigen::Index first, Eigen::Index width) {
    dense<Real> solved;
    for (Eigen::Index done = first; done < size; done += panel_width) {
      const dense<Real>& corner = factor.inverses[static_cast<std::size_t>(done / panel_width)];
      const Eigen::Index step = corner.rows();
      const Eigen::Index rest = size - done - step;
      solved.noalias() = corner * inverse.block(done, first, step, width);
      inverse.block(done, first, step, width) = solved;
      inverse.block(done + step, first, rest, width).noalias() -=
          factor.lower.block(done + step, done, rest, step) * solved;
    }
  });
  return inverse;
}

// The lower half of R'R for a lower triangular R.
template <class Real>
dense<Real> lower_gram(const dense<Real>& lower, const execution& run) {
  const Eigen::Index size = lower.rows();
  dense<Real> gram = dense<Real>::Zero(size, size);
  for_each_panel(0, size, std::pow(size, 3) / 6, run, [&](Eigen::Index first, Eigen::Index width) {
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

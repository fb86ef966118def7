#pragma once

// The vector kernels of the MLP.

#include <atl/detail/matrix_product.hpp>
#include <atl/detail/simd.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

namespace atl::detail::nn {

using namespace product;

template <class Scalar>
using matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Pack>
Pack rectified(Pack values) {
  return simd::max(values, Pack{});
}

template <class Scalar>
matrix<Scalar> zeros(std::size_t rows, std::size_t columns) {
  return matrix<Scalar>::Zero(static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns));
}

// The rows of a matrix, as a value that kernels can keep in registers.
template <class Entry>
struct rows_of {
  Entry* data;
  std::size_t rows, width;

  Entry* operator[](std::size_t row) const { return data + row * width; }
  [[nodiscard]] Entry* last() const { return (*this)[rows - 1]; }
  [[nodiscard]] rows_of from(std::size_t row) const { return {(*this)[row], rows - row, width}; }
};

template <class Matrix>
auto view(Matrix& whole) {
  return rows_of<std::remove_pointer_t<decltype(whole.data())>>{
      whole.data(), static_cast<std::size_t>(whole.rows()), static_cast<std::size_t>(whole.cols())};
}

// Operands and a `finish` for `multiply`.
template <class Entry>
auto entries(rows_of<Entry> from) {
  return [from](std::size_t row, std::size_t k) { return from[row][k]; };
}
template <class Entry>
auto lines(rows_of<Entry> from) {
  return [from](std::size_t k) { return from[k]; };
}
template <class Scalar>
auto into(rows_of<Scalar> to) {
  return
      [to](std::size_t row, std::size_t column, pack<Scalar> sums) { simd::store(to[row] + column, sums); };
}

// Calls finish(column, sums) for each vector of the sum of `count` rows.
template <class Scalar>
void sum_rows(std::size_t count, std::size_t width, auto row_at, auto finish) {
  multiply<Scalar, 1>(
      {1, width, count}, [](std::size_t, std::size_t) { return Scalar{1}; }, row_at,
      [finish](std::size_t, std::size_t column, pack<Scalar> sums) { finish(column, sums); });
}

template <class Scalar>
void add_row(Scalar* to, const Scalar* from, std::size_t width, Scalar times = 1) {
  for (std::size_t i = 0; i < width; i += pack_size<Scalar>)
    simd::store(to + i, load(to + i) + times * load(from + i));
}

// One half of `a` interleaved with the same half of `b`.
template <std::size_t Half, class Pack>
Pack zip(Pack a, Pack b) {
  constexpr std::size_t size = sizeof a / sizeof a[0];
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return __builtin_shufflevector(a, b, (Half * size / 2 + Lane / 2 + Lane % 2 * size)...);
  }(std::make_index_sequence<size>{});
}

template <class Scalar>
[[gnu::flatten]] Scalar dot(const Scalar* a, const Scalar* b, std::size_t width) {
  pack<Scalar> sums{};
  for (std::size_t i = 0; i < width; i += pack_size<Scalar>) sums += load(a + i) * load(b + i);
#pragma GCC unroll 4
  for (std::size_t left = pack_size<Scalar>; left > 1; left /= 2)
    sums = zip<0>(sums, sums) + zip<1>(sums, sums);
  return sums[0];
}

// Fills `to` with the transpose of the first `to.width` rows of `from`.
template <class Scalar>
[[gnu::flatten]] void transpose(rows_of<const Scalar> from, rows_of<Scalar> to) {
  constexpr std::size_t size = pack_size<Scalar>;
  for (std::size_t row = 0; row < to.width; row += size) {
    for (std::size_t column = 0; column < from.width; column += size) {
      pack<Scalar> block[size];
      pack<Scalar> mixed[size];
#pragma GCC unroll 16
      for (std::size_t i = 0; i < size; ++i) block[i] = load(from[row + i] + column);
#pragma GCC unroll 4
      for (std::size_t left = size; left > 1; left /= 2) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < size / 2; ++i) {
          mixed[2 * i] = zip<0>(block[i], block[i + size / 2]);
          mixed[2 * i + 1] = zip<1>(block[i], block[i + size / 2]);
        }
#pragma GCC unroll 16
        for (std::size_t i = 0; i < size; ++i) block[i] = mixed[i];
      }
#pragma GCC unroll 16
      for (std::size_t i = 0; i < size; ++i) simd::store(to[column + i] + row, block[i]);
    }
  }
}

// The units of the next layer for `count` rows. The last row of `weights` is the bias, and
// gate(row, column, units) applies any dropout.
template <class Scalar>
void apply_layer(const matrix<Scalar>& in, std::size_t count, const matrix<Scalar>& weights,
                 matrix<Scalar>& out, auto gate) {
  const auto by = view(weights);
  multiply<Scalar>({count, by.width, by.rows - 1}, entries(view(in)), lines(by),
                   [to = view(out), bias = by.last(), gate](std::size_t row, std::size_t column, auto sums) {
                     simd::store(to[row] + column, gate(row, column, rectified(sums + load(bias + column))));
                   });
}

// The network's output for one row of the last hidden layer.
template <class Scalar>
Scalar apply_output(const Scalar* units, const matrix<Scalar>& weights) {
  const auto by = view(weights);
  return dot(units, by[0], by.width) + by[1][0];
}

}  // namespace atl::detail::nn

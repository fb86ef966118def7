#pragma once

// A matrix product for operands that stay in the cache. It reads them in place, where a general one would
// spend much of its time on packing them.

#include <atl/detail/simd.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace atl::detail::product {

template <class Scalar, std::size_t Bytes>
struct vector_of {
  using type [[gnu::vector_size(Bytes)]] = Scalar;
};
template <class Scalar>
using pack = typename vector_of<Scalar, sizeof(simd::floats)>::type;
template <class Scalar>
inline constexpr std::size_t pack_size = sizeof(simd::floats) / sizeof(Scalar);

// Rows are padded to whole vectors of the widest build, so that a saved model suits every build.
constexpr std::size_t padded(std::size_t units) { return (units + 15) / 16 * 16; }

template <class Scalar>
pack<Scalar> load(const Scalar* from) {
  return simd::load<pack<Scalar>>(from);
}

struct product_shape {
  std::size_t rows, columns, terms;
};

// A tile that overhangs the last row repeats it, which is cheaper than a kernel for each remainder. Vectors
// of `Bytes` may be wider than the build's, so none of them is passed to a function.
template <class Scalar, std::size_t Bytes, std::size_t Rows, std::size_t Vectors>
[[gnu::always_inline]] inline void multiply_tile(product_shape shape, std::size_t row, std::size_t column,
                                                 auto left, auto right, auto finish) {
  using vector = typename vector_of<Scalar, Bytes>::type;
  constexpr std::size_t size = Bytes / sizeof(Scalar);
  vector sums[Rows][Vectors];
#pragma GCC unroll 32
  for (std::size_t i = 0; i < Rows * Vectors; ++i) sums[i / Vectors][i % Vectors] = vector{};
  for (std::size_t k = 0; k < shape.terms; ++k) {
    const Scalar* from = right(k) + column;
#pragma GCC unroll 8
    for (std::size_t r = 0; r < Rows; ++r) {
      const Scalar factor = left(std::min(row + r, shape.rows - 1), k);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < Vectors; ++v) {
        vector term;
        std::memcpy(&term, from + v * size, Bytes);
        sums[r][v] += factor * term;
      }
    }
  }
#pragma GCC unroll 8
  for (std::size_t r = 0; r < Rows; ++r) {
    if (row + r >= shape.rows) break;
    Scalar line[Vectors * size];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Vectors; ++v) {
      const vector sum = sums[r][v];
      std::memcpy(line + v * size, &sum, Bytes);
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Vectors * size; i += pack_size<Scalar>)
      finish(row + r, column + i, load(line + i));
  }
}

template <class Scalar, std::size_t Bytes, std::size_t Rows>
[[gnu::always_inline]] inline void multiply_tiles(product_shape shape, auto left, auto right, auto finish) {
  constexpr std::size_t vectors = Bytes == 64 || Rows == 1 ? 4 : 2;  // as many as the registers hold
  constexpr std::size_t size = Bytes / sizeof(Scalar);
  std::size_t column = 0;
  for (; column + vectors * size <= shape.columns; column += vectors * size) {
    for (std::size_t row = 0; row < shape.rows; row += Rows)
      multiply_tile<Scalar, Bytes, Rows, vectors>(shape, row, column, left, right, finish);
  }
  for (; column < shape.columns; column += size) {
    for (std::size_t row = 0; row < shape.rows; row += Rows)
      multiply_tile<Scalar, Bytes, Rows, 1>(shape, row, column, left, right, finish);
  }
}

// A build for any x86-64 would be several times slower, so it asks the processor for wider vectors.
#if defined(__x86_64__) && !defined(__AVX__)
template <class Scalar, std::size_t Rows>
[[gnu::flatten, gnu::target("avx2,fma")]] void multiply_avx2(product_shape shape, auto... operands) {
  multiply_tiles<Scalar, 32, Rows>(shape, operands...);
}
template <class Scalar, std::size_t Rows>
[[gnu::flatten, gnu::target("avx512f,avx512vl,fma")]] void multiply_avx512(product_shape shape,
                                                                           auto... operands) {
  multiply_tiles<Scalar, 64, Rows>(shape, operands...);
}
#endif

// Calls finish(row, column, sums) once for each pack of the product, whose entries are the sums over k of
// left(row, k) * right(k)[column]. Its columns must be padded. A row's result does not depend on the other
// rows.
template <class Scalar, std::size_t Rows = 6>
[[gnu::flatten]] void multiply(product_shape shape, auto left, auto right, auto finish) {
#if defined(__x86_64__) && !defined(__AVX__)
  if constexpr (Rows > 1) {
    if (__builtin_cpu_supports("avx512vl")) return multiply_avx512<Scalar, Rows>(shape, left, right, finish);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
      return multiply_avx2<Scalar, Rows>(shape, left, right, finish);
  }
#endif
  multiply_tiles<Scalar, sizeof(pack<Scalar>), Rows>(shape, left, right, finish);
}

}  // namespace atl::detail::product

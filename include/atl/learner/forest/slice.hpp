#pragma once

#include <atl/detail/simd.hpp>

#include <array>
#include <cstdint>

namespace atl::detail {

// A set of up to 64 rows.
struct word_set {
  std::uint64_t bits;

  void insert(std::size_t row) { bits |= std::uint64_t{1} << row; }
  void unite(word_set other) { bits |= other.bits; }
};

// A set of up to 512 reactions, one per bit.
struct slice {
  static constexpr std::size_t rows = 512;
  static constexpr std::size_t part_bytes = sizeof(simd::words);
  static constexpr std::size_t part_count = rows / 8 / part_bytes;

  std::array<simd::words, part_count> parts;

  // Rows are spread over the bits in such a way that `write_bytes` gives them in order.
  static constexpr std::size_t bit_of(std::size_t row) {
    return row / (8 * part_bytes) * 8 * part_bytes + row % part_bytes * 8 + row / part_bytes % 8;
  }

  void set_word(std::size_t index, std::uint64_t bits) {
    parts[index / (part_bytes / 8)][index % (part_bytes / 8)] |= bits;
  }
  void insert(std::size_t row) { set_word(bit_of(row) / 64, std::uint64_t{1} << bit_of(row) % 64); }

  [[nodiscard]] bool any() const {
    simd::words all = parts[0];
#pragma GCC unroll 4
    for (std::size_t i = 1; i < part_count; ++i) all |= parts[i];
    return simd::any(all);
  }

  // The slice whose parts are `combine` of those of the `given` slices.
  template <class Combine, class... Slices>
  static slice of(Combine combine, const Slices&... given) {
    slice result;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < part_count; ++i) result.parts[i] = combine(given.parts[i]...);
    return result;
  }

  // Adds the reactions of `others`.
  template <class... Slices>
  void unite(const Slices&... others) {
    *this = of([](auto... part) { return (part | ...); }, *this, others...);
  }
};

// Transposes each square of `Side` x `Side` bits that `Side` vectors form.
template <std::size_t Side, std::size_t Half = Side / 2, class Row>
void transpose_bits(Row row) {
  constexpr std::uint64_t low = ~std::uint64_t{0} / ((std::uint64_t{1} << Half) + 1);
#pragma GCC unroll 4
  for (std::size_t pair = 0; pair < Side / 2; ++pair) {
    const std::size_t i = pair / Half * 2 * Half + pair % Half;
    const simd::words swapped = (row(i) >> Half ^ row(i + Half)) & low;
    row(i) ^= swapped << Half;
    row(i + Half) ^= swapped;
  }
  if constexpr (Half > 1) transpose_bits<Side, Half / 2>(row);
}

// Turns a word of each of `count` rows, `stride` words apart, into 64 sets of rows, which start empty.
inline void transpose_words(const std::uint64_t* words, std::size_t stride, std::size_t count,
                            slice* by_bit) {
  for (std::size_t row = 0; row < count; ++row)
    by_bit[slice::bit_of(row) % 64].set_word(slice::bit_of(row) / 64, words[row * stride]);
  for (std::size_t part = 0; part < slice::part_count; ++part)
    transpose_bits<64>([&](std::size_t i) -> simd::words& { return by_bit[i].parts[part]; });
}

// Bit k of `bytes[row]` becomes whether `planes[k]` has the row, for k below 8.
[[gnu::flatten]] inline void write_bytes(const slice* planes, std::uint8_t* bytes) {
  for (std::size_t part = 0; part < slice::part_count; ++part) {
    std::array<simd::words, 8> rows;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < 8; ++k) rows[k] = planes[k].parts[part];
    transpose_bits<8>([&](std::size_t k) -> simd::words& { return rows[k]; });
#pragma GCC unroll 8
    for (std::size_t k = 0; k < 8; ++k) simd::store(bytes + (part * 8 + k) * slice::part_bytes, rows[k]);
  }
}

}  // namespace atl::detail

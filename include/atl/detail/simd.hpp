#pragma once

// The widest vectors that the build allows, through the vector extension of GCC and Clang.
// This is the only header with intrinsics.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#if defined(__SSE2__)
#include <immintrin.h>
#endif

namespace atl::detail::simd {

#if defined(__AVX512F__)
inline constexpr std::size_t lanes = 16;
#elif defined(__AVX2__)
inline constexpr std::size_t lanes = 8;
#else
inline constexpr std::size_t lanes = 4;
#endif

using floats = float __attribute__((vector_size(lanes * 4)));
using ints = std::int32_t __attribute__((vector_size(lanes * 4)));
using words = std::uint64_t __attribute__((vector_size(lanes * 4)));
// Bit i stands for lane i.
using lane_mask = std::conditional_t<lanes == 16, std::uint16_t, std::uint8_t>;

constexpr std::size_t vectors_for(std::size_t count) { return (count + lanes - 1) / lanes; }

template <class Vector = floats>
Vector load(const void* from) {
  Vector loaded;
  std::memcpy(&loaded, from, sizeof loaded);
  return loaded;
}

template <class Vector>
void store(void* to, Vector value) {
  std::memcpy(to, &value, sizeof value);
}

inline floats broadcast(float value) { return value - floats{}; }
inline ints broadcast(std::int32_t value) { return value + ints{}; }
inline floats to_floats(ints values) { return __builtin_convertvector(values, floats); }

template <class Vector>
Vector min(Vector a, Vector b) {
  return a < b ? a : b;
}

template <class Vector>
Vector max(Vector a, Vector b) {
  return a > b ? a : b;
}

// The mask of vector `index` within a bitset.
inline lane_mask mask_at(const std::uint64_t* bits, std::size_t index) {
  if constexpr (lanes >= 8) return load<lane_mask>(reinterpret_cast<const char*>(bits) + index * lanes / 8);
  return static_cast<lane_mask>(bits[index * lanes / 64] >> (index * lanes % 64) & ((1U << lanes) - 1));
}

#if defined(__AVX512F__)

inline ints select(lane_mask mask, ints on, ints off) {
  return std::bit_cast<ints>(
      _mm512_mask_mov_epi32(std::bit_cast<__m512i>(off), mask, std::bit_cast<__m512i>(on)));
}
// `into` with the bits of `value` added in the masked lanes.
inline ints or_where(lane_mask mask, ints into, ints value) { return select(mask, into | value, into); }
inline floats add_where(lane_mask mask, floats sum, floats term) {
  return _mm512_mask_add_ps(sum, mask, sum, term);
}
inline lane_mask at_least(floats a, floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ); }
inline ints gather(const std::int32_t* table, ints index) {
  return std::bit_cast<ints>(
      _mm512_mask_i32gather_epi32(__m512i{}, 0xffff, std::bit_cast<__m512i>(index), table, 4));
}

#else

alignas(64) inline constexpr auto expanded_masks = [] {
  std::array<std::array<std::int32_t, lanes>, std::size_t{1} << lanes> table{};
  for (std::size_t mask = 0; mask < table.size(); ++mask) {
    for (std::size_t lane = 0; lane < lanes; ++lane) table[mask][lane] = (mask >> lane & 1) != 0 ? -1 : 0;
  }
  return table;
}();

inline ints expand(lane_mask mask) { return load<ints>(&expanded_masks[mask]); }
inline ints select(lane_mask mask, ints on, ints off) { return (expand(mask) & on) | (~expand(mask) & off); }
inline ints or_where(lane_mask mask, ints into, ints value) { return into | (expand(mask) & value); }
inline floats add_where(lane_mask mask, floats sum, floats term) {
  return sum + std::bit_cast<floats>(expand(mask) & std::bit_cast<ints>(term));
}

inline lane_mask at_least(floats a, floats b) {
#if defined(__AVX2__)
  return static_cast<lane_mask>(_mm256_movemask_ps(std::bit_cast<floats>(a >= b)));
#elif defined(__SSE2__)
  return static_cast<lane_mask>(_mm_movemask_ps(std::bit_cast<floats>(a >= b)));
#else
  unsigned mask = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) mask |= (a[lane] >= b[lane] ? 1U : 0U) << lane;
  return static_cast<lane_mask>(mask);
#endif
}

inline ints gather(const std::int32_t* table, ints index) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return ints{table[index[Lane]]...};
  }(std::make_index_sequence<lanes>{});
}

#endif

// Lanes Offset, Offset + 2, ... of `a` followed by `b`.
template <std::size_t Offset>
floats every_other(floats a, floats b) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return __builtin_shufflevector(a, b, (2 * Lane + Offset)...);
  }(std::make_index_sequence<lanes>{});
}

inline float largest(floats values) {
  for (std::size_t left = lanes; left > 1; left /= 2) {
    values = max(every_other<0>(values, values), every_other<1>(values, values));
  }
  return values[0];
}

inline floats sqrt(floats values) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_ps(0xffff, values);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(values);
#elif defined(__SSE2__)
  return _mm_sqrt_ps(values);
#else
  for (std::size_t lane = 0; lane < lanes; ++lane) values[lane] = __builtin_sqrtf(values[lane]);
  return values;
#endif
}

}  // namespace atl::detail::simd

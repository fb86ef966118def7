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

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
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
using doubles = double __attribute__((vector_size(lanes * 4)));
using half_ints = std::int32_t __attribute__((vector_size(lanes * 2)));  // as many as `doubles`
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

// The vector of `value(lane)`. Scalar loads beat the gather instructions of current processors.
template <class Value>
ints generate(Value value) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return ints{value(Lane)...};
  }(std::make_index_sequence<lanes>{});
}

inline constexpr std::size_t table_step = 32;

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
// The lanes in which `a` and `b` share a bit.
inline lane_mask overlap(ints a, ints b) {
  return _mm512_test_epi32_mask(std::bit_cast<__m512i>(a), std::bit_cast<__m512i>(b));
}
// The numbers of the lanes in `mask`, packed at the front.
inline ints lanes_of(lane_mask mask) {
  const ints all{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return std::bit_cast<ints>(
      _mm512_mask_compress_epi32(std::bit_cast<__m512i>(all), mask, std::bit_cast<__m512i>(all)));
}
inline std::size_t count(lane_mask mask) { return static_cast<std::size_t>(std::popcount(mask)); }

// `table[index[lane]]` for a table of `size` entries, which is read in steps of `table_step`.
inline ints look_up(const std::int32_t* table, std::size_t size, const std::uint8_t* index) {
  const __m512i wide = _mm512_maskz_cvtepu8_epi32(0xffff, load<__m128i>(index));
  const auto part = [&](std::size_t first) {
    return std::bit_cast<ints>(
        _mm512_permutex2var_epi32(load<__m512i>(table + first), wide, load<__m512i>(table + first + lanes)));
  };
  ints found = part(0);
  for (std::size_t first = table_step; first < size; first += table_step)
    found = std::bit_cast<ints>(wide) >= static_cast<std::int32_t>(first) ? part(first) : found;
  return found;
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

// The lanes in which a comparison holds.
inline lane_mask mask_of(ints holds) {
#if defined(__AVX2__)
  return static_cast<lane_mask>(_mm256_movemask_ps(std::bit_cast<floats>(holds)));
#elif defined(__SSE2__)
  return static_cast<lane_mask>(_mm_movemask_ps(std::bit_cast<floats>(holds)));
#else
  unsigned mask = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) mask |= (holds[lane] != 0 ? 1U : 0U) << lane;
  return static_cast<lane_mask>(mask);
#endif
}

inline lane_mask at_least(floats a, floats b) { return mask_of(a >= b); }
inline lane_mask overlap(ints a, ints b) {
  return static_cast<lane_mask>(mask_of((a & b) == 0) ^ ((1U << lanes) - 1));
}

struct packed_lanes {
  std::array<std::int32_t, lanes> numbers;
  std::uint32_t count;
};

inline constexpr auto packed_masks = [] {
  std::array<packed_lanes, std::size_t{1} << lanes> table{};
  for (std::size_t mask = 0; mask < table.size(); ++mask) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      if ((mask >> lane & 1) != 0) table[mask].numbers[table[mask].count++] = static_cast<std::int32_t>(lane);
    }
  }
  return table;
}();

inline ints lanes_of(lane_mask mask) { return load<ints>(&packed_masks[mask].numbers); }
inline std::size_t count(lane_mask mask) { return packed_masks[mask].count; }

inline ints look_up(const std::int32_t* table, std::size_t /*size*/, const std::uint8_t* index) {
  return generate([&](std::size_t lane) { return table[index[lane]]; });
}

#endif

// `sum` plus `term` in the lanes where `a` >= `b`.
inline floats add_if_at_least(floats a, floats b, floats sum, float term) {
  if constexpr (lanes == 16) return add_where(at_least(a, b), sum, broadcast(term));
  return sum + std::bit_cast<floats>((a >= b) & std::bit_cast<ints>(broadcast(term)));
}

inline bool any(words bits) { return overlap(std::bit_cast<ints>(bits), std::bit_cast<ints>(bits)) != 0; }

// Lanes Offset, Offset + 2, ... of `a` followed by `b`.
template <std::size_t Offset>
floats every_other(floats a, floats b) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return __builtin_shufflevector(a, b, (2 * Lane + Offset)...);
  }(std::make_index_sequence<lanes>{});
}

inline ints reversed(ints values) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return __builtin_shufflevector(values, values, (lanes - 1 - Lane)...);
  }(std::make_index_sequence<lanes>{});
}

template <class Combine>
float reduce(floats values, Combine combine) {
#pragma GCC unroll 4
  for (std::size_t left = lanes; left > 1; left /= 2)
    values = combine(every_other<0>(values, values), every_other<1>(values, values));
  return values[0];
}

inline float largest(floats values) {
  return reduce(values, [](floats a, floats b) { return max(a, b); });
}

// a b + c. Left to itself, the compiler fuses it in some callers and not in others, which round differently.
inline floats multiply_add(floats a, floats b, floats c) {
#if defined(__AVX512F__)
  return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__) && defined(__FMA__)
  return _mm256_fmadd_ps(a, b, c);
#elif defined(__FP_FAST_FMAF) || defined(__ARM_FEATURE_FMA)
  for (std::size_t lane = 0; lane < lanes; ++lane) c[lane] = __builtin_fmaf(a[lane], b[lane], c[lane]);
  return c;
#else
  return a * b + c;
#endif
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

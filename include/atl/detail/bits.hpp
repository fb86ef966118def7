#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace atl::detail {

inline bool test_bit(const std::uint64_t* words, std::size_t bit) {
  return (words[bit / 64] >> bit % 64 & 1) != 0;
}
inline void set_bit(std::uint64_t* words, std::size_t bit) {
  words[bit / 64] |= std::uint64_t{1} << bit % 64;
}
inline std::size_t lowest_bit(std::uint64_t word) { return static_cast<std::size_t>(std::countr_zero(word)); }

template <class Visit>
void for_each_bit(std::span<const std::uint64_t> words, Visit&& visit) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    for (std::uint64_t word = words[index]; word != 0; word &= word - 1) visit(index * 64 + lowest_bit(word));
  }
}

}  // namespace atl::detail

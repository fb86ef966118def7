#pragma once

#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

namespace atl {

/// The seed of an independent stream: a hash of `seed` and `key` (the SplitMix64 finaliser).
constexpr std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t key) {
  std::uint64_t z = seed * 0xd1342543de82ef95ULL + (key + 1) * 0x9e3779b97f4a7c15ULL;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
  return z ^ (z >> 31);
}

/// A counter-based generator that costs nothing to seed, so that every tree can have its own.
/// Its numbers are the same with every standard library.
class random_engine {
 public:
  using result_type = std::uint64_t;  ///< As UniformRandomBitGenerator requires.

  /// The stream of `seed`.
  explicit constexpr random_engine(std::uint64_t seed) : seed_(derive_seed(seed, 0)) {}

  static constexpr result_type min() { return 0; }                                ///< The least value.
  static constexpr result_type max() { return ~result_type{0}; }                  ///< The greatest value.
  constexpr result_type operator()() { return derive_seed(seed_, ++position_); }  ///< 64 random bits.

  /// A uniform integer in [0, bound), for `bound` > 0.
  std::size_t below(std::size_t bound) {
    return boost::random::uniform_int_distribution<std::size_t>(0, bound - 1)(*this);
  }

  /// A uniform number in [0, 1).
  double uniform() { return boost::random::uniform_01<double>()(*this); }

  /// A normal number with mean 0 and sd 1.
  double normal() { return boost::random::normal_distribution<double>()(*this); }

  /// Puts a random-access range in random order.
  template <class Range>
  void shuffle(Range&& range) {
    for (std::size_t size = std::size(range); size > 1; --size)
      std::swap(range[size - 1], range[below(size)]);
  }

 private:
  std::uint64_t seed_;
  std::uint64_t position_ = 0;
};

}  // namespace atl

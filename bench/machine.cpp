// The most that one core can do, with every operand in a register.

#include <atl/detail/simd.hpp>

#include <benchmark/benchmark.h>

#include <array>

#include "harness.hpp"

namespace {

namespace simd = atl::detail::simd;

// Twelve independent chains cover the latency of every vector pipe.
template <class Vector, class Step>
double repeat(bench::trial& trial, Vector start, Step step) {
  constexpr std::size_t chains = 12;
  constexpr std::size_t rounds = 1'000'000;
  trial.time([&] {
    Vector operand = start;
    benchmark::DoNotOptimize(operand);
    std::array<Vector, chains> values;
    values.fill(operand);
    for (std::size_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
      for (std::size_t i = 0; i < chains; ++i) values[i] = step(values[i], values[(i + 1) % chains], operand);
    }
    auto kept = values;
    benchmark::DoNotOptimize(kept);
  });
  return chains * rounds * simd::lanes;
}

}  // namespace

std::vector<bench::row> bench::rows() {
  const auto multiply_add = [](trial& trial) {
    const auto step = [](simd::floats own, simd::floats next, simd::floats by) { return own * by + next; };
    trial.items(2 * repeat(trial, simd::broadcast(0.5F), step));
  };
  const auto add = [](trial& trial) {
    const auto step = [](simd::ints own, simd::ints next, simd::ints) { return own + next; };
    trial.items(repeat(trial, simd::broadcast(1), step));
  };
  return {{"flops", multiply_add, "operation"}, {"lane_operations", add, "operation"}};
}

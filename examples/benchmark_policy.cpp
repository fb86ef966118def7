// A template for timing a policy: put yours into `timed_strategy`. The sizes grow tenfold, to show how it
// scales.

#include "simulated.hpp"

#include <atl/campaign.hpp>

#include <benchmark/benchmark.h>

namespace {

auto timed_strategy() { return atl::strategy{atl::forest{}, atl::ucb{}}; }

// The learner, the uncertainty policy and the update policy, by the number of results.
void fit(benchmark::State& state) {
  const simulated::chemistry lab({24, 16, 12, 8}, atl::encoding::descriptors, 8);
  const atl::observations results = lab.sample(static_cast<std::size_t>(state.range(0)), 2);
  for ([[maybe_unused]] auto step : state) {
    atl::campaign campaign{lab.space(), timed_strategy()};
    campaign.tell(results);
    benchmark::DoNotOptimize(campaign.model({.threads = 1}));
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

// The model's predictions, the acquisition and the batch policy, by the number of candidates.
void pick(benchmark::State& state) {
  const auto ligands = static_cast<std::size_t>(state.range(0) / 1000);
  const simulated::chemistry lab({ligands, 10, 10, 10}, atl::encoding::descriptors, 8);
  atl::campaign campaign{lab.space(), timed_strategy()};
  campaign.tell(lab.sample(200, 2));
  benchmark::DoNotOptimize(campaign.model());  // fitted here, outside the loop
  for ([[maybe_unused]] auto step : state)
    benchmark::DoNotOptimize(campaign.preview(24, {.run = {.threads = 1}}));
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

BENCHMARK(fit)->Arg(100)->Arg(1000)->Unit(benchmark::kMillisecond);
BENCHMARK(pick)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);

}  // namespace

BENCHMARK_MAIN();

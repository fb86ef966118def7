#include "harness.hpp"

#include <atl/detail/bits.hpp>

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace bench {
namespace {

// bench/speed runs each row in a process of its own, and names a folder when the peers want the row's data.
const char* shared_folder() { return std::getenv("ATL_BENCH_SHARE"); }

void append_features(const atl::factor& source, atl::level value, std::vector<float>& features) {
  if (source.kind() == atl::encoding::descriptors) {
    features.insert(features.end(), source.values(value).begin(), source.values(value).end());
  } else if (source.kind() == atl::encoding::one_hot) {
    for (atl::level other = 0; other < source.size(); ++other) features.push_back(other == value ? 1 : 0);
  } else {
    const auto bits = source.bits({&value, 1});
    for (std::size_t bit = 0; bit < source.width(); ++bit)
      features.push_back(atl::detail::test_bit(bits.data(), bit) ? 1 : 0);
  }
}

}  // namespace

void trial::time(const std::function<void()>& work) {
  while (state_.KeepRunning()) work();
}

void trial::items(double count) { state_.counters["items"] = count; }
void trial::error(double value) { state_.counters["error"] = value; }
void trial::flops(double count) { state_.counters["flops"] = count; }
void trial::lane_operations(double count) { state_.counters["lane_operations"] = count; }
void trial::skip(const std::string& reason) { state_.SkipWithError(reason.c_str()); }

void trial::share(const std::string& name, std::span<const float> values, std::size_t columns) {
  if (shared_folder() == nullptr) return;
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(std::filesystem::path(shared_folder()) / (name + "." + std::to_string(columns)),
            std::ios::binary);
  file.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
}

void trial::share(const std::string& name, double value) {
  share(name, std::vector{static_cast<float>(value)}, 1);
}

void trial::share(const std::string& name, const atl::space& where, atl::reaction_span rows) {
  if (shared_folder() == nullptr) return;
  std::vector<float> features;
  std::vector<float> levels;
  for (const auto each : rows) {
    for (std::size_t f = 0; f < where.width(); ++f) {
      append_features(where[f], each[f], features);
      levels.push_back(static_cast<float>(each[f]));
    }
  }
  share(name + "_x", features, features.size() / rows.size());
  share(name + "_levels", levels, where.width());
}

void trial::share(const std::string& name, const atl::space& where, const atl::observations& rows) {
  share(name, where, rows.reactions());
  const auto outcomes = rows.outcomes();
  share(name + "_y", std::vector<float>(outcomes.begin(), outcomes.end()), 1);
}

}  // namespace bench

int main(int argc, char** argv) {
  const auto rows = bench::rows();
  for (const auto& row : rows) {
    const bool wall_clock = row.wall_clock || row.threads > 1;
    auto* const registered =
        benchmark::RegisterBenchmark(row.name.c_str(), [&row, wall_clock](benchmark::State& state) {
          state.SetLabel(row.unit + "|" + row.against);
          state.counters["wall_clock"] = wall_clock ? 1 : 0;
          bench::trial current(state, row.threads);
          row.body(current);
        });
    if (wall_clock) registered->UseRealTime();
    registered->Unit(benchmark::kMillisecond);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}

// One round over 10 million simulated fingerprints that stream from a cache. The figure to watch is the
// memory.

#include <atl/campaign.hpp>
#include <atl/ext/fingerprint_cache.hpp>
#include <atl/ready/by_goal.hpp>

#include <filesystem>
#include <fstream>

#include "harness.hpp"
#include "simulated.hpp"

namespace {

// A make-on-demand library: each compound joins one of 5,000 building blocks to one of 2,000 others.
class simulated_library {
 public:
  static constexpr atl::level left = 5'000, right = 2'000, bits = 1024;

  simulated_library() {
    std::filesystem::create_directories(folder_);
    std::ofstream(folder_ / "source") << left << " x " << right;
  }
  simulated_library(const simulated_library&) = delete;
  simulated_library& operator=(const simulated_library&) = delete;
  ~simulated_library() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] atl::product_space open(const atl::execution& run) const {
    const auto fill = [&](atl::cache_file& out) {
      std::vector<atl::level> partners(right);
      std::iota(partners.begin(), partners.end(), atl::level{0});
      for (atl::level first = 0; first < left; ++first) {
        const auto own = blocks_.factors()[0].bits({&first, 1});
        auto joined = blocks_.factors()[1].bits(partners);
        for (std::size_t i = 0; i < joined.size(); ++i) joined[i] |= own[i % own.size()];
        out.append(std::span(joined));
      }
    };
    const auto cache = atl::cache_file::open(folder_ / "cache", folder_ / "source", "simulated", fill, run);
    return {atl::cached_factor("compound", cache, bits)};
  }

  [[nodiscard]] atl::observations dock(atl::reaction_span compounds) const {
    std::vector<double> scores;
    for (const auto each : compounds)
      scores.push_back(blocks_.yield(std::array{each[0] / right, each[0] % right}));
    return {compounds, scores};
  }

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("atl-library-" + std::to_string(::getpid()));
  simulated::chemistry blocks_{{left, right}, atl::encoding::fingerprints, bits};
};

// Checks the cache, fits 500 results and picks 96.
template <class Strategy>
bench::row one_round(const std::string& name, const Strategy& strategy) {
  const auto body = [strategy](bench::trial& trial) {
    const simulated_library library;
    const auto compounds = library.open(trial.run());
    const auto results = library.dock(atl::pool(compounds).sample(500, 0));
    trial.time([&] {
      atl::campaign campaign(library.open(trial.run()), strategy);
      campaign.tell(results);
      campaign.ask(96, {.run = trial.run()});
    });
  };
  return {"One round over 10 million fingerprints, " + name, body};
}

}  // namespace

std::vector<bench::row> bench::rows() {
  return {one_round("forest", atl::strategy{atl::forest{}}), one_round("auto", atl::ready::hits())};
}

#pragma once

// Campaigns as chemists run them: with accidents, and stopping when told.

#include <atl/study/advice.hpp>

#include <fmt/format.h>

#include "public_screens.hpp"

namespace bench {

/// `play(seed)` for each seed, in parallel.
template <class Play>
auto over_seeds(std::size_t seeds, Play play) {
  std::vector<decltype(play(0))> found(seeds);
  atl::parallel_for("seeds", seeds, {}, [&](std::size_t seed, std::size_t) { found[seed] = play(seed); });
  return found;
}

inline std::string shown(const std::vector<double>& values) {
  const atl::summary found = atl::summarize(values);
  return fmt::format("{:.1f} ± {:.1f}", found.mean, found.sem);
}

enum class accident { none, typo, lost, zeros, half, ic50 };

/// The hits in 8 plates of 24, the first random. Those on a spoilt plate do not count.
inline double hits_despite(accident mishap, const laboratory& lab, const atl::outcome& measured,
                           std::uint64_t seed) {
  const atl::execution alone{.threads = 1};
  const double hit = atl::hit_threshold({}, lab.run(lab.reactions()));
  auto loop =
      lab.start(atl::goal::hits, seed, mishap == accident::ic50 ? atl::outcome{.minimize = true} : measured);
  double hits = 0;
  for (int number = 1; number <= 8; ++number) {
    const atl::plate wells =
        number == 1 ? loop.reserve(loop.remaining().sample(24, seed)) : loop.ask(24, {.run = alone});
    auto outcomes = lab.run(wells);
    const bool spoilt =
        number == 3 && (mishap == accident::lost || mishap == accident::zeros || mishap == accident::half);
    if (!spoilt)
      hits += static_cast<double>(std::ranges::count_if(outcomes, [&](double each) { return each >= hit; }));
    if (number == 2 && mishap == accident::typo) *std::ranges::max_element(outcomes) *= 10;
    for (double& each : outcomes) {
      if (spoilt) each *= mishap == accident::half ? 0.5 : 0;
      if (mishap == accident::ic50) each = std::pow(10, 3 - 0.06 * each);
    }
    if (spoilt && mishap == accident::lost) {
      loop.lose(wells);
    } else {
      loop.tell(wells, outcomes);
    }
  }
  return hits;
}

inline void print_accidents(const std::filesystem::path& folder, std::size_t seeds) {
  const laboratory buchwald(load_public(folder, "buchwald")), suzuki(load_public(folder, "suzuki"));
  const auto row = [&](const char* name, accident mishap, bool named = true) {
    fmt::print("| {} |", name);
    for (const laboratory* lab : {&buchwald, &suzuki}) {
      const atl::outcome measured = named ? lab->declared() : atl::outcome{};
      fmt::print(" {} |", shown(over_seeds(seeds, [&](std::size_t seed) {
                   return hits_despite(mishap, *lab, measured, seed);
                 })));
    }
    fmt::print("\n");
  };
  fmt::print("\n| Disturbance | Hits, buchwald | Hits, suzuki |\n|---|---|---|\n");
  row("None", accident::none);
  row("The best well of plate 2 typed ten times too high", accident::typo);
  row("The same, of an outcome with no known range", accident::typo, false);
  row("Plate 3 marked `lost`", accident::lost);
  row("Plate 3 reads all zeros", accident::zeros);
  row("Plate 3 at half strength", accident::half);
  row("An IC50 over six decades, minimised", accident::ic50);
}

/// Whether a campaign that stops when told ends over a tenth short of the best, and the share that it has
/// run.
inline std::pair<bool, double> stop_when_told(const laboratory& lab, atl::goal aim, std::size_t wells,
                                              std::uint64_t seed) {
  const atl::ask_options alone{.run = {.threads = 1}};
  auto loop = lab.start(aim, seed, lab.declared());
  do {
    const atl::plate next = loop.ask(wells, alone);
    loop.tell(next, lab.run(next));
  } while (atl::advise(loop, aim, wells, alone).worth_running() != false);
  return {std::ranges::max(loop.results().outcomes()) < 0.9 * std::ranges::max(lab.run(lab.reactions())),
          static_cast<double>(loop.results().size()) / static_cast<double>(lab.reactions().size())};
}

inline void print_stopping(const std::filesystem::path& folder, std::size_t campaigns) {
  fmt::print(
      "\n| Screen | Reactions a substrate | Ends short, % | Run, % | The same for `hits` "
      "|\n|---|---|---|---|---|\n");
  for (const auto& known : std::span(public_screens).first(7)) {
    const laboratory whole(load_public(folder, known.name));
    const auto labs = whole.divided([&](atl::reaction_view row) {
      atl::reaction substrate;
      for (const auto& name : known.substrates) substrate.push_back(row[whole.index_of(name)]);
      return substrate;
    });
    const auto percentages = [&](atl::goal aim, std::size_t count) {
      std::pair<double, double> sums;
      for (const auto& [fell_short, share] : over_seeds(count, [&](std::size_t seed) {
             return stop_when_told(labs[seed % labs.size()], aim, seed / labs.size() % 2 == 0 ? 24 : 12,
                                   seed);
           })) {
        sums.first += (fell_short ? 100 : 0) / static_cast<double>(count);
        sums.second += 100 * share / static_cast<double>(count);
      }
      return sums;
    };
    const auto best = percentages(atl::goal::best, campaigns),
               hits = percentages(atl::goal::hits, campaigns / 2);
    fmt::print("| {} | {} | {:.1f} | {:.0f} | {:.1f}, {:.0f} |\n", known.name, labs[0].reactions().size(),
               best.first, best.second, hits.first, hits.second);
  }
}

/// buchwald's products are its aryl halides less their halogen. Each starts from 10 rows at or below its
/// median.
inline std::vector<double> hits_per_product(const std::filesystem::path& folder, std::size_t seeds) {
  const laboratory whole(load_public(folder, "buchwald"));
  const std::size_t halide = whole.index_of("aryl_halide");
  const auto labs = whole.divided([&](atl::reaction_view row) {
    std::string name = whole.factor(halide).level_name(row[halide]);
    for (const std::string group : {"trifluoro", "methoxy", "ethyl"}) {
      if (name.find(group) != std::string::npos) return group;
    }
    return name.substr(0, 1);  // 2- or 3-pyridyl
  });
  atl::detail::require(labs.size() == 5, "buchwald should have five products");
  return over_seeds(seeds * labs.size(), [&](std::size_t seed) {
    const laboratory& lab = labs[seed % labs.size()];
    auto yields = lab.run(lab.reactions());
    std::ranges::sort(yields);
    auto loop = lab.start(atl::goal::hits, seed, lab.declared());
    for (const auto row : loop.remaining().sample(yields.size(), seed)) {
      const atl::reaction_list one(atl::reaction_span(row.data(), 1, row.size()));
      if (loop.results().size() < 10 && lab.run(one)[0] <= yields[yields.size() / 2])
        loop.tell(one, lab.run(one));
    }
    for (int pick = 0; pick < 50; ++pick) {
      const atl::plate next = loop.ask(1, {.run = {.threads = 1}});
      loop.tell(next, lab.run(next));
    }
    const auto is_hit = [hit = atl::hit_threshold({}, yields)](double each) { return each >= hit; };
    return 100.0 * static_cast<double>(std::ranges::count_if(loop.results().outcomes(), is_hit)) /
           static_cast<double>(std::ranges::count_if(yields, is_hit));
  });
}

}  // namespace bench

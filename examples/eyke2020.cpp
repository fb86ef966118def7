// Reruns the studies of Eyke et al. 2020 (doi:10.1039/d0re00232a) on a finished screen, and prints them as
// CSV. docs/eyke2020.md explains the output and sets it beside the paper's.

#include <atl/ready/eyke.hpp>
#include <atl/study/backtest.hpp>
#include <atl/study/cross_validation.hpp>

#include <fmt/format.h>
#include <boost/random/normal_distribution.hpp>

#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <vector>

#include "screen/screen.hpp"

namespace {

constexpr std::size_t plate_size = 96;
constexpr std::array<std::size_t, 2> member_counts{10, 100};
constexpr std::array<std::size_t, 4> mask_counts{2, 10, 100, 1000};

struct study {
  std::string_view name;
  atl::screen screen;  // outcomes run from 0 to 100
  std::size_t experiments, repeats;

  void print(std::string_view setting, std::size_t rows, std::string_view metric, atl::summary value) const {
    fmt::print("{},{},{},{},{:.3f},{:.3f}\n", name, setting, rows, metric, value.mean, value.sem);
  }

  [[nodiscard]] study on(atl::observations rows) const {
    return {name, {screen.factors, std::move(rows)}, experiments, repeats};
  }

  // Every strategy starts from the same random plate.
  template <class Strategy>
  atl::backtest_result learn(std::string_view setting, const Strategy& plan,
                             std::size_t batch = plate_size) const {
    const std::size_t rounds = (experiments - plate_size) / batch;
    auto curve = atl::backtest(
        screen, plan,
        {.initial = plate_size, .batch = batch, .rounds = rounds, .repeats = repeats, .errors = true});
    for (std::size_t i = 0; i < curve.rounds.size(); ++i) {
      print(setting, curve.rounds[i].experiments, "rmse", curve.at(&atl::round_score::rmse, i));
      print(setting, curve.rounds[i].experiments, "rmse_all", curve.at(&atl::round_score::rmse_all, i));
    }
    return curve;
  }

  void learn_both_ways(const std::string& setting) const {
    learn("variance" + setting, atl::eyke::ensemble());
    learn("random" + setting, atl::eyke::ensemble(atl::random_picks{}));
  }
};

void accuracy(const study& given) {
  const auto found =
      atl::cross_validate(given.screen, atl::eyke::ensemble(), atl::stratified_folds(given.screen.rows, 10));
  given.print("ten folds", given.screen.rows.size(), "rmse", found.rmse());
  // What the error would be if the worst 1% of predictions were exact.
  const atl::held_out all = found.pooled();
  std::vector<double> squares(all.rows.size());
  for (std::size_t i = 0; i < all.rows.size(); ++i)
    squares[i] = std::pow(all.predicted[i].mean - all.observed[i], 2);
  std::ranges::sort(squares, std::greater());
  std::fill_n(squares.begin(), squares.size() / 100, 0);
  given.print("ten folds", squares.size(), "rmse_without_worst_percent",
              {std::sqrt(atl::summarize(squares).mean)});
}

// Figures 3 and 5.
void active(const study& given) {
  given.learn_both_ways("");
  given.learn("dropout variance", atl::eyke::dropout());
  given.learn("dropout random", atl::eyke::dropout(atl::random_picks{}));
}

// Figure 4: the outcomes of the random first plate, and of the rows picked after it.
void picks(const study& given) {
  const auto curve = given.learn("variance", atl::eyke::ensemble());
  constexpr std::array bins{"share_0",     "share_to_20", "share_to_40",
                            "share_to_60", "share_to_80", "share_to_100"};
  for (const auto& [round, experiments] : curve.rounds) {
    const std::size_t first = round == 0 ? 0 : plate_size;
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      std::vector<double> shares;
      for (const atl::replay& each : curve.repeats) {
        const auto inside = std::ranges::count_if(
            std::span(each.picks).subspan(first, experiments - first), [&](std::size_t row) {
              return static_cast<std::size_t>(std::ceil(given.screen.rows[row].outcome / 20)) == bin;
            });
        shares.push_back(static_cast<double>(inside) / static_cast<double>(experiments - first));
      }
      given.print(round == 0 ? "first plate" : "picked", experiments - first, bins[bin],
                  atl::summarize(shares));
    }
  }
}

// Figure 6.
void masks(const study& given) {
  for (const std::size_t count : mask_counts)
    given.learn(fmt::format("{} masks", count), atl::eyke::dropout(atl::variance{}, {.masks = count}));
}

void members(const study& given) {
  for (const std::size_t count : member_counts)
    given.learn(fmt::format("{} members", count), atl::eyke::ensemble(atl::variance{}, {.members = count}));
}

// Figure 7.
void batches(const study& given) {
  for (const std::size_t batch : {24U, 96U, 192U, 384U})
    given.learn(fmt::format("batch {}", batch), atl::eyke::ensemble(), batch);
}

void noise(const study& given) {
  for (const double sd : {5.0, 10.0}) {
    atl::random_engine random(0);
    boost::random::normal_distribution<double> error(0, sd);
    given.on(given.screen.rows.transformed([&](atl::result& each) { each.outcome += error(random); }))
        .learn_both_ways(fmt::format(" with noise {}", sd));
  }
}

void zeros(const study& given) {
  given.on(given.screen.rows.where([](const atl::result& each) { return each.outcome > 0; }))
      .learn_both_ways(" without zeros");
}

// A smaller screen is used up sooner, so an even sample of the same size is the control.
void skew(const study& given) {
  atl::random_engine random(0);
  const atl::observations& rows = given.screen.rows;
  const auto skewed =
      rows.where([&](const atl::result& each) { return random.uniform() < std::exp(-each.outcome / 25); });
  given.on(skewed).learn_both_ways(" on a skewed sample");
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  random.shuffle(order);
  given.on(rows.select(std::span(order).first(skewed.size()))).learn_both_ways(" on an even sample");
}

// Each fold leaves `experiments` random rows to train on.
atl::fold_list random_splits(const study& given) {
  const std::size_t size = given.screen.rows.size();
  atl::fold_list folds(given.repeats, std::vector<std::size_t>(size));
  atl::random_engine random(0);
  for (auto& fold : folds) {
    std::iota(fold.begin(), fold.end(), std::size_t{0});
    random.shuffle(fold);
    fold.resize(size - given.experiments);
  }
  return folds;
}

// How often the truth lies within 2 sd, which leaves the noise out, and within 2 uncertainties.
void coverage(const study& given) {
  const auto measure = [&](const std::string& setting, const auto& plan) {
    auto found = atl::cross_validate(given.screen, plan, random_splits(given));
    given.print(setting, given.experiments, "within_2_uncertainties", found.coverage());
    for (atl::held_out& fold : found.folds) {
      for (atl::prediction& each : fold.predicted) each.uncertainty = each.sd;
    }
    given.print(setting, given.experiments, "within_2_sd", found.coverage());
  };
  for (const std::size_t count : member_counts)
    measure(fmt::format("{} members", count), atl::eyke::ensemble(atl::variance{}, {.members = count}));
  for (const std::size_t count : mask_counts)
    measure(fmt::format("{} masks", count), atl::eyke::dropout(atl::variance{}, {.masks = count}));
}

// The defaults, then 15 random settings, each as an ensemble of 3.
void search(const study& given) {
  atl::random_engine random(0);
  const auto log_uniform = [&](double low, double high) {
    return low * std::pow(high / low, random.uniform());
  };
  atl::mlp_options options;
  for (int trial = 0; trial < 16; ++trial) {
    const atl::strategy plan{atl::mlp(options), atl::ensemble({.members = 3}), atl::variance{}};
    given.print(fmt::format("{} x {} dropout {:.2f} rate {:.4f} decay {:.3f} batch {}", options.layers.size(),
                            options.layers[0], options.dropout, options.learning_rate, options.weight_decay,
                            options.batch),
                given.experiments, "rmse",
                atl::cross_validate(given.screen, plan, random_splits(given)).rmse());
    const std::size_t depth = 1 + random.below(3);
    options = {.layers = std::vector(depth, std::size_t{32} << random.below(4)),
               .dropout = 0.4 * random.uniform(),
               .learning_rate = log_uniform(0.0005, 0.02),
               .weight_decay = log_uniform(0.003, 1),
               .batch = std::size_t{32} << random.below(3)};
  }
}

using procedure = std::pair<std::string_view, void (*)(const study&)>;
const std::vector<procedure> procedures{{"accuracy", accuracy}, {"active", active},   {"picks", picks},
                                        {"masks", masks},       {"members", members}, {"batches", batches},
                                        {"noise", noise},       {"zeros", zeros},     {"skew", skew},
                                        {"coverage", coverage}, {"search", search}};

atl::observations as_percent_of_range(const atl::observations& rows) {
  const double low = std::ranges::min(rows.outcomes());
  const double range = std::ranges::max(rows.outcomes()) - low;
  if (range == 0) throw atl::input_error("the screen's outcomes are all equal");
  return rows.transformed([&](atl::result& each) { each.outcome = (each.outcome - low) / range * 100; });
}

std::size_t count_from(const std::string& text, std::string_view name, std::size_t least, std::size_t most) {
  std::size_t count = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count < least || count > most)
    throw atl::input_error(fmt::format("{} must be from {} to {}, not '{}'", name, least, most, text));
  return count;
}

void run(const std::vector<std::string>& arguments) {
  std::string usage = "usage: example-eyke2020 SCREEN OUTCOME EXPERIMENTS REPEATS [STUDY]...\nstudies:";
  for (const auto& each : procedures) usage.append(" ").append(each.first);
  if (arguments.size() < 4) throw atl::input_error(usage);
  std::vector<procedure> chosen;
  for (const std::string& name : std::span(arguments).subspan(4)) {
    const auto found = std::ranges::find(procedures, name, &procedure::first);
    if (found == procedures.end())
      throw atl::input_error(fmt::format("there is no study '{}'\n{}", name, usage));
    chosen.push_back(*found);
  }

  atl::screen screen = atl::cli::load_screen({.file = arguments[0], .outcome = arguments[1]}).data;
  if (screen.rows.size() <= plate_size) throw atl::input_error("the screen needs more than 96 results");
  screen.rows = as_percent_of_range(screen.rows);
  const std::size_t experiments = count_from(arguments[2], "EXPERIMENTS", plate_size, screen.rows.size() - 1);
  const std::size_t repeats = count_from(arguments[3], "REPEATS", 1, 1000);
  fmt::print("study,setting,experiments,metric,mean,sem\n");
  for (const auto& [name, perform] : chosen.empty() ? procedures : chosen)
    perform({name, screen, experiments, repeats});
}

}  // namespace

int main(int argc, char** argv) try { run({argv + 1, argv + argc}); } catch (const atl::input_error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}

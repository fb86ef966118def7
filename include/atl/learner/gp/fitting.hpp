#pragma once

#include <atl/detail/sort.hpp>
#include <atl/learner/gp/column_search.hpp>
#include <atl/learner/gp/kernel_search.hpp>
#include <atl/learner/gp/model.hpp>
#include <atl/learner/gp/options.hpp>
#include <atl/learner/gp/priors.hpp>
#include <atl/learner/gp/sparse_posterior.hpp>
#include <atl/space/pool.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

namespace atl::detail {

// One fit of a Gaussian process: it tunes the kernel on a sample of the results, and then solves for all.
template <class Real, class Stored>
class process_fit {
 public:
  process_fit(const process_options& options, const space& where, const fit_context& context)
      : options_(options), where_(where), run_(context.run), random_(context.seed) {}

  basic_process_state<Stored> run(const observations& data, std::vector<process_guide<Stored>> guides) && {
    state_.link = data.empty() ? guides.front().source->link : outcome_link::of(data);
    state_.guides = standardised(std::move(guides));
    state_.size = size_trend_of(where_);
    state_.kernel = prior_kernel(where_, state_.link.binary, options_);
    state_.shape = shape_of(where_);
    if (data.empty()) return std::move(state_);

    const std::size_t trait_levels = levels_with_traits(data);
    if (!state_.link.binary) set_caution(data, trait_levels);
    latent all = to_latent(data);
    latent tuning = all.select(sample_rows(all, std::min(options_.tuning_rows, options_.exact_rows), 0));
    const bool noise_is_set = options_.noise && !state_.link.binary;
    if (noise_is_set) state_.kernel.noise = std::pow(*options_.noise / state_.link.scale, 2);
    const search_plan plan{.iterations = options_.iterations,
                           .prior_sd = state_.link.binary ? binary_prior_sd : 1,
                           .with_traits = trait_levels > 0,
                           .learns_noise = !noise_is_set,
                           .learns_shape = options_.kernel == kernel_shape::automatic};
    tune(tuning, plan, data.size());
    solve(all, tuning);
    for (std::size_t f = 0; f < where_.width(); ++f)
      state_.digests.push_back(basis_digest(state_.basis, where_, f));
    return std::move(state_);
  }

 private:
  using predictor = latent_predictor<Stored>;
  using latent = latent_data<Stored>;

  // Expectation propagation settles in this many sweeps from nothing, or in fewer from a good start.
  static constexpr std::size_t sweeps_from_nothing = 6, sweeps_from_good_start = 2;

  void tune(latent& data, const search_plan& plan, std::size_t rows) {
    if constexpr (std::is_same_v<Stored, double>) {
      if (by_columns(where_, options_) && !state_.link.binary) return tune_columns(data, plan, rows);
    }
    constexpr double least_set_noise = 1e-4;  // less is lost in the rounding of a kernel in `float`
    if (!plan.learns_noise) state_.kernel.noise = std::max(state_.kernel.noise, least_set_noise);
    evidence<Stored> likelihood(where_, state_.kernel, data, run_);
    tune_kernel(likelihood, state_.kernel, plan, random_, run_);
  }

  // A step takes time with the cube of the results, so most steps are taken on a few of them.
  void tune_columns(latent& data, const search_plan& plan, std::size_t rows) {
    constexpr std::size_t few = 200, first_steps_per_iteration = 8, later_steps_per_iteration = 2;
    column_search<Stored> search(state_.kernel, plan, rows);
    const auto climb = [&](latent& part, std::size_t steps_per_iteration) {
      evidence<Stored> likelihood(where_, state_.kernel, part, run_);
      search.climb(likelihood, steps_per_iteration * plan.iterations, run_);
    };
    if (data.rows.size() > 2 * few) {
      latent part = data.select(sample_rows(data, few, 0));
      climb(part, first_steps_per_iteration);
    }
    climb(data, data.rows.size() > 2 * few ? later_steps_per_iteration : first_steps_per_iteration);
    state_.kernel = search.kernel();
  }

  void solve(latent& all, latent& tuning) {
    if (tuning.rows.size() == all.rows.size()) {
      // Each step of the tuning was a sweep as well.
      return solve_exactly(tuning, options_.iterations >= sweeps_from_nothing ? 0 : sweeps_from_nothing);
    }
    if (all.one_sided()) {
      solve_exactly(tuning, 0);
      match_one_sided(all);
    }
    if (all.rows.size() <= options_.exact_rows) return solve_exactly(all, sweeps_from_good_start);
    const latent basis = all.select(sample_rows(all, options_.basis_rows, options_.basis_rows / 3));
    store(basis, sparse_posterior<Real>(where_, state_.kernel, all, basis, run_));
  }

  // See `process_options::caution`.
  void set_caution(const observations& data, std::size_t trait_levels) {
    constexpr double share_per_trait_level = 0.25, caution_for_full_bias = 10;
    const double unknowns = 1 + share_per_trait_level * static_cast<double>(trait_levels);
    state_.caution = std::sqrt(1 + options_.caution * unknowns / static_cast<double>(data.size()));
    state_.bias = std::min(options_.caution / caution_for_full_bias, 1.0) * unevenness(data.reactions());
  }

  // 0 if the levels tried were tried about equally often; near 1 if a few of them took most wells.
  [[nodiscard]] static double unevenness(reaction_span rows) {
    double crowding = 1;
    const auto size = static_cast<double>(rows.size());
    for (std::size_t f = 0; f < rows[0].size() && size > 1; ++f) {
      const distinct_levels used(rows, f);
      std::vector<double> seen(used.levels.size());
      double equal_pairs = 0;
      for (const std::uint32_t index : used.of_row) equal_pairs += seen[index]++;
      crowding *= std::max(1.0, 2 * equal_pairs / (size * (size - 1)) * static_cast<double>(seen.size()));
    }
    return 1 - 1 / crowding;
  }

  [[nodiscard]] std::size_t levels_with_traits(const observations& data) const {
    // With fewer, traits would fit the noise and understate the doubt.
    constexpr std::size_t least_results_per_level = 5;
    if (!options_.traits || where_.width() == 1) return 0;
    std::size_t levels = 0;
    for (std::size_t f = 0; f < where_.width(); ++f)
      levels += distinct_levels(data.reactions(), f).levels.size();
    return std::min(data.size(), options_.tuning_rows) >= least_results_per_level * levels ? levels : 0;
  }

  // A source that used another substrate predicts a faint copy of its pattern here; standardising restores
  // it.
  [[nodiscard]] std::vector<process_guide<Stored>> standardised(
      std::vector<process_guide<Stored>> guides) const {
    constexpr std::size_t sampled = 512;
    constexpr double flat_sd = 1e-4;  // below this, the pattern is rounding
    const reaction_list sample = guides.empty() ? reaction_list() : pool(where_).sample(sampled, 0);
    if (sample.empty()) return guides;
    for (auto& guide : guides) {
      typename predictor::block found;
      predictor(*guide.source, where_, sample.size()).predict(sample, false, found);
      guide.centre = found.mean.mean();
      const double sd = std::sqrt((found.mean.array() - static_cast<Stored>(guide.centre)).square().mean());
      guide.scale = sd > flat_sd ? 1 / sd : 0;
    }
    return guides;
  }

  [[nodiscard]] latent to_latent(const observations& data) const {
    constexpr double most_weight = 1e3;  // more would leave too little noise to keep the solve stable
    typename predictor::block prior;
    predictor(state_, where_, data.size()).prior(data.reactions(), prior);
    latent all{data.reactions(), {}, prior.trends};
    for (const result& each : data.results()) {
      const int at_limit = state_.link.side(each.outcome);
      all.results.push_back({.bound = state_.link.latent(each.outcome) - prior.mean[std::ssize(all.results)],
                             .side = at_limit != 0 ? at_limit : each.side,
                             .weight = std::min(each.weight, most_weight)});
    }
    return all;
  }

  // Up to `count` rows in their own order: the `best` highest, and the rest at random.
  std::vector<std::size_t> sample_rows(const latent& data, std::size_t count, std::size_t best) {
    std::vector<std::size_t> rows(data.rows.size());
    std::iota(rows.begin(), rows.end(), std::size_t{0});
    if (rows.size() <= count) return rows;
    random_.shuffle(rows);
    if (best > 0) {
      detail::stable_sort(rows, std::greater{}, [&](std::size_t row) { return data.results[row].value; });
      random_.shuffle(std::span(rows).subspan(best));
    }
    rows.resize(count);
    detail::stable_sort(rows);
    return rows;
  }

  // Starts expectation propagation from the predictions of a model of some of the results.
  void match_one_sided(latent& data) const {
    constexpr std::size_t step = 256;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < data.results.size(); ++row) {
      if (data.results[row].side != 0) rows.push_back(row);
    }
    const reaction_list reactions = data.rows.select(rows);
    const predictor partial(state_, where_, rows.size());
    parallel_for("bounds", (rows.size() + step - 1) / step, run_, [&](std::size_t index, std::size_t) {
      typename predictor::block found;
      partial.predict(reactions.view().slice(index * step, step), true, found);
      for (Eigen::Index i = 0; i < found.mean.size(); ++i) {
        latent_result& own = data.results[rows[index * step + static_cast<std::size_t>(i)]];
        own.match(partial.learned(found, i),
                  partial.variance(found, i) + partial.noise(found, i) / own.weight, 1);
      }
    });
  }

  void solve_exactly(latent& data, std::size_t sweeps) {
    dense<Stored> kernel;
    kernel_columns<Stored>(where_, state_.kernel, data.rows, data.rows.size()).compute(data.rows, kernel);
    for (std::size_t sweep = 0; sweep < sweeps && data.one_sided(); ++sweep)
      propagate(exact_posterior(kernel, state_.kernel, data, run_), data);
    store(data, exact_posterior<Real>(kernel.template cast<Real>(), state_.kernel, data, run_));
  }

  void store(const latent& basis, const basis_posterior<Real>& posterior) {
    const auto flat = [](const auto& values) {
      std::vector<Stored> stored(static_cast<std::size_t>(values.size()));
      Eigen::Map<dense<Stored>>(stored.data(), values.rows(), values.cols()) = values.template cast<Stored>();
      return stored;
    };
    state_.basis = basis.rows;
    state_.trends = flat(basis.trends.transpose());
    state_.weights = flat(posterior.weights);
    state_.whitening = flat(posterior.whitening);
  }

  const process_options& options_;
  const space& where_;
  const execution& run_;
  random_engine random_;
  basic_process_state<Stored> state_;
};

}  // namespace atl::detail

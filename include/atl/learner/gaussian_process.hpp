#pragma once

#include <atl/detail/process/kernel_search.hpp>
#include <atl/detail/process/sparse_posterior.hpp>
#include <atl/detail/sort.hpp>
#include <atl/learner/process_model.hpp>
#include <atl/space/pool.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

namespace atl {

/// The settings of a `gaussian_process`.
struct process_options {
  std::size_t iterations =
      12;  ///< Steps of the search for hyperparameters, up to 1000; 0 keeps their prior centres.
  std::size_t tuning_rows = 1024;  ///< That search uses at most this many results; at least 2.
  std::size_t exact_rows = 3072;   ///< Up to this many results the posterior is exact; from 2 to 20,000.
  std::size_t basis_rows =
      1536;  ///< Beyond, all results count through a basis of this many; from 2 to `exact_rows`.
  /// Whether to learn `level_traits`, given five results per level. That predicts better, but explores less.
  bool traits = true;
  /// Few results leave the hyperparameters in doubt, so variances grow by the share `caution` / results, and
  /// by a quarter of that for each level with traits. It also scales `process_state::bias`. From 0 to 10,000.
  double caution = 8;
};

/// A Gaussian process whose kernel is a product of one `factor_kernel` per factor, fitted by marginal
/// likelihood.
///
/// Outcomes piled up at their lowest or highest value, as zero yields are, count as "this or beyond", and 0/1
/// outcomes get a probit model; see `outcome_link`. It is a template only so that programs that do not use it
/// do not compile it.
template <class Real = double, class Stored = float>
class basic_gaussian_process {
 public:
  static constexpr bool gives_sd = true;  ///< For `posterior`.

  basic_gaussian_process() = default;
  /// Throws if an option is out of range.
  explicit basic_gaussian_process(const process_options& options) : options_(options) {
    detail::require(options.iterations <= 1000, "gaussian_process: iterations must be at most 1000");
    detail::require(options.tuning_rows >= 2, "gaussian_process: tuning_rows must be at least 2");
    detail::require(options.exact_rows >= 2 && options.exact_rows <= 20'000,
                    "gaussian_process: exact_rows must be from 2 to 20,000");
    detail::require(options.basis_rows >= 2 && options.basis_rows <= options.exact_rows,
                    "gaussian_process: basis_rows must be from 2 to exact_rows");
    detail::require(options.caution >= 0 && options.caution <= 1e4,
                    "gaussian_process: caution must be from 0 to 10,000");
  }

  [[nodiscard]] const process_options& options() const { return options_; }  ///< The settings.

  /// These settings with the models of earlier screens as trends; see `guarded_transfer`.
  [[nodiscard]] basic_gaussian_process guided_by(const std::vector<process_model<Stored>>& sources,
                                                 source_effect prior) const {
    basic_gaussian_process guided(options_);
    prior.mean /= static_cast<double>(std::max<std::size_t>(sources.size(), 1));
    for (const auto& source : sources) guided.guides_.push_back({.source = source.state(), .prior = prior});
    return guided;
  }

  /// Fits the hyperparameters and the posterior. With guides, `data` may be empty.
  [[nodiscard]] process_model<Stored> fit(const space& where, const observations& data,
                                          const fit_context& context) const {
    detail::require(!data.empty() || !guides_.empty(), "gaussian_process: there are no results to fit");
    where.check(data.reactions());
    process_state state{
        .link = link_for(data), .guides = standardised_guides(where), .size = size_trend_of(where)};
    state.kernel = prior_kernel(where, state.link.binary);
    if (data.empty()) return process_model<Stored>(std::move(state));
    const std::size_t levels = levels_with_traits(where, data);
    if (!state.link.binary) {
      state.caution = std::sqrt(1 + options_.caution * (1 + static_cast<double>(levels) / 4) /
                                        static_cast<double>(data.size()));
      state.bias = std::min(options_.caution / 10, 1.0) * unevenness(data.reactions());
    }

    latent all = to_latent(where, data, state);
    random_engine random(context.seed);
    latent tuning =
        all.select(sample_rows(all, std::min(options_.tuning_rows, options_.exact_rows), 0, random));
    detail::evidence<Stored> search(where, state.kernel, tuning, context.run);
    // A 0/1 outcome says little about the hyperparameters, and following it freely finds fewer hits.
    const detail::search_plan plan{.iterations = options_.iterations,
                                   .prior_sd = state.link.binary ? 0.25 : 1,
                                   .with_traits = levels > 0};
    detail::tune_kernel(search, state.kernel, plan, random, context.run);
    if (tuning.rows.size() == data.size()) {
      solve_exactly(where, tuning, options_.iterations >= 6 ? 0 : 6, context.run, state);
      return process_model<Stored>(std::move(state));
    }
    if (all.one_sided()) {
      solve_exactly(where, tuning, 0, context.run, state);
      match_one_sided(where, state, all, context.run);
    }
    if (data.size() <= options_.exact_rows) {
      solve_exactly(where, all, 2, context.run, state);
    } else {
      const latent basis = all.select(sample_rows(all, options_.basis_rows, options_.basis_rows / 3, random));
      store(basis, detail::sparse_posterior<Real>(where, state.kernel, all, basis, context.run), state);
    }
    return process_model<Stored>(std::move(state));
  }

 private:
  using predictor = detail::latent_predictor<Stored>;
  using latent = detail::latent_data<Stored>;

  // 0 if the levels tried were tried about equally often; near 1 if a few of them took most wells.
  [[nodiscard]] static double unevenness(reaction_span rows) {
    double crowding = 1;
    const auto size = static_cast<double>(rows.size());
    for (std::size_t f = 0; f < rows[0].size() && size > 1; ++f) {
      const detail::distinct_levels used(rows, f);
      std::vector<double> seen(used.levels.size());
      double equal_pairs = 0;
      for (const std::uint32_t index : used.of_row) equal_pairs += seen[index]++;
      crowding *= std::max(1.0, 2 * equal_pairs / (size * (size - 1)) * static_cast<double>(seen.size()));
    }
    return 1 - 1 / crowding;
  }

  // With fewer than five results per level, traits would fit the noise and understate the doubt.
  [[nodiscard]] std::size_t levels_with_traits(const space& where, const observations& data) const {
    if (!options_.traits || where.width() == 1) return 0;
    std::size_t levels = 0;
    for (std::size_t f = 0; f < where.width(); ++f)
      levels += detail::distinct_levels(data.reactions(), f).levels.size();
    return std::min(data.size(), options_.tuning_rows) >= 5 * levels ? levels : 0;
  }

  [[nodiscard]] static process_kernel prior_kernel(const space& where, bool binary) {
    process_kernel kernel = binary ? process_kernel{.signal = 1.5} : process_kernel{};
    for (const factor& each : where.factors()) {
      factor_kernel& own = kernel.factors.emplace_back();
      // Descriptors are chosen to explain the levels, which fingerprints are not.
      if (each.kind() == encoding::descriptors) own = {.smooth = 0.94, .sharpness = 0.3};
      if (binary) own = {.shared = 0.3, .smooth = 0.9, .sharpness = 0.8};
      own.scales = detail::descriptor_scales(each);
    }
    return kernel;
  }

  [[nodiscard]] static size_trend size_trend_of(const space& where) {
    constexpr std::size_t sampled = 256;
    for (std::size_t f = 0; f < where.width(); ++f) {
      if (where[f].kind() != encoding::fingerprints || where[f].size() < sampled) continue;
      std::vector<level> levels(sampled);
      for (std::size_t i = 0; i < sampled; ++i) levels[i] = static_cast<level>(i * where[f].size() / sampled);
      const auto counts = detail::bit_counts(where[f], levels);
      const Eigen::Map<const Eigen::ArrayXd> values(counts.data(), sampled);
      const double sd = std::sqrt((values - values.mean()).square().mean());
      return {f, values.mean(), sd > 0 ? 0.5 / sd : 0};
    }
    return {};
  }

  // Until this screen has an outcome other than 0, only the source can tell what kind of outcome to expect.
  [[nodiscard]] outcome_link link_for(const observations& data) const {
    const bool blank =
        std::ranges::all_of(data.results(), [](const result& each) { return each.outcome == 0; });
    if (!guides_.empty() && (data.empty() || (blank && guides_[0].source->link.binary)))
      return guides_[0].source->link;
    return outcome_link::of(data);
  }

  // A source that used another substrate predicts a faint copy of its pattern here; standardising restores
  // it.
  [[nodiscard]] std::vector<process_guide> standardised_guides(const space& where) const {
    auto guides = guides_;
    const reaction_list sample = guides.empty() ? reaction_list() : pool(where).sample(512, 0);
    for (auto& guide : guides) {
      if (sample.empty()) continue;
      typename predictor::block found;
      predictor(*guide.source, where, sample.size()).predict(sample, false, found);
      guide.centre = found.mean.mean();
      const double sd = std::sqrt((found.mean.array() - static_cast<Stored>(guide.centre)).square().mean());
      guide.scale = sd > 1e-4 ? 1 / sd : 0;
    }
    return guides;
  }

  [[nodiscard]] static latent to_latent(const space& where, const observations& data,
                                        const process_state& state) {
    typename predictor::block prior;
    predictor(state, where, data.size()).prior(data.reactions(), prior);
    latent all{data.reactions(), {}, prior.trends};
    for (const result& each : data.results()) {
      all.results.push_back({.bound = state.link.latent(each.outcome) - prior.mean[std::ssize(all.results)],
                             .side = state.link.side(each.outcome),
                             .weight = std::min(each.weight, 1e3)});
    }
    return all;
  }

  // Up to `count` rows in their own order: the `best` highest, and the rest at random.
  static std::vector<std::size_t> sample_rows(const latent& data, std::size_t count, std::size_t best,
                                              random_engine& random) {
    std::vector<std::size_t> rows(data.rows.size());
    std::iota(rows.begin(), rows.end(), std::size_t{0});
    if (rows.size() <= count) return rows;
    random.shuffle(rows);
    if (best > 0) {
      detail::stable_sort(rows, std::greater{}, [&](std::size_t row) { return data.results[row].value; });
      random.shuffle(std::span(rows).subspan(best));
    }
    rows.resize(count);
    std::ranges::sort(rows);
    return rows;
  }

  // Starts expectation propagation from the predictions of a model of some of the results.
  static void match_one_sided(const space& where, const process_state& state, latent& data,
                              const execution& run) {
    constexpr std::size_t step = 256;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < data.results.size(); ++row) {
      if (data.results[row].side != 0) rows.push_back(row);
    }
    const reaction_list reactions = data.rows.select(rows);
    const predictor partial(state, where, rows.size());
    parallel_for("bounds", (rows.size() + step - 1) / step, run, [&](std::size_t index, std::size_t) {
      typename predictor::block found;
      partial.predict(reactions.view().slice(index * step, step), true, found);
      for (Eigen::Index i = 0; i < found.mean.size(); ++i) {
        detail::latent_result& own = data.results[rows[index * step + static_cast<std::size_t>(i)]];
        own.match(partial.learned(found, i),
                  partial.variance(found, i) + partial.noise(found, i) / own.weight, 1);
      }
    });
  }

  static void solve_exactly(const space& where, latent& data, std::size_t sweeps, const execution& run,
                            process_state& state) {
    detail::dense<Stored> kernel;
    detail::kernel_columns<Stored>(where, state.kernel, data.rows, data.rows.size())
        .compute(data.rows, kernel);
    for (std::size_t sweep = 0; sweep < sweeps && data.one_sided(); ++sweep)
      detail::propagate(detail::exact_posterior(kernel, state.kernel, data, run), data);
    store(data, detail::exact_posterior<Real>(kernel.template cast<Real>(), state.kernel, data, run), state);
  }

  static void store(const latent& basis, const detail::basis_posterior<Real>& posterior,
                    process_state& state) {
    const auto flat = [](const auto& values) {
      std::vector<float> stored(static_cast<std::size_t>(values.size()));
      Eigen::Map<detail::dense<Stored>>(stored.data(), values.rows(), values.cols()) =
          values.template cast<Stored>();
      return stored;
    };
    state.basis = basis.rows;
    state.trends = flat(basis.trends.transpose());
    state.weights = flat(posterior.weights);
    state.whitening = flat(posterior.whitening);
  }

  process_options options_;
  std::vector<process_guide> guides_;
};

/// The Gaussian process: it fits in `double` and scans in `float`.
using gaussian_process = basic_gaussian_process<>;

}  // namespace atl

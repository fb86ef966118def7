#pragma once

#include <atl/learner/concepts.hpp>
#include <atl/learner/gp/fitting.hpp>
#include <atl/learner/gp/model.hpp>
#include <atl/learner/gp/options.hpp>

#include <algorithm>
#include <tuple>
#include <vector>

namespace atl {

/// A Gaussian process whose kernel is a product of one `factor_kernel` per factor, fitted by marginal
/// likelihood.
///
/// The posterior mean at x is k(x)' (K + N)^-1 y, and its variance k(x, x) - k(x)' (K + N)^-1 k(x), for the
/// kernel matrix K of the results and their noise variances N. A result at an end of the outcome's range
/// counts as "this or beyond", and 0/1 outcomes get a probit model; see `outcome_link`. The last solve is in
/// `Real`, and the model is kept and scanned as `Stored`.
///
/// On a matrix it learns a length scale per column, the smoothness, and noise down to 0, all in `double`.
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
    detail::require(options.noise.value_or(0) >= 0 && options.noise.value_or(0) <= 1e30,
                    "gaussian_process: noise must be from 0 to 1e30");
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
    const bool precise = guides_.empty()
                             ? !std::is_same_v<Stored, double> && detail::by_columns(where, options_)
                             : guides_.front().source->precise != nullptr;
    std::vector<process_guide<double>> precise_guides;
    for (const auto& guide : guides_) {
      detail::require((guide.source->precise != nullptr) == precise,
                      "gaussian_process: the guides must be fitted with the same per_column");
      precise_guides.push_back({.source = guide.source->precise, .prior = guide.prior});
    }
    if (!precise)
      return process_model<Stored>(
          detail::process_fit<Real, Stored>(options_, where, context).run(data, guides_));
    const auto state = std::make_shared<const basic_process_state<double>>(
        detail::process_fit<double, double>(options_, where, context).run(data, std::move(precise_guides)));
    return process_model<Stored>({.kernel = state->kernel, .link = state->link, .precise = state});
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(options_); }

 private:
  process_options options_;
  std::vector<process_guide<Stored>> guides_;
};

/// The Gaussian process: it fits in `double` and scans in `float`.
using gaussian_process = basic_gaussian_process<>;

}  // namespace atl

#pragma once

#include <atl/update/concepts.hpp>

#include <cmath>
#include <set>

namespace atl {

/// Learns how far to trust each earlier screen. Each gets a model of its own, on its own outcome scale; the
/// standardised predictions of those models enter this screen's model with coefficients that this screen's
/// results decide. A misleading source ends up ignored or reversed. Without sources this is `refit`.
struct guarded_transfer {
  /// The belief about a source's coefficient before any result. Several sources share its mean. Its sd is
  /// that among sources that help; since some mislead, the model takes twice that.
  source_effect prior{.mean = 0.4, .sd = 0.35};

  /// Throws if the prior is out of range.
  void validate() const {
    detail::require(std::abs(prior.mean) <= 10 && prior.sd > 0 && prior.sd <= 10,
                    "guarded_transfer: prior needs a mean within 10 of 0 and an sd above 0, up to 10");
  }

  /// The guided model of this screen. Its `source_effects()` are in source order.
  template <class Trainer>
    requires guidable_learner<typename Trainer::learner_type> &&
             std::same_as<typename Trainer::model_type, model_of<typename Trainer::learner_type>>
  [[nodiscard]] auto update(Trainer& fitter, const observations& data) const {
    std::set<std::uint32_t> numbers;
    for (const result& each : data.results()) numbers.insert(each.source);
    numbers.erase(0);
    std::vector<typename Trainer::model_type> sources;
    sources.reserve(numbers.size());
    for (const std::uint32_t number : numbers) {
      observations earlier = data.where([&](const result& each) { return each.source == number; });
      earlier.state_bounds({});  // it may have measured something else
      sources.push_back(fitter.fit_once(fitter.settings(), earlier, source_key));
    }
    // More costs hits where a source helps, and less where it misleads; see `bench/quality transfer`.
    constexpr double widening = 2;
    const observations rows = target_rows(data);
    return fitter.fit(fitter.settings().guided_by(sources, {prior.mean, widening * prior.sd}), rows,
                      rows.size());
  }

  /// Fails to compile, saying why, if the policy does not go with `L`.
  template <class L>
  static constexpr bool explain() {
    static_assert(guidable_learner<L>,
                  "atl: guarded_transfer needs a gaussian_process, or a committee led by one");
    return guidable_learner<L>;
  }
};

}  // namespace atl

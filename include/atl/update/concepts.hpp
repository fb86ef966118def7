#pragma once

#include <atl/random.hpp>
#include <atl/uncertainty/concepts.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace atl {

/// Models from the previous update, by a hash of what they were fitted on. It saves time and changes no
/// result.
template <class Model>
using model_cache = std::vector<std::pair<std::uint64_t, std::shared_ptr<const Model>>>;

/// A learner and an uncertainty policy, bound to a space and a seed. An update policy fits through it.
template <learner L, uncertainty_for<L> U>
class trainer {
 public:
  using learner_type = L;                ///< The learner.
  using model_type = estimate_of<L, U>;  ///< What the fits return.

  /// All arguments must outlive the trainer.
  trainer(const L& settings, const U& uncertainty, const space& where, const fit_context& context,
          const model_cache<model_type>& earlier)
      : settings_(settings), uncertainty_(uncertainty), where_(where), context_(context), earlier_(earlier) {}

  [[nodiscard]] const L& settings() const { return settings_; }  ///< The strategy's learner.

  /// Fits `settings`, the strategy's learner or a variant of it, from the seed hash(campaign seed, `key`).
  [[nodiscard]] model_type fit(const L& settings, const observations& rows, std::uint64_t key) const {
    return uncertainty_.estimate(settings, where_, rows, {derive_seed(context_.seed, key), context_.run});
  }

  /// As `fit`, but reuses the previous update's model if it had the same rows and key. So the rows and the
  /// key must determine the settings. The reference lasts as long as the trainer.
  const model_type& fit_once(const L& settings, const observations& rows, std::uint64_t key) {
    const std::uint64_t digest = derive_seed(rows.digest(), key);
    const auto found = std::ranges::find(earlier_, digest, &model_cache<model_type>::value_type::first);
    used_.emplace_back(digest, found != earlier_.end()
                                   ? found->second
                                   : std::make_shared<const model_type>(fit(settings, rows, key)));
    return *used_.back().second;
  }

  /// The cache for the next update.
  [[nodiscard]] model_cache<model_type> release() { return std::move(used_); }

 private:
  const L& settings_;
  const U& uncertainty_;
  const space& where_;
  const fit_context& context_;
  const model_cache<model_type>& earlier_;
  model_cache<model_type> used_;
};

/// Turns all results so far into a model. They are never empty, come in `observations::canonical()` order,
/// and are the policy's only input, so the model cannot depend on the order in which they were told.
template <class P, class L, class U>
concept update_for = uncertainty_for<U, L> && std::copy_constructible<P> &&
                     requires(const P& policy, trainer<L, U>& fitter, const observations& data) {
                       { policy.update(fitter, data) } -> std::convertible_to<estimate_of<L, U>>;
                     };

/// The key of the fit to the earlier screens.
inline constexpr std::uint64_t source_key = ~std::uint64_t{0};

/// The results from earlier screens.
inline observations source_rows(const observations& data) {
  return data.where([](const result& each) { return each.source != 0; });
}

/// The results from this screen.
inline observations target_rows(const observations& data) {
  return data.where([](const result& each) { return each.source == 0; });
}

/// The batches of this screen that have results, in order. `data` must be in canonical order.
inline std::vector<batch_number> batches_of(const observations& data) {
  std::vector<batch_number> batches;
  for (const result& each : data.results()) {
    if (each.source == 0 && (batches.empty() || batches.back() != each.batch)) batches.push_back(each.batch);
  }
  return batches;
}

}  // namespace atl

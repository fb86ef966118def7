#pragma once

#include <atl/random.hpp>
#include <atl/uncertainty/concepts.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace atl {

/// A model with what it was fitted on.
template <class Model>
struct cached_fit {
  std::uint64_t key;  ///< As given to `trainer::fit_once`.
  observations rows;  ///< The training results.
  Model fitted;       ///< The model.
};

/// Models from the previous update. It saves time and changes no result.
template <class Model>
using model_cache = std::vector<std::shared_ptr<const cached_fit<Model>>>;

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
    return fit_once(settings, rows, 0, rows.size(), key);
  }

  /// The same for `data.slice(first, count)`, which is copied only if it has to be fitted.
  const model_type& fit_once(const L& settings, const observations& data, std::size_t first,
                             std::size_t count, std::uint64_t key) {
    const auto found = std::ranges::find_if(earlier_, [&](const auto& each) {
      return each->key == key &&
             each->rows.reactions().view().same_as(data.reactions().view().slice(first, count)) &&
             std::ranges::equal(each->rows.results(), std::span(data.results()).subspan(first, count)) &&
             each->rows.stated_bounds() == data.stated_bounds();
    });
    used_.reserve(earlier_.size() + 1);
    if (found != earlier_.end()) return used_.emplace_back(*found)->fitted;
    observations rows = data.slice(first, count);
    model_type fitted = fit(settings, rows, key);
    using entry = cached_fit<model_type>;
    return used_.emplace_back(std::make_shared<const entry>(entry{key, std::move(rows), std::move(fitted)}))
        ->fitted;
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
  batches.reserve(16);
  for (const result& each : data.results()) {
    if (each.source != 0) break;
    if (batches.empty() || batches.back() != each.batch) batches.push_back(each.batch);
  }
  return batches;
}

}  // namespace atl

#pragma once

#include <atl/update/concepts.hpp>

namespace atl {

/// Fits a new model to all results, pooling the earlier screens with this one.
struct refit {
  /// The model of `data`.
  template <class Trainer>
  [[nodiscard]] auto update(Trainer& fitter, const observations& data) const {
    return fitter.fit(fitter.settings(), data, data.size());
  }
};

}  // namespace atl

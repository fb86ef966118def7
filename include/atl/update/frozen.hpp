#pragma once

#include <atl/update/concepts.hpp>

namespace atl {

/// Never learns from new results: passive transfer. Without an earlier screen it keeps the first batch's
/// model.
struct frozen {
  /// The model of the earlier screens.
  template <class Trainer>
  [[nodiscard]] auto update(Trainer& fitter, const observations& data) const {
    observations rows = source_rows(data);
    if (rows.empty()) rows = data.where([&](const result& each) { return each.batch == data[0].batch; });
    return fitter.fit_once(fitter.settings(), rows, source_key);
  }
};

}  // namespace atl

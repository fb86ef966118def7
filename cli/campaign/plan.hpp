#pragma once

#include <optional>
#include <vector>

#include "campaign/layout.hpp"
#include "campaign/loop.hpp"

namespace atl::cli {

struct planned_plate {
  std::size_t number = 0;
  std::vector<planned_well> wells;  ///< By well.
  notes remarks;
};

/// The folder's next plate: the controls that suit it, repeats of the best `confirm` reactions, and new ones
/// up to `batch` wells in all.
planned_plate plan_plate(const campaign_folder& folder, const campaign_loop& loop,
                         std::optional<std::size_t> batch, std::size_t confirm, const execution& run);

}  // namespace atl::cli

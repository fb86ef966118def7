#pragma once

#include <span>

#include "campaign/plate_files.hpp"
#include "campaign/settings.hpp"

namespace atl::cli {

/// Brings outcomes that a file gives as fractions onto the scale of the others, as `scale` directs.
/// Outcomes that look like fractions beside percentages, and that `scale` does not settle, are an error,
/// unless the outcome is one that may well be so low.
void settle_scales(std::span<plate_sheet> sheets, const scale_settings& scale, const outcome& declared);

}  // namespace atl::cli

#pragma once

#include <atl/execution.hpp>
#include <atl/outcome/observations.hpp>
#include <atl/space/space.hpp>
#include <filesystem>
#include <vector>

#include "campaign/reconcile.hpp"
#include "campaign/settings.hpp"

namespace atl::cli {

/// A reaction that has the same well on every plate that suits it.
struct control {
  well at;
  reaction levels;

  [[nodiscard]] bool is(const experiment& run) const {
    return run.where && run.where->at == at && run.levels == levels;
  }
};

/// All that the files of a campaign say, in the levels of one space.
struct campaign_folder {
  std::filesystem::path path;
  settings config;                      ///< Its outcome has the range that its name tells.
  atl::space space;                     ///< With its retired levels and exclusions.
  std::vector<factor_details> details;  ///< By factor.
  std::vector<experiment> experiments;  ///< By plate and well, then those run by hand.
  std::vector<control> controls;        ///< By well.
  std::vector<observations> sources;    ///< As in `config.sources`.
  std::size_t last_plate = 0;           ///< The highest plate number that any file mentions.
  notes remarks;

  /// A line per factor on how its levels are described.
  [[nodiscard]] notes encodings() const;
};

/// The settings file of the campaign in `folder`.
inline std::filesystem::path settings_file(const std::filesystem::path& folder) {
  return folder / "campaign.toml";
}

campaign_folder load_campaign(const std::filesystem::path& folder, const execution& run = {});

}  // namespace atl::cli

#pragma once

#include <atl/review/findings.hpp>
#include <string>
#include <vector>

#include "campaign/folder.hpp"

namespace atl::cli {

/// How `accept` in campaign.toml names a result: "plate 2, well B4", or "by hand, 850".
std::string accept_name(const experiment& run);
/// How it names a whole plate: "plate 2".
std::string accept_name(std::size_t plate);

/// For each experiment, whether `accept` names it or its plate. An entry that names no result is an error.
std::vector<bool> accepted_experiments(const campaign_folder& folder);

/// A well or a plate that the model does not take as told.
struct set_aside {
  std::optional<std::size_t> plate;
  std::optional<well> at;  ///< None for a whole plate, or a reaction run by hand.
  std::string reason;      ///< A sentence that names it.
  std::string line;        ///< What accepts it, at the top of campaign.toml.

  /// The reason and the remedies.
  [[nodiscard]] std::string text() const;
};

/// What a review set aside, in the folder's terms.
struct set_aside_results {
  set_aside_results() = default;
  set_aside_results(const campaign_folder& folder, const review& found);

  std::vector<set_aside> entries;
  std::vector<bool> by_experiment;
  std::string line_for_all;

  /// The text of each entry, and how to accept several.
  [[nodiscard]] notes lines() const;
};

}  // namespace atl::cli

#pragma once

#include <atl/space/factor.hpp>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "table/table.hpp"

namespace atl::cli {

enum class feature_kind { descriptors, smiles, one_hot };

/// The kind called "descriptors", "smiles" or "one-hot".
std::optional<feature_kind> feature_kind_named(std::string_view name);

/// Which columns of a reagent table describe its reagents.
struct feature_choice {
  /// Without one, a table that has both SMILES and numbers is an error.
  std::optional<feature_kind> kind;
  /// The descriptors to use. None means every numeric column.
  std::vector<std::string> columns;
  /// Whether a table without that kind falls back on what it has, as when one choice serves all factors.
  bool is_preference = false;
};

struct reagent {
  std::string name;
  std::string smiles;
  std::vector<float> descriptors;
  bool available = true;
  std::string place;  ///< Where it was read, for messages.
};

/// The named levels of one factor, in the order of their file.
struct reagent_table {
  std::string origin;
  feature_kind kind = feature_kind::one_hot;
  std::vector<std::string> columns;  ///< The names of the descriptors.
  std::vector<reagent> reagents;
  bool names_are_smiles = false;  ///< Then case matters.

  /// What all the spellings of a name have in common.
  [[nodiscard]] std::string key(std::string_view name) const;
};

/// The headings to look for in a reagent table.
std::vector<std::string> reagent_headings();
/// All that `source` says but its reagents.
reagent_table reagent_outline(const table& source, const feature_choice& choice);
/// A reagent for each row of `source`.
std::vector<reagent> read_reagents(const table& source, const reagent_table& outline);

reagent_table read_reagent_table(const std::filesystem::path& file, const feature_choice& choice);

/// Whether a column with this heading holds remarks, which are never features.
bool is_notes_heading(std::string_view heading);

}  // namespace atl::cli

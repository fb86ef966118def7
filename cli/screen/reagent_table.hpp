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

/// How to read a reagent table, and which of its columns describe its reagents.
struct feature_choice {
  /// Without one, a table that has both SMILES and numbers is an error.
  std::optional<feature_kind> kind;
  /// The columns to use: descriptors, SMILES or both. None means every complete column of descriptors.
  std::vector<std::string> columns;
  /// Whether a table without that kind falls back on what it has, as when one choice serves all factors.
  bool is_preference = false;
  std::string factor;  ///< Its name, which may head the column of names.
  std::string sheet;
  std::string name_column, smiles_column;  ///< Blank for the usual headings.
  bool skip_bad_smiles = false;
};

struct reagent {
  std::string name;
  std::string smiles;
  std::vector<float> descriptors;
  bool available = true;
  std::string place;  ///< Where it was read, for messages.
  std::vector<std::string> aliases;
  std::vector<std::string> facts;  ///< Its cells under `reagent_table::fact_columns`.
  bool skipped = false;            ///< It is retired for its bad SMILES.
};

/// The named levels of one factor, in the order of their file.
struct reagent_table {
  std::string origin;
  feature_kind kind = feature_kind::one_hot;
  std::vector<std::string> columns;  ///< The names of the descriptors.
  std::vector<reagent> reagents;
  bool names_are_smiles = false;  ///< Then case matters.
  std::string name_column;
  std::vector<std::string> smiles_columns;  ///< Several make a mixture.
  std::vector<std::string> fact_columns;    ///< What a stock list carries along, such as a CAS number.
  bool skip_bad_smiles = false;
  notes remarks;

  /// What all the spellings of a name have in common.
  [[nodiscard]] std::string key(std::string_view name) const;
};

/// The headings to look for in a reagent table.
std::vector<std::string> reagent_headings(const feature_choice& choice);
/// All that `source` says but its reagents.
reagent_table reagent_outline(const table& source, const feature_choice& choice);
/// A reagent for each row of `source`.
std::vector<reagent> read_reagents(const table& source, const reagent_table& outline);

reagent_table read_reagent_table(const std::filesystem::path& file, const feature_choice& choice);

}  // namespace atl::cli

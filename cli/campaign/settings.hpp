#pragma once

#include <atl/outcome/outcome.hpp>
#include <atl/ready/goal.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "campaign/import.hpp"
#include "campaign/well.hpp"
#include "screen/fingerprints.hpp"
#include "screen/reagent_table.hpp"
#include "screen/rows.hpp"

namespace atl::cli {

/// The goal called "hits", "best" or "map".
std::optional<goal> goal_named(std::string_view name);
std::string_view name_of(goal aim);

/// A level as campaign.toml spells it.
struct level_setting {
  std::string text;
  std::string place;
};

/// By the position of a factor, one or more of its levels.
using level_settings = std::map<std::size_t, std::vector<level_setting>>;

/// A factor has a file, or names, or values.
struct factor_setting {
  std::string name;
  std::string file;
  feature_choice features;
  std::vector<reagent> names;
  std::vector<double> values;
};

struct source_setting {
  std::string file, outcome;
  table_format format;
  level_settings fixed;
};

struct control_setting {
  well at;
  level_settings levels;
};

/// What to multiply outcomes that look like fractions by: 1 or 100.
struct scale_settings {
  std::map<std::size_t, double> by_plate;
  std::map<std::string, double> by_file;  ///< For the rows run by hand.
};

/// The content of campaign.toml. Files are named as written, relative to the campaign's folder.
struct settings {
  atl::outcome outcome;
  goal aim = goal::hits;
  std::string strategy = "auto";
  std::uint64_t seed = 0;
  double beta = 0.5;
  std::optional<std::size_t> per;  ///< The position of a factor.
  std::string candidates;
  fingerprint_kind fingerprint = fingerprint_kind::morgan;
  outcome_words read_as;
  scale_settings scale;
  std::vector<level_setting> accept;              ///< Plates and wells that are never set aside.
  std::vector<factor_setting> factors;            ///< In the order of the file.
  std::map<std::size_t, std::size_t> max_levels;  ///< By the position of a factor.
  std::optional<plate_shape> shape;
  std::vector<level_settings> exclusions;
  std::vector<source_setting> sources;
  std::vector<control_setting> controls;
  std::vector<import_setting> imports;
  std::vector<std::size_t> row_factors, column_factors;  ///< Those with one level to a row, or to a column.
};

/// Reads `text` strictly: an unknown key or a value of the wrong type is an error that names its line.
settings parse_settings(std::string_view text, const std::string& origin);

}  // namespace atl::cli

#pragma once

#include <atl/execution.hpp>
#include <atl/study/screen.hpp>
#include <filesystem>
#include <string>
#include <vector>

#include "screen/level_book.hpp"
#include "screen/rows.hpp"
#include "table/messages.hpp"

namespace atl::cli {

/// Where a finished screen is, and how to read it.
struct screen_options {
  std::filesystem::path file;
  std::string outcome;
  std::vector<std::string> factors;  ///< None means every other column.
  std::filesystem::path reagents;    ///< The folder of reagent tables; by default the screen's own.
  feature_kind features = feature_kind::descriptors;  ///< Used where a table has a choice.
  fingerprint_kind fingerprint = fingerprint_kind::morgan;
  bool minimize = false;
  std::string sheet;
  std::vector<std::filesystem::path> sources;
  std::string group_by;  ///< A column to read into `loaded_screen::groups`.
  outcome_words read_as{.from_options = true};
  bool classes = false;  ///< Whether the outcomes are classes even if they are numbers.
};

/// A finished screen. Its factors, levels and rows are sorted, whatever their order in the files.
struct loaded_screen {
  screen data;                          ///< Only the rows that have an outcome.
  std::vector<std::size_t> file_rows;   ///< For each result, its row of data in the file, from 0.
  std::vector<std::string> groups;      ///< For each result, its cell in the column `group_by`.
  std::vector<factor_details> details;  ///< By factor.
  notes remarks;                        ///< Each factor's encoding, and whatever was left out or assumed.
};

loaded_screen load_screen(const screen_options& options, const execution& run = {});

}  // namespace atl::cli

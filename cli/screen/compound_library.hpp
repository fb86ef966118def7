#pragma once

#include <atl/ext/fingerprint_cache.hpp>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "screen/fingerprints.hpp"
#include "screen/reagent_table.hpp"

namespace atl::cli {

/// A long table of SMILES, kept with its fingerprints in a cache file and never in memory. Its levels are in
/// the order of a hash of their names, which finds a name quickly and does not depend on the order of rows.
class compound_library {
 public:
  /// The library in `file`, or nothing if that table is short or is not described by its SMILES.
  static std::optional<compound_library> open(const std::filesystem::path& file, const feature_choice& choice,
                                              fingerprint_kind kind, const std::filesystem::path& cache,
                                              const execution& run);

  [[nodiscard]] std::size_t size() const { return layout_.compounds; }
  /// What the table is like, without its reagents.
  [[nodiscard]] const reagent_table& outline() const { return outline_; }
  /// The name, SMILES and availability of a level.
  [[nodiscard]] reagent at(level index) const;
  /// The levels whose names have this `reagent_table::key`.
  [[nodiscard]] std::vector<level> find(const std::string& key) const;
  /// The compounds as a streamed factor, followed by `others`.
  [[nodiscard]] factor as_factor(const std::string& name, std::span<const reagent> others,
                                 const execution& run) const;

 private:
  /// The end of the cache. Before it come the table's rows, and then the parts that start at these bytes.
  struct layout {
    std::uint64_t compounds = 0, retired = 0, skipped = 0;
    std::uint64_t fingerprints_at = 0, index_at = 0, retired_at = 0;
  };
  class builder;

  compound_library(reagent_table outline, fingerprint_kind kind, cache_file cache);

  reagent_table outline_;
  fingerprint_kind kind_;
  cache_file cache_;
  layout layout_;
};

}  // namespace atl::cli

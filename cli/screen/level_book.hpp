#pragma once

#include <atl/execution.hpp>
#include <atl/space/factor.hpp>
#include <atl/space/reaction.hpp>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "screen/compound_library.hpp"
#include "screen/fingerprints.hpp"
#include "screen/reagent_table.hpp"

namespace atl::cli {

/// The SMILES of each level of a factor; blank where none is known.
struct level_smiles {
  std::optional<compound_library> library;  ///< The first levels.
  std::vector<std::string> others;

  std::string operator[](level index) const;
};

/// What the command knows about a factor beyond the library's `factor`. The lists are by level.
struct factor_details {
  level_smiles smiles;
  std::vector<double> values;                   ///< Only for a numeric factor.
  std::string encoding;                         ///< Such as "12 levels, 26 descriptors".
  std::vector<std::string> fact_columns;        ///< The reagent table's other columns.
  std::vector<std::vector<std::string>> facts;  ///< Their cells. A level may have none, or lie past the end.

  [[nodiscard]] bool numeric() const { return !values.empty(); }
};

/// The levels of one factor while the files that mention them are being read. It numbers them as they come;
/// `finish` sorts them, so that the order of rows and files never changes a pick.
class level_book {
 public:
  /// Named levels. Two with one name are an error.
  level_book(std::string name, reagent_table reagents);
  /// The compounds of a library, which keep their numbers in `finish`.
  level_book(std::string name, compound_library library);
  /// Numeric levels, of which these are offered.
  level_book(std::string name, std::span<const double> offered,
             feature_kind kind = feature_kind::descriptors);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The numbers on offer in the settings.
  [[nodiscard]] const std::vector<double>& listed_values() const { return listed_values_; }
  [[nodiscard]] bool numeric() const { return numeric_; }
  [[nodiscard]] std::size_t size() const { return first_ + table_.reagents.size(); }
  [[nodiscard]] std::string level_name(level index) const {
    return index < first_ ? library_->at(index).name : own(index).name;
  }

  /// The level with this name exactly; or else the only one that fits without case and spaces; or by
  /// an alias, its SMILES or its value.
  [[nodiscard]] std::optional<level> find(std::string_view name) const;
  /// A listed name that differs from this one in punctuation alone, as "X-Phos" does from "XPhos".
  [[nodiscard]] std::optional<std::string> near_name(std::string_view name) const;
  /// Rejects a name that `find` does not know, and offers the nearest one.
  [[noreturn]] void refuse_name(std::string_view name, std::string_view place) const;

  /// The level with this value. In a numeric factor, the digits that a spreadsheet keeps are enough.
  [[nodiscard]] std::optional<level> find(double value) const;
  /// Notes the unit of a number. One that differs from an earlier one is an error.
  void use_unit(std::string_view unit, const std::string& place);
  /// The same, but a new value becomes a level that is not offered.
  level add(double value);
  /// Adds a name that `find` does not know, as a level that is not offered.
  level add_unlisted(std::string_view name, std::string place);
  /// The level that stands in where a source does not record this factor.
  level not_recorded();
  [[nodiscard]] bool is_not_recorded(level index) const { return index == not_recorded_; }
  /// The sorted names of the levels that it gained after the first `count`.
  [[nodiscard]] std::vector<std::string> names_from(std::size_t count) const;

  void set_offered(level index, bool offered) { table_.reagents[index - first_].available = offered; }

  /// The factor's level for each of the book's.
  struct renumbering {
    std::size_t kept = 0;  ///< So many levels stay as they are.
    std::vector<level> others;

    level operator[](level index) const { return index < kept ? index : others[index - kept]; }
  };
  struct finished {
    atl::factor factor;
    factor_details details;
    renumbering renumbered;
    notes remarks;
  };
  [[nodiscard]] finished finish(fingerprint_kind fingerprint, const execution& run) const;

 private:
  level append(reagent entry);
  [[nodiscard]] const reagent& own(level index) const { return table_.reagents[index - first_]; }
  [[nodiscard]] std::vector<level> fits(std::string_view name) const;
  [[nodiscard]] bool has_features(level index) const;
  [[nodiscard]] std::vector<level> sorted_levels() const;

  std::string name_;
  std::optional<compound_library> library_;
  level first_ = 0;  ///< The level of the first reagent in `table_`, after those of the library.
  reagent_table table_;
  bool numeric_ = false;
  std::size_t listed_ = 0;  ///< How many levels it began with.
  std::optional<level> not_recorded_;
  std::unordered_map<std::string, std::vector<level>> by_key_;
  std::unordered_map<std::string, level> by_alias_, by_letters_;
  std::unordered_multimap<std::string, level> by_smiles_;
  std::vector<double> listed_values_;
  std::string unit_, unit_place_;
  std::multimap<double, level> by_value_;
};

/// The finished factors of a screen or campaign.
class finished_factors {
 public:
  finished_factors(std::span<const level_book> books, fingerprint_kind fingerprint, const execution& run);

  [[nodiscard]] level renumber(std::size_t position, level index) const {
    return renumbered_[position][index];
  }
  /// `row`, whose levels are those of the books, in the levels of the factors.
  [[nodiscard]] reaction renumber(reaction_view row) const;

  std::vector<factor> factors;
  std::vector<factor_details> details;
  notes remarks;  ///< On their tables, and on levels that look alike to a model.

 private:
  std::vector<level_book::renumbering> renumbered_;
};

}  // namespace atl::cli

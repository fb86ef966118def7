#include "screen/reagent_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "table/limits.hpp"
#include "table/messages.hpp"
#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

/// A column that is mostly numbers counts, so that a typo in it is an error and not a lost descriptor.
bool is_mostly_numbers(const table& source, std::size_t column) {
  std::size_t filled = 0, numbers = 0;
  for (std::size_t row = 0; row < source.rows(); ++row) {
    const auto value = source.at(row, column);
    filled += value.blank() ? 0 : 1;
    numbers += number_reader::is_number(value) ? 1 : 0;
  }
  return numbers > 0 && 2 * numbers >= filled;
}

/// By heading, so that the order of the columns does not matter.
std::vector<std::size_t> descriptor_columns(const table& source, const feature_choice& choice) {
  std::vector<std::size_t> columns;
  columns.reserve(choice.columns.size());
  for (const auto& heading : choice.columns) columns.push_back(source.require(heading));
  for (std::size_t column = 0; choice.columns.empty() && column < source.headings().size(); ++column) {
    const auto heading = fold_heading(source.headings()[column]);
    const bool reserved =
        heading.empty() || heading == "name" || heading == "smiles" || heading == "available";
    if (!reserved && !is_notes_heading(heading) && is_mostly_numbers(source, column))
      columns.push_back(column);
  }
  std::ranges::sort(columns, {}, [&](std::size_t column) {
    return std::pair(fold_heading(source.headings()[column]), column);
  });
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

feature_kind choose_kind(const reagent_table& found, bool has_smiles, const feature_choice& choice) {
  const bool has_numbers = !found.columns.empty();
  if (!choice.kind && has_smiles && has_numbers)
    refuse(
        "{} has both SMILES and the numeric columns {}. Say which describe the reagents in campaign.toml: "
        "write the factor as {{ file = \"...\", features = \"smiles\" }}, or with features = \"descriptors\" "
        "for all those columns, or with a list of them, such as features = [{}]",
        found.origin, list_of(found.columns), in_quotes(found.columns.front()));
  if (choice.kind == feature_kind::one_hot) return feature_kind::one_hot;
  if (choice.kind == feature_kind::smiles && has_smiles) return feature_kind::smiles;
  if (choice.kind == feature_kind::descriptors && has_numbers) return feature_kind::descriptors;
  if (choice.kind && !choice.is_preference)
    refuse("{}: features asks for {}, but the table has none", found.origin,
           choice.kind == feature_kind::smiles ? "a column of smiles" : "numeric descriptors");
  if (has_numbers) return feature_kind::descriptors;
  return has_smiles ? feature_kind::smiles : feature_kind::one_hot;
}

bool says_no(std::string_view text) {
  static const std::set<std::string> words{"no", "n", "false", "0"};
  return words.contains(fold(text));
}

bool read_available(const table& source, std::size_t row, std::size_t column) {
  static const std::set<std::string> yes{"", "yes", "y", "true", "1"};
  const auto word = source.text(row, column);
  if (yes.contains(fold(word))) return true;
  if (!says_no(word)) refuse("{}: {} is neither yes nor no", source.place(row, column), in_quotes(word));
  return false;
}

/// A "no" under "availability" or "in stock" would otherwise retire nothing.
void refuse_other_availability(const table& source) {
  for (std::size_t column = 0; column < source.headings().size(); ++column) {
    const auto heading = fold_heading(source.headings()[column]);
    if (!heading.starts_with("ava") && heading != "instock") continue;
    for (std::size_t row = 0; row < source.rows(); ++row) {
      if (says_no(source.at(row, column).text))
        refuse(R"({}: to retire this reagent, call the column "available"; otherwise give it another name)",
               source.place(row, column));
    }
  }
}

float read_descriptor(const table& source, const number_reader& numbers, std::size_t row, std::size_t column,
                      std::string_view name) {
  if (source.at(row, column).blank())
    refuse("{}: the descriptor of {} is blank, and a blank is not 0; fill it in, or choose other features",
           source.place(row, column), in_quotes(name));
  const double value = numbers.require(row, column).value;
  if (std::abs(value) > limits::magnitude)
    refuse("{}: larger than the limit of {}", source.place(row, column), limits::magnitude);
  return static_cast<float>(value);
}

}  // namespace

std::optional<feature_kind> feature_kind_named(std::string_view name) {
  const auto folded = fold_heading(name);
  if (folded == "descriptors") return feature_kind::descriptors;
  if (folded == "smiles") return feature_kind::smiles;
  if (folded == "onehot") return feature_kind::one_hot;
  return std::nullopt;
}

bool is_notes_heading(std::string_view heading) {
  static const std::set<std::string> words{"note", "notes", "comment", "comments", "remark", "remarks"};
  return words.contains(fold_heading(heading));
}

std::string reagent_table::key(std::string_view name) const {
  return names_are_smiles ? std::string(name) : fold(name);
}

std::vector<std::string> reagent_headings() { return {"name", "smiles", "available"}; }

reagent_table reagent_outline(const table& source, const feature_choice& choice) {
  const auto smiles = source.find("smiles");
  const auto name = smiles && !source.find("name") ? *smiles : source.require("name");
  if (source.rows() == 0) refuse("{}: the table lists no reagents", source.origin());
  reagent_table found{.origin = source.origin(), .names_are_smiles = name == smiles};
  for (const auto column : descriptor_columns(source, choice))
    found.columns.push_back(source.headings()[column]);
  bool has_smiles = false;
  for (std::size_t row = 0; smiles && row < source.rows(); ++row)
    has_smiles |= !source.at(row, *smiles).blank();
  found.kind = choose_kind(found, has_smiles, choice);
  if (found.kind != feature_kind::descriptors) found.columns.clear();
  return found;
}

std::vector<reagent> read_reagents(const table& source, const reagent_table& outline) {
  const auto name = source.require(outline.names_are_smiles ? "smiles" : "name");
  const auto smiles = source.find("smiles"), available = source.find("available");
  if (!available) refuse_other_availability(source);
  std::vector<std::size_t> columns;
  columns.reserve(outline.columns.size());
  for (const auto& heading : outline.columns) columns.push_back(source.require(heading));
  const number_reader numbers(source, columns);
  std::vector<reagent> reagents;
  for (std::size_t row = 0; row < source.rows(); ++row) {
    reagent entry{.name = std::string(source.text(row, name)), .place = source.place(row)};
    if (entry.name.empty()) refuse("{}: the reagent has no name", entry.place);
    if (smiles) entry.smiles = source.at(row, *smiles).text;
    if (available) entry.available = read_available(source, row, *available);
    for (const auto column : columns)
      entry.descriptors.push_back(read_descriptor(source, numbers, row, column, entry.name));
    reagents.push_back(std::move(entry));
  }
  return reagents;
}

reagent_table read_reagent_table(const std::filesystem::path& file, const feature_choice& choice) {
  const auto source = read_table(file, reagent_headings());
  if (source.rows() > limits::levels)
    refuse("{}: more than the limit of {} levels", source.origin(), limits::levels);
  auto found = reagent_outline(source, choice);
  found.reagents = read_reagents(source, found);
  return found;
}

}  // namespace atl::cli

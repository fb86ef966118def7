#include "screen/reagent_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "screen/column_roles.hpp"
#include "screen/fingerprints.hpp"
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
    filled += says_missing(value.text) ? 0 : 1;
    numbers += number_reader::is_number(value) ? 1 : 0;
  }
  return numbers > 0 && 2 * numbers >= filled;
}

template <class Test>
bool any_cell(const table& source, const std::string& heading, Test test) {
  const auto column = source.require(heading);
  for (std::size_t row = 0; row < source.rows(); ++row)
    if (test(source.at(row, column))) return true;
  return false;
}

/// Whether the cells are the numbers of the rows, in any order.
bool numbers_the_rows(const table& source, const std::string& heading) {
  std::set<double> seen;
  return may_be_index_heading(heading) &&
         !any_cell(source, heading,
                   [&](const cell& value) {
                     return !is_digits(value.text) ||
                            !seen.insert(parse_number(value.text).value_or(number{}).value).second;
                   }) &&
         *seen.begin() <= 1 && *seen.rbegin() - *seen.begin() < static_cast<double>(source.rows());
}

std::vector<std::string> smiles_columns(const table& source, const feature_choice& choice) {
  if (!choice.smiles_column.empty()) return {source.headings()[source.require(choice.smiles_column)]};
  std::vector<std::string> found;
  for (const auto& heading : choice.columns)
    if (is_smiles_heading(heading)) found.push_back(source.headings()[source.require(heading)]);
  if (!found.empty()) return found;
  if (const auto plain = source.find("smiles")) return {source.headings()[*plain]};
  for (std::size_t column = 0; column < source.headings().size(); ++column)
    if (is_smiles_heading(source.headings()[column]) && !is_mostly_numbers(source, column))
      found.push_back(source.headings()[column]);
  // Catalogues list a canonical and an isomeric SMILES, of which the second has the stereochemistry.
  for (const auto& heading : found)
    if (fold(heading).find("isomeric") != std::string::npos) return {heading};
  if (found.size() > 1 && (!choice.kind || choice.kind == feature_kind::smiles))
    refuse(
        R"({}: the columns {} could each hold the structures; choose one, as in {{ file = "...", smiles = {} }}, or list all of a mixture under features)",
        source.origin(), list_of(found), in_quotes(found.front()));
  return found.size() == 1 ? found : std::vector<std::string>();
}

std::string name_column(const table& source, const feature_choice& choice,
                        const std::vector<std::string>& smiles) {
  if (!choice.name_column.empty()) return source.headings()[source.require(choice.name_column)];
  if (const auto column = source.find("name")) return source.headings()[*column];
  for (const auto& heading : {choice.factor + " name", choice.factor}) {
    const auto column = source.find(heading);
    if (!column) continue;
    // Beside SMILES, the column is only a label unless it names each reagent. A library goes by its SMILES.
    std::set<std::string_view> seen;
    if (smiles.empty() ||
        (source.rows() <= limits::uncached_smiles && !any_cell(source, heading, [&](const cell& value) {
           return value.blank() || !seen.insert(value.text).second;
         })))
      return source.headings()[*column];
  }
  if (smiles.size() == 1) return smiles.front();
  refuse(
      R"({}: no column is called "name" or {}; the columns are {}. Rename one, or in campaign.toml write {{ file = "...", name = "HEADING" }})",
      source.origin(), in_quotes(choice.factor), list_of(source.headings()));
}

bool is_reserved(const reagent_table& found, const std::string& heading) {
  const auto folded = fold_heading(heading);
  return folded.empty() || folded == "available" || folded == "aliases" || heading == found.name_column ||
         std::ranges::count(found.smiles_columns, heading) > 0;
}

/// The numeric columns that describe the reagents. `remarks` gains the others.
std::vector<std::string> usable_descriptors(const table& source, const reagent_table& found,
                                            const feature_choice& choice, notes& remarks) {
  std::vector<std::string> columns, others, incomplete;
  for (std::size_t column = 0; column < source.headings().size(); ++column) {
    const auto& heading = source.headings()[column];
    if (is_reserved(found, heading) || is_notes_heading(heading) || !is_mostly_numbers(source, column))
      continue;
    const bool is_other =
        is_index_heading(heading) || is_inventory_heading(heading) || numbers_the_rows(source, heading);
    (is_other ? others : columns).push_back(heading);
  }
  // A weight is a descriptor among others. By itself, it is there for the balance.
  const bool asked_for = choice.kind == feature_kind::descriptors && !choice.is_preference;
  if (!asked_for && std::ranges::all_of(columns, is_weight_heading)) {
    others.insert(others.end(), columns.begin(), columns.end());
    columns.clear();
  }
  const auto has_gap = [&](const std::string& heading) {
    return any_cell(source, heading, [](const cell& value) { return says_missing(value.text); });
  };
  // If no column is complete, reading them names the gaps.
  if (!std::ranges::all_of(columns, has_gap)) {
    std::ranges::copy_if(columns, std::back_inserter(incomplete), has_gap);
    std::erase_if(columns, has_gap);
  }
  if (!others.empty())
    remarks.push_back(fmt::format("{}: not taken for descriptors: {}; to use one, list it under features",
                                  source.origin(), list_of(others)));
  if (!incomplete.empty())
    remarks.push_back(fmt::format("{}: left out the descriptors that have blanks: {}", source.origin(),
                                  list_of(incomplete)));
  return columns;
}

/// All other columns but dates, and but the descriptors of a table that has many.
std::vector<std::string> fact_columns(const table& source, const reagent_table& found) {
  constexpr std::size_t most_descriptors = 8;
  std::vector<std::string> facts;
  for (std::size_t column = 0; column < source.headings().size(); ++column) {
    const auto& heading = source.headings()[column];
    if (is_reserved(found, heading) || std::ranges::count(source.headings(), heading) > 1) continue;
    const bool for_the_bench = is_index_heading(heading) || is_inventory_heading(heading) ||
                               is_weight_heading(heading) || !is_mostly_numbers(source, column);
    const bool is_feature =
        found.kind == feature_kind::descriptors || source.headings().size() > most_descriptors;
    if ((for_the_bench || !is_feature) &&
        !any_cell(source, heading, [](const cell& value) { return value.kind == cell_kind::date; }))
      facts.push_back(heading);
  }
  return facts;
}

feature_kind choose_kind(const reagent_table& found, bool has_smiles, const feature_choice& choice) {
  const bool has_numbers = !found.columns.empty();
  if (!choice.kind && has_smiles && has_numbers &&
      (!choice.smiles_column.empty() || fold_heading(found.smiles_columns.front()) == "smiles"))
    refuse(
        "{0} has both SMILES and the numeric columns {1}. Say which describe the reagents in campaign.toml: "
        "write the factor as {{ file = \"...\", features = \"smiles\" }}, or with features = \"descriptors\" "
        "for all those columns, or with a list, such as features = [{2}] or [{3}, {2}]",
        found.origin, list_of(found.columns), in_quotes(found.columns.front()),
        in_quotes(found.smiles_columns.front()));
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

std::vector<std::string> split_aliases(std::string_view text) {
  std::vector<std::string> aliases;
  while (!text.empty()) {
    const auto end = std::min(text.find_first_of(";|\n"), text.size());
    if (auto alias = clean_text(text.substr(0, end)).value_or(""); !alias.empty())
      aliases.push_back(std::move(alias));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return aliases;
}

}  // namespace

std::optional<feature_kind> feature_kind_named(std::string_view name) {
  const auto folded = fold_heading(name);
  if (folded == "descriptors") return feature_kind::descriptors;
  if (folded == "smiles") return feature_kind::smiles;
  if (folded == "onehot") return feature_kind::one_hot;
  return std::nullopt;
}

std::string reagent_table::key(std::string_view name) const {
  return names_are_smiles ? std::string(name) : fold(name);
}

std::vector<std::string> reagent_headings(const feature_choice& choice) {
  std::vector<std::string> headings{"name", "smiles", "available"};
  for (const auto& heading : {choice.factor, choice.name_column, choice.smiles_column})
    if (!heading.empty()) headings.push_back(heading);
  return headings;
}

reagent_table reagent_outline(const table& source, const feature_choice& choice) {
  reagent_table found{.origin = source.origin(),
                      .smiles_columns = smiles_columns(source, choice),
                      .skip_bad_smiles = choice.skip_bad_smiles};
  found.name_column = name_column(source, choice, found.smiles_columns);
  found.names_are_smiles = std::ranges::count(found.smiles_columns, found.name_column) > 0;
  if (source.rows() == 0) refuse("{}: the table lists no reagents", source.origin());
  source.note_hidden(found.remarks);

  notes left_out;
  bool lists_smiles = false;
  for (const auto& listed : choice.columns) {
    const auto& heading = source.headings()[source.require(listed)];
    const bool is_structure = std::ranges::count(found.smiles_columns, heading) > 0;
    lists_smiles = lists_smiles || is_structure;
    if (!is_structure) found.columns.push_back(heading);
  }
  const bool may_use_numbers =
      !choice.kind || choice.kind == feature_kind::descriptors || choice.is_preference;
  if (choice.columns.empty() && may_use_numbers)
    found.columns = usable_descriptors(source, found, choice, left_out);
  // By heading, so that the order of the columns does not matter.
  std::ranges::sort(found.columns, {},
                    [](const std::string& heading) { return std::pair(fold_heading(heading), heading); });
  found.columns.erase(std::unique(found.columns.begin(), found.columns.end()), found.columns.end());

  const bool has_smiles = std::ranges::any_of(found.smiles_columns, [&](const std::string& heading) {
    return any_cell(source, heading, [](const cell& value) { return !value.blank(); });
  });
  found.kind = lists_smiles ? feature_kind::smiles : choose_kind(found, has_smiles, choice);
  if (found.kind != feature_kind::descriptors && !lists_smiles) found.columns.clear();
  if (choice.kind.value_or(feature_kind::descriptors) == feature_kind::descriptors)
    found.remarks.insert(found.remarks.end(), left_out.begin(), left_out.end());
  if (!choice.kind && has_smiles && found.kind == feature_kind::descriptors)
    found.remarks.push_back(
        fmt::format(R"({}: the structures under {} are not used; features = "smiles" would use them)",
                    source.origin(), list_of(found.smiles_columns)));
  if (!choice.kind && found.kind == feature_kind::one_hot && source.find("structure"))
    found.remarks.push_back(fmt::format(
        R"({}: if "structure" holds SMILES, smiles = "structure" would use them)", source.origin()));
  found.fact_columns = fact_columns(source, found);
  return found;
}

std::vector<reagent> read_reagents(const table& source, const reagent_table& outline) {
  const auto columns_of = [&](const std::vector<std::string>& headings) {
    std::vector<std::size_t> columns;
    columns.reserve(headings.size());
    for (const auto& heading : headings) columns.push_back(source.require(heading));
    return columns;
  };
  const auto name = source.require(outline.name_column);
  const auto available = source.find("available"), aliases = source.find("aliases");
  if (!available) refuse_other_availability(source);
  const auto descriptors = columns_of(outline.columns), structures = columns_of(outline.smiles_columns),
             facts = columns_of(outline.fact_columns);
  const number_reader numbers(source, descriptors);
  std::vector<reagent> reagents;
  fault_list faults;
  for (std::size_t row = 0; row < source.rows(); ++row) {
    faults.attempt([&] {
      reagent entry{.name = std::string(source.text(row, name)), .place = source.place(row)};
      if (entry.name.empty()) refuse("{}: the reagent has no name", entry.place);
      for (const auto column : structures)
        if (const auto part = source.at(row, column).text; !part.empty())
          entry.smiles.append(entry.smiles.empty() ? "" : ".").append(part);
      entry.skipped = outline.skip_bad_smiles && !is_usable_smiles(entry.smiles);
      if (entry.skipped) entry.smiles.clear();
      entry.available = (!available || read_available(source, row, *available)) && !entry.skipped;
      if (aliases) entry.aliases = split_aliases(source.text(row, *aliases));
      for (const auto column : facts) entry.facts.emplace_back(source.at(row, column).text);
      for (const auto column : descriptors)
        entry.descriptors.push_back(read_descriptor(source, numbers, row, column, entry.name));
      reagents.push_back(std::move(entry));
    });
  }
  faults.raise();
  return reagents;
}

reagent_table read_reagent_table(const std::filesystem::path& file, const feature_choice& choice) {
  const auto source = read_table(file, reagent_headings(choice), {.sheet = choice.sheet});
  if (source.rows() > limits::levels)
    refuse("{}: more than the limit of {} levels", source.origin(), limits::levels);
  auto found = reagent_outline(source, choice);
  found.reagents = read_reagents(source, found);
  std::vector<std::string> skipped;
  for (const auto& entry : found.reagents)
    if (entry.skipped) skipped.push_back(entry.name);
  if (!skipped.empty())
    found.remarks.push_back(fmt::format("{}: retired for a bad SMILES: {}", found.origin, list_of(skipped)));
  return found;
}

}  // namespace atl::cli

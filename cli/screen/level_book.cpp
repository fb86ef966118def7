#include "screen/level_book.hpp"

#include <algorithm>
#include <atl/ext/features.hpp>
#include <cmath>
#include <tuple>

#include "table/limits.hpp"
#include "table/messages.hpp"
#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

std::optional<double> value_of(std::string_view name) {
  const auto with_point = parse_number(name, '.'), with_comma = parse_number(name, ',');
  if (!with_point && !with_comma) return std::nullopt;
  return (with_point ? with_point : with_comma)->value;
}

factor factor_of(const std::string& name, const reagent_table& table, std::span<const reagent> reagents,
                 fingerprint_kind fingerprint, const execution& run) {
  if (table.kind == feature_kind::smiles) return fingerprint_factor(name, reagents, fingerprint, run);
  std::vector<std::string> names;
  std::vector<float> values;
  for (const auto& entry : reagents) {
    names.push_back(entry.name);
    values.insert(values.end(), entry.descriptors.begin(), entry.descriptors.end());
  }
  if (table.kind == feature_kind::one_hot) return factor::one_hot(name, std::move(names));
  return factor::descriptors(name, std::move(names), table.columns, std::move(values));
}

std::string describe(const factor& built, std::size_t size, const reagent_table& table, bool numeric,
                     fingerprint_kind fingerprint) {
  const auto levels = count_of(size, "level");
  if (built.kind() == encoding::one_hot) return levels + ", one-hot";
  if (numeric) return levels + ", numeric";
  if (built.kind() == encoding::descriptors)
    return fmt::format("{}, descriptors ({})", levels, list_of(built.columns(), 4));
  return fmt::format("{}, {} fingerprints from smiles{}", levels,
                     fingerprint == fingerprint_kind::morgan ? "morgan" : "atom-pair",
                     table.columns.empty() ? "" : ", with " + list_of(table.columns, 4));
}

/// A name without the marks that people put between its parts. "(-)" is a sign, not such a mark.
std::string letters_of(std::string_view name) {
  auto letters = fold(name);
  if (const auto sign = letters.find("(-)"); sign != letters.npos) letters[sign + 1] = '~';
  for (const std::string_view dot : {"·", "•", "⋅"})
    for (auto at = letters.find(dot); at != letters.npos; at = letters.find(dot))
      letters.erase(at, dot.size());
  std::string kept;
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const bool parts_digits = i > 0 && is_digit(letters[i - 1]) && is_digit(letters[i + 1]);
    if (parts_digits || std::string_view("-_.,()[]*").find(letters[i]) == std::string_view::npos)
      kept += letters[i];
  }
  return kept;
}

void note_indistinct(const factor& built, std::size_t described, notes& remarks) {
  constexpr std::size_t most_groups = 5, most_names = 6;
  const auto groups = indistinct_levels(built, described);
  std::string listed;
  for (const auto& group : std::span(groups).first(std::min(groups.size(), most_groups))) {
    std::vector<std::string> names;
    names.reserve(group.size());
    for (const level index : group) names.push_back(built.level_name(index));
    listed += (listed.empty() ? "" : "; ") + list_of(names, most_names);
  }
  if (groups.size() > most_groups) listed += "; and " + count_of(groups.size() - most_groups, "more group");
  if (!groups.empty())
    remarks.push_back(
        fmt::format("{}: the model cannot tell these apart by their features: {}", built.name(), listed));
}

}  // namespace

std::string level_smiles::operator[](level index) const {
  const std::size_t first = library ? library->size() : 0;
  return index < first ? library->at(index).smiles : others[index - first];
}

level_book::level_book(std::string name, reagent_table reagents)
    : name_(std::move(name)), table_(std::move(reagents)), listed_(table_.reagents.size()) {
  for (auto& entry : std::exchange(table_.reagents, {})) {
    if (const auto twin = find(entry.name); twin && level_name(*twin) == entry.name)
      refuse("{}: {} {} is already listed at {}", entry.place, name_, in_quotes(entry.name),
             own(*twin).place);
    append(std::move(entry));
  }
  fault_list faults;
  for (level index = 0; index < size(); ++index) {
    const auto& entry = own(index);
    if (!table_.names_are_smiles) {
      by_letters_.emplace(letters_of(entry.name), index);
      if (!entry.smiles.empty()) by_smiles_.emplace(entry.smiles, index);
    }
    for (const auto& alias : entry.aliases) {
      by_letters_.emplace(letters_of(alias), index);
      const auto named = fits(alias);
      const level other =
          named.empty() ? by_alias_.try_emplace(fold(alias), index).first->second : named.front();
      if (other != index)
        faults.add(fmt::format("{}: the alias {} already stands for {}", entry.place, in_quotes(alias),
                               in_quotes(level_name(other))));
    }
  }
  faults.raise();
}

level_book::level_book(std::string name, compound_library library)
    : name_(std::move(name)),
      library_(std::move(library)),
      first_(static_cast<level>(library_->size())),
      table_(library_->outline()),
      listed_(first_) {}

level_book::level_book(std::string name, std::span<const double> offered, feature_kind kind)
    : name_(std::move(name)),
      table_{.kind = kind, .columns = {name_}},
      numeric_(true),
      listed_values_(offered.begin(), offered.end()) {
  for (const double value : offered) set_offered(add(value), true);
  listed_ = size();
}

std::vector<level> level_book::fits(std::string_view name) const {
  const auto key = table_.key(name);
  auto found = library_ ? library_->find(key) : std::vector<level>{};
  if (const auto known = by_key_.find(key); known != by_key_.end())
    found.insert(found.end(), known->second.begin(), known->second.end());
  return found;
}

level level_book::append(reagent entry) {
  if (table_.reagents.size() == limits::levels)
    refuse("{}: more than the limit of {} levels", name_, limits::levels);
  const auto index = static_cast<level>(size());
  by_key_[table_.key(entry.name)].push_back(index);
  if (const auto value = value_of(entry.name)) by_value_.emplace(*value, index);
  table_.reagents.push_back(std::move(entry));
  return index;
}

std::optional<level> level_book::find(std::string_view name) const {
  const auto found = fits(name);
  for (const level index : found)
    if (found.size() == 1 || level_name(index) == name) return index;
  if (!found.empty()) return std::nullopt;
  if (const auto alias = by_alias_.find(fold(name)); alias != by_alias_.end()) return alias->second;
  if (const std::string smiles(name); by_smiles_.count(smiles) == 1) return by_smiles_.find(smiles)->second;
  const auto value = value_of(name);
  return value ? find(*value) : std::nullopt;
}

std::optional<std::string> level_book::near_name(std::string_view name) const {
  const auto found = by_letters_.find(letters_of(name));
  return found == by_letters_.end() ? std::nullopt : std::optional(level_name(found->second));
}

void level_book::use_unit(std::string_view unit, const std::string& place) {
  if (unit_.empty()) std::tie(unit_, unit_place_) = std::pair(std::string(unit), place);
  // Case tells mM from mm, but "ml" from "mL" as well, so it is ignored.
  if (fold(unit) != fold(unit_))
    refuse("{}: the {} is in {}, but in {} at {}; atl converts no units, so write them all alike", place,
           name_, in_quotes(unit), in_quotes(unit_), unit_place_);
}

std::optional<level> level_book::find(double value) const {
  // Excel's CSV files keep about nine digits of a fraction. Whole numbers and names, such as two catalogue
  // numbers, can be closer than that.
  const double slack = numeric_ && value != std::floor(value) ? 1e-8 * std::abs(value) : 0;
  const auto first = by_value_.lower_bound(value - slack), last = by_value_.upper_bound(value + slack);
  if (first == last || (!numeric_ && std::next(first) != last)) return std::nullopt;
  return first->second;
}

void level_book::refuse_name(std::string_view name, std::string_view place) const {
  std::vector<std::string> names;
  for (const level index : fits(name)) names.push_back(level_name(index));
  if (!names.empty())
    refuse("{}: {} {} fits several levels: {}; write it exactly", place, name_, in_quotes(name),
           list_of(names));
  if (name.empty()) refuse("{}: the {} is blank", place, name_);
  constexpr std::size_t most_compared = 100'000;
  for (level index = 0; size() <= most_compared && index < size(); ++index)
    names.push_back(level_name(index));
  const auto hint = names.empty() ? "" : "; the nearest name is " + in_quotes(nearest(name, names));
  refuse("{}: unknown {} {}{}. Correct it, or add it to {}", place, name_, in_quotes(name), hint,
         table_.origin);
}

level level_book::add(double value) {
  if (const auto known = find(value)) return *known;
  return append(
      {.name = format_number(value), .descriptors = {static_cast<float>(value)}, .available = false});
}

level level_book::add_unlisted(std::string_view name, std::string place) {
  if (!fits(name).empty()) refuse_name(name, place);
  const level index = append({.name = std::string(name),
                              .smiles = std::string(table_.names_are_smiles ? name : ""),
                              .available = false,
                              .place = place});
  if (!has_features(index) && size() - listed_ > limits::unlisted_levels)
    refuse("{}: more than the limit of {} levels are missing from {}; add them there", place,
           limits::unlisted_levels, table_.origin);
  return index;
}

level level_book::not_recorded() {
  if (!not_recorded_) {
    std::string name = "(not recorded)";
    while (!fits(name).empty()) name += '*';
    not_recorded_ = append({.name = name, .available = false});
  }
  return *not_recorded_;
}

std::vector<std::string> level_book::names_from(std::size_t count) const {
  std::vector<std::string> names;
  if (count == size()) return names;
  for (const level index : sorted_levels())
    if (index >= count && index != not_recorded_) names.push_back(level_name(index));
  return names;
}

bool level_book::has_features(level index) const {
  if (table_.kind == feature_kind::one_hot) return true;
  if (table_.kind == feature_kind::descriptors) return !own(index).descriptors.empty();
  return index < listed_ || (table_.names_are_smiles && index != not_recorded_);
}

/// The levels after those of a library. Those with features come first; within each part by value or by name.
std::vector<level> level_book::sorted_levels() const {
  std::vector<std::tuple<bool, double, std::string, std::string_view>> keys;
  keys.reserve(table_.reagents.size());
  for (level index = first_; index < size(); ++index) {
    const auto& name = own(index).name;
    keys.emplace_back(!has_features(index), numeric_ ? value_of(name).value_or(0) : 0, table_.key(name),
                      name);
  }
  std::vector<level> order;
  order.reserve(keys.size());
  for (const std::size_t position : detail::order_by(keys))
    order.push_back(first_ + static_cast<level>(position));
  return order;
}

level_book::finished level_book::finish(fingerprint_kind fingerprint, const execution& run) const {
  const auto order = sorted_levels();
  std::vector<reagent> described;
  for (const level index : order)
    if (table_.kind == feature_kind::smiles || has_features(index)) described.push_back(own(index));
  finished done{library_ ? library_->as_factor(name_, described, run)
                         : factor_of(name_, table_, described, fingerprint, run),
                {.smiles = {library_}, .fact_columns = table_.fact_columns},
                {first_, std::vector<level>(order.size())},
                table_.remarks};
  if (!library_ && !numeric_) note_indistinct(done.factor, described.size(), done.remarks);
  for (level position = 0; position < order.size(); ++position) {
    const auto& entry = own(order[position]);
    if (position >= described.size()) done.factor.add_placeholder(entry.name);
    if (!entry.available) done.factor.retire(first_ + position);
    done.renumbered.others[order[position] - first_] = first_ + position;
    done.details.smiles.others.push_back(entry.smiles);
    if (!table_.fact_columns.empty()) done.details.facts.push_back(entry.facts);
    if (numeric_) done.details.values.push_back(value_of(entry.name).value_or(NAN));
  }
  done.details.encoding =
      describe(done.factor, size() - (not_recorded_ ? 1 : 0), table_, numeric_, fingerprint) +
      (library_ ? ", cached" : "");
  return done;
}

finished_factors::finished_factors(std::span<const level_book> books, fingerprint_kind fingerprint,
                                   const execution& run) {
  for (const auto& book : books) {
    auto done = book.finish(fingerprint, run);
    factors.push_back(std::move(done.factor));
    details.push_back(std::move(done.details));
    remarks.insert(remarks.end(), done.remarks.begin(), done.remarks.end());
    renumbered_.push_back(std::move(done.renumbered));
  }
}

reaction finished_factors::renumber(reaction_view row) const {
  reaction renumbered(row.size());
  for (std::size_t f = 0; f < row.size(); ++f) renumbered[f] = renumber(f, row[f]);
  return renumbered;
}

}  // namespace atl::cli

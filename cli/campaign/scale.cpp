#include "campaign/scale.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "screen/named_outcome.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

/// The outcomes without a percent sign that one sheet gives for one plate, or for its reactions run by hand.
struct outcome_group {
  std::optional<std::size_t> plate;
  std::string file_name;
  std::vector<plate_row*> rows;
};

std::vector<outcome_group> group_outcomes(std::span<plate_sheet> sheets) {
  std::vector<outcome_group> groups;
  for (auto& sheet : sheets) {
    std::map<std::optional<std::size_t>, std::vector<plate_row*>> by_plate;
    for (auto& row : sheet.rows)
      if (row.result.state == well_state::done && !row.result.outcome.percent)
        by_plate[row.where ? std::optional(row.where->plate) : std::nullopt].push_back(&row);
    for (auto& [plate, rows] : by_plate) groups.push_back({plate, sheet.file_name, std::move(rows)});
  }
  return groups;
}

std::optional<double> factor_for(const outcome_group& group, const scale_settings& scale) {
  if (group.plate && scale.by_plate.contains(*group.plate)) return scale.by_plate.at(*group.plate);
  if (!group.plate && scale.by_file.contains(group.file_name)) return scale.by_file.at(group.file_name);
  return std::nullopt;
}

double highest_outcome(std::span<const plate_sheet> sheets) {
  double highest = 0;
  for (const auto& sheet : sheets)
    for (const auto& row : sheet.rows) highest = std::max(highest, row.result.outcome.value);
  return highest;
}

[[noreturn]] void query(const outcome_group& group, double highest, const scale_settings& scale) {
  std::string settled;
  for (const auto& [plate, factor] : scale.by_plate) settled += fmt::format("{} = {}, ", plate, factor);
  for (const auto& [file, factor] : scale.by_file)
    settled += fmt::format("{} = {}, ", in_quotes(file), factor);
  const auto key = group.plate ? std::to_string(*group.plate) : in_quotes(group.file_name);
  refuse(
      "{0}: the outcomes of {1} look like fractions (0-1), but others reach {2:g} (0-100). Settle it with "
      "one line at the top of campaign.toml{3}:\n"
      "  scale = {{ {4} = 100 }}  # if they are fractions\n"
      "  scale = {{ {4} = 1 }}    # if they really are that low",
      group.rows.front()->place, group.plate ? "plate " + key : "the reactions run by hand", highest,
      settled.empty() ? "" : ", in place of the present scale", settled + key);
}

/// For outcomes that are declared to be fractions, but pass 2. They may be a mended copy, so a low one is in
/// doubt only if no file gives its well as a fraction.
void refuse_mixture(const outcome_group& group, const std::set<plate_well>& fractions) {
  const auto value = [](const plate_row* row) { return std::abs(row->result.outcome.value); };
  const auto in_doubt = [&](const plate_row* row) {
    return value(row) > 0 && value(row) <= 1 && !(row->where && fractions.contains(*row->where));
  };
  if (std::ranges::none_of(group.rows, in_doubt)) return;
  const auto* const largest = std::ranges::max(group.rows, {}, value);
  refuse(
      "{0}: scale in campaign.toml says that these outcomes are fractions, but {1} is none. Write it as a "
      "fraction or as {1}%; if all are percentages now, change the scale to 1",
      largest->place, format_number(largest->result.outcome.value));
}

}  // namespace

void settle_scales(std::span<plate_sheet> sheets, const scale_settings& scale, const outcome& declared) {
  auto groups = group_outcomes(sheets);
  const auto is_percentages = [&](const outcome_group& group) {
    // Measured fractions stray a little outside 0 to 1. Those that are declared to be fractions may stray
    // far.
    const double stray = factor_for(group, scale) == 100 ? 1 : 0.2;
    return std::ranges::any_of(group.rows, [&](const plate_row* row) {
      return row->result.outcome.value < -stray || row->result.outcome.value > 1 + stray;
    });
  };
  // An early copy of a plate, saved with only a few poor wells typed in, repeats what the later one says.
  std::set<std::pair<plate_well, double>> confirmed;
  std::set<plate_well> fractions;
  for (const auto& group : groups) {
    if (!group.plate) continue;
    const bool percentages = is_percentages(group);
    for (const auto* row : group.rows) {
      if (percentages) {
        confirmed.emplace(*row->where, row->result.outcome.value);
      } else {
        fractions.insert(*row->where);
      }
    }
  }
  for (const auto& group : groups)
    if (factor_for(group, scale) == 100 && is_percentages(group)) refuse_mixture(group, fractions);
  std::erase_if(groups, is_percentages);
  for (auto& group : groups)
    std::erase_if(group.rows, [&](const plate_row* row) {
      return row->where && confirmed.contains({*row->where, row->result.outcome.value});
    });

  for (const auto& group : groups) {
    if (factor_for(group, scale) != 100) continue;
    for (auto* row : group.rows) {
      auto& outcome = row->result.outcome;
      // Through text, so that 0.57 becomes 57 and not 56.99999999999999.
      outcome = {parse_number(fmt::format("{:.15g}", outcome.value * 100))->value, outcome.step * 100};
    }
  }

  // A plate of potent compounds is no plate of fractions.
  if (declared.is_log() || (declared.minimize && !range_named(declared.name))) return;
  constexpr std::size_t enough_to_tell = 3;
  constexpr double clearly_percent = 5;
  const double highest = highest_outcome(sheets);
  const auto is_positive = [](const plate_row* row) { return row->result.outcome.value > 0; };
  for (const auto& group : groups)
    if (!factor_for(group, scale) && highest > clearly_percent && group.rows.size() >= enough_to_tell &&
        std::ranges::any_of(group.rows, is_positive))
      query(group, highest, scale);
}

}  // namespace atl::cli

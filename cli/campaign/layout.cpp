#include "campaign/layout.hpp"

#include <algorithm>
#include <array>
#include <atl/space/level_tables.hpp>
#include <map>

#include "table/text.hpp"

namespace atl::cli {
namespace {

void write_level(csv_writer& out, const campaign_folder& campaign, std::size_t f, level index) {
  if (campaign.details[f].numeric()) {
    out.exact(campaign.details[f].values[index]);
  } else {
    out.text(campaign.space[f].level_name(index));
  }
}

std::vector<reaction> in_pipetting_order(reaction_span picks) {
  std::vector<std::size_t> distinct(picks.width());
  for (std::size_t f = 0; f < picks.width(); ++f)
    distinct[f] = detail::distinct_levels(picks, f).levels.size();
  const auto factors = detail::order_by(distinct);
  std::vector<reaction> ordered;
  for (const auto pick : picks) ordered.emplace_back(pick.begin(), pick.end());
  std::ranges::sort(ordered, [&](const reaction& a, const reaction& b) {
    const auto differs = std::ranges::find_if(factors, [&](std::size_t f) { return a[f] != b[f]; });
    return differs != factors.end() && a[*differs] < b[*differs];
  });
  return ordered;
}

/// "A1-A6 B2": neighbours in a row make one range.
std::string ranges_of(const std::vector<well>& wells) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < wells.size(); first = ++last) {
    while (last + 1 < wells.size() && wells[last + 1] == well{wells[last].row, wells[last].column + 1})
      ++last;
    text += (first == 0 ? "" : " ") + wells[first].name() + (last == first ? "" : "-" + wells[last].name());
  }
  return text;
}

std::string fact_of(const factor_details& details, level index, const std::string& heading) {
  const auto& columns = details.fact_columns;
  const auto column = static_cast<std::size_t>(
      std::ranges::find(columns, fold_heading(heading), fold_heading) - columns.begin());
  return index < details.facts.size() && column < details.facts[index].size() ? details.facts[index][column]
                                                                              : "";
}

/// A ban of one factor's levels only keeps them out of the picks, which is how a blank control is set up.
void check_can_run(const campaign_folder& campaign, const control& given) {
  const auto& where = campaign.space;
  for (std::size_t f = 0; f < where.width(); ++f)
    if (!campaign.details[f].numeric() && !where[f].offered(given.levels[f]))
      refuse("the control in well {} needs the {} {}, which is not available; change it in campaign.toml",
             given.at.name(), where[f].name(), in_quotes(where[f].level_name(given.levels[f])));
  for (const auto& rule : where.exclusions())
    if (rule.conditions.size() > 1 && rule.bans(given.levels))
      refuse("the control in well {} is a combination that campaign.toml excludes; change one of them",
             given.at.name());
}

}  // namespace

plate_shape shape_for(const campaign_folder& campaign, std::size_t wells) {
  const auto shape = campaign.config.shape.value_or(plate_shape::holding(wells));
  if (wells > shape.wells())
    refuse("--batch {} does not fit on the plate, which has wells = {}", wells, shape.wells());
  if (wells <= campaign.controls.size())
    refuse("--batch {} leaves no well beside the {}", wells, count_of(campaign.controls.size(), "control"));
  for (const auto& each : campaign.controls) {
    check_can_run(campaign, each);
    if (!shape.has(each.at))
      refuse(
          "the control in well {} is outside the {}-well plate (A1 to {}); move it, or set a larger plate in "
          "campaign.toml with wells = ... under [plate]",
          each.at.name(), shape.wells(), well{shape.rows - 1, shape.columns - 1}.name());
  }
  return shape;
}

std::vector<planned_well> lay_out(std::span<const control> controls, std::span<const grid_place> places,
                                  reaction_span picks) {
  std::vector<planned_well> plate;
  for (const auto& each : controls) plate.push_back({each.at, each.levels});
  for (std::size_t i = 0; i < picks.size(); ++i)
    if (const well at{places[i].row, places[i].column};
        !std::ranges::binary_search(controls, at, {}, &control::at))
      plate.push_back({at, {picks[i].begin(), picks[i].end()}});
  std::ranges::sort(plate, {}, &planned_well::at);
  return plate;
}

std::vector<planned_well> lay_out(std::span<const control> controls, plate_shape shape, reaction_span picks) {
  std::vector<planned_well> plate;
  plate.reserve(controls.size() + picks.size());
  for (const auto& each : controls) plate.push_back({each.at, each.levels});
  std::size_t next = 0;
  const auto next_well = [&] { return well{next / shape.columns, next % shape.columns}; };
  for (auto& levels : in_pipetting_order(picks)) {
    while (std::ranges::binary_search(controls, next_well(), {}, &control::at)) ++next;
    plate.push_back({next_well(), std::move(levels)});
    ++next;
  }
  std::ranges::sort(plate, {}, &planned_well::at);
  return plate;
}

void write_headings(csv_writer& out, const campaign_folder& campaign) {
  for (const auto& each : campaign.space.factors()) out.text(each.name());
}

void write_levels(csv_writer& out, const campaign_folder& campaign, reaction_view levels) {
  for (std::size_t f = 0; f < levels.size(); ++f) write_level(out, campaign, f, levels[f]);
}

std::string stock_list(const campaign_folder& campaign, const std::vector<planned_well>& plate) {
  csv_writer out;
  std::vector<std::string> headings;
  for (const auto& each : campaign.details)
    for (const auto& heading : each.fact_columns)
      if (std::ranges::count(headings, fold_heading(heading), fold_heading) == 0) headings.push_back(heading);
  const std::array<std::string, 4> own{"factor", "name", "count", "wells"};
  for (const auto& heading : own) out.text(heading);
  for (const auto& heading : headings)
    out.text(std::ranges::count(own, fold_heading(heading)) > 0 ? heading + " (table)" : heading);
  out.end_row();
  for (std::size_t f = 0; f < campaign.space.width(); ++f) {
    std::map<level, std::vector<well>> wells;
    for (const auto& each : plate) wells[each.levels[f]].push_back(each.at);
    for (const auto& [index, used_in] : wells) {
      out.text(campaign.space[f].name());
      write_level(out, campaign, f, index);
      out.count(used_in.size()).text(ranges_of(used_in));
      for (const auto& heading : headings) out.text(fact_of(campaign.details[f], index, heading));
      out.end_row();
    }
  }
  return out.take_file();
}

}  // namespace atl::cli

#include <fmt/ranges.h>

#include <map>

#include "report/findings.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

using plate_wells = std::vector<const experiment*>;

constexpr double well_pitch = 36, plate_margin = 22;

plate_shape shape_of(const plate_wells& wells, const settings& config) {
  const auto fits = [&](plate_shape shape) {
    return std::ranges::all_of(wells, [&](const experiment* each) { return shape.has(each->where->at); });
  };
  for (const auto& shape : {config.shape, plate_shape::standard(wells.size())})
    if (shape && fits(*shape)) return *shape;
  auto shape = plate_shape::holding(1);
  while (!fits(shape)) shape = plate_shape::holding(shape.wells() + 1);
  return shape;
}

double well_centre(std::size_t index) {
  return plate_margin + well_pitch * (static_cast<double>(index) + 0.5);
}

std::string_view state_name(well_state state) {
  return std::array{"pending", "well", "lost", "skipped"}[static_cast<std::size_t>(state)];
}

std::string_view state_sign(well_state state) {
  return state == well_state::lost ? "×" : state == well_state::skipped ? "–" : "";
}

/// The power of 1000 in which very large or small outcomes fit a well.
double well_unit(extent range) {
  const double largest = range.length() > 0 && !range.log ? std::max(-range.low, range.high) : 1;
  return largest >= 0.2 && largest < 1e4 ? 1 : std::pow(1000, std::floor(std::log10(largest) / 3));
}

markup well_mark(const findings& found, const experiment& each, bool with_number) {
  const bool done = each.state == well_state::done, is_control = found.is_control(each);
  const double x = well_centre(each.where->at.column), y = well_centre(each.where->at.row);
  const bool ringed = !found.binary && found.counts_as_hit(each);
  const bool set_aside = found.is_set_aside(each);
  const auto look = set_aside
                        ? html(R"(class="lost")")
                        : html(R"(class="{}{}"{})", state_name(each.state), ringed ? " hit" : "",
                               done ? html(R"( fill="{}")", shade(found.merit(each.outcome))) : markup{});
  const auto tooltip = tooltip_of(fmt::format("{}{}: {}{}{}{}", each.where->at.name(),
                                              is_control ? " (control)" : "", bound_sign(each.side),
                                              done ? found.measured(each.outcome) : state_name(each.state),
                                              set_aside ? ", set aside" : "", found.lines(each.levels)));
  auto mark = is_control ? html(R"(<rect x="{}" y="{}" width="31" height="31" {}>{}</rect>)", x - 15.5,
                                y - 15.5, look, tooltip)
                         : html(R"(<circle cx="{}" cy="{}" r="15.5" {}>{}</circle>)", x, y, look, tooltip);
  // In grey, only this gap sets the ring off from a dark well.
  if (ringed)
    mark += html(R"(<circle cx="{}" cy="{}" r="13.5" fill="none" stroke="#fff" stroke-width="1.5"/>)", x, y);
  if (const auto sign = set_aside ? "?" : state_sign(each.state); !sign.empty())
    return mark += html(R"(<text style="font-size:26px" x="{}" y="{}">{}</text>)", x, y, sign);
  if (!done || !with_number) return mark;
  const double unit = well_unit(found.range);
  auto number = std::string(bound_sign(each.side)) +
                (found.range.log ? significant(each.outcome, 2)
                                 : rounded(each.outcome / unit, found.range.length() / unit, 2));
  if (found.binary) number = found.measured(each.outcome);
  if (number.size() <= 5)
    mark += html(R"(<text class="{}"{} x="{}" y="{}">{}</text>)",
                 found.merit(each.outcome) > 0.58 ? "light" : "dark",
                 number.size() == 5 ? html(R"( style="font-size:10px")") : markup{}, x, y, number);
  return mark;
}

markup plate_caption(const findings& found, std::size_t number, const plate_wells& wells, bool large) {
  const tally& counts = found.summary.plates.at(number);
  std::vector<std::string> facts;
  if (counts.best && !found.binary) facts.push_back("best " + found.measured(*counts.best));
  const auto set_aside = static_cast<std::size_t>(
      std::ranges::count_if(wells, [&](const auto* each) { return found.is_set_aside(*each); }));
  if (found.hit && counts.results > set_aside) {
    const auto hits =
        std::ranges::count_if(wells, [&](const auto* each) { return found.counts_as_hit(*each); });
    facts.push_back(count_of(static_cast<std::size_t>(hits), "hit"));
  }
  if (set_aside > 0) facts.push_back(fmt::format("{} set aside", set_aside));
  if (counts.pending > 0) facts.push_back(fmt::format("{} pending", counts.pending));
  if (counts.lost > 0 && large) facts.push_back(fmt::format("{} lost", counts.lost));
  return html("<figcaption>Plate {}{}<small>{}</small></figcaption>", number,
              large ? html(" ") : html("<br>"), fmt::format("{}", fmt::join(facts, ", ")));
}

markup plate_figure(const findings& found, std::size_t number, const plate_wells& wells, bool large) {
  constexpr std::size_t most_labelled = 48, most_numbered = 24;
  const auto [rows, columns] = shape_of(wells, found.folder.config);
  const point size{well_centre(columns) - well_pitch / 2 + 2, well_centre(rows) - well_pitch / 2 + 2};
  auto marks = html(R"(<rect x="{0}" y="{0}" width="{1}" height="{2}" rx="8" fill="#f2f4f7"/>)",
                    plate_margin - 2, size.x - plate_margin + 2, size.y - plate_margin + 2);
  if (large && columns <= most_labelled) {
    const auto label = [&, enlarged = columns > most_numbered](double x, double y, const std::string& name) {
      marks += html(R"(<text x="{}" y="{}"{}>{}</text>)", x, y,
                    enlarged ? html(R"( style="font-size:15px")") : markup{}, name);
    };
    for (std::size_t column = 0; column < columns; ++column)
      label(well_centre(column), 10, std::to_string(column + 1));
    for (std::size_t row = 0; row < rows; ++row) {
      const auto name = well{row, 0}.name();
      label(10, well_centre(row), name.substr(0, name.find_first_of("01")));
    }
  }
  for (const auto* each : wells) marks += well_mark(found, *each, large && columns <= most_numbered);
  return html(
      "<figure style=\"width:{}px\">{}{}</figure>\n", large ? size.x : std::clamp(size.x / 3.3, 140.0, 304.0),
      plate_caption(found, number, wells, large), drawing(size, fmt::format("Plate {}", number), marks));
}

/// The factors that have one level in each group of wells, and that are not yet `shown`, which they then are.
template <class GroupOf>
std::vector<std::size_t> take_constant(const plate_wells& wells, std::vector<bool>& shown, GroupOf group_of) {
  std::vector<std::size_t> factors;
  for (std::size_t f = 0; f < shown.size(); ++f) {
    std::map<std::size_t, level> levels;
    const auto agrees = [&](const experiment* each) {
      return levels.try_emplace(group_of(each->where->at), each->levels[f]).first->second == each->levels[f];
    };
    if (shown[f] || !std::ranges::all_of(wells, agrees) || levels.size() == wells.size()) continue;
    shown[f] = true;
    factors.push_back(f);
  }
  return factors;
}

/// A pending plate as a table of names, to print and take to the bench. What a whole plate, row or column
/// shares stands once.
markup bench_sheet(const findings& found, std::size_t number, const plate_wells& wells) {
  const auto& where = found.folder.space;
  std::vector<bool> shown(where.width());
  const auto of_plate = take_constant(wells, shown, [](well) { return std::size_t{0}; });
  const auto of_row = take_constant(wells, shown, [](well at) { return at.row; });
  const auto of_column = take_constant(wells, shown, [](well at) { return at.column; });
  std::vector<std::size_t> of_well;
  for (std::size_t f = 0; f < shown.size(); ++f)
    if (!shown[f]) of_well.push_back(f);

  constexpr std::size_t longest_name = 40;
  const auto names = [&](const experiment* each, const std::vector<std::size_t>& factors) {
    markup lines;
    for (const auto f : factors)
      if (each) lines += html("<div>{}</div>", user_text(where[f].level_name(each->levels[f]), longest_name));
    return lines;
  };
  std::map<std::size_t, const experiment*> rows, columns;
  std::map<well, const experiment*> at;
  for (const auto* each : wells)
    at[each->where->at] = rows[each->where->at.row] = columns[each->where->at.column] = each;

  auto body = html("<tr><th></th>");
  for (const auto& [column, each] : columns)
    body += html("<th>{}{}</th>", column + 1, names(each, of_column));
  body += html("</tr>\n");
  for (const auto& [row, first] : rows) {
    const auto name = well{row, 0}.name();
    body += html("<tr><th>{}{}</th>", name.substr(0, name.size() - 1), names(first, of_row));
    for (const auto& column : columns) {
      const auto* const each = at[{row, column.first}];
      body += each ? html("<td>{}{}</td>", names(each, of_well),
                          found.is_control(*each) ? html("<i>control</i>") : markup{})
                   : html(R"(<td class="unused">–</td>)");
    }
    body += html("</tr>\n");
  }

  markup key;
  for (const auto f : of_plate)
    key += html(" {}: <b>{}</b>.", user_text(where[f].name()),
                user_text(where[f].level_name(wells.front()->levels[f])));
  for (const auto& [label, factors] : {std::pair{"Rows", of_row}, {"Columns", of_column}, {"Wells", of_well}})
    for (const auto f : factors)
      key += html("{}{}{}", f == factors.front() ? html(" {}: ", label) : markup{},
                  user_text(where[f].name()), f == factors.back() ? "." : ", ");
  // In pixels of a printed page. A name may need two lines, and the type shrinks until the plate fits.
  constexpr double page_width = 960, page_height = 1200, letters_per_cell = 6.5, line_height = 1.2,
                   largest_type = 13;
  const auto lines = static_cast<double>(
      (rows.size() + 1) * (2 * std::max({of_well.size(), of_row.size(), of_column.size()}) + 1));
  const double type =
      std::min({largest_type, page_width / letters_per_cell / static_cast<double>(columns.size() + 1),
                page_height / line_height / lines});
  return html(
      R"(<div class="bench"><h3>Plate {}, to run</h3><p class="note">{}</p><table style="font-size:{:.1f}px">{}</table></div>)",
      number, key, type, body);
}

markup plate_key(const findings& found) {
  auto key = found.shades();
  const auto add = [&](std::string_view look, std::string_view sign, const markup& name) {
    key += mark_key(html(R"(<circle cx="9" cy="9" r="7" fill="none" class="{}"/><text x="9" y="9">{}</text>)",
                         look, sign),
                    name);
  };
  if (const double unit = well_unit(found.range); unit != 1)
    key += html("<span>numbers in wells × {:g}</span>", unit);
  const tally& total = found.summary.total;
  if (found.hit && !found.binary && total.results > 0) add("hit", "", html("hit: {}", found.hit_rule()));
  for (const auto& [state, count] : {std::pair{well_state::pending, total.pending},
                                     {well_state::lost, total.lost},
                                     {well_state::skipped, total.skipped}})
    if (count > 0) add(state_name(state), state_sign(state), html("{}", state_name(state)));
  if (!found.summary.doubted.entries.empty()) add("lost", "?", html("set aside"));
  if (!found.folder.controls.empty())
    key += mark_key(html(R"(<rect x="2" y="2" width="14" height="14" fill="none" stroke="#535e6d"/>)"),
                    html("control"));
  return html(R"(<div class="key">{}</div>)", key);
}

}  // namespace

markup plate_maps(const findings& found) {
  std::map<std::size_t, plate_wells, std::greater<>> plates;
  for (const auto& each : found.folder.experiments)
    if (each.where) plates[each.where->plate].push_back(&each);
  if (plates.empty()) return {};
  // About two rows of the page are drawn at full size, and always the latest plate that has results.
  constexpr std::size_t large_columns = 48, most_large = 6;
  markup large, small, sheets;
  std::size_t columns = 0, count = 0;
  bool has_results = false;
  for (const auto& [number, wells] : plates) {
    columns += shape_of(wells, found.folder.config).columns;
    const bool is_latest = found.summary.plates.at(number).results > 0 && !std::exchange(has_results, true);
    const bool is_large = count == 0 || is_latest || (count < most_large && columns <= large_columns);
    ++count;
    (is_large ? large : small) += plate_figure(found, number, wells, is_large);
    constexpr std::size_t most_legible = 384;  // Wells on one page.
    if (found.summary.plates.at(number).pending > 0 && wells.size() <= most_legible)
      sheets += bench_sheet(found, number, wells);
  }
  return html(R"(<p class="note">Newest first.{} Point at a well to see its reaction.</p>{})"
              R"(<div class="row">{}</div><div class="row">{}</div>{})",
              found.range.length() > 0 ? " Darker is better." : "", plate_key(found), large, small, sheets);
}

}  // namespace atl::cli

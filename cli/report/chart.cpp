#include "report/chart.hpp"

#include <array>

namespace atl::cli {
namespace {

constexpr double top_margin = 8, right_margin = 20, character_width = 7;

markup series_look(std::size_t index) {
  constexpr std::array<std::string_view, 5> dashes{"2 3", "none", "8 3", "8 3 2 3", "4 4"};
  return html(R"(fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{}")", series_colour(index),
              dashes[index % dashes.size()]);
}

markup series_marker(point at, std::size_t index) {
  constexpr std::array<std::string_view, 4> outlines{"m-3-3h6v6h-6z",
                                                     "m-3.5 0a3.5 3.5 0 107 0a3.5 3.5 0 10-7 0",
                                                     "m0-4.5l4.5 8h-9z", "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z"};
  return html(R"(<path d="M{:.1f} {:.1f}{}" fill="{}"/>)", at.x, at.y, outlines[index % outlines.size()],
              series_colour(index));
}

axis decade_axis(markup title, extent range) {
  constexpr double margin = 0.04, most_ticks = 7;
  axis made{std::move(title), {range.at(-margin), range.at(1 + margin), true}};
  const auto first = std::lround(std::ceil(std::log10(made.range.low))),
             last = std::lround(std::floor(std::log10(made.range.high)));
  const auto step = std::lround(std::ceil(static_cast<double>(last - first + 1) / most_ticks));
  for (auto power = first; power <= last; power += step)
    made.ticks.emplace_back(std::pow(10.0, power), fmt::format("{:g}", std::pow(10.0, power)));
  return made;
}

}  // namespace

axis number_axis(markup title, extent range, double least_step) {
  if (range.log && range.high >= 10 * range.low) return decade_axis(std::move(title), range);
  if (range.low > range.high) range = {0, 1};
  if (const double size = std::abs(range.high); range.length() <= 1e-9 * size)
    range = size > 0 ? extent{range.low - size / 10, range.high + size / 10} : extent{0, 1};
  const double margin = range.length() / 25;
  axis made{std::move(title), {range.low - margin, range.high + margin}};
  const double rough = std::max(range.length() / 6, least_step);
  const double power = std::pow(10.0, std::floor(std::log10(rough)));
  const double step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
  for (auto i = std::llround(std::ceil(made.range.low / step));
       static_cast<double>(i) * step <= made.range.high; ++i)
    made.ticks.emplace_back(static_cast<double>(i) * step,
                            fmt::format("{:.11g}", static_cast<double>(i) * step));
  return made;
}

axis name_axis(markup title, std::span<const std::string> names) {
  // With fewer places, a bar would fill the chart.
  axis made{std::move(title), {-0.6, std::max(static_cast<double>(names.size()), 3.0) - 0.4}};
  std::size_t longest = 1;
  for (const auto& name : names) longest = std::max(longest, name.size());
  constexpr std::size_t room = 52;
  const std::size_t stride = (names.size() * (longest + 1) + room - 1) / room;
  // The last name always shows.
  for (std::size_t i = 0; i < names.size(); ++i)
    if ((names.size() - 1 - i) % stride == 0) made.ticks.emplace_back(i, names[i]);
  return made;
}

chart::chart(axis across, axis up, point size)
    : across_(std::move(across)),
      up_(std::move(up)),
      size_(size),
      bottom_(size.y - (across_.ticks.empty() ? 2 : 22)) {
  for (const auto& tick : up_.ticks)
    left_ = std::max(left_, 12 + character_width * static_cast<double>(tick.second.size()));
  const double right = size_.x - right_margin;
  for (const auto& [value, name] : up_.ticks)
    marks_ +=
        html(R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text class="end" x="{3}" y="{1:.1f}">{4}</text>)",
             left_, pixel({across_.range.low, value}).y, right, left_ - 6, name);
  double taken = 0;
  for (const auto& [value, name] : across_.ticks) {
    const double x = pixel({value, up_.range.low}).x,
                 half = character_width * static_cast<double>(name.size()) / 2;
    if (x - half < taken || x + half > size_.x) continue;
    taken = x + half + 2;
    marks_ += html(R"(<path stroke="#9aa3b0" d="M{0:.1f} {1}v4"/><text x="{0:.1f}" y="{2}">{3}</text>)", x,
                   bottom_, bottom_ + 13, name);
  }
  marks_ +=
      html(R"(<path fill="none" stroke="#9aa3b0" d="M{} {}V{}H{}"/>)", left_, top_margin, bottom_, right);
}

point chart::pixel(point at) const {
  return {std::lerp(left_, size_.x - right_margin, std::clamp(across_.range.share(at.x), 0.0, 1.0)),
          std::lerp(bottom_, top_margin, std::clamp(up_.range.share(at.y), 0.0, 1.0))};
}

void chart::dot(point at, double radius, const markup& look, std::string_view tooltip) {
  const auto [x, y] = pixel(at);
  marks_ += html(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" {}>{}</circle>)", x, y, radius, look,
                 tooltip_of(tooltip));
}

void chart::box(point corner, point opposite, const markup& look, std::string_view tooltip) {
  const point a = pixel(corner), b = pixel(opposite);
  marks_ += html(R"(<path d="M{0:.1f} {1:.1f}H{2:.1f}V{3:.1f}H{0:.1f}z" {4}>{5}</path>)", a.x, a.y, b.x, b.y,
                 look, tooltip_of(tooltip));
}

void chart::line(std::span<const point> points, const markup& look) {
  markup corners;
  for (const point at : points) corners += html("{:.1f},{:.1f} ", pixel(at).x, pixel(at).y);
  marks_ += html(R"(<polyline points="{}" {}/>)", corners, look);
}

void chart::guide(double height) {
  line({across_.range.low, height}, {across_.range.high, height}, html(R"(class="guide")"));
}

void chart::series(std::span<const point> points, std::size_t index) {
  line(points, series_look(index));
  const std::size_t stride = 1 + points.size() / 20;
  for (std::size_t i = 0; i < points.size(); ++i)
    if ((points.size() - 1 - i) % stride == 0) marks_ += series_marker(pixel(points[i]), index);
}

markup chart::figure(const markup& notes) const {
  return html(R"(<figure><figcaption>{}</figcaption>{}<div class="across">{}</div>{}</figure>)"
              "\n",
              up_.title, drawing(size_, "Chart", marks_), across_.title, notes);
}

markup drawing(point size, std::string_view description, const markup& content) {
  return html(R"(<svg width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" aria-label="{2}">{3}</svg>)",
              size.x, size.y, description, content);
}

markup tooltip_of(std::string_view text) { return text.empty() ? markup{} : html("<title>{}</title>", text); }

std::string_view series_colour(std::size_t index) {
  // After the grey, the palette of Okabe and Ito.
  constexpr std::array<std::string_view, 7> colours{"#535e6d", "#0072b2", "#d55e00", "#009e73",
                                                    "#cc79a7", "#e69f00", "#56b4e9"};
  return colours[index % colours.size()];
}

markup series_key(std::size_t index, const markup& name) {
  const auto sample = html(R"(<path d="M0 7H36" {}/>{})", series_look(index), series_marker({18, 7}, index));
  return html("<span>{} {}</span>", drawing({36, 14}, "Line", sample), name);
}

markup mark_key(const markup& mark, const markup& name) {
  return html("<span>{} {}</span>", drawing({18, 18}, "Symbol", mark), name);
}

std::string shade(double share) {
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{253, 248, 205}, {176, 222, 176}, {84, 180, 188}, {40, 108, 168}, {26, 40, 104}}};
  const double position = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  std::string colour = "#";
  for (std::size_t c = 0; c < 3; ++c)
    colour += fmt::format("{:02x}", std::lround(std::lerp(stops[below][c], stops[below + 1][c],
                                                          position - static_cast<double>(below))));
  return colour;
}

markup shade_key(const markup& title, std::string_view pale, std::string_view dark) {
  markup steps;
  for (int i = 0; i < 20; ++i)
    steps += html(R"(<rect x="{}" width="7" height="12" fill="{}"/>)", 6 * i, shade(i / 19.0));
  return html("<span>{}: {} {} {}</span>", title, pale, drawing({120, 12}, "From pale to dark", steps), dark);
}

markup interval_plot(extent range, double mean, extent interval, std::optional<double> marked) {
  const auto x = [&](double value) { return 5 + 190 * std::clamp(range.share(value), 0.0, 1.0); };
  auto marks = html(R"(<path class="grid" d="M5 9H195"/><path d="M{:.1f} 9H{:.1f}" stroke="#9cc3e4" )"
                    R"(stroke-width="6"/><circle cx="{:.1f}" cy="9" r="4" fill="#1b5c9e"/>)",
                    x(interval.low), x(interval.high), x(mean));
  if (marked) marks += html(R"(<path d="M{:.1f} 0v18" stroke="#1c2430" stroke-width="1.5"/>)", x(*marked));
  return drawing({200, 18}, "Estimate and interval", marks);
}

}  // namespace atl::cli

#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/html.hpp"

namespace atl::cli {

/// The least and greatest of the values that it was given.
struct extent {
  double low = HUGE_VAL, high = -HUGE_VAL;
  bool log = false;  ///< Whether equal ratios get equal room. Values up to 0 then have no place in it.

  void include(double value) {
    if (!log || value > 0) *this = {std::min(low, value), std::max(high, value), log};
  }
  [[nodiscard]] double length() const { return std::max(high - low, 0.0); }
  /// 0 for `low` and 1 for `high`; a half if they are equal.
  [[nodiscard]] double share(double value) const {
    if (!(low < high)) return 0.5;
    return log ? std::log(std::max(value, 1e-300) / low) / std::log(high / low)
               : (value - low) / (high - low);
  }
  /// The reverse of `share`.
  [[nodiscard]] double at(double part) const {
    return log ? low * std::pow(high / low, part) : std::lerp(low, high, part);
  }
};

struct axis {
  markup title;
  extent range;
  std::vector<std::pair<double, std::string>> ticks;
};

/// An axis a little longer than `range`, with ticks at round multiples of at least `least_step`; or, if
/// the range is logarithmic and spans a decade, at powers of ten.
axis number_axis(markup title, extent range, double least_step = 0);
/// An axis with one of `names` at each of 0, 1, 2...; or at some of them, if they are many.
axis name_axis(markup title, std::span<const std::string> names);

struct point {
  double x = 0, y = 0;
};

/// In pixels: two charts side by side, or one across the page.
inline constexpr point half_page{464, 270}, full_page{960, 270};

/// A plot in inline SVG. Positions are on the axes, sizes are in pixels, and `look` is a mark's attributes.
/// The titles are HTML around it, where a long name can wrap.
class chart {
 public:
  chart(axis across, axis up, point size = half_page);

  [[nodiscard]] point pixel(point at) const;
  void dot(point at, double radius, const markup& look, std::string_view tooltip = "");
  void box(point corner, point opposite, const markup& look, std::string_view tooltip = "");
  void line(std::span<const point> points, const markup& look);
  void line(point from, point to, const markup& look) { line(std::vector{from, to}, look); }
  /// A dashed line at this height.
  void guide(double height);
  /// A line with markers in the style of series `index`.
  void series(std::span<const point> points, std::size_t index);
  /// Adds SVG in pixels.
  void draw(const markup& marks) { marks_ += marks; }

  /// The figure, with `notes` under it.
  [[nodiscard]] markup figure(const markup& notes = {}) const;

 private:
  axis across_, up_;
  point size_;
  double left_ = 8, bottom_;
  markup marks_;
};

/// An `<svg>` element. A screen reader says `description` in its place.
markup drawing(point size, std::string_view description, const markup& content);
/// What a mark shows under the pointer.
markup tooltip_of(std::string_view text);

/// Series differ in colour, dashes and marker, so that they stay apart in grey. Series 0 is a plain baseline.
std::string_view series_colour(std::size_t index);
/// The entry for a series in a key.
markup series_key(std::size_t index, const markup& name);
/// The entry for any mark in a key. `mark` is drawn in a square of 18 pixels.
markup mark_key(const markup& mark, const markup& name);

/// From pale yellow at 0 to dark blue at 1. It darkens steadily, so it reads in grey and to the colour-blind.
std::string shade(double share);
/// The key to `shade`, between the names of its ends.
markup shade_key(const markup& title, std::string_view pale, std::string_view dark);

/// An estimate with its interval, for a cell of a table whose rows share `range`. A tick shows `marked`.
markup interval_plot(extent range, double mean, extent interval, std::optional<double> marked = {});

}  // namespace atl::cli

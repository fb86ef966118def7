#include "report/html.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace atl::cli {
namespace {

constexpr std::string_view style_sheet = R"css(
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { max-width: 1008px; margin: 0 auto; padding: 28px 24px; color: #1c2430; background: #fff;
  font: 15px/1.45 -apple-system, "Segoe UI", Roboto, Helvetica, Arial, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 28px; line-height: 1.2 }
h2 { margin: 36px 0 10px; padding-bottom: 4px; border-bottom: 1px solid #d5dae1; font-size: 20px }
h3 { margin: 20px 0 6px; font-size: 15px }
p, ul { margin: 8px 0 }
ul { padding-left: 20px }
a { color: #1b5c9e; text-decoration: none }
nav { display: flex; flex-wrap: wrap; gap: 0 16px; font-size: 13px }
small, .note, .key, .across { color: #535e6d; font-size: 13px; font-weight: normal }
#conclusion { margin-top: 16px; padding: 14px 20px; border-left: 4px solid #1b5c9e; background: #f2f6fa }
#conclusion h2 { margin: 0; padding: 0; border: 0; color: #1b5c9e; font-size: 15px }
.lead { margin-top: 2px; font-size: 19px; line-height: 1.35 }
.tiles, .row, .key, .cards { display: flex; flex-wrap: wrap }
.tiles { gap: 6px 36px; margin: 12px 0 }
.tiles b { display: block; font-size: 24px; line-height: 1.15 }
.row { gap: 16px 24px; margin-top: 12px }
.pair { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, max(300px, 40%)), 1fr));
  gap: 20px 32px; align-items: start; margin-top: 12px }
.key { gap: 2px 18px; align-items: center; margin: 6px 0 }
.key svg { display: inline; vertical-align: middle }
figure { max-width: 100%; margin: 0 }
figcaption { font-weight: 600; font-size: 14px }
.across { text-align: center }
svg { display: block; max-width: 100%; height: auto }
svg text { fill: #535e6d; font-size: 12px; text-anchor: middle; dominant-baseline: central; pointer-events: none }
svg text.end { text-anchor: end }
svg text.dark { fill: #1c2430 }
svg text.light { fill: #fff }
svg text.label { fill: #1c2430; font-size: 11px; stroke: #fff; stroke-width: 3px; paint-order: stroke }
.grid { stroke: #e4e8ed }
.guide { fill: none; stroke: #535e6d; stroke-dasharray: 4 3 }
.result { fill: #1b5c9e; fill-opacity: .55 }
.whisker { stroke: #1b5c9e; stroke-opacity: .3 }
.well, .picked { stroke: #7b8696; stroke-width: .7 }
.hit { stroke: #d55e00; stroke-width: 3 }
.pending { fill: #fff; stroke: #535e6d; stroke-width: 1; stroke-dasharray: 3 2 }
.lost, .skipped, .candidate { fill: #d5dae1 }
table { width: 100%; border-collapse: collapse; font-size: 14px }
th, td { padding: 4px 12px 4px 0; border-bottom: 1px solid #e4e8ed; text-align: left }
th { color: #535e6d; font-size: 13px }
.number { text-align: right; font-variant-numeric: tabular-nums; overflow-wrap: normal }
td.number, .short { white-space: nowrap }
.plot { width: 20%; min-width: 110px; padding-right: 0 }
.effects { table-layout: fixed; font-size: 13px }
.effects td { padding: 1px 6px 1px 0; border: 0 }
.effects th { padding-right: 6px }
.effects th:first-child { width: 46%; color: inherit; font-size: 14px }
.effects .plot { width: 28% }
.effects th:last-child { width: 10% }
.settings th { width: 25% }
.cards { gap: 8px; margin: 8px 0 }
.cards figure { display: flex; flex-direction: column; width: 185px; padding: 6px; border: 1px solid #d5dae1;
  border-radius: 6px; text-align: center }
.cards svg, .cards figcaption:only-child { margin: auto }
.cards small { display: block }
.bench table { table-layout: fixed; line-height: 1.2 }
.bench th, .bench td { padding: .25em; border: 1px solid #b8c0cb; color: inherit; font-size: inherit; text-align: center }
.bench th, .unused { background: #f2f4f7 }
.bench .short { white-space: normal }
footer { margin-top: 32px }
@media screen { .scroll { overflow-x: auto } .scroll table { min-width: 640px } }
@page { margin: 14mm }
@media print {
  body { max-width: none; padding: 0; zoom: .7 }
  nav { display: none }
  figure, tr, p, .effects, .tiles, #conclusion { break-inside: avoid }
  .bench { break-before: page; break-after: page; break-inside: avoid }
  h2, h3, h2 + p, h3 + p, .key { break-after: avoid }
}
)css";

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (const auto special = std::string_view("&<>\"'").find(c); special != std::string_view::npos) {
      safe += std::array{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"}[special];
    } else {
      safe += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
    }
  }
  return safe;
}

std::string clipped(std::string_view text, std::size_t most) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < text.size(); ++i)
    if ((text[i] & 0xC0) != 0x80) starts.push_back(i);
  if (starts.size() <= most) return std::string(text);
  // Chemical names often differ only at the end, as in G3 and G4.
  return fmt::format("{}…{}", text.substr(0, starts[most - most / 3]),
                     text.substr(starts[starts.size() - most / 3]));
}

markup user_text(std::string_view text, std::size_t most) {
  // <bdi> keeps a right-to-left name from turning the sentence around it.
  constexpr std::size_t longest_unbroken = 14;
  if (text.size() <= longest_unbroken) return html(R"(<bdi class="short">{}</bdi>)", text);
  const auto shown = clipped(text, most);
  return shown == text ? html("<bdi>{}</bdi>", text) : html(R"(<bdi title="{}">{}</bdi>)", text, shown);
}

std::string rounded(double value, double spread, int digits) {
  if (!(spread > 0)) return fmt::format("{:.{}g}", value, digits);
  // Halving the spread treats 0 to 100 like 0 to 99.
  const int last = static_cast<int>(std::floor(std::log10(spread / 2))) + 1 - digits;
  const double step = std::pow(10.0, last), near = std::round(value / step) * step + 0.0;
  return last < -6 || last > 5 ? fmt::format("{:.12g}", near)
                               : fmt::format("{:.{}f}", near, std::max(0, -last));
}

std::string with_commas(std::size_t count) { return fmt::format("{}", fmt::group_digits(count)); }

markup setting(const markup& name, const markup& value) {
  return html("<tr><th>{}</th><td>{}</td></tr>\n", name, value);
}

std::string page(std::string_view title, const markup& subtitle, std::span<const section> sections) {
  markup links, content;
  for (const auto& [id, heading, body] : sections) {
    if (body.empty()) continue;
    if (!content.empty()) links += html(R"(<a href="#{}">{}</a>)", id, heading);
    content += html("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, heading, body);
  }
  return html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title><style>{}</style></head>
<body><header><h1>{}</h1><p>{}</p><nav>{}</nav></header>
<main>{}</main>
<footer class="note">Written by atl {}.</footer></body></html>
)",
              title, markup{std::string(style_sheet)}, user_text(title), subtitle, links, content,
              ATL_VERSION)
      .source;
}

}  // namespace atl::cli

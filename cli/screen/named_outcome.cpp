#include "screen/named_outcome.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

/// Whether the results show that an end of a range is none. `outwards` is 1 for the upper end, and else -1.
bool contradict(std::span<const double> results, double end, double outwards) {
  // In points. Assays read a little past an end, and a slipped decimal point lands far past it.
  constexpr double assay_error = 10, slip = 100;
  constexpr std::size_t beyond_chance = 3;
  std::size_t past = 0, slipped = 0;
  for (const double value : results) {
    past += outwards * (value - end) > assay_error ? 1 : 0;
    slipped += outwards * (value - end) > slip ? 1 : 0;
  }
  return 2 * past > results.size() || past - slipped >= beyond_chance;
}

}  // namespace

std::optional<outcome_range> range_named(std::string_view name) {
  // The last word decides, so that "isolated yield" is a percentage and "yield (mg)" is none.
  std::string last, word;
  bool percentage = name.find('%') != std::string_view::npos;
  for (const char letter : std::string(name) + ' ') {
    if (std::isalpha(static_cast<unsigned char>(letter)) != 0) {
      word += letter;
      continue;
    }
    word = fold(word);
    const bool is_unit = word == "pct" || word.starts_with("percent");
    percentage = percentage || is_unit;
    if (!is_unit && !word.empty()) last = word;
    word.clear();
  }
  if (last == "ee" || last == "de" || last == "excess") return outcome_range{-100, 100};
  if (percentage || last == "yield" || last == "conversion" || last == "purity") return outcome_range{0, 100};
  return std::nullopt;
}

outcome with_named_range(outcome declared, std::span<const double> results) {
  const auto named = range_named(declared.name);
  if (!named || declared.range != outcome_range{} || declared.is_binary() || !declared.classes.empty())
    return declared;
  if (!contradict(results, named->low, -1)) declared.range.low = named->low;
  if (!contradict(results, named->high, 1)) declared.range.high = named->high;
  declared.binary = false;
  declared.log = declared.is_log();
  declared.strict = false;
  return declared;
}

std::string describe(const outcome& measured) {
  if (!measured.classes.empty())
    return fmt::format("{}: one of the classes {}", measured.name, list_of(measured.classes, 12));
  const auto mark = [](bool presumed) { return presumed ? " (presumed from the results)" : ""; };
  auto text = fmt::format("{}: {} is better", measured.name, measured.minimize ? "lower" : "higher");
  const auto [low, high] = measured.range;
  if (measured.is_binary())
    return text + fmt::format("; {} or {}{}", low, high, mark(measured.presumed.binary));
  if (std::isfinite(low))
    text += fmt::format("; from {}{}", format_number(low), std::isinf(high) ? " up" : "");
  if (std::isfinite(high))
    text += fmt::format("{} to {}", std::isinf(low) ? "; up" : "", format_number(high));
  if (measured.range != outcome_range{})
    text +=
        measured.presumed.range || measured.strict ? mark(measured.presumed.range) : " (as its name tells)";
  return measured.is_log() ? text + "; on a log scale" + mark(measured.presumed.log) : text;
}

std::string or_better(const outcome& measured, std::string_view value) {
  return fmt::format("{} or {}", value, measured.minimize ? "less" : "more");
}

}  // namespace atl::cli

#include "table/text.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <memory>
#include <numeric>
#include <set>
#include <vector>

#include "table/messages.hpp"

namespace atl::cli {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::optional<std::string> map_unicode(std::string_view bytes, int options) {
  if (is_ascii(bytes)) return std::string(bytes);
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes),
                                 &mapped, static_cast<utf8proc_option_t>(options));
  if (size < 0) return std::nullopt;
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  return std::string(reinterpret_cast<const char*>(mapped), static_cast<std::size_t>(size));
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    if (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
    if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  }
  return text;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const auto replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// A number that a spreadsheet writes back exactly as it was.
bool is_plain_number(std::string_view text) {
  constexpr std::size_t shown_digits = 11;
  const auto point = text.find('.');
  const auto whole = text.substr(0, point);
  if (text.size() > shown_digits || !is_digits(whole) || (whole.size() > 1 && whole[0] == '0')) return false;
  return point == std::string_view::npos || (is_digits(text.substr(point + 1)) && text.back() != '0');
}

/// Digits with nothing but punctuation and the words of numbers, dates and times: 007, 1E5, 3-4, (5), SEP2.
bool looks_like_value(std::string_view folded) {
  static constexpr std::array<std::string_view, 43> words{
      "",     "e",        "t",   "am",    "pm",        "jan",  "january", "feb", "february",
      "mar",  "march",    "apr", "april", "may",       "jun",  "june",    "jul", "july",
      "aug",  "august",   "sep", "sept",  "september", "oct",  "october", "nov", "november",
      "dec",  "december", "€",   "mär",   "mrz",       "mai",  "okt",     "dez", "janv",
      "févr", "mars",     "avr", "juin",  "juil",      "août", "déc"};
  constexpr std::string_view marks = "0123456789.,:/-+%$()";
  if (std::ranges::none_of(folded, is_digit)) return folded == "true" || folded == "false";
  std::string word;
  std::ranges::copy_if(folded, std::back_inserter(word), [&](char c) { return marks.find(c) == marks.npos; });
  // A letter before its digits is a label or a well (E1), never an exponent.
  if (word.size() == 1 && folded.starts_with(word)) return false;
  return std::ranges::find(words, word) != words.end();
}

bool needs_guard(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  if (text.empty()) return false;
  if (std::string_view("=+-@#\t\r").find(text.front()) != std::string_view::npos) return true;
  return !is_plain_number(text) && looks_like_value(fold(text));
}

}  // namespace

bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

std::optional<std::string> clean_text(std::string_view bytes) {
  const auto text = map_unicode(bytes, UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_IGNORE);
  if (!text) return std::nullopt;
  return std::string(trim(*text));
}

std::string decode(std::string bytes, const std::string& encoding, const std::string& origin) {
  auto* const converter = ::iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    refuse("{}: there is no encoding called {}; iconv -l lists them", origin, in_quotes(encoding));
  constexpr std::size_t most_growth = 4;
  std::string text(most_growth * bytes.size(), '\0');
  char *in = bytes.data(), *out = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  ::iconv(converter, &in, &unread, &out, &room);
  ::iconv_close(converter);
  if (unread > 0)
    refuse("{}: byte {} is not text in the encoding {}", origin, bytes.size() - unread + 1,
           in_quotes(encoding));
  text.resize(text.size() - room);
  return text;
}

std::string utf8_of(char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.begin(),
          bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data())};
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char c : text) {
    if (is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) {
      words.back() += fold({&c, 1});
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool fits_pattern(std::string_view text, std::string_view pattern) {
  const auto whole = fold(text), wanted = fold(pattern);
  const auto first = wanted.find('*'), last = wanted.rfind('*');
  if (first == wanted.npos) return whole == wanted;
  if (!whole.starts_with(wanted.substr(0, first))) return false;
  std::size_t at = first;
  for (auto star = first; star != last; star = wanted.find('*', star + 1)) {
    const auto piece = wanted.substr(star + 1, wanted.find('*', star + 1) - star - 1);
    at = whole.find(piece, at);
    if (at == whole.npos) return false;
    at += piece.size();
  }
  return std::string_view(whole).substr(at).ends_with(wanted.substr(last + 1));
}

bool says_missing(std::string_view text) {
  static const std::set<std::string> words{"",  "n/a", "n.a.", "#n/a",    "nan",        "null",
                                           "-", "--",  "?",    "unknown", "notrecorded"};
  return text == "NA" || text == "na" || words.contains(fold(text));  // "Na" is sodium.
}

bool is_unit(std::string_view text) {
  static const std::set<std::string> units{
      "%",      "°c",    "oc",    "c",        "degc",    "°f",  "k",    "°",     "h",    "hr",  "hrs",
      "hour",   "hours", "min",   "mins",     "minutes", "s",   "sec",  "d",     "days", "m",   "mm",
      "μm",     "um",    "nm",    "mol/l",    "mol%",    "wt%", "vol%", "area%", "eq",   "eq.", "equiv",
      "equiv.", "mol",   "mmol",  "μmol",     "umol",    "g",   "mg",   "l",     "ml",   "μl",  "ul",
      "g/mol",  "g/ml",  "mg/ml", "ml/min",   "bar",     "psi", "atm",  "rpm",   "w",    "v",   "ma",
      "ppm",    "ev",    "å",     "kcal/mol", "kj/mol",  "kg",  "deg",  "€",     "$",    "eur", "usd"};
  return units.contains(fold(text));
}

std::string fold(std::string_view name) {
  constexpr int options =
      UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_LUMP | UTF8PROC_IGNORE;
  auto folded = map_unicode(name, options).value_or(std::string(name));
  std::erase_if(folded, is_space);
  for (char& c : folded)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return folded;
}

std::string fold_heading(std::string_view heading) {
  auto folded = fold(heading);
  std::erase_if(folded, [](char c) { return c == '_' || c == '-'; });
  for (const std::string_view unit : {"?", "(%)", "[%]", "%"})
    if (folded.size() > unit.size() && folded.ends_with(unit)) folded.resize(folded.size() - unit.size());
  return folded;
}

std::string in_quotes(std::string_view text) {
  std::size_t end = std::min<std::size_t>(text.size(), 200);
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;  // Never cut inside a character.
  std::string shown(text.substr(0, end));
  std::ranges::replace_if(
      shown, [](char c) { return static_cast<unsigned char>(c) < ' ' || c == 0x7F; }, ' ');
  return fmt::format("\"{}{}\"", shown, end < text.size() ? "..." : "");
}

std::string list_of(std::span<const std::string> names, std::size_t most) {
  std::string list;
  for (const auto& name : names.first(std::min(most, names.size())))
    list += (list.empty() ? "" : ", ") + in_quotes(name);
  return names.size() > most ? fmt::format("{} and {} more", list, names.size() - most) : list;
}

std::string nearest(std::string_view name, std::span<const std::string> names) {
  constexpr std::size_t compared = 100;  // Bounds the work on overlong names.
  const auto wanted = fold(name).substr(0, compared);
  std::string_view best;
  auto fewest = std::numeric_limits<std::size_t>::max();
  for (const auto& candidate : names) {
    const auto edits = edit_distance(wanted, fold(candidate).substr(0, compared));
    if (edits < fewest) fewest = edits, best = candidate;
  }
  return std::string(best);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool looks_like_date(std::string_view text) {
  return text.find_first_of("-/.:", 1) != std::string_view::npos && looks_like_value(fold(text));
}

std::string guard(std::string_view text) { return (needs_guard(text) ? "'" : "") + std::string(text); }

std::string_view unguard(std::string_view text) {
  return text.starts_with('\'') && needs_guard(text) ? text.substr(1) : text;
}

}  // namespace atl::cli

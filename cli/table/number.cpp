#include "table/number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "table/messages.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool skip_space(std::string_view& text) {
  return skip(text, " ") || skip(text, "\u00A0") || skip(text, "\u202F");
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

std::string take_sign(std::string_view& text) {
  if (skip(text, "-") || skip(text, "\u2212")) return "-";
  skip(text, "+");
  return "";
}

/// The digits before the decimal mark, without the marks between their thousands.
std::string take_whole_part(std::string_view& text, std::string_view group_mark) {
  std::string digits(take_digits(text));
  if (digits.empty() || digits.size() > 3 || digits[0] == '0') return digits;
  for (auto rest = text; skip(rest, group_mark) || skip_space(rest); text = rest) {
    const auto group = take_digits(rest);
    if (group.size() != 3) break;
    digits += group;
  }
  return digits;
}

bool has(std::string_view text, char mark) { return text.find(mark) != std::string_view::npos; }

}  // namespace

bool number::agrees_with(const number& other) const {
  const double noise = 1e-13 * std::max(std::abs(value), std::abs(other.value));
  return std::abs(value - other.value) <= std::max(step, other.step) / 2 + noise;
}

std::optional<number> parse_number(std::string_view text, char decimal_mark) {
  const bool point = decimal_mark == '.';
  const auto sign = take_sign(text);
  const auto whole = take_whole_part(text, point ? "," : ".");
  const auto fraction = skip(text, point ? "." : ",") ? take_digits(text) : std::string_view{};
  if (whole.empty() && fraction.empty()) return std::nullopt;

  int exponent = 0;
  if (skip(text, "e") || skip(text, "E")) {
    auto digits = take_sign(text);
    digits += take_digits(text);
    if (std::from_chars(digits.data(), digits.data() + digits.size(), exponent).ec != std::errc{})
      return std::nullopt;
  }
  number parsed;
  skip_space(text);
  parsed.percent = skip(text, "%");
  if (!text.empty()) return std::nullopt;

  const auto plain = fmt::format("{}0{}.{}0e{}", sign, whole, fraction, exponent);
  if (std::from_chars(plain.data(), plain.data() + plain.size(), parsed.value).ec != std::errc{})
    return std::nullopt;
  parsed.value += 0.0;  // Turns -0 into 0.
  parsed.step = std::pow(10.0, exponent - static_cast<double>(fraction.size()));
  return parsed;
}

marked_number split_marks(std::string_view text) {
  marked_number found;
  if (skip(text, ">") || skip(text, "≥") || skip(text, "⩾")) {
    found.side = 1;
  } else if (skip(text, "<") || skip(text, "≤") || skip(text, "⩽")) {
    found.side = -1;
  }
  if (found.side != 0) {
    skip(text, "=");
    skip_space(text);
  }
  found.digits = text;
  const auto end = text.find_last_of("0123456789") + 1;
  auto rest = text.substr(end);
  skip_space(rest);
  if (end > 0 && !rest.empty() && rest != "%" && is_unit(rest)) {
    found.digits = text.substr(0, end);
    found.unit = rest;
  }
  return found;
}

std::string format_number(double value) { return fmt::format("{}", value + 0.0); }

std::string significant(double value, int digits) {
  const auto text = fmt::format("{:.{}g}", value, digits);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return format_number(value);
}

number_reader::number_reader(const table& source, std::span<const std::size_t> columns_in_use)
    : source_(source) {
  for (const auto column : columns_in_use) {
    auto& own = by_column_[column];
    for (std::size_t row = 0; row < source.rows(); ++row) {
      const auto [whole, kind] = source.at(row, column);
      const auto text = split_marks(whole).digits;
      if (kind != cell_kind::text || !(has(text, '.') || has(text, ','))) continue;
      const bool point = parse_number(text, '.').has_value();
      if (point == parse_number(text, ',').has_value()) continue;
      for (auto* const seen : {&own, &overall_}) {
        auto& use = point ? seen->point : seen->comma;
        use.decimal = true;
        use.grouped = use.grouped || has(text, point ? ',' : '.');
      }
    }
  }
}

bool number_reader::is_number(const cell& value) {
  return (value.kind == cell_kind::text || value.kind == cell_kind::number) &&
         (parse_number(value.text, '.') || parse_number(value.text, ','));
}

std::optional<number> number_reader::find(std::size_t row, std::size_t column) const {
  return find(row, column, source_.text(row, column));
}

std::optional<number> number_reader::find(std::size_t row, std::size_t column,
                                          std::string_view digits) const {
  const auto with_point = parse_number(digits, '.');
  if (source_.at(row, column).kind == cell_kind::number) return with_point;
  const auto with_comma = parse_number(digits, ',');
  if (!with_point) return with_comma;
  if (!with_comma || with_point->value == with_comma->value) return with_point;
  return decimal_mark(row, column) == '.' ? with_point : with_comma;
}

number number_reader::require(std::size_t row, std::size_t column) const {
  if (const auto found = find(row, column)) return *found;
  const auto text = source_.text(row, column);
  if (text.empty()) refuse("{}: the cell is blank, but needs a number", source_.place(row, column));
  refuse("{}: {} is not a number", source_.place(row, column), in_quotes(text));
}

char number_reader::decimal_mark(std::size_t row, std::size_t column) const {
  const auto text = source_.text(row, column);
  const bool point = has(text, '.');
  const auto& seen = by_column_.at(column).any() ? by_column_.at(column) : overall_;
  const auto& same = point ? seen.point : seen.comma;
  const auto& other = point ? seen.comma : seen.point;
  // Only places with a decimal comma save CSV with semicolons.
  const bool customary = point || source_.separator() == ';';
  if (!other.decimal && (same.decimal || customary)) return point ? '.' : ',';
  if (other.grouped && !same.decimal) return point ? ',' : '.';
  refuse(
      "{}: {} is ambiguous, as its {} could mark decimals or thousands; add a last 0 if it marks decimals, "
      "or else remove it",
      source_.place(row, column), in_quotes(text), point ? "point" : "comma");
}

}  // namespace atl::cli

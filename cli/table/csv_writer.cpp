#include "table/csv_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {

csv_writer& csv_writer::text(std::string_view value) {
  const auto guarded = guard(value);
  // Spreadsheets may split at semicolons and tabs too, and what follows one could start a formula.
  if (guarded.find_first_of(",;\t\"\r\n") == std::string::npos) return field(guarded);
  std::string quoted = "\"";
  for (const char c : guarded) quoted.append(c == '"' ? 2 : 1, c);
  return field(quoted + '"');
}

csv_writer& csv_writer::exact(double value) { return field(format_number(value)); }

csv_writer& csv_writer::estimate(double value, int digits) {
  return field(fmt::format("{:.{}g}", value + 0.0, digits));
}

csv_writer& csv_writer::count(std::size_t value) { return field(std::to_string(value)); }

csv_writer& csv_writer::blank() { return field(""); }

csv_writer& csv_writer::end_row() {
  rows_ += '\n';
  row_begun_ = false;
  return *this;
}

std::string csv_writer::take() { return std::exchange(rows_, {}); }

std::string csv_writer::take_file() {
  const bool ascii = std::ranges::all_of(rows_, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
  return ascii ? take() : "\uFEFF" + take();
}

csv_writer& csv_writer::field(std::string_view value) {
  if (std::exchange(row_begun_, true)) rows_ += ',';
  rows_ += value;
  return *this;
}

}  // namespace atl::cli

#include "table/table_parts.hpp"

#include <utility>

#include "table/csv_reader.hpp"
#include "table/limits.hpp"

namespace atl::cli {

table_parts::table_parts(std::filesystem::path file, std::vector<std::string> expected, std::string sheet)
    : file_(std::move(file)), expected_(std::move(expected)), sheet_(std::move(sheet)), in_(file_) {}

std::optional<table> table_parts::next() {
  if (std::exchange(done_, true)) return std::nullopt;
  if (is_workbook(file_) || !sheet_.empty())
    return read_table(file_, expected_, {.sheet = sheet_},
                      R"(name one, as in { file = "...", sheet = "..." })");
  while (unread_.size() < 2 * limits::library_row_bytes && in_.append_to(unread_)) continue;
  done_ = unread_.size() < 2 * limits::library_row_bytes;

  auto cells = header_ ? *header_ : grid(file_.string(), find_separator(unread_, expected_));
  cells.allow_rows(limits::library_rows);
  rows_read_ = read_csv_part(unread_, cells, rows_read_, done_ ? 0 : limits::library_row_bytes);
  table part(std::move(cells), expected_);
  part.check();
  if (!header_) header_ = part.header();
  return part;
}

}  // namespace atl::cli

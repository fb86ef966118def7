#include "table/grid.hpp"

#include <algorithm>

#include "table/messages.hpp"
#include "table/text.hpp"

namespace atl::cli {

grid::grid(std::string origin, char separator) : origin_(std::move(origin)), separator_(separator) {}

grid::stored_cell grid::store(std::string_view bytes, cell_kind kind, std::size_t row_number,
                              std::size_t column) {
  const auto check_size = [&](std::string_view text) {
    if (text.size() > limits::cell_bytes)
      refuse("{}, row {}: a cell is longer than the limit of {} bytes", origin_, row_number,
             limits::cell_bytes);
  };
  if (column >= limits::columns)
    refuse("{}, row {}: more than the limit of {} columns", origin_, row_number, limits::columns);
  if (bytes.empty()) return {.column = static_cast<std::uint16_t>(column)};
  check_size(bytes);
  const auto cleaned = clean_text(bytes);
  // UTF-16 with no byte order mark is valid UTF-8 with zeros in it.
  if (!cleaned || (separator_ != 0 && row_number == 1 && bytes.find('\0') != bytes.npos))
    refuse(
        "{}, row {}: the encoding is not UTF-8; save the file as \"CSV UTF-8\" or as .xlsx. For results and "
        "sources, campaign.toml can name it under [[import]] or [[source]]: encoding = \"UTF-16\" or "
        "\"windows-1252\"",
        origin_, row_number);
  const auto text = unguard(*cleaned);
  check_size(text);  // Composing can lengthen text.
  const stored_cell stored{static_cast<std::uint32_t>(text_.size()), static_cast<std::uint16_t>(text.size()),
                           static_cast<std::uint16_t>(column), kind};
  text_ += text;
  return stored;
}

void grid::add_row(std::size_t row_number, std::span<const stored_cell> cells, std::size_t fields) {
  if (row_number > most_rows_) refuse("{}: more than the limit of {} rows", origin_, most_rows_);
  if (cells.empty()) return;
  if (cells_.size() + cells.size() > limits::cells)
    refuse("{}: more than the limit of {} cells", origin_, limits::cells);
  cells_.insert(cells_.end(), cells.begin(), cells.end());
  rows_.push_back({static_cast<std::uint32_t>(cells_.size()), static_cast<std::uint32_t>(row_number),
                   static_cast<std::uint32_t>(fields)});
}

std::span<const grid::stored_cell> grid::filled(std::size_t row) const {
  const std::size_t begin = row == 0 ? 0 : rows_[row - 1].end;
  return std::span(cells_).subspan(begin, rows_[row].end - begin);
}

cell grid::view(const stored_cell& stored) const {
  return {std::string_view(text_).substr(stored.offset, stored.size), stored.kind};
}

cell grid::at(std::size_t row, std::size_t column) const {
  const auto cells = filled(row);
  const auto found = std::ranges::lower_bound(cells, column, {}, &stored_cell::column);
  return found != cells.end() && found->column == column ? view(*found) : cell{};
}

}  // namespace atl::cli

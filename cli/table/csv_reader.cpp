#include "table/csv_reader.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "table/messages.hpp"

namespace atl::cli {
namespace {

class csv_scanner {
 public:
  csv_scanner(std::string_view bytes, grid& cells, std::size_t rows_before = 0)
      : rest_(bytes), cells_(cells), row_number_(rows_before) {
    constexpr std::string_view byte_order_mark = "\uFEFF";
    if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
  }

  [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }
  [[nodiscard]] std::size_t row_number() const { return row_number_; }
  [[nodiscard]] bool done() const { return rest_.empty(); }

  void read_row() {
    ++row_number_;
    row_.clear();
    std::size_t fields = 0;
    do {
      const auto quoted = quoted_field();
      const auto stored =
          cells_.store(quoted ? *quoted : plain_field(), cell_kind::text, row_number_, fields++);
      if (stored.size != 0) row_.push_back(stored);
    } while (!at_line_end() && skip(cells_.separator()));
    skip('\r');
    skip('\n');
    cells_.add_row(row_number_, row_, fields);
  }

 private:
  [[nodiscard]] bool ends_field(char c) const { return c == cells_.separator() || c == '\n' || c == '\r'; }
  [[nodiscard]] bool at_line_end() const { return done() || rest_[0] == '\n' || rest_[0] == '\r'; }

  bool skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view plain_field() {
    const std::string_view field(rest_.begin(),
                                 std::ranges::find_if(rest_, [this](char c) { return ends_field(c); }));
    rest_.remove_prefix(field.size());
    return field;
  }

  /// Nothing if the field is not in quotes, or only begins with a quoted word: `"dry" THF`.
  std::optional<std::string_view> quoted_field() {
    auto at = rest_.find_first_not_of(' ');
    if (at == rest_.npos || rest_[at] != '"') return std::nullopt;
    unquoted_.clear();
    for (++at;; ++at) {
      const auto quote = rest_.find('"', at);
      if (quote == rest_.npos) refuse_open_quote();
      unquoted_ += rest_.substr(at, quote - at);
      at = quote + 1;
      if (at == rest_.size() || rest_[at] != '"') break;
      unquoted_ += '"';
    }
    at = std::min(rest_.find_first_not_of(' ', at), rest_.size());
    if (at < rest_.size() && !ends_field(rest_[at])) {
      if (unquoted_.find_first_of("\r\n") != unquoted_.npos) refuse_open_quote();
      return std::nullopt;
    }
    rest_.remove_prefix(at);
    return unquoted_;
  }

  [[noreturn]] void refuse_open_quote() const {
    refuse("{}, row {}: a cell opens a quote (\") and never closes it", cells_.origin(), row_number_);
  }

  std::string_view rest_;
  grid& cells_;
  std::size_t row_number_;
  std::vector<grid::stored_cell> row_;
  std::string unquoted_;
};

}  // namespace

void read_csv(std::string_view bytes, grid& cells, std::size_t most_rows) {
  for (csv_scanner scanner(bytes, cells); !scanner.done() && cells.rows() < most_rows;) scanner.read_row();
}

std::size_t read_csv_part(std::string& bytes, grid& cells, std::size_t rows_before, std::size_t reserve) {
  csv_scanner scanner(bytes, cells, rows_before);
  while (scanner.bytes_left() > reserve) scanner.read_row();
  if (reserve > 0 && scanner.done())
    refuse("{}, row {}: longer than the limit of {} bytes", cells.origin(), scanner.row_number(), reserve);
  bytes.erase(0, bytes.size() - scanner.bytes_left());
  return scanner.row_number();
}

}  // namespace atl::cli

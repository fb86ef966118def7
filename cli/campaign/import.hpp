#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/table.hpp"

namespace atl::cli {

/// How the id of a sample spells its plate and well, such as "AB12-P{plate}-{well}*".
class id_pattern {
 public:
  struct location {
    std::string plate, well;  ///< The plate is blank if the pattern has none.
  };

  /// The pattern, if `text` has `{well}` once and `{plate}` at most once. `*` is any text.
  static std::optional<id_pattern> parse(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// Nothing if `id` does not fit. Case and spaces do not count.
  [[nodiscard]] std::optional<location> match(std::string_view id) const;

 private:
  std::string text_;
  std::vector<std::string> pieces_;  ///< Each is "{plate}", "{well}", "*" or one byte to match.
};

/// An [[import]] table: how to read some of the files in plates/.
struct import_setting {
  std::vector<std::string> files;  ///< Patterns for their names.
  table_format format;
  std::string id;  ///< The heading of the column that `pattern` reads.
  std::optional<id_pattern> pattern;
  std::optional<std::size_t> plate;  ///< For rows that name none.
  std::string place;

  [[nodiscard]] bool covers(std::string_view file_name) const;
};

}  // namespace atl::cli

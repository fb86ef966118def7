#pragma once

#include <string>
#include <string_view>

namespace atl::cli {

/// Builds comma-separated text in which a spreadsheet keeps text as text.
class csv_writer {
 public:
  /// Adds a name or other text, behind an apostrophe if need be. The table reader takes that off again.
  csv_writer& text(std::string_view value);
  /// Adds a number that reads back exactly.
  csv_writer& exact(double value);
  /// Adds an estimate, rounded to some significant digits.
  csv_writer& estimate(double value, int digits = 6);
  csv_writer& count(std::size_t value);
  csv_writer& blank();
  csv_writer& end_row();

  /// Hands over the rows written since the last call.
  [[nodiscard]] std::string take();
  /// Like `take`, with the byte order mark that Excel needs if the text goes beyond ASCII.
  [[nodiscard]] std::string take_file();

 private:
  csv_writer& field(std::string_view value);

  std::string rows_;
  bool row_begun_ = false;
};

}  // namespace atl::cli

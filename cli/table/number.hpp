#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "table/table.hpp"

namespace atl::cli {

/// A number as a file wrote it.
struct number {
  double value = 0;
  double step = 0;       ///< The worth of its last digit: 0.01 for "1.50".
  bool percent = false;  ///< It had a percent sign. "85%" has the value 85.

  /// Whether the two are equal, or one is the other as a display with fewer digits rounds it.
  [[nodiscard]] bool agrees_with(const number& other) const;
};

/// `text` as a finite number with this decimal mark. The other mark, or a space, may group thousands.
std::optional<number> parse_number(std::string_view text, char decimal_mark = '.');

/// A cell's text, split into a number and what may stand around it: ">99", "90 °C".
struct marked_number {
  std::string_view digits, unit;
  std::int8_t side = 0;  ///< 1 after ">" or "≥", and -1 after "<" or "≤".
};
marked_number split_marks(std::string_view text);

/// The shortest text that reads back as `value`.
std::string format_number(double value);

/// `value` to so many significant digits, as people write it: 734900 rather than 7.349e+05.
std::string significant(double value, int digits);

/// Reads the numbers of a table. "12,5" and "12.5" speak for themselves. For "1,234" and "1.234" the rest of
/// the column decides, then the other columns in use.
class number_reader {
 public:
  /// `source` must outlive the reader.
  number_reader(const table& source, std::span<const std::size_t> columns_in_use);

  /// Whether the cell reads as a number with either decimal mark.
  [[nodiscard]] static bool is_number(const cell& value);

  /// The cell's number, or nothing if it holds something else. One that stays ambiguous is an error.
  [[nodiscard]] std::optional<number> find(std::size_t row, std::size_t column) const;
  /// The same for `digits`, which are a part of that cell.
  [[nodiscard]] std::optional<number> find(std::size_t row, std::size_t column,
                                           std::string_view digits) const;
  /// Like `find`, but anything other than a number is an error.
  [[nodiscard]] number require(std::size_t row, std::size_t column) const;

 private:
  /// What the unambiguous cells show about one mark.
  struct mark_use {
    bool decimal = false;  ///< As in 12.5.
    bool grouped = false;  ///< As in 1,234.5: the other mark groups thousands.
  };
  struct evidence {
    mark_use point, comma;

    [[nodiscard]] bool any() const { return point.decimal || comma.decimal; }
  };

  [[nodiscard]] char decimal_mark(std::size_t row, std::size_t column) const;

  const table& source_;
  std::map<std::size_t, evidence> by_column_;
  evidence overall_;
};

}  // namespace atl::cli

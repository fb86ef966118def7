#pragma once

#include <cstdlib>
#include <numeric>
#include <string_view>
#include <vector>

#include "campaign/import.hpp"
#include "campaign/plate_grid.hpp"
#include "campaign/plate_numbers.hpp"
#include "campaign/well.hpp"
#include "table/messages.hpp"
#include "table/number.hpp"
#include "table/table.hpp"
#include "table/text.hpp"

namespace atl::test {

/// Puts every cell of a file through each parser of cells. Only `input_error` may come of that.
inline void read_everything(std::string_view bytes, const char* file, const cli::table_format& format = {}) {
  using namespace atl::cli;
  try {
    for (const auto& cells : parse_sheets(bytes, file, std::vector<std::string>{"1", "2", "3"}, {}))
      std::ignore = plate_blocks(cells);
    for (const auto& sheet : parse_tables(bytes, file, std::vector<std::string>{"well", "yield"}, format)) {
      std::vector<std::size_t> columns(std::min<std::size_t>(sheet.headings().size(), 8));
      std::iota(columns.begin(), columns.end(), std::size_t{0});
      const number_reader numbers(sheet, columns);
      for (std::size_t row = 0; row < sheet.rows(); ++row) {
        for (const auto column : columns) {
          const auto text = sheet.text(row, column);
          if (unguard(guard(text)) != text) std::abort();
          if (const auto at = parse_well(text); at && parse_well(at->name()) != at) std::abort();
          std::ignore = parse_plate_number(text);
          std::ignore = plate_in_name(text);
          std::ignore = numbers.find(row, column, split_marks(text).digits);
          if (const auto pattern = id_pattern::parse(text))
            std::ignore = pattern->match(sheet.text(0, column));
          if (const auto at = id_pattern::parse("*{plate}-{well}*")->match(text); at && !parse_well(at->well))
            std::abort();
          const auto found = numbers.find(row, column);
          if (found && parse_number(format_number(found->value)).value().value != found->value) std::abort();
        }
      }
      std::ignore = sheet.require("yield");
    }
  } catch (const input_error&) {
    return;
  }
}

}  // namespace atl::test

#include "table/xlsx_reader.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <pugixml.hpp>
#include <unordered_map>

#include "table/limits.hpp"
#include "table/messages.hpp"
#include "table/text.hpp"
#include "table/xlsx_package.hpp"

namespace atl::cli {
namespace {

using namespace xlsx;

constexpr std::size_t escape_length = 7;

std::optional<char32_t> escaped_unit(std::string_view text) {
  if (!text.starts_with("_x") || text.size() < escape_length || text[escape_length - 1] != '_')
    return std::nullopt;
  return parse_whole<std::uint16_t>(text.substr(2, 4), 16);
}

/// Workbooks may spell any UTF-16 unit as `_x00B5_`.
std::string unescape(std::string_view text) {
  constexpr char32_t high = 0xD800, low = 0xDC00, surrogates_end = 0xE000;
  std::string plain;
  while (!text.empty()) {
    auto code = escaped_unit(text);
    if (!code) {
      plain += text.front();
      text.remove_prefix(1);
      continue;
    }
    text.remove_prefix(escape_length);
    const char32_t next = escaped_unit(text).value_or(0);
    if (*code >= high && *code < low && next >= low && next < surrogates_end) {
      code = 0x10000 + ((*code - high) << 10) + (next - low);
      text.remove_prefix(escape_length);
    }
    plain += utf8_of(*code >= high && *code < surrogates_end ? U'\uFFFD' : *code);
  }
  return plain;
}

/// Joins the runs of rich text, leaving out phonetic hints.
std::string text_of(pugi::xml_node string) {
  std::string text = child(string, "t").text().get();
  for (const auto run : children(string, "r")) text += child(run, "t").text().get();
  return unescape(text);
}

enum class number_style { plain, percent, date };

number_style style_of_code(std::string_view code) {
  for (std::size_t i = 0; i < code.size(); ++i) {
    const char c = code[i];
    if (c == '%') return number_style::percent;
    if (std::string_view("ymdhsYMDHS").find(c) != std::string_view::npos) return number_style::date;
    if (c == '\\' || c == '_' || c == '*') ++i;
    if (c == '[') {
      // Elapsed time, as in [h] or [mm]. Other brackets hold colours, conditions and locales.
      const auto end = code.find_first_not_of("hmsHMS", i + 1);
      if (end > i + 1 && end < code.size() && code[end] == ']') return number_style::date;
    }
    if (c == '"' || c == '[') i = std::min(code.find(c == '"' ? '"' : ']', i + 1), code.size());
  }
  return number_style::plain;
}

/// The formats that ECMA-376 part 1, 18.8.30, gives fixed ids. Those from 59 on are Thai.
number_style style_of_id(unsigned id) {
  if (id == 9 || id == 10 || id == 67 || id == 68) return number_style::percent;
  const bool date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) ||
                    (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
  return date ? number_style::date : number_style::plain;
}

std::vector<number_style> read_styles(pugi::xml_node sheet) {
  std::map<unsigned, number_style> custom;
  for (const auto format : children(child(sheet, "numFmts"), "numFmt"))
    custom[format.attribute("numFmtId").as_uint()] = style_of_code(format.attribute("formatCode").value());
  std::vector<number_style> styles;
  for (const auto style : children(child(sheet, "cellXfs"), "xf")) {
    const auto id = style.attribute("numFmtId").as_uint();
    styles.push_back(custom.contains(id) ? custom[id] : style_of_id(id));
  }
  return styles;
}

struct address {
  std::size_t row = 0;     ///< From 1.
  std::size_t column = 0;  ///< From 0.

  auto operator<=>(const address&) const = default;
};

/// What the sheets of a workbook share.
struct workbook {
  package parts;
  std::string strings;                          ///< The shared strings, end to end.
  std::vector<std::uint32_t> string_starts{0};  ///< One for each, and then the end of the last.
  std::vector<number_style> styles;
  bool uncalculated = false;  ///< Its writer left the formulas to the next program that opens it.
};

class sheet_reader {
 public:
  sheet_reader(workbook& book, std::string origin) : book_(book), cells_(std::move(origin)) {}

  grid read(const std::string& part) && {
    std::size_t number = 0;
    book_.parts.read_list(
        part, "sheetData", "row", [&](pugi::xml_node sheet) { read_merges(sheet); },
        [&](pugi::xml_node row) {
          number = row.attribute("r") ? row.attribute("r").as_uint() : number + 1;
          read_row(row, number);
          if (row.attribute("hidden").as_bool()) cells_.hide_last_row(number);
        });
    return std::move(cells_);
  }

 private:
  struct merged_cell {
    grid::stored_cell value;
    std::size_t last_row;
  };

  [[nodiscard]] address parse_address(std::string_view text) const {
    const auto letters = text.substr(0, text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
    const auto row = parse_whole<std::size_t>(text.substr(letters.size()));
    if (letters.empty() || letters.size() > 4 || !row)
      book_.parts.refuse_damage("no cell is " + in_quotes(text));
    std::size_t column = 0;
    for (const char letter : letters) column = column * 26 + static_cast<std::size_t>(letter - 'A' + 1);
    return {*row, column - 1};
  }

  void read_merges(pugi::xml_node sheet) {
    for (const auto merge : children(child(sheet, "mergeCells"), "mergeCell")) {
      const std::string_view range = merge.attribute("ref").value();
      const auto colon = range.find(':');
      last_merged_row_[parse_address(range.substr(0, colon))] = parse_address(range.substr(colon + 1)).row;
    }
  }

  void read_row(pugi::xml_node row, std::size_t number) {
    std::map<std::size_t, grid::stored_cell> by_column;
    std::size_t next_column = 0;
    for (const auto node : children(row, "c")) {
      const auto reference = node.attribute("r");
      const address at{number, reference ? parse_address(reference.value()).column : next_column};
      next_column = at.column + 1;
      const auto stored = read_cell(node, at);
      if (stored.size == 0) continue;
      by_column[at.column] = stored;
      if (const auto merge = last_merged_row_.find(at); merge != last_merged_row_.end())
        merged_[at.column] = {stored, merge->second};
    }
    if (by_column.empty()) {
      cells_.add_row(number, {});  // An empty row counts towards the limit too.
      return;
    }

    // A cell merged down a column speaks for every row that it spans.
    std::erase_if(merged_, [&](const auto& entry) { return entry.second.last_row < number; });
    for (const auto& [column, merged] : merged_) by_column[column] = merged.value;
    std::vector<grid::stored_cell> filled;
    filled.reserve(by_column.size());
    for (const auto& entry : by_column) filled.push_back(entry.second);
    cells_.add_row(number, filled);
  }

  grid::stored_cell read_cell(pugi::xml_node node, address at) {
    const auto store = [&](std::string_view text, cell_kind kind = cell_kind::text) {
      return cells_.store(text, kind, at.row, at.column);
    };
    const std::string_view type = node.attribute("t").value();
    const std::string_view value = child(node, "v").text().get();
    if (type == "inlineStr") return store(text_of(child(node, "is")));
    const auto formula = child(node, "f");
    const bool has_value = type == "str" ? !child(node, "v").empty() : !value.empty();
    // Writers that cannot calculate store 0 as the result of every formula.
    if (formula &&
        (!has_value || (book_.uncalculated && (value.empty() || parse_whole<double>(value) == 0.0))))
      return store(std::string("=") + formula.text().get(), cell_kind::failure);
    if (type == "str" || value.empty()) return store(unescape(value));
    if (type == "s") return shared_string(value, at);
    if (type == "b") return store(child(node, "v").text().as_bool() ? "TRUE" : "FALSE");
    if (type == "e") return store(value, cell_kind::failure);

    const auto index = node.attribute("s").as_uint();
    const auto style = index < book_.styles.size() ? book_.styles[index] : number_style::plain;
    if (type == "d" || style == number_style::date) return store(value, cell_kind::date);
    const auto number = parse_whole<double>(value);
    if (!number) return store(value);
    // 15 digits, as Excel shows, hide the error of the multiplication.
    return store(
        style == number_style::percent ? fmt::format("{:.15g}%", *number * 100) : fmt::format("{}", *number),
        cell_kind::number);
  }

  /// Keeps each string once, so that many references to a long one take no more room than the file.
  grid::stored_cell shared_string(std::string_view value, address at) {
    const auto index = parse_whole<std::size_t>(value);
    if (!index || *index >= book_.string_starts.size() - 1)
      book_.parts.refuse_damage("a cell refers to missing text");
    const auto [entry, added] = shared_.try_emplace(*index);
    if (added) {
      const auto start = book_.string_starts[*index];
      const auto text =
          std::string_view(book_.strings).substr(start, book_.string_starts[*index + 1] - start);
      entry->second = cells_.store(text, cell_kind::text, at.row, at.column);
    }
    auto stored = entry->second;
    stored.column = cells_.store("", cell_kind::text, at.row, at.column).column;
    return stored;
  }

  workbook& book_;
  grid cells_;
  std::unordered_map<std::size_t, grid::stored_cell> shared_;
  std::map<address, std::size_t> last_merged_row_;
  std::map<std::size_t, merged_cell> merged_;
};

}  // namespace

std::vector<grid> read_xlsx(std::string_view bytes, const std::string& origin, std::string_view sheet) {
  workbook book{package(bytes, origin)};
  std::string main_part = "xl/workbook.xml";
  for (const auto& [id, relation] : book.parts.relations(""))
    if (relation.type == "officeDocument") main_part = relation.part;
  const auto main = book.parts.read(main_part);
  const auto relations = book.parts.relations(main_part);
  book.uncalculated = child(main.document_element(), "calcPr").attribute("fullCalcOnLoad").as_bool();
  for (const auto& [id, relation] : relations) {
    if (relation.type == "styles")
      book.styles = read_styles(book.parts.read(relation.part).document_element());
    if (relation.type != "sharedStrings") continue;
    book.parts.read_list(
        relation.part, "sst", "si", [](pugi::xml_node) {},
        [&](pugi::xml_node string) {
          book.strings += text_of(string);
          book.string_starts.push_back(static_cast<std::uint32_t>(book.strings.size()));
        });
  }

  const auto entries = children(child(main.document_element(), "sheets"), "sheet");
  if (entries.size() > limits::sheets) refuse("{}: more than the limit of {} sheets", origin, limits::sheets);
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto entry : entries) names.emplace_back(entry.attribute("name").value());
  const bool exact = std::ranges::find(names, sheet) != names.end();
  const auto is_wanted = [&](const std::string& name) {
    return sheet.empty() || (exact ? name == sheet : fold(name) == fold(sheet));
  };
  if (!sheet.empty() && std::ranges::none_of(names, is_wanted))
    refuse("{}: no sheet is called {}; it has {}", origin, in_quotes(sheet), list_of(names));

  std::vector<grid> sheets;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (!is_wanted(names[i])) continue;
    const auto id = entries[i].find_attribute([](pugi::xml_attribute a) { return is_named(a.name(), "id"); });
    const auto relation = relations.find(id.value());
    if (relation == relations.end()) book.parts.refuse_damage("it lacks the sheet " + in_quotes(names[i]));
    const auto place =
        entries.size() == 1 ? origin : fmt::format("{}, sheet {}", origin, in_quotes(names[i]));
    auto cells = sheet_reader(book, place).read(relation->second.part);
    cells.sheet_name = names[i];
    cells.hidden = std::string_view(entries[i].attribute("state").as_string("visible")) != "visible";
    if (cells.rows() != 0) sheets.push_back(std::move(cells));
  }
  return sheets;
}

}  // namespace atl::cli

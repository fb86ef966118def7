#include "table/xlsx_reader.hpp"

#include <zip.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <pugixml.hpp>
#include <unordered_map>

#include "table/limits.hpp"
#include "table/messages.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

/// Instruments write `x:row` where Excel writes `row`.
bool is_named(std::string_view qualified, std::string_view name) {
  return qualified.substr(qualified.find(':') + 1) == name;
}

std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const auto node : parent)
    if (is_named(node.name(), name)) found.push_back(node);
  return found;
}

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return is_named(node.name(), name); });
}

template <class Number, class... Base>
std::optional<Number> parse_whole(std::string_view text, Base... base) {
  Number value{};
  const auto* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, base...);
  return result.ec == std::errc{} && result.ptr == end ? std::optional(value) : std::nullopt;
}

/// Offsets at which to cut a long list into pieces: starts of `item` elements before the end of `list`.
std::vector<std::size_t> cuts_in(std::string_view xml, std::string_view list, std::string_view item) {
  constexpr std::size_t piece_bytes = 64 << 10;
  xml = xml.substr(0, xml.rfind(list));
  std::vector<std::size_t> cuts;
  for (auto at = xml.find('<'); at < xml.size(); at = xml.find('<', at)) {
    const auto tag = xml.substr(at + 1);
    if (tag.starts_with('!')) {
      at = xml.find(tag.starts_with("!--") ? "-->" : "]]>", at);
      continue;
    }
    const bool due = cuts.empty() || at - cuts.back() >= piece_bytes;
    if (due && is_named(tag.substr(0, tag.find_first_of(" \t\r\n/><")), item)) cuts.push_back(at);
    ++at;
  }
  return cuts;
}

/// The zip archive around a workbook. All its parts share one budget of unpacked bytes.
class package {
 public:
  struct relation {
    std::string type, part;
  };

  package(std::string_view bytes, std::string origin) : origin_(std::move(origin)) {
    auto* const source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (archive_) return;
    zip_source_free(source);
    refuse("{}: not an .xlsx workbook, or a damaged or password-protected one", origin_);
  }

  [[noreturn]] void refuse_damage(std::string_view what) const {
    refuse("{}: the workbook is damaged ({}); open it and save it again", origin_, what);
  }

  pugi::xml_document read(const std::string& part) { return parse(part, unpack(part)); }

  /// Reads a part that is mostly one `list` of `item`s, a piece at a time, since a tree takes up to 25 times
  /// the room of its text. Calls `begin` with the root, which lacks most items, and then `visit` with each.
  template <class Begin, class Visit>
  void read_list(const std::string& part, std::string_view list, std::string_view item, Begin begin,
                 Visit visit) {
    const auto text = unpack(part);
    const std::string_view xml = text;
    const auto cuts = cuts_in(xml, list, item);
    const auto ends =
        cuts.empty() ? parse(part, xml) : parse(part, xml.substr(0, cuts.front()), xml.substr(cuts.back()));
    const auto root = ends.document_element();
    begin(root);
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      const auto piece = parse(part, xml.substr(cuts[i - 1], cuts[i] - cuts[i - 1]));
      for (const auto node : children(piece, item)) visit(node);
    }
    for (const auto node : children(is_named(root.name(), list) ? root : child(root, list), item))
      visit(node);
  }

  /// The parts that `part` refers to, by id. The part "" is the package itself.
  std::map<std::string, relation> relations(const std::filesystem::path& part) {
    const auto folder = part.parent_path();
    const auto document = read((folder / "_rels" / (part.filename().string() + ".rels")).generic_string());
    std::map<std::string, relation> found;
    for (const auto node : children(document.document_element(), "Relationship")) {
      const std::string_view type = node.attribute("Type").value();
      const auto target = (folder / node.attribute("Target").value()).lexically_normal().relative_path();
      found[node.attribute("Id").value()] = {std::string(type.substr(type.rfind('/') + 1)),
                                             target.generic_string()};
    }
    return found;
  }

 private:
  std::string unpack(const std::string& part) {
    zip_stat_t entry;
    if (zip_stat(archive_.get(), part.c_str(), ZIP_FL_NOCASE, &entry) != 0)
      refuse_damage("it lacks " + in_quotes(part));
    if (entry.size > budget_)
      refuse("{}: unpacks to more than the limit of {} MiB", origin_, limits::file_bytes / limits::mebibyte);
    budget_ -= entry.size;

    // Asking for one byte more reaches the end, where the checksum is tested, and exposes a false size.
    std::string xml(entry.size + 1, '\0');
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(archive_.get(), entry.index, 0), zip_fclose);
    if (!file || zip_fread(file.get(), xml.data(), xml.size()) != static_cast<zip_int64_t>(entry.size) ||
        zip_fread(file.get(), &xml.back(), 1) != 0)
      refuse_damage(in_quotes(part) + " cannot be read");
    xml.pop_back();
    return xml;
  }

  [[nodiscard]] pugi::xml_document parse(const std::string& part, std::string_view head,
                                         std::string_view tail = {}) const {
    const auto marks = [](std::string_view xml) {
      return static_cast<std::size_t>(
          std::ranges::count_if(xml, [](char c) { return c == '<' || c == '='; }));
    };
    if (marks(head) + marks(tail) > limits::xml_marks)
      refuse("{}: {} has more than the limit of {} XML tags and attributes in one row or outside the rows",
             origin_, in_quotes(part), limits::xml_marks);
    const auto xml = std::string(head).append(tail);
    pugi::xml_document document;
    if (!document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata_single))
      refuse_damage(in_quotes(part) + " cannot be read");
    return document;
  }

  std::string origin_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
  std::size_t budget_ = limits::file_bytes;
};

/// Workbooks spell control characters, and an underscore that could be taken for one, as `_x000D_`.
std::string unescape(std::string_view text) {
  constexpr std::size_t length = 7;
  std::string plain;
  while (!text.empty()) {
    const bool escape = text.starts_with("_x") && text.size() >= length && text[length - 1] == '_';
    const auto code = escape ? parse_whole<unsigned>(text.substr(2, 4), 16).value_or(0x80) : 0x80;
    plain += code < 0x80 ? static_cast<char>(code) : text.front();
    text.remove_prefix(code < 0x80 ? length : 1);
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
    if (c == '"' || c == '[') i = std::min(code.find(c == '"' ? '"' : ']', i + 1), code.size());
  }
  return number_style::plain;
}

/// The formats that ECMA-376 part 1, 18.8.30, gives fixed ids.
number_style style_of_id(unsigned id) {
  if (id == 9 || id == 10) return number_style::percent;
  const bool date =
      (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58);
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
    if (type == "str" && child(node, "v")) return store(unescape(value));
    if (value.empty()) {
      const auto formula = child(node, "f");
      return formula ? store(std::string("=") + formula.text().get(), cell_kind::failure) : store("");
    }
    if (type == "s") return shared_string(value, at);
    if (type == "b") return store(value == "0" ? "FALSE" : "TRUE");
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
    if (cells.rows() != 0) sheets.push_back(std::move(cells));
  }
  return sheets;
}

}  // namespace atl::cli

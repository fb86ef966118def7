#pragma once

// The zip archive and the XML of a workbook, for xlsx_reader.cpp.

#include <zip.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <pugixml.hpp>

#include "table/limits.hpp"
#include "table/messages.hpp"
#include "table/text.hpp"

namespace atl::cli::xlsx {

/// Instruments write `x:row` where Excel writes `row`.
inline bool is_named(std::string_view qualified, std::string_view name) {
  return qualified.substr(qualified.find(':') + 1) == name;
}

inline std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const auto node : parent)
    if (is_named(node.name(), name)) found.push_back(node);
  return found;
}

inline pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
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
inline std::vector<std::size_t> cuts_in(std::string_view xml, std::string_view list, std::string_view item) {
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
    auto on_windows = part;  // Some exporters write their own system's separator into the archive.
    std::ranges::replace(on_windows, '/', '\\');
    if (zip_stat(archive_.get(), part.c_str(), ZIP_FL_NOCASE, &entry) != 0 &&
        zip_stat(archive_.get(), on_windows.c_str(), ZIP_FL_NOCASE, &entry) != 0)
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

}  // namespace atl::cli::xlsx

#include "campaign/file_kinds.hpp"

#include <algorithm>
#include <set>

#include "table/text.hpp"

namespace atl::cli {

bool is_litter(const std::string& name) {
  return name.starts_with('.') || name.starts_with("~$") || name.ends_with('~') || name.ends_with(".tmp") ||
         fold(name) == "thumbs.db" || fold(name) == "desktop.ini";
}

bool is_placeholder(const std::filesystem::path& file) {
  static const std::set<std::string> endings{".icloud", ".cloud",   ".nextcloud", ".owncloud", ".crdownload",
                                             ".part",   ".partial", ".url",       ".lnk"},
      tables{".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls"};
  const auto extension = fold(file.extension().string());
  return extension == ".gsheet" ||
         (endings.contains(extension) && tables.contains(fold(file.stem().extension().string())));
}

bool may_hold_results(std::string bytes, const std::string& outcome) {
  std::erase_if(bytes, [](char c) { return c == 0 || static_cast<unsigned char>(c) >= 0x80; });
  for (std::size_t at = 0, end = 0; at < bytes.size(); at = end + 1) {
    end = std::min(bytes.find_first_of("\r\n", at), bytes.size());
    const auto line = std::string_view(bytes).substr(at, end - at);
    auto cells = std::string(line);
    std::ranges::replace_if(cells, [](char c) { return c == ';' || c == '\t'; }, ',');
    std::erase(cells, '"');
    const auto has_cell = [&](const std::string& pattern) {
      return fits_pattern("," + cells + ",", "*," + pattern + ",*");
    };
    if (cells.find(',') != cells.npos && (has_cell(outcome) || has_cell(outcome + "(*)") ||
                                          has_cell(outcome + "%") || has_cell("well") || has_cell("1,2,3")))
      return true;
  }
  return false;
}

}  // namespace atl::cli

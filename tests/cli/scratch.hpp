#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace atl::test {

/// A temporary folder, removed on destruction.
class scratch {
 public:
  scratch();
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string operator/(const std::string& name) const { return (path_ / name).string(); }

  /// Writes a file, and the folders above it. Returns its path.
  std::string write(const std::string& name, std::string_view content) const;
  void append(const std::string& name, std::string_view content) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  /// The sorted names in a folder, hidden ones included.
  [[nodiscard]] std::vector<std::string> list(const std::string& folder = "") const;

 private:
  std::filesystem::path path_;
};

/// A sheet's name and the XML inside its `worksheet` element.
struct sheet_xml {
  std::string name, content;
  bool hidden = false;
};

/// Cell styles of `workbook`: the value of a cell's `s` attribute.
enum workbook_style {
  general,
  percent,
  date,
  custom_percent,
  custom_date,
  literal_percent,
  elapsed_hours,
  thai_date
};

/// Ways in which exporters differ from Excel.
struct workbook_quirks {
  bool uncalculated = false, backslashes = false;
};

/// The bytes of an .xlsx file. `strings` is the XML inside its table of shared strings.
std::string workbook(const std::vector<sheet_xml>& sheets, const std::string& strings = "",
                     workbook_quirks quirks = {});

/// A `sheetData` element. A cell that starts with `<` is taken as XML; the others become inline text.
std::string sheet_data(const std::vector<std::vector<std::string>>& rows);

/// The XML of a numeric cell.
std::string number_cell(double value, workbook_style style = general);

}  // namespace atl::test

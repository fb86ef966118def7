#include "scratch.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <zip.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace atl::test {

namespace fs = std::filesystem;

scratch::scratch() {
  auto pattern = (fs::temp_directory_path() / "atl-test-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

scratch::~scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string scratch::write(const std::string& name, std::string_view content) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << content;
  return *this / name;
}

void scratch::append(const std::string& name, std::string_view content) const {
  std::ofstream(path_ / name, std::ios::binary | std::ios::app) << content;
}

std::string scratch::read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return content.str();
}

std::vector<std::string> scratch::list(const std::string& folder) const {
  std::vector<std::string> names;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(path_ / folder, missing))
    names.push_back(entry.path().filename().string());
  std::ranges::sort(names);
  return names;
}

std::string workbook(const std::vector<sheet_xml>& sheets, const std::string& strings,
                     workbook_quirks quirks) {
  const auto relation = [](const std::string& id, const char* type, const std::string& target) {
    return fmt::format(R"(<Relationship Id="{}" Type="relationships/{}" Target="{}"/>)", id, type, target);
  };
  std::map<std::string, std::string> parts;
  std::string entries;
  auto relations = relation("a", "styles", "styles.xml") + relation("b", "sharedStrings", "/xl/strings.xml");
  for (std::size_t i = 0; i < sheets.size(); ++i) {
    entries += fmt::format(R"(<sheet name="{}" r:id="{}" state="{}"/>)", sheets[i].name, i,
                           sheets[i].hidden ? "hidden" : "visible");
    relations += relation(std::to_string(i), "worksheet", fmt::format("sheets/{}.xml", i));
    parts[fmt::format("xl/sheets/{}.xml", i)] = "<worksheet>" + sheets[i].content + "</worksheet>";
  }
  parts["_rels/.rels"] =
      "<Relationships>" + relation("a", "officeDocument", "xl/book.xml") + "</Relationships>";
  parts["xl/book.xml"] = "<workbook><sheets>" + entries + "</sheets>" +
                         (quirks.uncalculated ? R"(<calcPr fullCalcOnLoad="1"/>)" : "") + "</workbook>";
  parts["xl/_rels/book.xml.rels"] = "<Relationships>" + relations + "</Relationships>";
  parts["xl/strings.xml"] = "<sst>" + strings + "</sst>";
  parts["xl/styles.xml"] = R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[Red]0.0%"/>
    <numFmt numFmtId="165" formatCode="d\-mmm"/><numFmt numFmtId="166" formatCode="0&quot;% yield&quot;"/>
    <numFmt numFmtId="167" formatCode="[h]&quot; h&quot;"/></numFmts>
    <cellXfs><xf numFmtId="0"/><xf numFmtId="9"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/>
    <xf numFmtId="166"/><xf numFmtId="167"/><xf numFmtId="72"/></cellXfs></styleSheet>)";

  const scratch folder;
  auto* const archive = zip_open((folder / "book.zip").c_str(), ZIP_CREATE, nullptr);
  for (const auto& [part, xml] : parts) {
    auto name = part;
    if (quirks.backslashes) std::ranges::replace(name, '/', '\\');
    const auto index =
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, xml.data(), xml.size(), 0), 0);
    zip_set_file_compression(archive, static_cast<zip_uint64_t>(index), ZIP_CM_DEFLATE, 1);
  }
  zip_close(archive);
  return folder.read("book.zip");
}

std::string sheet_data(const std::vector<std::vector<std::string>>& rows) {
  std::string xml = "<sheetData>";
  for (const auto& row : rows) {
    xml += "<row>";
    for (const auto& value : row)
      xml += value.starts_with('<') ? value : R"(<c t="inlineStr"><is><t>)" + value + "</t></is></c>";
    xml += "</row>";
  }
  return xml + "</sheetData>";
}

std::string number_cell(double value, workbook_style style) {
  return fmt::format(R"(<c s="{}"><v>{:.17g}</v></c>)", static_cast<int>(style), value);
}

}  // namespace atl::test

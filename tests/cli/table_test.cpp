#include "table/table.hpp"

#include <zlib.h>

#include <atl/error.hpp>
#include <random>

#include "catch.hpp"
#include "scratch.hpp"
#include "table/csv_writer.hpp"
#include "table/files.hpp"
#include "table/limits.hpp"
#include "table/number.hpp"
#include "table/text.hpp"

using namespace atl::cli;
using namespace atl::test;

namespace {

using strings = std::vector<std::string>;
const strings expected{"ligand", "yield"};

table parse(std::string_view bytes, const char* file = "screen.csv", const strings& headings = expected) {
  return std::move(parse_tables(bytes, file, headings).front());
}

table parse_sheet(const std::string& content, const std::string& shared = "") {
  return parse(workbook({{"Data", content}}, shared), "screen.xlsx");
}

strings ligands(const table& source) {
  strings names;
  for (std::size_t row = 0; row < source.rows(); ++row)
    names.emplace_back(source.text(row, source.require("ligand")));
  return names;
}

std::vector<double> yields(const table& source) {
  const std::array columns{source.require("yield")};
  const number_reader numbers(source, columns);
  std::vector<double> values(source.rows());
  for (std::size_t row = 0; row < source.rows(); ++row) values[row] = numbers.require(row, columns[0]).value;
  return values;
}

}  // namespace

TEST_CASE("a CSV file as people save it gives the clean file's table") {
  const std::string bytes =
      GENERATE("ligand,yield\nNone,12.5\nNA,7\n", "ligand;yield\r\nNone;12,5\r\nNA;7",
               "ligand\tyield\rNone\t12,5\rNA\t7\r",
               "\uFEFF\"ligand\",\"yield\"\n\"None\",\"12,5\"\n \"NA\" , \"7\"\n",
               " Ligand , YIELD (%) \n None\u00A0, 12.5 %\nNA,7%\n",
               "\n,,\nligand,yield,\n\nNone,12.5,\n  \nNA,7,\n,,\n",
               "Screen 4, yield, by HPLC\nyield\n\nligand;yield\nNone;1,25E1\nNA;7\n",
               "Chemist,AB\nVolume,5\nligand,yield\nNone,12.5\nNA,7\n",
               "Volume,5,uL\nligand,yield,area\nNone,12.5,3\nNA,7,2\n",
               "Operator,2027,1\nligand,yield,area\nNone,12.5,3\nNA,7,2\n",
               "ligand,yield\nNone,12.5\nLigand,Yield (%)\nNA,7\n",
               "sep=;\nyield;notes;ligand\n12.5;\"a; \"\"b\"\"\nc\";None\n7;5\" tube;NA\n",
               "ligand,yield\nNone,12.5\nligand,yield\nNA,7\n", "ligand,yield\nNone,12.5,\nNA,7,\n");
  CAPTURE(bytes);
  const auto source = parse(bytes);
  CHECK(ligands(source) == strings{"None", "NA"});
  CHECK(yields(source) == std::vector{12.5, 7.0});
}

TEST_CASE("titles above a list of names are no names") {
  CHECK(ligands(parse("For the Suzuki screen\nJanuary\nligand\nSPhos\nXPhos\n")) ==
        strings{"SPhos", "XPhos"});
  CHECK(ligands(parse("Chemist,AB\nligand,base\nSPhos,K\nSPhos,Na\n")) == strings{"SPhos", "SPhos"});
  CHECK(ligands(parse("January\nligand\nSPhos\nXPhos\n")) == strings{"SPhos", "XPhos"});
}

TEST_CASE("names under a lone heading keep their commas") {
  CHECK(ligands(parse("ligand\n1,4-dioxane\n\"2,2'-bipy\"\n\"dry\" THF\n")) ==
        strings{"1,4-dioxane", "2,2'-bipy", "\"dry\" THF"});
}

TEST_CASE("a faulty CSV file is refused with its place and cause") {
  const auto [bytes, message] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"", "screen.csv: the file is empty"},
      {"ligand,yeild\nA,1\n", R"(no column is called "yield"; the columns are "ligand", "yeild")"},
      {"ligand,yield,yield\nA,1,2\n", "columns 2 and 3 are both called"},
      {"ligand;yield\nA;1\n\"B;2\nC;3\n", "row 3: a cell opens a quote"},
      {"ligand,yield,notes\nA,1,\"\nB,2,\"\n", "row 2: a stray quote"},
      {"ligand,yield\nA,85,5\n", "row 2: 3 cells under a header of 2"},
      {"ligand,yield,predicted\nA,85,5,\n", "row 2: 4 cells under a header of 3"},
      {"ligand,yield\nA,1\n\xB5,2\n", "row 3: the encoding is not UTF-8"},
      {"ligand,yield\n\nA,about 5\n", R"(row 3, column "yield": "about 5" is not a number)"},
      {"ligand,yield\nA,1\nB,2\nTotal,3\n", "row 4: \"Total\" looks like a summary"},
      {"A,K,1\nB,K,2\nligand,base,yield\n",
       "row 1: this looks like data, but the header is below it, in row 3"},
      {"Run 7\nA,K,1\nligand,base,yield\nB,K,2\n", "row 2: this looks like data"},
      {"XPhos\nSPhos\nligand\ndppf\n", "row 1: this looks like data"},
      {"Amphos\ndppf\nligand\nXPhos\n", "row 1: this looks like data"},
      {"ligand,yield,area\nA,1,9\nligand,,yield\nB,8,2\n", "row 3: a second header"},
      {"ligand,yield\nA,\"1,234\"\n", "\"1,234\" is ambiguous"},
      {"ligand;yield\nA;1.234\nB;2,5\n", "\"1.234\" is ambiguous"},
  }));
  CHECK_THROWS_AS(yields(parse(bytes)), atl::input_error);
  CHECK_THROWS_WITH(yields(parse(bytes)), mentions(message));
}

TEST_CASE("only the columns in use settle an ambiguous decimal mark") {
  CHECK(yields(parse("ligand;yield;notes\nA;1,234;0.5\n")) == std::vector{1.234});
  CHECK(yields(parse("ligand;yield;notes\nA;1.234;0,5\n")) == std::vector{1.234});
  CHECK(yields(parse("ligand\tyield\nA\t1,234\nB\t0,125\n")) == std::vector{1.234, 0.125});
  CHECK(yields(parse("ligand\tyield\nA\t1,234\nB\t2,345.5\n")) == std::vector{1234.0, 2345.5});
  CHECK(yields(parse("ligand;yield\nA;1.234\nB;2.345,5\nC;3 456,5\n")) ==
        std::vector{1234.0, 2345.5, 3456.5});
}

TEST_CASE("numbers are finite decimals and nothing else") {
  CHECK(parse_number("\u22129.5")->value == -9.5);
  CHECK(parse_number("+.5e-1")->value == 0.05);
  CHECK(parse_number("85 %")->percent);
  for (const auto* text :
       {"", "-", ".", "nan", "inf", "1e999", "1e", "0x10", "1.2.3", "5-", "(5)", "<1", "12 34"})
    CHECK_FALSE(parse_number(text));
}

TEST_CASE("a number agrees with its own rounding only") {
  const auto agree = [](const char* a, const char* b) {
    return parse_number(a)->agrees_with(*parse_number(b));
  };
  CHECK(agree("12.3456", "12.35"));
  CHECK(agree("12", "12.4"));
  CHECK(agree("0.30000000000000004", "0.3000000000000000"));
  CHECK_FALSE(agree("12.3456", "12.34"));
  CHECK_FALSE(agree("12.0", "12.4"));
  CHECK_FALSE(agree("12", "13"));
}

TEST_CASE("a workbook gives rich text, inline text and formula results") {
  const auto source = parse_sheet(
      sheet_data({{"ligand", "yield"},
                  {R"(<c t="s"><v>0</v></c>)", "<c><f>1+1</f><v>2</v></c>"},
                  {R"(<x:c t="str"><x:f>A1</x:f><x:v>a_x000A_b &amp; c</x:v></x:c>)", "3,5"},
                  {number_cell(12), number_cell(1.234)}}),
      "<si><r><t>K</t></r><r><t>3</t></r><r><t> </t></r><r><t>PO4</t></r><rPh><t>hint</t></rPh></si>");
  CHECK(ligands(source) == strings{"K3 PO4", "a\nb & c", "12"});
  CHECK(yields(source) == std::vector{2.0, 3.5, 1.234});
}

TEST_CASE("a workbook's percent format counts, and its dates and failed formulas are errors") {
  const auto yield_of = [](const std::string& xml) {
    return yields(parse_sheet(sheet_data({{"ligand", "yield"}, {"A", xml}}))).at(0);
  };
  CHECK(yield_of(number_cell(0.57, percent)) == 57);
  CHECK(yield_of(number_cell(0.855, custom_percent)) == 85.5);
  CHECK(yield_of(number_cell(85, literal_percent)) == 85);
  CHECK_THROWS_WITH(yield_of(number_cell(45000, date)), mentions("row 2") && mentions("into a date"));
  CHECK_THROWS_WITH(yield_of(number_cell(45000, custom_date)), mentions("into a date"));
  CHECK_THROWS_WITH(yield_of(R"(<c t="e"><v>#DIV/0!</v></c>)"), mentions("#DIV/0!"));
  CHECK_THROWS_WITH(yield_of("<c><f>B1*2</f><v/></c>"), mentions("no usable result"));
}

TEST_CASE("a cell merged down a column fills its rows") {
  const auto source = parse_sheet(sheet_data({{"ligand", "yield"}, {"A", "1"}, {"", "2"}, {"", "3"}}) +
                                  R"(<mergeCells><mergeCell ref="A2:A3"/></mergeCells>)");
  CHECK(ligands(source) == strings{"A", "A", ""});
}

TEST_CASE("a sheet needs naming only if several could hold the table") {
  const scratch folder;
  const auto data = [](const char* ligand) { return sheet_data({{"ligand", "yield"}, {ligand, "1"}}); };
  const auto one = folder.write(
      "one.XLSX", workbook({{"Notes", sheet_data({{"Hello"}})}, {"Empty", ""}, {"D", data("A")}}));
  const auto two = folder.write("two.xlsx", workbook({{"First", data("A")}, {"Second", data("B")}}));
  CHECK(ligands(read_table(one, expected)) == strings{"A"});
  CHECK(ligands(read_table(two, expected, {.sheet = "second"})) == strings{"B"});
  CHECK_THROWS_WITH(read_table(two, expected), mentions("\"First\"") && mentions("\"Second\""));
  CHECK_THROWS_WITH(read_table(two, expected, {.sheet = "Third"}), mentions(R"(it has "First", "Second")"));
}

TEST_CASE("a cut or altered workbook is refused or reads as before") {
  const auto whole = workbook({{"Data", sheet_data({{"ligand", "yield"}, {"A", number_cell(5)}})}});
  CHECK_THROWS_AS(parse(whole.substr(0, whole.size() / 2), "a.xlsx"), atl::input_error);
  CHECK_THROWS_WITH(parse("ligand,yield\n", "a.xlsx"), mentions("not an .xlsx workbook"));
  for (std::size_t i = 0; i < whole.size(); ++i) {
    auto altered = whole;
    altered[i] ^= 0x10;
    try {
      const auto read = yields(parse(altered, "a.xlsx"));
      REQUIRE(read == std::vector{5.0});
    } catch (const atl::input_error& error) {
      REQUIRE_THAT(error.what(), mentions("a.xlsx"));
    }
  }
}

TEST_CASE("a gzipped file reads like the plain one, unless it is cut short") {
  const scratch folder;
  const auto packed = folder / "screen.csv.gz";
  auto* const out = gzopen(packed.c_str(), "wb");
  gzputs(out, "ligand,yield\nA,1\nB,2\n");
  gzclose(out);
  CHECK(yields(read_table(packed, expected)) == std::vector{1.0, 2.0});
  std::filesystem::resize_file(packed, std::filesystem::file_size(packed) - 12);
  CHECK_THROWS_WITH(read_table(packed, expected), mentions("screen.csv.gz"));
}

TEST_CASE("input past a limit is refused") {
  const scratch folder;
  const auto huge = folder.write("huge.csv", "");
  std::filesystem::resize_file(huge, limits::file_bytes + 1);
  CHECK_THROWS_WITH(read_table(huge, expected), mentions("limit of 256 MiB"));
  CHECK_THROWS_WITH(parse("ligand,yield" + std::string(limits::rows + 1, '\n')),
                    mentions("limit of 2000000 rows"));
  CHECK_THROWS_WITH(parse("ligand,yield\n" + std::string(limits::columns, ',')), mentions("16384 columns"));
  CHECK_THROWS_WITH(parse("ligand,yield\n" + std::string(limits::cell_bytes + 1, 'a')),
                    mentions("32767 bytes"));
  CHECK_THROWS_WITH(parse_sheet(std::string(limits::file_bytes, ' ')), mentions("unpacks to more than"));
}

TEST_CASE("a workbook of countless empty elements is refused before they are parsed") {
  const auto sheet_of = [](const std::string& open, const char* element, const std::string& close) {
    std::string xml = "<sheetData>" + open;
    for (std::size_t i = 0; i < limits::xml_marks; ++i) xml += element;
    return xml + close + "</sheetData>";
  };
  CHECK_THROWS_WITH(parse_sheet(sheet_of("<row>", "<c/>", "</row>")), mentions("4000000 XML tags"));
  CHECK_THROWS_WITH(parse_sheet(sheet_of("", "<a/>", "")), mentions("4000000 XML tags"));
  CHECK_THROWS_WITH(parse_sheet(sheet_of("", "<row/>", "")), mentions("limit of 2000000 rows"));
}

TEST_CASE("a long sheet and its shared text are read whole and in order") {
  std::string rows, shared = "<si><t>ligand</t></si><si><t>yield</t></si>";
  strings names;
  std::vector<double> numbers;
  for (int i = 0; i < 20'000; ++i) {
    names.push_back("L" + std::to_string(i));
    numbers.push_back(i);
    shared += "<si><t>" + names.back() + "</t></si><!-- <si> -->";
    rows += R"(<x:row><c t="s"><v>)" + std::to_string(i + 2) + "</v></c><c><f><![CDATA[<row>]]></f><v>" +
            std::to_string(i) + "</v></c></x:row>";
  }
  names[1] = names[0];
  const auto source =
      parse_sheet(R"(<x:sheetData><x:row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></x:row>)" + rows +
                      R"(</x:sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells>)" +
                      std::string(100'000, ' ') + "<anchor><xdr:row>1</xdr:row></anchor>",
                  shared);
  CHECK(ligands(source) == names);
  CHECK(yields(source) == numbers);
}

TEST_CASE("names fold across case, spaces and typography") {
  CHECK(fold("K₃PO₄") == fold("k3 po4"));
  CHECK(fold("2,2\u2019\u2010bipy") == fold("2,2'-BIPY"));
  CHECK(clean_text("Hu\u0308nig\u200B ") == "Hünig");
  CHECK(fold("(+)-BINAP") != fold("(-)-BINAP"));
  CHECK(nearest("xphso", strings{"SPhos", "XPhos", "dppf"}) == "XPhos");
}

TEST_CASE("text that a spreadsheet would change is guarded, and other text is not") {
  for (const std::string name :
       {"=A1", "-OMe", "+x", "@x", "007", "1E5", "3-4", "1/2", "(5)", "SEP2", "true", "5%"})
    CHECK(guard(name) == "'" + name);
  for (const std::string name : {"(+)-BINAP", "XPhos", "12", "0.5", "E1", "T3", "4-MeO", "'twas", "L1"})
    CHECK(guard(name) == name);
}

TEST_CASE("whatever the writer writes reads back the same") {
  constexpr std::string_view alphabet = "'\"=+-,;\t\n 01.eA";
  std::mt19937 random(1);
  strings names{"α-pinene"};
  while (names.size() < 2000) {
    std::string name;
    for (auto size = random() % 6; size > 0; --size) name += alphabet[random() % alphabet.size()];
    if (clean_text(name) == name) names.push_back(name);
  }
  csv_writer out;
  out.text("ligand").text("yield").end_row();
  for (const auto& name : names) out.text(name).exact(0.1 + 0.2).end_row();
  const auto bytes = out.take_file();
  CHECK(bytes.starts_with("\uFEFFligand,"));
  CHECK(ligands(parse(bytes)) == names);
  CHECK(yields(parse(bytes)) == std::vector(names.size(), 0.1 + 0.2));
}

TEST_CASE("creating a file never touches an existing one, and leaves nothing else behind") {
  const scratch folder;
  create_file(folder / "a.csv", "first");
  CHECK_THROWS_AS(create_file(folder / "a.csv", "second"), std::system_error);
  CHECK(folder.read("a.csv") == "first");
  replace_file(folder / "a.csv", "third");
  CHECK(folder.read("a.csv") == "third");
  CHECK(folder.list() == strings{"a.csv"});
}

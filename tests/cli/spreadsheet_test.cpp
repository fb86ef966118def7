// Plates go through a real spreadsheet program and come back whole.

#include "example_campaign.hpp"

using namespace example;

TEST_CASE_METHOD(example_campaign, "a plate survives LibreOffice") {
  write("reagents/ligand.csv",
        "name\n=A1\n-OMe\n(+)-BINAP\n+1\n007\n1E5\n3/"
        "4\n(5)\nTRUE\n2020-01-02\n\"a;=1+1\"\n\"2,2'-bipy\"\nα-pinene\n12\n");
  REQUIRE(distinct(suggest(96), "ligand") == 14);
  const auto convert = [&](const std::string& file, const char* format, const char* folder) {
    // 76 is UTF-8, which a user picks in the import dialog. The last field has it detect dates and
    // percentages.
    const std::string filter =
        file.ends_with(".csv") ? "CSV:44/59/9,34,76,1,,1033,false,true" : "Calc MS Excel 2007 XML";
    REQUIRE(
        process({ATL_LIBREOFFICE, "-env:UserInstallation=file://" + (*this / "profile"), "--headless",
                 "--infilter=" + filter, "--convert-to", format, "--outdir", *this / folder, *this / file})
            .wait()
            .status == 0);
  };
  convert("plates/plate-001.csv", "xlsx", "plates");
  convert("plates/plate-001.xlsx", "csv:Text - txt - csv (StarCalc):59,34,76", "saved");
  write("plates/saved.csv", read("saved/plate-001.csv"));
  CHECK(list("plates").size() == 3);
  CHECK(status()["pending"] == 96);
}

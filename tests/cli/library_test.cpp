// Compound libraries: the cache, the library's streamed factor and the command's.

#include <atl/ext/smiles_library.hpp>
#include <atl/space/pool.hpp>

#include "campaign/folder.hpp"
#include "catch.hpp"
#include "scratch.hpp"
#include "table/limits.hpp"
#include "table/table_parts.hpp"

using namespace atl;
using namespace atl::cli;
using atl::test::scratch;

namespace {

/// A different small molecule for each number.
std::string molecule(std::size_t number) {
  std::string smiles = "F";
  for (; number > 0; number /= 5) smiles += "CNOSP"[number % 5];
  return smiles;
}

std::vector<std::uint64_t> bits_at(const factor& compounds, level index) {
  return compounds.bits(std::array{index});
}

template <class Kind = morgan>
std::vector<std::uint64_t> bits_for(const std::string& smiles) {
  return fingerprints_of(std::array{smiles}, Kind{});
}

struct cached_text : scratch {
  cached_text() { write("source", "abc"); }

  /// The cache's content, which is a copy of the source.
  std::string open(std::string_view recipe = "copy") {
    const auto cache = cache_file::open(*this / "cache", *this / "source", recipe, [&](cache_file& out) {
      ++fills;
      const auto text = read("source");
      out.append(std::span(text));
    });
    std::string content(cache.size(), ' ');
    cache.read(0, std::span(content));
    return content;
  }

  int fills = 0;
};

/// A campaign whose one factor is just long enough to be a library.
struct library_campaign : scratch {
  static constexpr std::size_t compounds = limits::uncached_smiles + 1;

  library_campaign() {
    write("campaign.toml", "format = 1\noutcome = \"score\"\n[factors]\ncompound = \"library.csv\"\n");
    std::string rows = "name,smiles,available\n";
    for (std::size_t i = 0; i < compounds; ++i) rows += row(i);
    write("library.csv", rows);
  }

  static std::string row(std::size_t i) {
    return fmt::format("Z{},{},{}\n", i, molecule(i), i == 7 ? "no" : "");
  }
  [[nodiscard]] campaign_folder load() const { return load_campaign(path()); }
};

}  // namespace

TEST_CASE_METHOD(cached_text, "a cache is made once, and again after any change") {
  CHECK(open() == "abc");
  CHECK(open() == "abc");
  CHECK(fills == 1);

  const auto saved = std::filesystem::last_write_time(*this / "source");
  std::filesystem::last_write_time(write("source", "abd"), saved);
  CHECK(open() == "abd");
  CHECK(open("another recipe") == "abd");
  CHECK(fills == 3);

  const auto intact = read("cache");
  for (std::size_t i = 0; i < intact.size(); ++i) {
    auto damaged = intact;
    ++damaged[i];
    for (const auto& content : {damaged, intact.substr(0, i)}) {
      write("cache", content);
      REQUIRE(open("another recipe") == "abd");
      REQUIRE(read("cache") == intact);
    }
  }
}

TEST_CASE_METHOD(cached_text, "a cache that fails halfway leaves the old one") {
  open();
  const auto edit_source = [&](cache_file&) { append("source", "d"); };
  CHECK_THROWS_WITH(cache_file::open(*this / "cache", *this / "source", "new", edit_source),
                    mentions("changed while"));
  CHECK(list() == std::vector<std::string>{"cache", "cache.lock", "source"});
  CHECK_THROWS_AS(cache_file::open(*this / "source", *this / "source", "", edit_source), input_error);
  write("source", "abc");
  CHECK(open() == "abc");
  CHECK(fills == 1);
}

TEST_CASE_METHOD(cached_text, "those who need one cache at once make it once") {
  std::array<std::string, 4> found;
  parallel_for("", found.size(), {.threads = 4}, [&](std::size_t i, std::size_t) { found[i] = open(); });
  CHECK(std::ranges::count(found, "abc") == 4);
  CHECK(fills == 1);
}

TEST_CASE("a .smi file streams the fingerprints of its lines") {
  const scratch folder;
  const auto source = folder.write("library.smi", "CCO ethanol\r\nc1ccccc1\tZ12\nCCN");
  const auto compounds = smiles_library("compound", source, folder / "cache");
  REQUIRE(compounds.size() == 3);
  CHECK(compounds.bits(std::array<level, 3>{1, 2, 0}) ==
        fingerprints_of(std::array<std::string, 3>{"c1ccccc1", "CCN", "CCO"}));
  CHECK(bits_at(smiles_library("compound", source, folder / "cache", atom_pair{}), 2) ==
        bits_for<atom_pair>("CCN"));
  CHECK(bits_at(compounds, 2) == bits_for("CCN"));
  folder.append("library.smi", "\nC1CC bad\n");
  CHECK_THROWS_WITH(smiles_library("compound", source, folder / "cache"),
                    mentions("library.smi, line 4: 'C1CC'"));
}

TEST_CASE("a table read in parts is the table read whole") {
  const scratch folder;
  std::string text = "\uFEFFStock list\r\n\r\nname;note\r\n";
  for (std::size_t i = 0; text.size() < 5 * limits::library_row_bytes; ++i)
    text += fmt::format("Z{};\"{}\r\n\"\"{}\"\r\n", i, std::string(i % 301, ';'), i);
  const auto file = folder.write("long.csv", text);
  const auto whole = read_table(file, reagent_headings({}));
  std::vector<std::string> expected, found;
  const auto add_rows = [](std::vector<std::string>& lines, const atl::cli::table& rows) {
    for (std::size_t row = 0; row < rows.rows(); ++row)
      lines.push_back(fmt::format("{} {} {}", rows.place(row, 1), rows.text(row, 0), rows.text(row, 1)));
  };
  add_rows(expected, whole);
  std::size_t count = 0;
  for (table_parts parts(file, reagent_headings({})); const auto part = parts.next(); ++count)
    add_rows(found, *part);
  CHECK(count > 2);
  CHECK(std::ranges::equal(found, expected));
}

TEST_CASE_METHOD(library_campaign, "a long table of SMILES is cached, and its names still match") {
  write("plates/hand.csv", "compound,score\nz 12,1\nZ7,2\n");
  write("old.csv", "compound,score\nZ13,3\nunlisted,4\n");
  append("campaign.toml", "[[source]]\nfile = \"old.csv\"\n[[exclude]]\ncompound = [\"Z1\", \"Z2\"]\n");
  append("library.csv", row(12));
  const auto campaign = load();
  const auto& library = campaign.space[0];
  REQUIRE(library.size() == compounds + 1);
  CHECK(pool(campaign.space).count() == compounds - 3);
  for (const auto& run : campaign.experiments) {
    const level index = run.levels[0];
    const std::size_t number = run.outcome == 1 ? 12 : 7;
    CHECK(library.level_name(index) == fmt::format("Z{}", number));
    CHECK(campaign.details[0].smiles[index] == molecule(number));
    CHECK(bits_at(library, index) == bits_for(molecule(number)));
    CHECK(library.offered(index) == (number == 12));
  }
  CHECK(campaign.space.describe(campaign.sources.at(0).reactions()[1]) == "unlisted");
  const auto last_two = library.bits(std::array<level, 2>{compounds - 1, compounds});
  CHECK(last_two ==
        fingerprints_of(std::array<std::string, 2>{campaign.details[0].smiles[compounds - 1], ""}));

  const auto cache = *this / ("cache/" + list("cache").front());
  const auto made = std::filesystem::last_write_time(cache);
  write("plates/typo.csv", "compound,score\nZ4096x,1\n");
  CHECK_THROWS_WITH(load(), mentions("typo.csv, row 2") && mentions("nearest name is \"Z4096\""));
  CHECK(std::filesystem::last_write_time(cache) == made);
  append("library.csv", "Z4096x,CCBr,\n");
  CHECK(load().space[0].size() == compounds + 2);
}

TEST_CASE_METHOD(library_campaign, "a library's levels do not depend on the order of its rows") {
  const auto forward = load().space[0];
  std::string rows = "name,smiles,available\n";
  for (std::size_t i = compounds; i-- > 0;) rows += row(i);
  write("library.csv", rows);
  const auto backward = load().space[0];
  for (level index = 0; index < compounds; index += 97)
    CHECK(forward.level_name(index) == backward.level_name(index));
}

TEST_CASE_METHOD(library_campaign, "a faulty row of a library is refused with its place") {
  const auto [line, message] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"new,C1CC,\n", R"(library.csv, row 4099: "C1CC" is not a valid SMILES)"},
      {"Z3,CCO,\n", R"(row 4099: "Z3" is already listed, differently, at)"},
  }));
  append("library.csv", line);
  CHECK_THROWS_WITH(load(), mentions(message));
}

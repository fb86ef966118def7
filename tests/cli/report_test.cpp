#include <fmt/format.h>

#include <atl/random.hpp>
#include <nlohmann/json.hpp>

#include "catch.hpp"
#include "process.hpp"
#include "reported_campaign.hpp"

using namespace atl::test;

namespace {

std::size_t occurrences(const std::string& page, const std::string& text) {
  std::size_t count = 0;
  for (auto at = page.find(text); at != std::string::npos; at = page.find(text, at + 1)) ++count;
  return count;
}

/// What a reader sees of a section.
std::string section_text(const std::string& page, const std::string& id) {
  const auto start = page.find("<section id=\"" + id + '"');
  if (start == std::string::npos) return "";
  std::string text;
  bool in_tag = false;
  for (const char c : page.substr(start, page.find("</section>", start) - start)) {
    if (c == '<' || c == '>') {
      in_tag = c == '<';
    } else if (!in_tag) {
      text += c;
    }
  }
  return text;
}

}  // namespace

TEST_CASE("a report before any result shows the reagents, and then the pending plate") {
  const reported_campaign campaign("");
  const auto page = campaign.report();
  CHECK_THAT(section_text(page, "conclusion"), mentions("No results yet") && mentions("576reactions left"));
  CHECK(occurrences(page, "aria-label=\"PC") == 12);
  REQUIRE(run_atl({"suggest", campaign.path(), "--batch", "24"}).status == 0);
  CHECK_THAT(section_text(campaign.report(), "plates"), mentions("Plate 1 24 pending"));
}

TEST_CASE("a report leads with the best result, and ranks the reagents in the right direction") {
  const bool minimize = GENERATE(false, true);
  const reported_campaign campaign(minimize ? "minimize = true\nhit = 20" : "hit = 70");
  campaign.add_plates(6, 8, 12);
  const auto page = campaign.report();
  CHECK_THAT(
      section_text(page, "conclusion"),
      mentions(minimize ? "lowest yield so far is 0, with ligand L0, base B0, heat 20 (plate 1, well A1)"
                        : "highest yield so far is 88.5, with ligand L11, base B7, heat 70"));
  const auto status = nlohmann::json::parse(run_atl({"status", campaign.path(), "--json"}).out);
  CHECK(occurrences(page, "class=\"well hit\"") == status["hits"]);
  CHECK(occurrences(page, "class=\"well") == 576);
  const auto effects = section_text(page, "effects");
  CHECK(effects.find("ligand") < effects.find("base"));
  CHECK((effects.find("L11") < effects.find("L0")) != minimize);
  CHECK(campaign.report() == page);
}

TEST_CASE("a report of two classes counts hits and gives an AUC") {
  const reported_campaign campaign("", " seen");
  campaign.add_plates(6, 8, 12, [](double yield) { return yield > 88 || yield < 2 ? "1" : "0"; });
  const auto page = campaign.report();
  CHECK_THAT(section_text(page, "conclusion"),
             mentions("3 of the 576 results are hits, with yield seen = 1"));
  CHECK_THAT(section_text(page, "model"), mentions("AUC"));
}

TEST_CASE("a report warns of a model that has learnt only noise") {
  const reported_campaign campaign("");
  campaign.add_plates(2, 8, 12);
  CHECK_THAT(campaign.report(), !mentions("little better than guessing"));
  atl::random_engine random(1);
  campaign.add_plates(2, 8, 12, [&](double) { return std::to_string(random.below(100)); });
  CHECK_THAT(campaign.report(), mentions("little better than guessing"));
}

TEST_CASE("a plate on which nothing worked has no best reaction and no hits") {
  const reported_campaign campaign("");
  campaign.add_plates(1, 4, 6, [](double) { return "0"; });
  const auto page = campaign.report();
  CHECK_THAT(section_text(page, "conclusion"), mentions("All 24 results have yield 0"));
  CHECK(section_text(page, "best").empty());
  CHECK(occurrences(page, "well hit") == 0);
}

TEST_CASE("with per, a report names the levels that lack a hit") {
  const reported_campaign campaign("per = \"ligand\"\nhit = 43");
  campaign.add_plates(6, 8, 12);
  CHECK_THAT(section_text(campaign.report(), "conclusion"),
             mentions("no hit yet for ligand &quot;L0&quot;, &quot;L1&quot;."));
}

TEST_CASE("hydrogen and salts are drawn, and the text in an extended SMILES is not") {
  const reported_campaign campaign("");
  campaign.write("ligand.csv", "name,smiles\nH2,[H][H]\nCsF,[Cs+].[F-]\nnone,\nR,*C |$<script>;$|\n");
  const auto page = campaign.report();
  CHECK(occurrences(page, "<svg") == 3);
  CHECK(occurrences(page, "nan,") == 0);
  CHECK(occurrences(page, "<script") == 0);
}

TEST_CASE("a name cannot become markup") {
  const reported_campaign campaign("", "<img src=x onerror='a'>&amp;");
  campaign.add_plates(2, 4, 6);
  const auto page = campaign.report();
  CHECK(occurrences(page, "<img") == 0);
  CHECK_THAT(page, mentions("&lt;img src=x onerror=&#39;a&#39;&gt;&amp;amp;"));
  CHECK(occurrences(page, "://") == 0);
}

TEST_CASE("a backtest's report adds random picks, and leaves the printed results alone") {
  const reported_campaign campaign("");
  auto command = campaign.backtest();
  const auto plain = run_atl(command);
  command.insert(command.end(), {"--report", campaign / "replay.html"});
  CHECK(run_atl(command).out == plain.out);
  const auto page = campaign.read("replay.html");
  CHECK_THAT(section_text(page, "conclusion"),
             mentions("In 96 of the 576 reactions, forest found") && mentions("is better than random"));
  CHECK(occurrences(page, "class=\"band\"") == 4);

  for (const std::string input : {"screen.csv", "ligand.csv"}) {
    const auto before = campaign.read(input);
    command.back() = campaign / input;
    CHECK(run_atl(command).status == 2);
    CHECK(campaign.read(input) == before);
  }
}

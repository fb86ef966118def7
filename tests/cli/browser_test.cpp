// Lays the reports out in headless Chromium, and looks for what would spoil them for a reader.

#include <filesystem>
#include <iostream>

#include "reported_campaign.hpp"

using namespace atl::test;

namespace {

constexpr std::string_view inspector = R"js(<script>
const faults = [];
const width = document.documentElement.clientWidth;
if (document.documentElement.scrollWidth > width) faults.push('the page scrolls sideways');
if (document.querySelectorAll('script, img, link, iframe, [onerror]').length != 1) faults.push('foreign markup');
if (/\b(nan|inf)\b/.test(document.querySelector('main').innerHTML)) faults.push('a number is not finite');
if (document.querySelector('section').id != 'conclusion') faults.push('the conclusion is not first');
for (const link of document.links)
  if (!document.querySelector(link.hash)) faults.push('dead link ' + link.hash);
for (const svg of document.querySelectorAll('figure > svg')) {
  const frame = svg.getBoundingClientRect(), content = svg.getBBox();
  if (frame.width < 100 || content.width == 0) faults.push('empty figure ' + svg.ariaLabel);
  const texts = [...svg.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
  texts.forEach(([text, a], i) => {
    if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1)
      faults.push('cut off: ' + text);
    if (texts.slice(0, i).some(([, b]) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))
      faults.push('overlaps: ' + text);
  });
}
document.documentElement.textContent = `${faults.length} faults ${faults.join('; ')}`;
</script>)js";

bool has_browser() {
  const bool found = std::filesystem::exists(ATL_CHROMIUM);
  if (!found) std::cout << "SKIPPED: Chromium is not installed\n";
  return found;
}

void inspect(std::string page, int width) {
  // The page's own policy would stop the inspector. Without it, the escaping is tested alone.
  const std::string policy = "Content-Security-Policy";
  page.erase(page.find(policy), policy.size());
  const scratch folder;
  // The sandbox cannot start as root, as in CI's containers. The browser looks up no host.
  const auto done =
      process({ATL_CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
               "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + folder / "profile",
               fmt::format("--window-size={},900", width), "--dump-dom",
               "file://" + folder.write("page.html", page.append(inspector))})
          .wait();
  INFO(done.err);
  CHECK_THAT(done.out, mentions(">0 faults"));
}

std::string awkward_name() { return "</title><img src=x onerror=alert(1)>" + std::string(200, 'W'); }

}  // namespace

TEST_CASE("a report with no results lays out well") {
  if (has_browser()) inspect(reported_campaign("").report(), 1200);
}

TEST_CASE("a report of 50 plates lays out well") {
  if (!has_browser()) return;
  const reported_campaign campaign("hit = 70");
  campaign.add_plates(50, 4, 6, [](double yield) { return yield == 5 ? "lost" : std::to_string(yield); });
  inspect(campaign.report(), 1200);
}

TEST_CASE("a report of 384 wells with long and hostile names fits a narrow window") {
  if (!has_browser()) return;
  const reported_campaign campaign("per = \"ligand\"", awkward_name());
  campaign.add_plates(1, 16, 24);
  inspect(campaign.report(), 700);
}

TEST_CASE("the report of a backtest lays out well") {
  if (!has_browser()) return;
  const reported_campaign campaign("", awkward_name());
  auto command = campaign.backtest();
  command.insert(command.end(), {"--goal", "map", "--report", campaign / "replay.html"});
  REQUIRE(run_atl(command).status == 0);
  inspect(campaign.read("replay.html"), 1200);
}

// Plates survive rival runs, kills, full disks and new releases.

#include <chrono>
#include <deque>
#include <thread>

#include "example_campaign.hpp"

using namespace example;

TEST_CASE_METHOD(example_campaign, "several runs at once make plates that share no reaction") {
  std::deque<process> runs;
  for (int i = 0; i < 4; ++i) runs.emplace_back(atl_with({"suggest", path(), "--batch", "24"}));
  for (auto& each : runs) CHECK(each.wait().status == 0);
  CHECK(whole_plates(24) == 4);
}

TEST_CASE_METHOD(example_campaign, "a kill at any moment leaves whole plates") {
  const auto start = std::chrono::steady_clock::now();
  suggest(12);
  const auto duration = std::chrono::steady_clock::now() - start;
  for (int step = 0; step < 40; ++step) {
    process run(atl_with({"suggest", path(), "--batch", "12"}));
    std::this_thread::sleep_for(duration * step / 30);
    run.kill();
    run.wait();
  }
  const auto before = whole_plates(12);
  suggest(12);
  CHECK(whole_plates(12) == before + 1);
}

TEST_CASE_METHOD(example_campaign, "a full disk leaves no part of a plate") {
  const std::size_t room =
      GENERATE(300U, 2500U);  // Too little for the stocks; enough for them but not the plate.
  const auto full = process(atl_with({"suggest", path(), "--batch", "96"}), room).wait();
  CHECK(full.status == 1);
  CHECK(full.out.empty());
  CHECK_THAT(full.err, mentions(room == 300 ? "stocks-001.csv" : "plate-001.csv"));
  CHECK(list("plates").empty());
  CHECK(list("stocks").empty());
  suggest(96);
  CHECK(whole_plates(96) == 1);
}

TEST_CASE("a campaign in format 1 still runs") {
  const scratch copy;
  std::filesystem::copy(ATL_FORMAT_1, copy.path(), std::filesystem::copy_options::recursive);
  const auto now = json::parse(run_atl({"status", copy.path(), "--json"}).out);
  CHECK(std::vector<int>{now["results"], now["pending"], now["lost"], now["skipped"]} ==
        std::vector{8, 1, 2, 1});
  CHECK(now["best_outcome"] == 85.5);
  CHECK(now["remaining"] == 35);
  CHECK(run_atl({"suggest", copy.path(), "--batch", "8"}).out == copy / "plates/plate-003.csv\n");
}

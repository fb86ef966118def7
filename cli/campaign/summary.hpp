#pragma once

#include <atl/study/advice.hpp>
#include <atl/study/status.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "campaign/accepted.hpp"
#include "campaign/loop.hpp"

namespace atl::cli {

/// Experiments by state. The four counts do not overlap.
struct tally {
  std::size_t results = 0, pending = 0, lost = 0, skipped = 0;
  /// Of the results that are not set aside. Controls are no hits, and there are none unless `hit` is set.
  std::size_t hits = 0;
  std::optional<double> best;
};

/// One control's results, by plate.
struct control_history {
  well at;
  reaction levels;
  std::map<std::size_t, double> outcomes;

  /// Its largest change: "drift +3", or "plate 2 is 56 below the usual 80". It needs two results.
  [[nodiscard]] std::string change() const;
};

/// Where a campaign stands: what `atl status` and `atl report` show.
struct campaign_summary {
  atl::outcome outcome;  ///< As declared or presumed.
  tally total;
  std::vector<std::size_t> by_class;  ///< If the outcome has classes, the results in each.
  std::map<std::size_t, tally> plates;
  std::optional<tally> by_hand;
  pool_size remaining;                  ///< Candidates that are neither run nor pending.
  std::vector<tested_conditions> best;  ///< Best first; with `per`, the best of each level.
  set_aside_results doubted;
  std::vector<source_report> sources;
  std::vector<control_history> controls;
  atl::advice next;                          ///< On a plate as large as the last one.
  std::optional<bool> worth_running;         ///< Unknown if there is no forecast.
  std::string advice;                        ///< On another plate, in a sentence or two.
  std::vector<std::string> advice_by_level;  ///< A sentence for each of `next.by_level`.
};

campaign_summary summarize_campaign(const campaign_folder& folder, const campaign_loop& loop,
                                    const execution& run = {});

/// What stands before a result that is only a bound: ">", "<" or nothing.
std::string_view bound_sign(std::int8_t side);
/// The count to show: of an estimate, the first two digits.
std::uint64_t shown(const pool_size& size);
/// The check of the last plate, in a sentence.
std::string describe(const std::optional<foresight>& check);
/// A verdict on a source in a word, as JSON has it.
std::string_view name_of(verdict judged);
/// A verdict on a source, as a clause that follows its name.
std::string describe(const source_report& report);

}  // namespace atl::cli

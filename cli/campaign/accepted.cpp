#include "campaign/accepted.hpp"

#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {

std::string accept_name(const experiment& run) {
  return run.where ? run.where->name() : "by hand, " + format_number(run.outcome);
}

std::string accept_name(std::size_t plate) { return fmt::format("plate {}", plate); }

std::vector<bool> accepted_experiments(const campaign_folder& folder) {
  std::vector<bool> accepted(folder.experiments.size());
  for (const auto& [text, place] : folder.config.accept) {
    const auto wanted = fold(text);
    bool used = false;
    for (std::size_t i = 0; i < accepted.size(); ++i) {
      const auto& run = folder.experiments[i];
      if (wanted == fold(accept_name(run)) || (run.where && wanted == fold(accept_name(run.where->plate))))
        accepted[i] = used = true;
    }
    if (!used)
      refuse(
          R"({}: {} names no result; write it as "plate 3", "plate 2, well B4" or "by hand, 850", or remove it)",
          place, in_quotes(text));
  }
  return accepted;
}

std::string set_aside::text() const {
  const bool whole_plate = plate && !at;
  return fmt::format(
      "{} {} If it is right, put this line at the top of campaign.toml: {}", reason,
      whole_plate ? "To have its wells offered again, mark them lost." : "Correct it in its file.", line);
}

set_aside_results::set_aside_results(const campaign_folder& folder, const review& found)
    : by_experiment(folder.experiments.size()) {
  std::string all_names;
  const auto line_with = [&](const std::string& names) {
    std::string line = "accept = [";
    for (const auto& earlier : folder.config.accept) line += in_quotes(earlier.text) + ", ";
    return line + names + "]";
  };
  const auto line_for = [&](const std::string& name) {
    all_names += (all_names.empty() ? "" : ", ") + in_quotes(name);
    return line_with(in_quotes(name));
  };
  const auto& outcome = folder.config.outcome.name;
  for (const auto& [batch, observed, expected, controls_fell] : found.plates) {
    entries.push_back({batch,
                       {},
                       fmt::format("Set aside: plate {}, which looks like an accident. Its mean {} is {}, "
                                   "where the other plates predict {}{}.",
                                   batch, outcome, significant(observed, 3), significant(expected, 3),
                                   controls_fell ? ", and its controls fell too" : ""),
                       line_for(accept_name(batch))});
  }
  const auto accepted = accepted_experiments(folder);
  for (std::size_t i = 0; i < by_experiment.size(); ++i) {
    const auto& run = folder.experiments[i];
    if (run.state != well_state::done || accepted[i]) continue;
    const auto batch = run.where ? static_cast<batch_number>(run.where->plate) : unplanned;
    const auto doubted = std::ranges::find_if(found.wells, [&](const doubted_well& each) {
      return each.told.batch == batch && each.told.outcome == run.outcome && each.levels == run.levels;
    });
    by_experiment[i] =
        doubted != found.wells.end() || std::ranges::count(found.plates, batch, &failed_plate::batch) > 0;
    if (doubted == found.wells.end()) continue;
    const auto why = doubted->counts_as ? fmt::format("is far past all others, so it counts as {} or beyond",
                                                      significant(*doubted->counts_as, 4))
                                        : "is outside the range that atl presumes, so it does not count "
                                          "(declare another under [[outcomes]] if need be)";
    auto& entry = entries.emplace_back(set_aside{
        .reason =
            fmt::format("Set aside: {}. Its {} of {} {}.",
                        run.where ? run.where->name() : folder.space.describe(run.levels) + ", run by hand",
                        outcome, format_number(run.outcome), why),
        .line = line_for(accept_name(run))});
    if (run.where) std::tie(entry.plate, entry.at) = std::pair(run.where->plate, run.where->at);
  }
  line_for_all = line_with(all_names);
}

notes set_aside_results::lines() const {
  notes all;
  for (const auto& each : entries) all.push_back(each.text());
  if (entries.size() > 1) all.push_back("The file takes one such line. To accept them all: " + line_for_all);
  return all;
}

}  // namespace atl::cli

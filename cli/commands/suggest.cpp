// The commands that print predictions: suggest and predict.

#include <atl/ext/draft_file.hpp>

#include "campaign/plan.hpp"
#include "campaign/summary.hpp"
#include "commands/commands.hpp"
#include "commands/terminal.hpp"
#include "table/files.hpp"
#include "table/limits.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

namespace fs = std::filesystem;

/// Writes `predicted` and `uncertainty`. `predictions` is empty while there are no results.
csv_writer& write_prediction(csv_writer& out, const outcome& measured,
                             std::span<const prediction> predictions, std::size_t row) {
  if (predictions.empty()) return out.blank().blank();
  if (measured.classes.empty()) {
    out.estimate(predictions[row].mean);
  } else {
    out.text(measured.classes[static_cast<std::size_t>(predictions[row].mean)]);
  }
  return out.estimate(predictions[row].uncertainty);
}

/// Writes a cell for each declared class. One that has had no result has no chance.
void write_chances(csv_writer& out, const outcome& measured, const class_predictions& found,
                   std::size_t row) {
  for (int label = 0; label < std::ssize(measured.classes); ++label) {
    const auto column = std::ranges::find(found.classes, label) - found.classes.begin();
    if (found.classes.empty()) {
      out.blank();
    } else {
      out.estimate(column < std::ssize(found.classes) ? found.chances(static_cast<Eigen::Index>(row), column)
                                                      : 0);
    }
  }
}

std::string plate_csv(const campaign_folder& folder, std::size_t number,
                      const std::vector<planned_well>& wells, const campaign_loop& loop,
                      const execution& run) {
  reaction_list rows;
  for (const auto& each : wells) rows.push_back(each.levels);
  const auto predictions = loop.predict(rows, run);
  csv_writer out;
  write_headings(out.text("plate").text("well"), folder);
  out.text(folder.config.outcome.name).text("predicted").text("uncertainty").end_row();
  for (std::size_t i = 0; i < wells.size(); ++i) {
    write_levels(out.count(number).text(wells[i].at.name()), folder, wells[i].levels);
    write_prediction(out.blank(), folder.config.outcome, predictions, i).end_row();
  }
  return out.take_file();
}

/// The stocks go first, so that every plate has its list. A list that is there already was left by a kill, or
/// is that of a rival run where locks fail, so only the run that creates the plate may replace it.
void save_plate(const fs::path& plate_file, std::string_view plate, const fs::path& stock_file,
                std::string_view stocks) {
  fs::create_directories(plate_file.parent_path());
  fs::create_directories(stock_file.parent_path());
  const bool is_first = !fs::exists(stock_file);
  draft_file stock_draft(stock_file);
  stock_draft.append(stocks);
  if (is_first) stock_draft.create();
  try {
    create_file(plate_file, plate);
  } catch (const std::system_error&) {
    std::error_code ignored;
    if (is_first && !fs::exists(plate_file, ignored)) fs::remove(stock_file, ignored);
    throw;
  }
  if (!is_first) stock_draft.replace();
}

reaction_list every_candidate(const space& where) {
  const pool candidates(where);
  if (const auto size = candidates.size(); size.count > limits::listed_predictions)
    refuse(
        "the campaign has {}{} candidates, more than the limit of {} for a full list; ask for the best with "
        "--top",
        size.exact ? "" : "about ", shown(size), limits::listed_predictions);
  return candidates.all();
}

}  // namespace

void run_suggest(const folder_options& options, std::optional<std::size_t> batch, std::size_t confirm) {
  const folder_lock only_run(options.folder);
  progress_bar bar;
  const auto run = bar.run(options.threads);
  const auto folder = load_campaign(options.folder, run);
  say(folder.remarks);
  if (folder.last_plate == 0) say(folder.encodings());
  if (folder.last_plate >= limits::plate_number) refuse("plate numbers end at {}", limits::plate_number);
  const auto loop = open_loop(folder);
  say(set_aside_results(folder, loop.review(run)).lines());
  const auto [number, wells, remarks] = plan_plate(folder, loop, batch, confirm, run);

  const auto plate_file = folder.path / "plates" / plate_file_name(number);
  const auto stock_file = folder.path / "stocks" / fmt::format("stocks-{:03}.csv", number);
  // Only this command writes there, so under the lock every draft is a leftover.
  if (only_run.held())
    for (const auto& file : {plate_file, stock_file}) remove_stale_drafts(file.parent_path(), {});
  save_plate(plate_file, plate_csv(folder, number, wells, loop, run), stock_file, stock_list(folder, wells));
  say(remarks);
  say(fmt::format("Plate {} has {}. The stocks to prepare are in {}", number, count_of(wells.size(), "well"),
                  stock_file.string()));
  print(plate_file.string() + '\n');
}

void run_predict(const folder_options& options, std::optional<std::size_t> top) {
  progress_bar bar;
  const auto run = bar.run(options.threads);
  const auto folder = load_campaign(options.folder, run);
  say(folder.remarks);
  const auto loop = open_loop(folder);
  say(set_aside_results(folder, loop.review(run)).lines());
  const auto& measured = folder.config.outcome;
  if (top && !measured.classes.empty())
    refuse("--top lists the best candidates, but no class is better than another");
  const auto chosen = top ? loop.best(*top, run) : selection{every_candidate(folder.space)};
  if (loop.model(run) == nullptr) {
    say(top ? "There are no results yet, so these are a random draw with no predictions."
            : "There are no results yet, so the predictions are blank.");
  } else if (top && !chosen.proven) {
    say("The space is too large to search in full, so better candidates may exist.");
  }

  csv_writer out;
  write_headings(out, folder);
  out.text("predicted").text("uncertainty");
  for (const auto& name : measured.classes) out.text(name);
  print(out.end_row().take());
  constexpr std::size_t rows_at_once = std::size_t{1} << 17;
  for (std::size_t first = 0; first < chosen.reactions.size(); first += rows_at_once) {
    const auto rows = chosen.reactions.view().slice(first, rows_at_once);
    const auto predictions = loop.predict(rows, run);
    const auto chances = predictions.empty() || measured.classes.empty()
                             ? class_predictions()
                             : predict_classes(*loop.model(run), folder.space, rows, run);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      write_levels(out, folder, rows[i]);
      write_chances(write_prediction(out, measured, predictions, i), measured, chances, i);
      out.end_row();
    }
    print(out.take());
  }
}

}  // namespace atl::cli

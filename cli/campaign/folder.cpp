#include "campaign/folder.hpp"

#include <algorithm>
#include <cmath>

#include "campaign/scale.hpp"
#include "screen/named_outcome.hpp"
#include "table/files.hpp"
#include "table/limits.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

namespace fs = std::filesystem;

level_book book_for(const factor_setting& factor, const fs::path& folder, fingerprint_kind kind,
                    const execution& run) {
  if (!factor.values.empty()) return {factor.name, factor.values};
  if (!factor.names.empty())
    return {factor.name, reagent_table{.origin = settings_file(folder).string(), .reagents = factor.names}};
  const auto file = folder / factor.file;
  // Tables in two folders may share a name.
  const auto cache =
      fmt::format("{}-{:016x}.fingerprints", file.stem().string(), std::hash<std::string>{}(factor.file));
  if (auto library = compound_library::open(file, factor.features, kind, folder / "cache" / cache, run))
    return {factor.name, std::move(*library)};
  return {factor.name, read_reagent_table(file, factor.features)};
}

double value_of(const level_setting& given, const level_book& book) {
  const auto found = parse_number(given.text);
  if (!found || std::abs(found->value) > limits::magnitude)
    refuse("{}: the {} must be a number, not {}", given.place, book.name(), in_quotes(given.text));
  return found->value;
}

level known_level(const level_setting& given, const level_book& book) {
  const auto known = book.numeric() ? book.find(value_of(given, book)) : book.find(given.text);
  if (known) return *known;
  if (book.numeric()) refuse("{}: {} is not among the levels of {}", given.place, given.text, book.name());
  book.refuse_name(given.text, given.place);
}

observations read_source(const source_setting& given, const fs::path& folder, const settings& config,
                         std::span<level_book> books, notes& remarks) {
  source_file source{.file = folder / given.file, .format = given.format, .outcome = given.outcome};
  for (const auto& [f, levels] : given.fixed) {
    const auto& [name, place] = levels.front();
    auto& book = books[f];
    if (!book.numeric() && !book.find(name)) {
      book.add_unlisted(name, place);
      remarks.push_back(unlisted_note(book, book.size() - 1, source.file.string()));
    }
    source.fixed[f] = book.numeric() ? book.add(value_of(levels.front(), book)) : *book.find(name);
  }
  return read_source(source, books, config.read_as, remarks);
}

reaction_list read_candidates(const fs::path& file, std::span<level_book> books, notes& remarks) {
  const auto rows = read_table(file, headings_for(books));
  std::vector<std::size_t> known_before;
  for (const auto& book : books) {
    std::ignore = rows.require(book.name());
    known_before.push_back(book.size());
  }
  if (rows.rows() == 0) refuse("{}: the file lists no candidates", rows.origin());
  rows.note_hidden(remarks);
  const row_reader reader(rows, books, std::nullopt, nullptr);
  reaction_list candidates;
  reaction levels(books.size());
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    for (std::size_t f = 0; f < books.size(); ++f) levels[f] = reader.known_level(row, f, books[f]);
    candidates.push_back(levels);
  }
  for (std::size_t f = 0; f < books.size(); ++f)
    if (books[f].size() > known_before[f])
      remarks.push_back(unlisted_note(books[f], known_before[f], rows.origin()));
  return candidates;
}

std::vector<control> read_controls(const settings& config, std::span<level_book> books) {
  std::vector<control> controls;
  for (const auto& given : config.controls) {
    auto& added = controls.emplace_back(control{.at = given.at});
    for (const auto& [f, levels] : given.levels)
      added.levels.push_back(books[f].numeric() ? books[f].add(value_of(levels.front(), books[f]))
                                                : known_level(levels.front(), books[f]));
  }
  std::ranges::sort(controls, {}, &control::at);
  return controls;
}

void check_outcomes(std::span<const plate_sheet> sheets, const outcome& declared) {
  constexpr std::size_t most_listed = 20;
  std::size_t count = 0;
  std::string faults;
  for (const auto& sheet : sheets) {
    for (const auto& row : sheet.rows) {
      if (row.result.state != well_state::done) continue;
      const auto objection = declared.objection(row.result.outcome.value);
      if (objection && ++count <= most_listed) faults += fmt::format("{}: {}\n", row.place, *objection);
    }
  }
  if (count > 0)
    refuse("{}Correct {}, or change [[outcomes]] in campaign.toml", faults, count_of(count, "result"));
}

space space_of(const settings& config, const reaction_list& candidates, std::span<const level_book> books,
               const finished_factors& finished) {
  reaction_list listed;
  for (const auto levels : candidates.sorted()) {
    const auto row = finished.renumber(levels);
    if (listed.empty() || !same_reaction(row, listed[listed.size() - 1])) listed.push_back(row);
  }
  auto built =
      listed.empty() ? space(product_space(finished.factors)) : space(listed_space(finished.factors, listed));
  for (const auto& given : config.exclusions) {
    exclusion rule;
    for (const auto& [f, levels] : given) {
      auto& banned = rule.conditions.emplace_back(condition{f, {}}).levels;
      for (const auto& each : levels) banned.push_back(finished.renumber(f, known_level(each, books[f])));
    }
    built.exclude(std::move(rule));
  }
  return built;
}

}  // namespace

notes campaign_folder::encodings() const {
  notes lines;
  for (std::size_t f = 0; f < space.width(); ++f)
    lines.push_back(space[f].name() + ": " + details[f].encoding);
  return lines;
}

campaign_folder load_campaign(const fs::path& folder, const execution& run) {
  const auto file = settings_file(folder);
  std::error_code unreadable;
  if (!fs::exists(file, unreadable) && !unreadable)
    refuse("{} does not exist; atl new starts a campaign", file.string());
  auto config = parse_settings(read_file(file, limits::settings_bytes), file.string());

  notes remarks;
  std::vector<level_book> books;
  books.reserve(config.factors.size());
  for (const auto& factor : config.factors)
    books.push_back(book_for(factor, folder, config.fingerprint, run));
  const auto candidates = config.candidates.empty()
                              ? reaction_list()
                              : read_candidates(folder / config.candidates, books, remarks);
  std::vector<observations> sources;
  sources.reserve(config.sources.size());
  for (const auto& source : config.sources)
    sources.push_back(read_source(source, folder, config, books, remarks));
  auto controls = read_controls(config, books);
  auto files = read_plate_files(folder / "plates", config, books, remarks);
  settle_scales(files.sheets, config.scale, config.outcome);
  check_outcomes(files.sheets, config.outcome);
  auto experiments = reconcile(files.sheets, books, remarks);
  std::vector<double> outcomes;
  for (const auto& each : experiments)
    if (each.state == well_state::done) outcomes.push_back(each.outcome);
  config.outcome = with_named_range(config.outcome, outcomes);

  for (const auto& entry : config.scale.by_plate) files.last_plate = std::max(files.last_plate, entry.first);

  finished_factors finished(books, config.fingerprint, run);
  remarks.insert(remarks.end(), finished.remarks.begin(), finished.remarks.end());
  for (auto& source : sources) source = renumber(source, finished);
  for (auto& each : controls) each.levels = finished.renumber(each.levels);
  for (auto& each : experiments) each.levels = finished.renumber(each.levels);
  const auto by_hand = std::ranges::find_if(experiments, [](const experiment& each) { return !each.where; });
  std::ranges::sort(by_hand, experiments.end(), {}, [](const experiment& each) {
    return std::tie(each.levels, each.state, each.outcome, each.side);
  });
  auto built = space_of(config, candidates, books, finished);
  return {.path = folder,
          .config = std::move(config),
          .space = std::move(built),
          .details = std::move(finished.details),
          .experiments = std::move(experiments),
          .controls = std::move(controls),
          .sources = std::move(sources),
          .last_plate = files.last_plate,
          .remarks = std::move(remarks)};
}

}  // namespace atl::cli

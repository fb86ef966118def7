#include "campaign/plate_numbers.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "table/text.hpp"

namespace atl::cli {

std::optional<std::size_t> plate_in_name(std::string_view name) {
  constexpr std::string_view word = "plate";
  constexpr std::size_t most_digits = 3;
  const auto words = words_of(name);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with(word)) continue;
    const auto at = words[i] == word ? i + 1 : i;
    if (at == words.size()) break;
    const auto digits = words[at].substr(at == i ? word.size() : 0);
    const bool is_date = at + 2 < words.size() && is_digits(words[at + 1]) && is_digits(words[at + 2]) &&
                         digits.size() <= 2 && words[at + 1].size() <= 2;
    if (is_digits(digits) && digits.size() <= most_digits && !is_date) return parse_plate_number(digits);
  }
  return std::nullopt;
}

void settle_plates(std::span<plate_sheet> sheets, notes& remarks) {
  std::map<plate_well, reading> known;
  for (const auto& sheet : sheets)
    for (const auto& row : sheet.rows)
      if (row.where && !sheet.lacks_plate && known[*row.where].state == well_state::pending)
        known[*row.where] = row.result;
  std::set<std::size_t> plates, pending;
  for (const auto& [where, result] : known) {
    plates.insert(where.plate);
    if (result.state == well_state::pending) pending.insert(where.plate);
  }

  fault_list faults;
  for (auto& sheet : sheets) {
    if (!sheet.lacks_plate || sheet.rows.empty()) continue;
    std::set<std::size_t> fits;
    std::ranges::copy_if(plates, std::inserter(fits, fits.end()), [&](std::size_t plate) {
      return std::ranges::all_of(sheet.rows, [&](const plate_row& row) {
        const auto found = row.where ? known.find({plate, row.where->at}) : known.end();
        return row.result.state == well_state::pending ||
               (found != known.end() && found->second.agrees_with(row.result));
      });
    });
    if (fits.empty()) fits = pending;
    if (fits.size() != 1) {
      faults.add(fmt::format(
          R"({}: the row has no plate, and {} are pending. Put the plate in the file's name, as in "plate-002 {}", or add a column "plate")",
          sheet.rows.front().place, count_of(pending.size(), "plate"), sheet.file_name));
      continue;
    }
    for (auto& row : sheet.rows)
      if (row.where) row.where->plate = *fits.begin();
    remarks.push_back(fmt::format(
        R"({0}: read as plate {1}, the only one that fits. Call it "plate-{1:03} {0}" before there are more)",
        sheet.file_name, *fits.begin()));
  }
  faults.raise();
}

}  // namespace atl::cli

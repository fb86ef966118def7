#include "campaign/import.hpp"

#include <algorithm>

#include "campaign/well.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

constexpr std::string_view plate_field = "{plate}", well_field = "{well}";
constexpr std::size_t longest_id = 200, longest_field = 6;

/// Whether `piece` can stand for the `length` bytes of `id` from `at` on. A number is never cut in two.
bool piece_fits(std::string_view piece, std::string_view id, std::size_t at, std::size_t length) {
  const auto text = id.substr(at, length);
  if (piece == "*") return true;
  if (piece != plate_field && piece != well_field) return text == piece;
  if (length == 0 || length > longest_field || (at + length < id.size() && is_digit(id[at + length])))
    return false;
  if (piece == well_field) return is_digit(text.back()) && text.front() >= 'a' && parse_well(text);
  return is_digits(text) && (at == 0 || !is_digit(id[at - 1]));
}

/// As `fold`, but a space between two numbers keeps them apart.
std::string fold_id(std::string_view id) {
  std::string text(id);
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    const auto next = text.find_first_not_of(' ', at);
    if (next > at && next != text.npos && is_digit(text[at - 1]) && is_digit(text[next])) text[at] = '_';
  }
  return fold(text);
}

}  // namespace

std::optional<id_pattern> id_pattern::parse(std::string_view text) {
  id_pattern pattern;
  pattern.text_ = text;
  const auto folded = fold_id(text);
  for (std::string_view rest = folded; !rest.empty(); rest.remove_prefix(pattern.pieces_.back().size()))
    pattern.pieces_.emplace_back(rest.starts_with(plate_field)  ? plate_field
                                 : rest.starts_with(well_field) ? well_field
                                                                : rest.substr(0, 1));
  const auto count = [&](std::string_view piece) { return std::ranges::count(pattern.pieces_, piece); };
  if (count(well_field) != 1 || count(plate_field) > 1 || count("{") > 0 || text.size() > longest_id)
    return std::nullopt;
  return pattern;
}

std::optional<id_pattern::location> id_pattern::match(std::string_view id) const {
  const auto text = fold_id(id);
  if (text.size() > longest_id) return std::nullopt;
  // What the pieces so far have found, by how many bytes they cover. The longer `*` wins, so that the
  // letters before a well are never taken for its row.
  std::vector<std::optional<location>> covered(text.size() + 1);
  covered[0].emplace();
  for (const auto& piece : pieces_) {
    std::vector<std::optional<location>> next(covered.size());
    for (std::size_t at = 0; at < covered.size(); ++at) {
      for (auto end = at; covered[at] && end < covered.size(); ++end) {
        if (!piece_fits(piece, text, at, end - at)) continue;
        next[end] = covered[at];
        if (piece == plate_field) next[end]->plate = text.substr(at, end - at);
        if (piece == well_field) next[end]->well = text.substr(at, end - at);
      }
    }
    covered = std::move(next);
  }
  return covered.back();
}

bool import_setting::covers(std::string_view file_name) const {
  return std::ranges::any_of(files, [&](const std::string& each) { return fits_pattern(file_name, each); });
}

}  // namespace atl::cli

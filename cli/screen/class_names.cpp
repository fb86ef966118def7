#include "screen/class_names.hpp"

#include <algorithm>
#include <map>

#include "table/text.hpp"

namespace atl::cli {
namespace {

constexpr std::size_t most_classes = 1000;  // as many as a classifier takes

/// What all spellings of one class have in common.
std::string class_key(std::string_view cell) {
  const auto value = parse_number(cell);
  return value && !value->percent ? format_number(value->value) : fold(cell);
}

}  // namespace

std::optional<std::size_t> class_named(std::span<const std::string> classes, std::string_view cell) {
  auto found = std::ranges::find(classes, cell);
  if (found == classes.end()) found = std::ranges::find(classes, class_key(cell), class_key);
  return found == classes.end() ? std::nullopt
                                : std::optional(static_cast<std::size_t>(found - classes.begin()));
}

void check_class_names(std::span<const std::string> classes, const std::string& place) {
  if (classes.size() > most_classes) refuse("{}: more than the limit of {} classes", place, most_classes);
  std::map<std::string, std::string> seen;
  for (const auto& name : classes) {
    if (state_named(name))
      refuse("{}: {} marks a well with no result, so it cannot be a class", place, in_quotes(name));
    if (const auto [other, added] = seen.try_emplace(class_key(name), name); !added)
      refuse("{}: the classes {} and {} are spelt alike", place, in_quotes(other->second), in_quotes(name));
  }
}

std::vector<std::string> classes_in(const table& rows, std::size_t column, const outcome_words& words,
                                    bool demanded) {
  std::map<std::string, std::string> by_key;
  std::size_t cells = 0;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const std::string text(rows.at(row, column).text);
    if (text.empty() || state_named(text)) continue;
    const auto word = words.meanings.find(fold(text));
    if (word != words.meanings.end() && word->second.state != well_state::done) continue;
    if (!demanded && (word != words.meanings.end() || number_reader::is_number({split_marks(text).digits})))
      return {};
    // The lowest spelling names the class, so that the order of the rows does not matter.
    auto& name = by_key.try_emplace(class_key(text), text).first->second;
    name = std::min(name, text);
    ++cells;
  }
  if (by_key.size() < 2 || by_key.size() > most_classes || (!demanded && 2 * by_key.size() > cells)) {
    if (!demanded) return {};
    refuse("{}: --classes needs from 2 to {} different values in column {}, which has {}", rows.origin(),
           most_classes, in_quotes(rows.headings()[column]), by_key.size());
  }
  std::vector<std::string> classes;
  classes.reserve(by_key.size());
  for (auto& entry : by_key) classes.push_back(std::move(entry.second));
  return classes;
}

}  // namespace atl::cli

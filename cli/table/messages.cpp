#include "table/messages.hpp"

#include <algorithm>

namespace atl::cli {
namespace {

constexpr std::size_t most_faults = 200;

/// The number of the row in a place, and all the rest of it.
std::pair<std::string, std::string> split_row(std::string place) {
  constexpr std::string_view label = ", row ";
  const auto at = place.find(label);
  if (at == place.npos) return {"", place};
  const auto first = at + label.size();
  const auto row = place.substr(first, place.find(',', first) - first);
  return {row, place.erase(first, row.size())};
}

}  // namespace

void fault_list::add(const std::string& message) {
  auto end_of_place = message.find(": ", message.find(", row "));
  if (end_of_place == message.npos) end_of_place = 0;
  const auto text = message.substr(end_of_place);
  auto known = std::ranges::find(causes_, text, &cause::text);
  if (known == causes_.end()) known = causes_.insert(known, {text, {}});
  known->places.push_back(message.substr(0, end_of_place));
  if (++count_ == most_faults) raise();
}

void fault_list::raise() const {
  std::string message;
  for (const auto& [text, places] : causes_) {
    message += (message.empty() ? "" : "\n") + places.front() + text;
    for (std::size_t i = 1; i < places.size() && !places[i].empty(); ++i) {
      const auto [row, rest] = split_row(places[i]);
      const bool alike = !row.empty() && rest == split_row(places[i - 1]).second;
      message += !alike ? "\n  also at " + places[i] : (i == 1 ? "\n  also at row " : ", row ") + row;
    }
  }
  if (count_ > 0) refuse("{}{}", message, count_ == most_faults ? "\nThere may be more." : "");
}

}  // namespace atl::cli

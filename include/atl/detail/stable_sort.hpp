#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <ranges>
#include <utility>
#include <vector>

namespace atl::detail {

// As `std::ranges::stable_sort`. That of libstdc++ 12 makes clang 19 warn in every program that uses it.
template <class Range, class Compare = std::ranges::less, class Key = std::identity>
void stable_sort(Range&& range, Compare before = {}, Key key = {}) {
  using entry = std::pair<std::ranges::range_value_t<Range>, std::size_t>;
  std::vector<entry> entries;
  entries.reserve(std::size(range));
  for (auto& each : range) entries.emplace_back(std::move(each), entries.size());
  std::sort(entries.begin(), entries.end(), [&](const entry& a, const entry& b) {
    const auto& x = std::invoke(key, a.first);
    const auto& y = std::invoke(key, b.first);
    return a.second < b.second ? !before(y, x) : before(x, y);
  });
  auto next = entries.begin();
  for (auto& each : range) each = std::move(next++->first);
}

}  // namespace atl::detail

#pragma once

// Each distinct `std::sort` adds a tenth of a second to a user's build, so the library shares these.

#include <atl/detail/function_ref.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace atl::detail {

// The positions below `count` in the order of `before`; ties keep theirs.
inline std::vector<std::size_t> sorted_order(std::size_t count,
                                             function_ref<bool(std::size_t, std::size_t)> before) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), std::size_t{0});
  const auto strictly = [before](std::size_t a, std::size_t b) {
    return a < b ? !before(b, a) : before(a, b);
  };
  if (!std::is_sorted(order.begin(), order.end(), before)) std::sort(order.begin(), order.end(), strictly);
  return order;
}

// The positions of `keys` from the lowest up; ties keep theirs.
template <class Keys>
std::vector<std::size_t> order_by(const Keys& keys) {
  return sorted_order(keys.size(), [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
}

// Calls `visit` with the positions of each run of equal values, lowest first.
inline void for_each_tie(std::span<const double> values,
                         function_ref<void(std::span<const std::size_t>)> visit) {
  const auto order = order_by(values);
  for (std::size_t first = 0, last = 0; first < order.size(); first = last) {
    for (last = first + 1; last < order.size() && values[order[last]] == values[order[first]];) ++last;
    visit(std::span(order).subspan(first, last - first));
  }
}

// As `std::ranges::stable_sort`. That of libstdc++ 12 makes clang 19 warn in every program that uses it.
template <class Value, class Compare = std::less<>, class Key = std::identity>
void stable_sort(std::vector<Value>& values, Compare before = {}, Key key = {}) {
  const auto order = sorted_order(values.size(), [&](std::size_t a, std::size_t b) {
    return before(std::invoke(key, values[a]), std::invoke(key, values[b]));
  });
  std::vector<Value> sorted;
  sorted.reserve(values.size());
  for (const std::size_t position : order) sorted.push_back(std::move(values[position]));
  values.swap(sorted);
}

inline void sort_unique(std::vector<std::uint32_t>& values) {
  std::sort(values.data(), values.data() + values.size());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

// For the sorts that are worth keeping free of calls: a key with what it belongs to.
using keyed = std::pair<std::uint64_t, std::size_t>;

inline void sort_keyed(std::vector<keyed>& entries) {
  std::sort(entries.data(), entries.data() + entries.size(),
            [](const keyed& a, const keyed& b) { return a.first < b.first; });
}

// An integer that orders as the finite `value` does.
inline std::uint32_t ordered_bits(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value + 0.0F);  // -0 becomes 0
  return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

}  // namespace atl::detail

#pragma once

#include <atl/space/space.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

namespace atl {

/// A plate for a multichannel pipette: some factors have one level to a row, and others one to a column.
/// A level may take several rows or columns. All other factors are free in each well.
struct plate_grid {
  std::vector<std::string> rows{};     ///< The names of the factors that are the same along a row.
  std::vector<std::string> columns{};  ///< The same for a column.
  /// The wells in a row. 0 stands for the smallest of the 24-, 96-, 384-well and larger plates that holds the
  /// batch.
  std::size_t width = 0;

  /// Whether it binds no factor.
  [[nodiscard]] bool empty() const { return rows.empty() && columns.empty(); }

  /// The columns that a batch of `wells` takes.
  [[nodiscard]] std::size_t width_for(std::size_t wells) const {
    std::size_t standard = 6;
    while (standard * standard * 2 / 3 < wells) standard *= 2;
    return std::max<std::size_t>(1, std::min(wells, width > 0 ? width : standard));
  }

  /// The rows that it takes.
  [[nodiscard]] std::size_t height_for(std::size_t wells) const {
    return (wells + width_for(wells) - 1) / width_for(wells);
  }
};

/// A well's place, counted from 0.
struct grid_place {
  std::size_t row = 0;     ///< From the top.
  std::size_t column = 0;  ///< From the left.
};

namespace detail {

// The factors of the rows, or of the columns. A line is one row or column, and its key is its levels of them.
struct grid_axis {
  grid_axis(const space& where, const std::vector<std::string>& names) {
    for (const auto& name : names) factors.push_back(where.index_of(name));
  }

  [[nodiscard]] reaction key_of(reaction_view well) const {
    reaction key;
    for (const std::size_t f : factors) key.push_back(well[f]);
    return key;
  }

  // The position of the well's key, or `keys.size()`.
  [[nodiscard]] std::size_t find(reaction_view well) const {
    return static_cast<std::size_t>(std::ranges::find(keys, key_of(well)) - keys.begin());
  }

  void add(reaction_view well) {
    if (find(well) == keys.size()) keys.push_back(key_of(well));
  }

  std::vector<std::size_t> factors;
  std::vector<reaction> keys;
};

using count_table = std::vector<std::vector<std::size_t>>;

// Finds how many lines each key takes, so that `wells[r][c]` wells fit where row key r meets column key c.
// `columns` holds the choices so far, and `rows` the fewest lines that they need.
inline bool share_lines(const count_table& wells, std::size_t height, std::size_t width_left,
                        std::vector<std::size_t>& rows, std::vector<std::size_t>& columns) {
  const std::size_t c = columns.size(), later = wells.front().size() - c;
  if (later == 0) return true;
  std::size_t most = 0;
  for (const auto& row : wells) most = std::max(most, row[c]);
  std::vector<std::size_t> tried;
  for (std::size_t lines = 1; lines <= most && lines + later - 1 <= width_left; ++lines) {
    auto needed = rows;
    for (std::size_t r = 0; r < rows.size(); ++r)
      needed[r] = std::max(rows[r], (wells[r][c] + lines - 1) / lines);
    // A further column is of use only if it saves a row.
    if (needed == tried || std::accumulate(needed.begin(), needed.end(), std::size_t{0}) > height) continue;
    tried = needed;
    columns.push_back(lines);
    if (share_lines(wells, height, width_left - lines, needed, columns)) {
      rows = needed;
      return true;
    }
    columns.pop_back();
  }
  return false;
}

}  // namespace detail

/// A place for each of `wells`, which were asked for under `grid` as a batch of `batch`. Rows and columns go
/// by level. Throws if the wells form no such grid.
inline std::vector<grid_place> arrange(const space& where, reaction_span wells, const plate_grid& grid,
                                       std::size_t batch) {
  where.check(wells);
  if (wells.empty()) return {};
  detail::grid_axis down(where, grid.rows), across(where, grid.columns);
  for (auto* const axis : {&down, &across}) {
    for (const auto well : wells) axis->add(well);
    std::ranges::sort(axis->keys);
  }
  detail::count_table counts(down.keys.size(), std::vector<std::size_t>(across.keys.size()));
  for (const auto well : wells) ++counts[down.find(well)][across.find(well)];
  std::vector<std::size_t> rows(down.keys.size(), 1), columns;
  detail::require(detail::share_lines(counts, grid.height_for(batch), grid.width_for(batch), rows, columns),
                  "the wells do not fit the plate's rows and columns");
  std::vector<std::size_t> top(rows.size()), left(columns.size());
  std::exclusive_scan(rows.begin(), rows.end(), top.begin(), std::size_t{0});
  std::exclusive_scan(columns.begin(), columns.end(), left.begin(), std::size_t{0});

  std::vector<grid_place> places(wells.size());
  for (auto& row : counts) std::ranges::fill(row, 0);
  for (const std::size_t i : detail::sorted_order(
           wells.size(), [&](std::size_t a, std::size_t b) { return precedes(wells[a], wells[b]); })) {
    const std::size_t r = down.find(wells[i]), c = across.find(wells[i]), seat = counts[r][c]++;
    places[i] = {top[r] + seat / columns[c], left[c] + seat % columns[c]};
  }
  return places;
}

}  // namespace atl

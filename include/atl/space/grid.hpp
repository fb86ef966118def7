#pragma once

#include <atl/space/level_set.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace atl {

/// The most reactions in a block: enough to share each tree or weight matrix, few enough for the cache.
inline constexpr std::size_t block_rows = 2048;

/// The order in which a product is scanned: for each combination of the outer factors, all combinations of
/// the inner ones. Small factors are merged into the inner part so that it fills the vector registers.
class grid {
 public:
  /// Lays out the product of `levels`, one non-empty set per factor.
  explicit grid(std::vector<level_set> levels) : levels_(std::move(levels)) {
    inner_ = choose_inner();
    std::size_t size = 1;
    for (std::size_t f = 0; f < levels_.size(); ++f) {
      if (std::ranges::find(inner_, f) != inner_.end()) {
        size *= levels_[f].size();
      } else {
        outer_.push_back(f);
        prefixes_ *= levels_[f].size();
      }
    }
    reaction row(levels_.size());
    for (std::size_t position = 0; position < size; ++position) {
      decode(inner_, position, row.data());
      tile_.push_back(row);
    }
  }

  [[nodiscard]] const std::vector<std::size_t>& outer() const { return outer_; }  ///< The outer factors.
  [[nodiscard]] const std::vector<std::size_t>& inner() const { return inner_; }  ///< The inner factors.
  [[nodiscard]] std::uint64_t prefixes() const { return prefixes_; }  ///< Combinations of the outer factors.
  /// The combinations of the inner factors in scan order, with 0 for each outer factor.
  [[nodiscard]] const reaction_list& tile() const { return tile_; }

  /// The reactions of `count` tiles from prefix `first` on, written into `buffer`.
  reaction_span fill(std::uint64_t first, std::size_t count, std::vector<level>& buffer) const {
    const std::size_t width = levels_.size();
    const std::size_t entries = tile_.size() * width;
    buffer.resize(count * entries);
    reaction prefix(width);
    for (std::size_t i = 0; i < count; ++i) {
      level* rows = buffer.data() + i * entries;
      decode(outer_, first + i, prefix.data());
      std::copy_n(tile_[0].data(), entries, rows);
      for (const std::size_t f : outer_) {
        for (std::size_t entry = f; entry < entries; entry += width) rows[entry] = prefix[f];
      }
    }
    return {buffer.data(), count * tile_.size(), width};
  }

 private:
  void decode(const std::vector<std::size_t>& factors, std::uint64_t position, level* row) const {
    for (std::size_t i = factors.size(); i-- > 0;) {
      const level_set& set = levels_[factors[i]];
      row[factors[i]] = set[position % set.size()];
      position /= set.size();
    }
  }

  // For each tile size that some set of factors reaches, one such set; then the size that wastes least.
  [[nodiscard]] std::vector<std::size_t> choose_inner() const {
    constexpr std::size_t chunk = 128;
    // Each tile has a fixed cost of about one chunk, and larger ones meet more leaves per candidate.
    const auto cost = [](std::size_t size) {
      const std::size_t chunks = (size + chunk - 1) / chunk;
      const auto rows = static_cast<double>(size);
      return static_cast<double>((chunks + 1) * chunk) / rows * (1 + rows / 1024);
    };
    std::vector<std::size_t> reached{1};
    std::vector<std::size_t> last_factor{0};  // the one that brought each size
    std::size_t best = 1;
    for (std::size_t f = levels_.size(); f-- > 0;) {
      for (std::size_t i = 0, known = reached.size(); i < known; ++i) {
        const std::size_t size = reached[i] * levels_[f].size();
        if (size > block_rows || std::ranges::find(reached, size) != reached.end()) continue;
        reached.push_back(size);
        last_factor.push_back(f);
        if (cost(size) < cost(best)) best = size;
      }
    }
    std::vector<std::size_t> chosen;
    for (; best > 1; best /= levels_[chosen.back()].size())
      chosen.push_back(
          last_factor[static_cast<std::size_t>(std::ranges::find(reached, best) - reached.begin())]);
    return chosen;
  }

  std::vector<level_set> levels_;
  std::vector<std::size_t> outer_;
  std::vector<std::size_t> inner_;
  std::uint64_t prefixes_ = 1;
  reaction_list tile_;
};

}  // namespace atl

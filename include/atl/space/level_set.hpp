#pragma once

#include <atl/space/reaction.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace atl {

/// Some levels of one factor in ascending order. All of a compound library takes no memory.
class level_set {
 public:
  /// The levels below `size`, less the distinct, ascending `missing`.
  explicit level_set(std::size_t size = 0, std::span<const level> missing = {}) : whole_(missing.empty()) {
    if (whole_) {
      size_ = size;
      return;
    }
    const level* next = missing.data();
    for (level value = 0; value < size; ++value) {
      if (next != missing.data() + missing.size() && *next == value) {
        ++next;
      } else {
        add(value);
      }
    }
  }

  /// The distinct, ascending `levels`.
  explicit level_set(const std::vector<level>& levels) {
    for (const level value : levels) add(value);
  }

  [[nodiscard]] std::size_t size() const { return size_; }  ///< The number of levels.

  /// The level at `position`.
  level operator[](std::size_t position) const {
    if (whole_) return static_cast<level>(position);
    return position < low_count() ? low_[position] : high_[position - low_count()];
  }

  /// Whether `value` is in the set.
  [[nodiscard]] bool contains(level value) const {
    if (whole_) return value < size_;
    return value < 64 ? (low_bits_ >> value & 1) != 0 : std::binary_search(high_.begin(), high_.end(), value);
  }

  /// The position of `value`, which must be in the set.
  [[nodiscard]] std::size_t position_of(level value) const {
    if (whole_) return value;
    if (value < 64) return static_cast<std::size_t>(std::popcount(low_bits_ & ~(~std::uint64_t{0} << value)));
    return low_count() +
           static_cast<std::size_t>(std::lower_bound(high_.begin(), high_.end(), value) - high_.begin());
  }

 private:
  [[nodiscard]] std::size_t low_count() const { return size_ - high_.size(); }

  void add(level value) {
    if (value < 64) {
      low_[size_] = static_cast<std::uint8_t>(value);
      low_bits_ |= std::uint64_t{1} << value;
    } else {
      high_.push_back(value);
    }
    ++size_;
  }

  std::size_t size_ = 0;
  bool whole_ = false;  // no level is missing, so none is stored
  // Levels below 64, which is all of most factors, need no allocation.
  std::uint64_t low_bits_ = 0;
  std::array<std::uint8_t, 64> low_{};
  std::vector<level> high_;
};

}  // namespace atl

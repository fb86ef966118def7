#pragma once

#include <atl/detail/sort.hpp>
#include <atl/error.hpp>
#include <atl/random.hpp>

#include <boost/iterator/iterator_facade.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

namespace atl {

/// The position of a level in its factor. It never changes once the level exists.
using level = std::uint32_t;
/// One level of each factor.
using reaction = std::vector<level>;
/// A reaction held elsewhere.
using reaction_view = std::span<const level>;

/// Lexicographic order of reactions.
inline bool precedes(reaction_view a, reaction_view b) {
  return std::lexicographical_compare(a.data(), a.data() + a.size(), b.data(), b.data() + b.size());
}

/// Whether two reactions have the same levels.
inline bool same_reaction(reaction_view a, reaction_view b) {
  return a.size() == b.size() &&
         std::mismatch(a.data(), a.data() + a.size(), b.data()).first == a.data() + a.size();
}

/// A seeded hash of a reaction; it breaks ties without regard to row order.
inline std::uint64_t hash_reaction(std::uint64_t seed, reaction_view levels) {
  for (const level value : levels) seed = derive_seed(seed, value);
  return seed;
}

/// Consecutive reactions held elsewhere, which must outlive the span.
class reaction_span {
 public:
  /// Yields a `reaction_view` per row.
  class iterator
      : public boost::iterator_facade<iterator, reaction_view, std::forward_iterator_tag, reaction_view> {
   public:
    iterator() = default;
    /// Starts at `row`.
    explicit iterator(reaction_view row) : data_(row.data()), width_(row.size()) {}

   private:
    friend class boost::iterator_core_access;
    void increment() { data_ += width_; }
    [[nodiscard]] bool equal(const iterator& other) const { return data_ == other.data_; }
    [[nodiscard]] reaction_view dereference() const { return {data_, width_}; }
    const level* data_ = nullptr;
    std::size_t width_ = 0;
  };

  reaction_span() = default;
  /// Views `size` reactions of `width` levels each.
  reaction_span(const level* data, std::size_t size, std::size_t width)
      : data_(data), size_(size), width_(width) {}

  [[nodiscard]] std::size_t size() const { return size_; }    ///< The number of reactions.
  [[nodiscard]] std::size_t width() const { return width_; }  ///< The number of factors.
  [[nodiscard]] bool empty() const { return size_ == 0; }     ///< Whether there is no reaction.
  /// The reaction at `row`.
  reaction_view operator[](std::size_t row) const { return {data_ + row * width_, width_}; }
  [[nodiscard]] iterator begin() const { return iterator((*this)[0]); }    ///< The first reaction.
  [[nodiscard]] iterator end() const { return iterator((*this)[size_]); }  ///< Past the last reaction.

  /// Whether both hold the same reactions in the same order.
  [[nodiscard]] bool same_as(reaction_span other) const {
    return size_ == other.size_ &&
           std::equal(data_, data_ + size_ * width_, other.data_, other.data_ + size_ * other.width_);
  }

  /// Up to `count` reactions from `first` on.
  [[nodiscard]] reaction_span slice(std::size_t first, std::size_t count) const {
    return {data_ + first * width_, std::min(count, size_ - first), width_};
  }

  /// The level of factor `index` in each reaction.
  [[nodiscard]] std::vector<level> column(std::size_t index) const {
    std::vector<level> levels(size_);
    for (std::size_t row = 0; row < size_; ++row) levels[row] = data_[row * width_ + index];
    return levels;
  }

 private:
  const level* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t width_ = 0;
};

/// Reactions in one flat array. The first one added sets the width.
class reaction_list {
 public:
  reaction_list() = default;
  /// Copies `rows`.
  explicit reaction_list(reaction_span rows) { append(rows); }
  /// Copies `rows`.
  reaction_list(std::initializer_list<reaction> rows) {
    for (const auto& row : rows) push_back(row);
  }

  [[nodiscard]] std::size_t size() const { return size_; }    ///< The number of reactions.
  [[nodiscard]] std::size_t width() const { return width_; }  ///< The number of factors.
  [[nodiscard]] bool empty() const { return size_ == 0; }     ///< Whether there is no reaction.
  /// A view that lasts until the list changes.
  [[nodiscard]] reaction_span view() const& { return {levels_.data(), size_, width_}; }
  operator reaction_span() const { return view(); }                         ///< As `view()`.
  reaction_view operator[](std::size_t row) const& { return view()[row]; }  ///< The reaction at `row`.
  /// As `reaction_span::column`.
  [[nodiscard]] std::vector<level> column(std::size_t index) const { return view().column(index); }
  /// As `reaction_span::same_as`.
  [[nodiscard]] bool same_as(reaction_span other) const { return view().same_as(other); }
  /// A copy of up to `count` reactions from `first` on.
  [[nodiscard]] reaction_list slice(std::size_t first, std::size_t count) const {
    return reaction_list(view().slice(first, count));
  }

  /// A temporary gives a copy, since a view of it would dangle.
  [[nodiscard]] reaction_list view() const&& { return *this; }
  /// A temporary gives a copy, as for `view()`.
  reaction operator[](std::size_t row) const&& { return {view()[row].begin(), view()[row].end()}; }

  [[nodiscard]] reaction_span::iterator begin() const { return view().begin(); }  ///< The first reaction.
  [[nodiscard]] reaction_span::iterator end() const { return view().end(); }      ///< Past the last reaction.
  /// Whether both hold the same reactions in the same order.
  bool operator==(const reaction_list& other) const { return view().same_as(other); }

  /// Adds a reaction, which must not be a view into this list.
  void push_back(reaction_view row) { append({row.data(), 1, row.size()}); }

  /// Adds reactions, which must not be a view into this list.
  void append(reaction_span rows) {
    if (rows.empty()) return;
    if (size_ != 0 && rows.width() != width_) {
      throw input_error("a reaction has " + std::to_string(rows.width()) + " levels where the others have " +
                        std::to_string(width_));
    }
    width_ = rows.width();
    if (levels_.empty()) levels_.reserve(64);
    levels_.insert(levels_.end(), rows[0].data(), rows[rows.size()].data());
    size_ += rows.size();
  }

  /// The reactions at `rows`, in that order.
  [[nodiscard]] reaction_list select(std::span<const std::size_t> rows) const {
    reaction_list chosen;
    if (rows.empty()) return chosen;
    chosen.size_ = rows.size();
    chosen.width_ = width_;
    chosen.levels_.resize(rows.size() * width_);
    level* into = chosen.levels_.data();
    for (const std::size_t row : rows) {
      for (const level value : (*this)[row]) *into++ = value;
    }
    return chosen;
  }

  /// The reactions in lexicographic order.
  [[nodiscard]] reaction_list sorted() const {
    if (size_ < 2) return *this;
    return select(detail::sorted_order(
        size_, [&](std::size_t a, std::size_t b) { return precedes((*this)[a], (*this)[b]); }));
  }

  /// In a sorted list, the first row that does not precede `wanted`.
  [[nodiscard]] std::size_t lower_bound(reaction_view wanted) const {
    std::size_t low = 0;
    for (std::size_t high = size_; low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (precedes((*this)[middle], wanted)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /// In a sorted list, whether `wanted` is present.
  [[nodiscard]] bool contains_sorted(reaction_view wanted) const {
    const std::size_t row = lower_bound(wanted);
    return row < size_ && same_reaction((*this)[row], wanted);
  }

 private:
  std::vector<level> levels_;
  std::size_t size_ = 0;
  std::size_t width_ = 0;
};

}  // namespace atl

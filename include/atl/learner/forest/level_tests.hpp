#pragma once

#include <atl/learner/forest/features.hpp>
#include <atl/learner/forest/slice.hpp>
#include <atl/space/level_tables.hpp>
#include <atl/space/space.hpp>

#include <span>
#include <vector>

namespace atl::detail {

// A `tree_node` whose question is known by its number.
struct test_node {
  std::uint32_t test;
  std::array<std::int32_t, 2> child;

  test_node() {}  // so that a vector of them need not be zeroed first
  test_node(std::uint32_t number, std::array<std::int32_t, 2> children) : test(number), child(children) {}
};

// The distinct questions that a forest asks, factor by factor. Those about one column come together, in the
// order of their thresholds.
class level_tests {
 public:
  // Factors with descriptors for more levels than this have their questions sorted.
  static constexpr std::size_t most_ranked_levels = 255;

  level_tests(const tree_list& trees, const space& where) : space_(&where), nodes_(trees.nodes.size()) {
    std::vector<numbering> numberings;
    numberings.reserve(where.width());
    std::uint32_t slots = 0;
    for (const factor& each : where.factors()) slots = numberings.emplace_back(each, slots).end;
    std::vector<std::uint32_t> by_slot(slots, unused);  // a node that asks it, then the test
    std::uint32_t index = 0;
    test_node* numbered = nodes_.data();
    for (numbering* const all = numberings.data(); const tree_node& node : trees.nodes) {
      const std::uint32_t slot = all[node.factor].slot(node);
      *numbered++ = {slot, node.child};
      if (slot != unused) [[likely]] {
        by_slot[slot] = index++;
      } else {
        all[node.factor].rest.emplace_back(std::uint64_t{node.column} << 32 | ordered_bits(node.threshold),
                                           index++);
      }
    }
    for (numbering& each : numberings) {
      first_test_.push_back(tests_.size());
      for (std::uint32_t& entry : std::span(by_slot).first(each.end).subspan(each.first)) {
        if (entry == unused) continue;
        add_test(trees.nodes[entry]);
        entry = static_cast<std::uint32_t>(tests_.size() - 1);
      }
      sort_keyed(each.rest);
      for (std::size_t i = 0; i < each.rest.size(); ++i) {
        if (i == 0 || each.rest[i].first != each.rest[i - 1].first)
          add_test(trees.nodes[each.rest[i].second]);
        nodes_[each.rest[i].second].test = static_cast<std::uint32_t>(by_slot.size());
        by_slot.push_back(static_cast<std::uint32_t>(tests_.size() - 1));
      }
    }
    first_test_.push_back(tests_.size());
    for (test_node& node : nodes_) node.test = by_slot[node.test];
  }

  [[nodiscard]] const std::vector<test_node>& nodes() const { return nodes_; }
  [[nodiscard]] std::size_t size() const { return tests_.size(); }
  [[nodiscard]] std::size_t first_of(std::size_t f) const { return first_test_[f]; }
  [[nodiscard]] std::size_t count_of(std::size_t f) const { return first_test_[f + 1] - first_test_[f]; }

  // For each test of factor `f`, writes which entries of `levels` go right. `Set` is `slice` or `word_set`.
  template <class Set>
  void answer(std::size_t f, std::span<const level> levels, Set* answers) const {
    const factor& source = (*space_)[f];
    const auto tests = std::span(tests_).subspan(first_of(f), count_of(f));
    if (tests.empty()) return;
    const distinct_levels present({levels.data(), levels.size(), 1}, 0);
    std::vector<Set> by_level(present.levels.size());
    for (std::size_t row = 0; row < levels.size(); ++row) by_level[present.of_row[row]].insert(row);
    const auto by_bit = source.kind() == encoding::fingerprints
                            ? sets_by_bit(source, levels, present, by_level)
                            : std::vector<Set>();
    for (std::size_t i = 0, next = 1; i < tests.size(); i = next++) {
      const std::size_t column = tests[i].first;
      if (column >= source.width()) {
        const auto found = std::ranges::equal_range(present.levels, column - source.width());
        answers[i] = found.empty()
                         ? Set{}
                         : by_level[static_cast<std::size_t>(found.begin() - present.levels.begin())];
      } else if (!by_bit.empty()) {
        answers[i] = by_bit[column];
      } else {
        while (next < tests.size() && tests[next].first == column) ++next;
        answer_column(tests.subspan(i, next - i), source, present.levels, by_level.data(), answers + i);
      }
    }
  }

 private:
  using test = std::pair<std::uint32_t, float>;  // column and threshold
  static constexpr std::uint32_t unused = ~0U;

  // Gives the questions about one factor slots without sorting: a threshold is known by how many levels it
  // reaches.
  struct numbering {
    std::size_t width;
    std::size_t per_column = 1;     // slots; 0 if there are too many levels
    std::size_t short_columns = 0;  // `width` if a column's levels fit in one vector
    std::size_t identities;
    std::uint32_t first, end;
    std::vector<float> by_column;
    std::vector<keyed> rest;  // the questions with no slot, and their nodes

    numbering(const factor& each, std::uint32_t first_slot)
        : width(each.width()), identities(is_narrow(each) ? each.size() : 0), first(first_slot) {
      if (each.kind() == encoding::descriptors) {
        per_column = each.size() <= most_ranked_levels ? simd::vectors_for(each.size() + 1) * simd::lanes : 0;
        if (per_column == simd::lanes) short_columns = width;
        by_column.assign(width * per_column, std::numeric_limits<float>::infinity());
        for (level l = 0; per_column != 0 && l < each.size(); ++l) {
          for (std::size_t c = 0; c < width; ++c) by_column[c * per_column + l] = each.values(l)[c];
        }
      }
      end = static_cast<std::uint32_t>(first + width * per_column + identities);
    }

    [[nodiscard]] std::uint32_t slot(const tree_node& node) const {
      const auto reached = [&](std::size_t from) {
        return simd::count(simd::at_least(simd::broadcast(node.threshold), simd::load(&by_column[from])));
      };
      if (node.column < short_columns) [[likely]]
        return static_cast<std::uint32_t>(first + node.column * simd::lanes +
                                          reached(node.column * simd::lanes));
      if (node.column >= width) {
        const std::size_t value = node.column - width;
        return value < identities ? static_cast<std::uint32_t>(first + width * per_column + value) : unused;
      }
      if (per_column == 0) return unused;
      std::size_t index = node.column * per_column;
      for (std::size_t l = index, last = by_column.empty() ? l : l + per_column; l < last; l += simd::lanes)
        index += reached(l);
      return static_cast<std::uint32_t>(first + index);
    }
  };

  void add_test(const tree_node& node) { tests_.emplace_back(node.column, node.threshold); }

  // Each level joins the last test that it passes, and each test then takes in those after it.
  template <class Set>
  static void answer_column(std::span<const test> tests, const factor& source, std::span<const level> levels,
                            const Set* by_level, Set* answers) {
    std::fill_n(answers, tests.size(), Set{});
    const float* column = source.values(0).data() + tests[0].first;
    for (std::size_t i = 0, width = source.width(); i < levels.size(); ++i) {
      const float value = column[levels[i] * width];
      std::size_t last = 0;
      for (std::size_t left = tests.size(); left > 1; left -= left / 2)
        last += left / 2 * std::size_t{tests[last + left / 2].second < value};
      if (tests[last].second < value) answers[last].unite(by_level[i]);
    }
    Set passed{};
    for (std::size_t i = tests.size(); i-- > 0;) {
      passed.unite(answers[i]);
      answers[i] = passed;
    }
  }

  // For each bit of a fingerprint, the entries of `levels` that have it.
  template <class Set>
  static std::vector<Set> sets_by_bit(const factor& source, std::span<const level> levels,
                                      const distinct_levels& present, const std::vector<Set>& by_level) {
    const std::size_t words = words_for(source.width());
    std::vector<Set> by_bit(words * 64);
    if constexpr (std::is_same_v<Set, slice>) {
      if (by_level.size() > 64) {
        const auto bits = source.bits(levels);
        for (std::size_t w = 0; w < words; ++w)
          transpose_words(&bits[w], words, levels.size(), &by_bit[w * 64]);
        return by_bit;
      }
    }
    const auto bits = source.bits(present.levels);
    for (std::size_t i = 0; i < by_level.size(); ++i)
      for_each_bit({&bits[i * words], words}, [&](std::size_t bit) { by_bit[bit].unite(by_level[i]); });
    return by_bit;
  }

  const space* space_;
  std::vector<test_node> nodes_;
  std::vector<test> tests_;
  std::vector<std::size_t> first_test_;  // by factor
};

}  // namespace atl::detail

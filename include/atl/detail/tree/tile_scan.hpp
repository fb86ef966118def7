#pragma once

#include <atl/detail/tree/leaf_sums.hpp>
#include <atl/detail/tree/level_tests.hpp>

#include <array>
#include <vector>

namespace atl::detail {

// Scores a product tile by tile. A leaf is a box, so the leaves that a tile meets are an AND of one bitset
// per outer level, and each of them paints its value over the tile through a mask.
class tile_scan {
 public:
  static constexpr std::size_t at_once = 8;  // vectors held in registers

  static std::size_t tile_words(const grid& layout) {
    return words_for(padded_vectors(layout) * simd::lanes);
  }

  tile_scan(const tree_list& trees, const scan_plan& plan)
      : trees_(&trees),
        grid_(plan.grid),
        values_(trees),
        vectors_(padded_vectors(*grid_)),
        words_(tile_words(*grid_)),
        first_level_(plan.space.width() + 1),
        caches_(trees.size()) {
    for (std::size_t f = 0; f < plan.space.width(); ++f)
      first_level_[f + 1] = first_level_[f] + plan.space[f].size();
    std::vector<std::uint64_t> level_masks(first_level_.back() * words_);
    for (std::size_t row = 0; row < grid_->tile().size(); ++row) {
      for (const std::size_t f : grid_->inner())
        set_bit(&level_masks[(first_level_[f] + grid_->tile()[row][f]) * words_], row);
    }
    const level_tests tests(trees, plan.space);
    const execution run = plan.run.for_work(100.0 * static_cast<double>(trees.leaves.size()));
    parallel_for("trees", trees.size(), run,
                 [&](std::size_t t, std::size_t) { caches_[t] = build(t, tests, level_masks); });
  }

  void operator()(reaction_span rows, estimates out) const {
    const std::size_t tile = grid_->tile().size();
    const std::size_t tiles = rows.size() / tile;
    const std::size_t outer = grid_->outer().size();
    std::vector<std::size_t> prefixes;
    for (std::size_t i = 0; i < tiles; ++i) {
      for (const std::size_t f : grid_->outer()) prefixes.push_back(first_level_[f] + rows[i * tile][f]);
    }
    leaf_sums sums(tiles * vectors_);
    std::vector<std::uint32_t> met;
    std::vector<std::uint64_t> reached;
    for (std::size_t t = 0; t < caches_.size(); ++t) {
      met.resize(std::max(met.size(), caches_[t].words * 64 + 4));
      reached.resize(std::max(reached.size(), caches_[t].words));
      for (std::size_t i = 0; i < tiles; ++i) {
        const std::size_t count =
            leaves_met(caches_[t], {prefixes.data() + i * outer, outer}, reached.data(), met.data());
        paint(t, {met.data(), count}, sums, i * vectors_);
      }
    }
    for (std::size_t i = 0; i < tiles; ++i) sums.write(values_, i * vectors_, tile, out, i * tile);
  }

 private:
  struct tree_cache {
    std::size_t words = 0;
    std::vector<std::uint64_t> live;   // the leaves that some inner combination reaches
    std::vector<std::uint64_t> reach;  // by outer level: the leaves that it reaches
    std::vector<std::uint64_t> masks;  // by leaf: the part of a tile in its box
  };

  static std::size_t padded_vectors(const grid& layout) {
    return (simd::vectors_for(layout.tile().size()) + at_once - 1) / at_once * at_once;
  }

  [[nodiscard]] tree_cache build(std::size_t t, const level_tests& tests,
                                 const std::vector<std::uint64_t>& level_masks) const {
    const std::size_t leaves = (*trees_)[t].leaves.size();
    const auto boxes = tests.leaf_boxes(*trees_, t);
    const auto offsets = tests.box_offsets();
    tree_cache cache{.words = words_for(leaves)};
    cache.live.resize(cache.words);
    cache.reach.resize(first_level_.back() * cache.words);
    cache.masks.assign(leaves * words_, ~std::uint64_t{0});
    std::vector<std::uint64_t> part(words_);
    for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
      const auto for_each_level = [&](std::size_t f, auto visit) {
        for_each_bit({&boxes[leaf * offsets.back() + offsets[f]], offsets[f + 1] - offsets[f]},
                     [&](std::size_t l) { visit(first_level_[f] + l); });
      };
      for (const std::size_t f : grid_->outer())
        for_each_level(f, [&](std::size_t l) { set_bit(&cache.reach[l * cache.words], leaf); });
      std::uint64_t* mask = &cache.masks[leaf * words_];
      for (const std::size_t f : grid_->inner()) {
        std::ranges::fill(part, 0);
        for_each_level(f, [&](std::size_t l) {
          for (std::size_t w = 0; w < words_; ++w) part[w] |= level_masks[l * words_ + w];
        });
        for (std::size_t w = 0; w < words_; ++w) mask[w] &= part[w];
      }
      if (std::any_of(mask, mask + words_, [](std::uint64_t word) { return word != 0; }))
        set_bit(cache.live.data(), leaf);
    }
    return cache;
  }

  static std::size_t leaves_met(const tree_cache& cache, std::span<const std::size_t> prefix,
                                std::uint64_t* reached, std::uint32_t* met) {
    const std::size_t words = cache.words;
    std::copy_n(cache.live.data(), words, reached);
    for (const std::size_t l : prefix) {
      const std::uint64_t* reach = &cache.reach[l * words];
      for (std::size_t w = 0; w < words; ++w) reached[w] &= reach[w];
    }
    std::size_t count = 0;
    for (std::size_t w = 0; w < words; ++w) {
      std::uint64_t word = reached[w];
      std::uint32_t* next = met + count;
      count += static_cast<std::size_t>(std::popcount(word));
      // Four at a time, past the end if need be: a branch per bit would be mispredicted.
      do {
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i, word &= word - 1)
          *next++ = static_cast<std::uint32_t>(w * 64 + lowest_bit(word));
      } while (word != 0);
    }
    return count;
  }

  void paint(std::size_t t, std::span<const std::uint32_t> met, leaf_sums& sums, std::size_t offset) const {
    const std::int32_t* steps = &values_.steps[trees_->first_leaf(t)];
    const std::uint64_t* masks = caches_[t].masks.data();
    for (std::size_t first = 0; first < vectors_; first += at_once) {
      std::array<simd::ints, at_once> painted{};
      for (const std::uint32_t leaf : met) {
        const simd::ints value = simd::broadcast(steps[leaf]);
        const std::uint64_t* mask = masks + leaf * words_;
#pragma GCC unroll 8
        for (std::size_t v = 0; v < at_once; ++v)
          painted[v] = simd::or_where(simd::mask_at(mask, first + v), painted[v], value);
      }
#pragma GCC unroll 8
      for (std::size_t v = 0; v < at_once; ++v) sums.add(t, offset + first + v, painted[v]);
    }
  }

  const tree_list* trees_;
  const grid* grid_;
  leaf_values values_;
  std::size_t vectors_;
  std::size_t words_;
  std::vector<std::size_t> first_level_;
  std::vector<tree_cache> caches_;
};

}  // namespace atl::detail

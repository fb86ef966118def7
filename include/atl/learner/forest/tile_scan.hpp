#pragma once

#include <atl/learner/forest/leaf_sums.hpp>
#include <atl/learner/forest/level_tests.hpp>

#include <array>
#include <memory>
#include <vector>

namespace atl::detail {

// Scores a product 32 tiles at a time. What reaches a node is a box: some of the tiles, times one set of rows
// within each. Boxes go down each tree once, and a tile then meets only the few leaves whose box has it.
class tile_scan {
 public:
  static constexpr std::size_t most_tiles = 32;

  tile_scan(const tree_list& trees, const space& where, const grid& layout)
      : trees_(&trees), grid_(&layout), values_(trees), tests_(trees, where), questions_(tests_.size()) {
    for (std::size_t t = 0; t < trees.size(); ++t) largest_ = std::max(largest_, trees[t].leaves.size());
    for (std::size_t first = 0; first < layout.tile().size(); first += slice::rows)
      pieces_.push_back(answer_within_tile(layout.tile().view().slice(first, slice::rows)));
  }

  void operator()(reaction_span rows, estimates out) const {
    const std::size_t tile = grid_->tile().size();
    workspace work(largest_);
    for (std::size_t first = 0; first < rows.size(); first += most_tiles * tile) {
      const reaction_span block = rows.slice(first, most_tiles * tile);
      const std::size_t tiles = block.size() / tile;
      const auto questions = answer_for_tiles(block);
      for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
        const std::size_t size = std::min(slice::rows, tile - piece * slice::rows);
        const std::size_t vectors = simd::vectors_for(size);
        leaf_sums sums(tiles * vectors);
        // Several trees at a time, so that a tile's sums stay in the nearest cache while they are added.
        std::size_t first_tree = 0;
        while (first_tree < trees_->size()) {
          const std::size_t listed =
              list_leaves(first_tree, tiles, questions.data(), pieces_[piece].data(), work);
          for (std::size_t i = 0; i < tiles; ++i) {
            for (std::size_t k = 0; k < listed; ++k) add_tile(first_tree, k, i, vectors, work, sums);
          }
          first_tree += listed;
        }
        for (std::size_t i = 0; i < tiles; ++i)
          sums.write(values_, i * vectors, size, out, first + i * tile + piece * slice::rows);
      }
    }
  }

 private:
  static constexpr std::size_t leaves_at_once = 384;
  static constexpr std::size_t most_met = 4 * slice::rows;  // leaves of one tree, by one tile
  // In a product of up to this many tiles, a block reaches so many of the nodes that pruning does not pay.
  static constexpr std::size_t most_swept_tiles = 4 * most_tiles;

  // The first two of a piece's answers.
  static constexpr std::uint32_t no_rows = 0;
  static constexpr std::uint32_t all_rows = 1;

  // A test divides either the tiles or the rows within them.
  struct question {
    std::array<std::uint32_t, 2> tiles{~0U, ~0U};  // those that go left and right
    // Entries of a piece's answers: the rows that do not go left, and those that go right.
    std::array<std::uint32_t, 2> rows{no_rows, all_rows};

    [[nodiscard]] slice left_of(const slice& all, const slice* answers) const {
      return slice::of([](auto each, auto gone) { return each & ~gone; }, all, answers[rows[0]]);
    }
    [[nodiscard]] slice right_of(const slice& all, const slice* answers) const {
      return slice::of(std::bit_and{}, all, answers[rows[1]]);
    }
  };

  // Boxes: the leaves of some trees from 0 on, and an empty one at `none`. Those of one tree's nodes come
  // after its leaves.
  struct workspace {
    std::size_t none;
    std::vector<std::size_t> starts;    // of each tree's leaves, in whole vectors; then their end
    std::vector<std::int32_t> targets;  // as `tree_node::child` at first; a leaf's becomes its value
    std::vector<std::uint32_t> tiles;
    std::unique_ptr<slice[]> rows;

    explicit workspace(std::size_t leaves)
        : none(leaves_at_once + leaves + simd::lanes),
          targets(2 * none),
          tiles(2 * none),
          rows(std::make_unique_for_overwrite<slice[]>(2 * none)) {}

    // After this no tile meets more leaves of the tree than it has rows.
    void drop_empty_leaves(std::size_t end) {
      for (std::size_t i = starts.back(); i < end; ++i) tiles[i] &= -std::uint32_t{rows[i].any()};
    }

    void end_tree(std::size_t end) {
      simd::store(&tiles[end], simd::ints{});
      rows[none] = {};
      starts.push_back(simd::vectors_for(end) * simd::lanes);
    }
  };

  std::vector<slice> answer_within_tile(reaction_span rows) {
    std::vector<slice> answers(2);
    for (std::size_t row = 0; row < rows.size(); ++row) answers[all_rows].insert(row);
    for (const std::size_t f : grid_->inner()) {
      const std::size_t first = answers.size();
      answers.resize(first + tests_.count_of(f));
      tests_.answer(f, rows.column(f), answers.data() + first);
      for (std::size_t i = 0; i < tests_.count_of(f); ++i)
        questions_[tests_.first_of(f) + i].rows.fill(static_cast<std::uint32_t>(first + i));
    }
    return answers;
  }

  [[nodiscard]] std::vector<question> answer_for_tiles(reaction_span block) const {
    const std::size_t tile = grid_->tile().size();
    std::vector<question> questions = questions_;
    std::vector<level> levels(block.size() / tile);
    for (const std::size_t f : grid_->outer()) {
      for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = block[i * tile][f];
      std::vector<word_set> answers(tests_.count_of(f));
      tests_.answer(f, levels, answers.data());
      for (std::size_t i = 0; i < answers.size(); ++i) {
        const auto right = static_cast<std::uint32_t>(answers[i].bits);
        questions[tests_.first_of(f) + i].tiles = {~right, right};
      }
    }
    return questions;
  }

  // Lists the leaves of the trees from `first` on, until there are `leaves_at_once`. Returns how many trees.
  std::size_t list_leaves(std::size_t first, std::size_t tile_count, const question* questions,
                          const slice* answers, workspace& work) const {
    const auto list_tree = grid_->prefixes() <= most_swept_tiles ? &tile_scan::sweep : &tile_scan::descend;
    work.starts.assign(1, 0);
    for (std::size_t t = first; t < trees_->size() && work.starts.back() < leaves_at_once; ++t)
      (this->*list_tree)(t, tile_count, questions, answers, work);
    return work.starts.size() - 1;
  }

  // Lists the leaves that some tile reaches. It goes breadth first and writes every box, wanted or not, which
  // leaves no branch to mispredict.
  void descend(std::size_t t, std::size_t tile_count, const question* questions, const slice* answers,
               workspace& work) const {
    const test_node* nodes = tests_.nodes().data() + trees_->first_node(t);
    std::int32_t* targets = work.targets.data();
    std::uint32_t* tiles = work.tiles.data();
    slice* rows = work.rows.get();
    std::size_t leaves = work.starts.back();
    std::size_t end = work.none + 1;
    const auto push = [&](std::int32_t target, std::uint32_t in_tiles, const slice& in_rows) {
      const auto if_leaf = static_cast<std::size_t>(std::ptrdiff_t{target} >> 63);
      const std::size_t at = (leaves & if_leaf) | (end & ~if_leaf);
      targets[at] = target;
      tiles[at] = in_tiles;
      rows[at] = in_rows;
      __builtin_prefetch(nodes + (static_cast<std::size_t>(target) & ~if_leaf));
      const std::size_t reached = in_tiles != 0 ? 1 : 0;
      leaves += reached & if_leaf;
      end += reached & ~if_leaf;
    };
    push((*trees_)[t].nodes.empty() ? ~0 : 0, ~0U >> (most_tiles - tile_count), answers[all_rows]);
    for (std::size_t next = work.none + 1; next < end; ++next) {
      const test_node node = nodes[targets[next]];
      const question asked = questions[node.test];
      const slice left = asked.left_of(rows[next], answers);
      const slice right = asked.right_of(rows[next], answers);
      const std::uint32_t in_tiles = tiles[next];
      push(node.child[0], in_tiles & asked.tiles[0], left);
      push(node.child[1], in_tiles & asked.tiles[1], right);
    }
    const std::int32_t* steps = &values_.steps[trees_->first_leaf(t)];
    for (std::size_t i = work.starts.back(); i < leaves; ++i) targets[i] = steps[~targets[i]];
    work.drop_empty_leaves(leaves);
    work.end_tree(leaves);
  }

  // Lists all leaves, last first, and visits the nodes as they are stored. The boxes of the nodes follow
  // those of the leaves, so that `tree_node::child` is the place of either.
  void sweep(std::size_t t, std::size_t tile_count, const question* questions, const slice* answers,
             workspace& work) const {
    const auto nodes = std::span(tests_.nodes()).subspan(trees_->first_node(t), (*trees_)[t].nodes.size());
    const std::size_t leaves = work.starts.back() + nodes.size() + 1;
    std::uint32_t* tiles = &work.tiles[leaves];
    slice* rows = &work.rows[leaves];
    const std::ptrdiff_t root = nodes.empty() ? ~0 : 0;
    tiles[root] = ~0U >> (most_tiles - tile_count);
    rows[root] = answers[all_rows];
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const std::ptrdiff_t left = nodes[i].child[0];
      const std::ptrdiff_t right = nodes[i].child[1];
      const question& asked = questions[nodes[i].test];
      const slice in_rows = rows[i];
      const std::uint32_t in_tiles = tiles[i];
      rows[left] = asked.left_of(in_rows, answers);
      rows[right] = asked.right_of(in_rows, answers);
      tiles[left] = in_tiles & asked.tiles[0];
      tiles[right] = in_tiles & asked.tiles[1];
    }
    const std::int32_t* steps = &values_.steps[trees_->first_leaf(t)];
    std::int32_t* targets = &work.targets[leaves];
    std::size_t done = 0;
    for (; done + simd::lanes <= nodes.size(); done += simd::lanes)
      simd::store(targets - done - simd::lanes, simd::reversed(simd::load<simd::ints>(steps + done)));
    std::reverse_copy(steps + done, steps + nodes.size() + 1, targets - nodes.size() - 1);
    if (nodes.size() >= most_met || pieces_.size() > 1) work.drop_empty_leaves(leaves);
    work.end_tree(leaves);
  }

  // Adds tree `t + k`. It numbers the leaves that the tile meets; a plane gets the rows of those whose number
  // has its bit.
  static void add_tile(std::size_t t, std::size_t k, std::size_t tile, std::size_t vectors,
                       const workspace& work, leaf_sums& sums) {
    std::array<std::int32_t, most_met + 2 * simd::lanes> met;
    std::size_t count = 0;
    const simd::ints bit = simd::broadcast(static_cast<std::int32_t>(1U << tile));
    const std::uint32_t* tiles = work.tiles.data();
    for (std::size_t i = work.starts[k], end = work.starts[k + 1]; i < end; i += simd::lanes) {
      const auto found = simd::overlap(simd::load<simd::ints>(tiles + i), bit);
      simd::store(&met[count], simd::lanes_of(found) + static_cast<std::int32_t>(i));
      count += simd::count(found);
    }
    std::fill_n(&met[count], 8, static_cast<std::int32_t>(work.none));

    std::array<std::int32_t, most_met> values;
    std::array<slice, 16> planes;
    std::array<slice, 3> low{};
#pragma GCC unroll 8
    for (std::size_t plane = 3; plane < 8; ++plane) planes[plane] = {};
    if (count > 256) std::fill_n(&planes[8], 8, slice{});
    for (std::size_t first = 0; first < count; first += 8) {
      const auto box = [&](std::size_t i) { return static_cast<std::size_t>(met[first + i]); };
      const auto rows = [&, all = work.rows.get()](std::size_t i) -> const slice& { return all[box(i)]; };
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) values[first + i] = work.targets[box(i)];
      low[0].unite(rows(1), rows(3), rows(5), rows(7));
      low[1].unite(rows(2), rows(3), rows(6), rows(7));
      slice all = rows(4);
      all.unite(rows(5), rows(6), rows(7));
      low[2].unite(all);
      all.unite(rows(0), rows(1), rows(2), rows(3));
      for (std::size_t bits = first; bits != 0; bits &= bits - 1) planes[lowest_bit(bits)].unite(all);
    }
    planes[0] = low[0];
    planes[1] = low[1];
    planes[2] = low[2];
    sums.add(t + k, tile * vectors, vectors, planes.data(), {values.data(), count});
  }

  const tree_list* trees_;
  const grid* grid_;
  leaf_values values_;
  level_tests tests_;
  std::vector<question> questions_;
  std::vector<std::vector<slice>> pieces_;  // for each slice of a tile, the answers within it
  std::size_t largest_ = 0;
};

}  // namespace atl::detail

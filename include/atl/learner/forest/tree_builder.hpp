#pragma once

#include <atl/learner/forest/split_search.hpp>
#include <atl/learner/forest/tree.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace atl::detail {

struct growth_rules {
  std::size_t max_depth;
  std::size_t max_leaves;
  std::size_t features_per_split;
  bool bootstrap;
  bool random_cuts;
  std::size_t classes = 0;  // if above 0, outcomes are positions below this
};

// Grows trees. A node owns a range of one sample array, which is partitioned in place.
class tree_builder {
 public:
  tree_builder(const tree_data& data, growth_rules rules)
      : data_(data),
        rules_(rules),
        search_(data, rules.features_per_split, rules.random_cuts),
        samples_(2 * data.rows.size()),
        sides_(rules.classes, unseen),
        present_(rules.classes + 1) {
    for (std::size_t row = 0; rules.classes > 0 && row < data.rows.size(); ++row)
      labels_.push_back(static_cast<std::uint16_t>(data.rows[row].outcome));
    grown_.reserve(8);
    open_.reserve(8);
  }

  void grow(std::uint64_t seed, tree_list& into) {
    random_engine random(seed);
    search_.start_tree();
    const std::size_t drawn = draw_samples(random);
    grown_.clear();
    open_.clear();
    add_node(0, drawn, 0, rules_.classes, random);
    // With a leaf limit the most useful split goes first; otherwise depth first, which stays in the cache.
    const bool best_first = rules_.max_leaves < drawn;
    const auto gain = [&](std::size_t index) { return grown_[index].split.gain; };
    for (std::size_t leaves = 1; !open_.empty() && leaves < rules_.max_leaves; ++leaves) {
      if (best_first) std::ranges::pop_heap(open_, {}, gain);
      const std::size_t index = open_.back();
      open_.pop_back();
      const std::size_t middle = partition(grown_[index]);
      grown_[index].left = grown_.size();
      for (const auto& [first, last] :
           {std::pair(grown_[index].first, middle), std::pair(middle, grown_[index].last)}) {
        if (add_node(first, last, grown_[index].depth + 1, grown_[index].classes, random) && best_first)
          std::ranges::push_heap(open_, {}, gain);
      }
    }
    write(into);
  }

 private:
  // With few rows, time is cheap and each split counts, so a node takes the best of several groupings of its
  // classes. On `bench/speed classes/Label`, that takes 40% longer and leaves a sixth fewer errors on digits.
  static constexpr std::size_t few_rows = 500, groupings_of_few_rows = 3;

  struct growing_node {
    std::size_t first, last, depth;
    std::size_t classes;  // at most this many are present
    node_totals totals;
    chosen_split split{};
    std::size_t left = 0;          // 0 for a leaf; the right child follows the left
    std::int32_t* link = nullptr;  // where `write` puts its number
  };

  // Returns the number of samples, one per row that was drawn.
  std::size_t draw_samples(random_engine& random) {
    const std::span results(data_.rows.results());
    const std::size_t size = results.size();
    draws_.assign(size, rules_.bootstrap ? 0 : 1);
    if (rules_.bootstrap) {
      for (std::size_t i = 0; i < size; ++i) ++draws_[quick_below(random(), size)];
    }
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < size; ++row) {
      const std::uint32_t draws = draws_[row];
      samples_[count] = {results[row].outcome, static_cast<float>(draws * results[row].weight), row};
      count += draws != 0 ? 1U : 0U;
    }
    return count;
  }

  // Puts the classes of a node into two random groups, which become its 0/1 outcomes. On average a split then
  // gains in proportion to its drop in Gini impurity, and the kernels for numbers serve any number of
  // classes. Returns the number of classes.
  std::size_t group_classes(std::span<tree_sample> samples, random_engine& random) {
    const std::uint16_t* labels = labels_.data();
    std::uint16_t* present = present_.data();
    std::int32_t* sides = sides_.data();
    std::size_t count = 0;
    for (const tree_sample& sample : samples) sides[labels[sample.row]] = 0;
    for (std::size_t label = 0; label < rules_.classes; ++label) {
      present[count] = static_cast<std::uint16_t>(label);
      count += sides[label] != unseen ? 1U : 0U;
    }
    for (std::size_t i = 0; i < count / 2; ++i) {
      std::swap(present[i], present[i + quick_below(random(), count - i)]);
      sides[present[i]] = 1;
    }
    for (tree_sample& sample : samples) sample.outcome = sides[labels[sample.row]];
    for (std::size_t i = 0; i < count; ++i) sides[present[i]] = unseen;
    return count;
  }

  // The value of a leaf of classes. If it is mixed, its shares are appended.
  double class_leaf(const growing_node& node, std::vector<float>& shares) const {
    if (node.totals.low == node.totals.high) return labels_[samples_[node.first].row];
    const std::size_t first = shares.size();
    shares.resize(first + rules_.classes);
    for (std::size_t i = node.first; i < node.last; ++i)
      shares[first + labels_[samples_[i].row]] += static_cast<float>(samples_[i].weight / node.totals.weight);
    return mixed_leaf;
  }

  static node_totals totals_of(std::span<const tree_sample> samples) {
    node_totals totals{.low = samples[0].outcome, .high = samples[0].outcome};
    for (const auto& sample : samples) {
      totals.weight += sample.weight;
      totals.mean += sample.weight * sample.outcome;
      totals.low = std::min(totals.low, sample.outcome);
      totals.high = std::max(totals.high, sample.outcome);
    }
    totals.mean = std::clamp(totals.mean / totals.weight, totals.low, totals.high);
    return totals;
  }

  // True if the node can be split. It has at most `classes` classes.
  bool add_node(std::size_t first, std::size_t last, std::size_t depth, std::size_t classes,
                random_engine& random) {
    const std::span samples(samples_.data() + first, last - first);
    if (classes > 2) classes = group_classes(samples, random);  // two are their own groups already
    const node_totals totals = totals_of(samples);
    grown_.push_back({first, last, depth, classes, totals});
    if (totals.low == totals.high || depth >= rules_.max_depth) return false;
    auto split = search_.find(samples, totals, random);
    if (!split) return false;
    for (std::size_t i = 1; classes > 2 && data_.rows.size() <= few_rows && i < groupings_of_few_rows; ++i) {
      group_classes(samples, random);
      const auto other = search_.find(samples, totals_of(samples), random);
      if (other && other->gain > split->gain) split = other;
    }
    grown_.back().split = *split;
    open_.push_back(grown_.size() - 1);
    return true;
  }

  std::size_t partition(const growing_node& node) {
    const feature_slot feature = node.split.feature;
    const tree_factor& table = data_.factors[feature.factor];
    const auto divide = [&](auto goes_right) {
      tree_sample* const samples = samples_.data();
      tree_sample* const spare = samples + data_.rows.size();
      const std::uint32_t* of_row = table.of_row.data();
      std::size_t left = node.first;
      std::size_t right = 0;
      for (std::size_t i = node.first, last = node.last; i < last; ++i) {
        const tree_sample sample = samples[i];
        const bool is_right = goes_right(of_row[sample.row]);
        samples[left] = sample;
        spare[right] = sample;
        left += is_right ? 0U : 1U;
        right += is_right ? 1U : 0U;
      }
      std::copy_n(spare, right, samples + left);
      return left;
    };
    if (feature.kind == feature_slot::flag) {
      return divide([&](std::size_t position) {
        return test_bit(&table.flags.bits[position * table.flags.words], feature.index);
      });
    }
    return divide([&, threshold = node.split.node.threshold](std::size_t position) {
      return table.values[position * table.stride + feature.index] > threshold;
    });
  }

  // Appends the tree in preorder.
  void write(tree_list& into) {
    const std::size_t first_node = into.nodes.size();
    const std::size_t first_leaf = into.leaves.size();
    into.nodes.resize(first_node + grown_.size() / 2);
    std::int32_t root = 0;
    std::size_t nodes = 0;
    double squares = 0;
    grown_[0].link = &root;
    open_.assign(1, 0);
    while (!open_.empty()) {
      const growing_node& node = grown_[open_.back()];
      open_.pop_back();
      if (node.left == 0) {
        *node.link = ~static_cast<std::int32_t>(into.leaves.size() - first_leaf);
        into.leaves.push_back(rules_.classes > 0 ? class_leaf(node, into.shares) : node.totals.mean);
        for (std::size_t i = node.first; node.totals.low != node.totals.high && i < node.last; ++i) {
          const double error = samples_[i].outcome - node.totals.mean;
          squares += samples_[i].weight * error * error;
        }
        continue;
      }
      *node.link = static_cast<std::int32_t>(nodes);
      tree_node& written = into.nodes[first_node + nodes++] = node.split.node;
      for (const std::size_t side : {1U, 0U}) {
        grown_[node.left + side].link = &written.child[side];
        open_.push_back(node.left + side);
      }
    }
    into.node_ends.push_back(into.nodes.size());
    into.residual += squares / grown_[0].totals.weight;
  }

  const tree_data& data_;
  growth_rules rules_;
  split_search search_;
  std::vector<std::uint32_t> draws_;
  std::vector<tree_sample> samples_;  // the second half is spare room for partitioning
  static constexpr std::int32_t unseen = -1;
  std::vector<std::int32_t> sides_;     // by class: its group; `unseen` between nodes
  std::vector<std::uint16_t> labels_;   // by row: its class
  std::vector<std::uint16_t> present_;  // the classes of a node
  std::vector<growing_node> grown_;
  std::vector<std::size_t> open_;
};

}  // namespace atl::detail

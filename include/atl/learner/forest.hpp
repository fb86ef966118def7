#pragma once

#include <atl/learner/concepts.hpp>
#include <atl/learner/forest/model.hpp>
#include <atl/learner/forest/tree_builder.hpp>
#include <atl/learner/forest/vote_model.hpp>

#include <cmath>
#include <limits>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

namespace atl {

/// A limit that does not apply.
inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// The settings of a `forest`.
struct forest_options {
  std::size_t trees = 100;            ///< From 1 to 100,000.
  std::size_t max_depth = unlimited;  ///< At least 1.
  std::size_t max_leaves =
      unlimited;  ///< At least 2. With a limit, the best split in the tree is made first.
  /// Features drawn at each node. 0 means the square root of their number for 0/1 outcomes and classes,
  /// otherwise all.
  std::size_t features_per_split = 0;
  bool bootstrap = true;     ///< Whether each tree draws its rows with replacement.
  bool extra_trees = false;  ///< Whether each feature gets one random threshold in place of its best.
  bool one_hot = false;      ///< Whether each level also gets a 0/1 feature of its own.
};

/// A random forest for 0/1 or continuous outcomes.
///
/// A split minimises the weighted squared error, which for 0/1 outcomes is the Gini impurity; ties go to a
/// random feature. Thresholds lie midway between adjacent values. The search is exact for factors of up to
/// 256 training levels. On wider ones, nodes with more than 24 levels try 32 to 256 evenly spaced ranks per
/// feature.
class forest {
 public:
  forest() = default;
  /// Throws if an option is out of range.
  explicit forest(const forest_options& options) : options_(options) {
    detail::require(options.trees >= 1 && options.trees <= 100'000,
                    "forest: trees must be from 1 to 100,000");
    detail::require(options.max_depth >= 1, "forest: max_depth must be at least 1");
    detail::require(options.max_leaves >= 2, "forest: max_leaves must be at least 2");
  }

  [[nodiscard]] const forest_options& options() const { return options_; }  ///< The settings.
  [[nodiscard]] std::size_t trees() const { return options_.trees; }        ///< The number of trees.

  /// Whether fits from different seeds differ by more than their ties.
  [[nodiscard]] bool varies_with_seed() const { return options_.bootstrap || options_.extra_trees; }

  /// The same settings with another number of trees.
  [[nodiscard]] forest with_trees(std::size_t count) const {
    forest_options options = options_;
    options.trees = count;
    return forest(options);
  }

  /// Grows the trees; tree `i` depends on the data and `derive_seed(context.seed, i)` alone.
  [[nodiscard]] forest_model fit(const space& where, const observations& data,
                                 const fit_context& context) const {
    return forest_model(fit_trees(where, data, 0, context));
  }

  /// For `classifier`: grows trees on outcomes that are positions below `classes`. Each node sorts its
  /// classes into two random halves, and takes the split that best tells those apart.
  [[nodiscard]] vote_model fit_classes(const space& where, const observations& data, std::size_t classes,
                                       const fit_context& context) const {
    const auto known = [&](const result& each) {
      return each.outcome >= 0 && each.outcome < static_cast<double>(classes);
    };
    detail::require(classes <= 65'536 && std::ranges::all_of(data.results(), known),
                    "forest: each outcome must be the position of one of at most 65,536 classes");
    return {fit_trees(where, data, classes, context), classes};
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(options_); }

 private:
  // `classes` is 0 for numbers.
  [[nodiscard]] tree_list fit_trees(const space& where, const observations& data, std::size_t classes,
                                    const fit_context& context) const {
    detail::require(!data.empty(), "forest: there are no results to fit");
    where.check(data.reactions());
    tree_list grown = grow_trees(where, data, classes, context);
    grown.shape = shape_of(where);
    return grown;
  }

  [[nodiscard]] tree_list grow_trees(const space& where, const observations& data, std::size_t classes,
                                     const fit_context& context) const {
    const double first = data[0].outcome;
    if (std::ranges::all_of(data.results(), [&](const result& each) { return each.outcome == first; }))
      return {.leaves = std::vector(trees(), first), .node_ends = std::vector<std::size_t>(trees())};
    detail::tree_data tables(where, data, options_.one_hot);
    for (auto& table : tables.factors) {
      if (!options_.extra_trees) table.rank_columns(context.run);
    }
    const detail::growth_rules rules{
        options_.max_depth, options_.max_leaves,  features_drawn(tables, classes),
        options_.bootstrap, options_.extra_trees, classes};

    // In nanoseconds, from `bench/speed forest/Fit`. A step is a run of trees that repays handing it to a
    // thread.
    constexpr double step_time = 50'000, tree_overhead = 500, deep_row_time = 200, shallow_row_time = 20;
    const double per_tree = tree_overhead + static_cast<double>(data.size()) *
                                                (options_.max_depth > 2 ? deep_row_time : shallow_row_time);
    const auto per_step = static_cast<std::size_t>(std::ceil(step_time / per_tree));
    const std::size_t steps = (trees() + per_step - 1) / per_step;
    const auto grow = [&](detail::tree_builder& builder, std::size_t step) {
      const std::size_t count = std::min(per_step, trees() - step * per_step);
      tree_list grown;
      grown.reserve(count, count);
      for (std::size_t t = 0; t < count; ++t)
        builder.grow(derive_seed(context.seed, step * per_step + t), grown);
      return grown;
    };
    if (trees() < per_step) {
      context.run.check();
      detail::tree_builder builder(tables, rules);
      return grow(builder, 0);
    }
    const execution run = context.run.for_work(per_tree * static_cast<double>(trees()));
    std::vector<std::optional<detail::tree_builder>> builders(run.workers(steps));
    joiner all(steps);
    parallel_for("trees", steps, run, [&](std::size_t step, std::size_t worker) {
      if (!builders[worker]) builders[worker].emplace(tables, rules);
      all.add(step, grow(*builders[worker], step));
    });
    return std::move(all.trees);
  }

  [[nodiscard]] std::size_t features_drawn(const detail::tree_data& tables, std::size_t classes) const {
    if (options_.features_per_split != 0) return options_.features_per_split;
    const auto root = static_cast<std::size_t>(std::sqrt(static_cast<double>(tables.slots.size())));
    return classes > 0 || tables.rows.bounds().binary ? std::max<std::size_t>(root, 1) : unlimited;
  }

  // Joins the parts in order as they arrive, so that the copying overlaps the growing.
  struct joiner {
    tree_list trees;
    std::vector<tree_list> waiting;
    std::size_t next = 0;
    std::mutex lock;

    explicit joiner(std::size_t parts) : waiting(parts) {}

    void add(std::size_t index, tree_list part) {
      const std::scoped_lock guard(lock);
      waiting[index] = std::move(part);
      for (; next < waiting.size() && waiting[next].size() > 0; ++next) {
        if (next > 0) {
          trees.append(std::exchange(waiting[next], {}));
          continue;
        }
        trees = std::move(waiting[0]);
        trees.reserve(trees.size() * waiting.size(),
                      trees.nodes.size() * (waiting.size() + waiting.size() / 8));
      }
    }
  };

  forest_options options_;
};

static_assert(tree_learner<forest>);

}  // namespace atl

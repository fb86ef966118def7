#pragma once

#include <atl/learner/forest.hpp>

#include <type_traits>
#include <vector>

namespace atl {

/// Sizes of forest to try: every depth with every number of trees. The default is the grid that Shim et al.
/// 2022 tune on.
struct forest_sizes {
  std::vector<std::size_t> depths{2, 5, unlimited};  ///< The outer loop.
  std::vector<std::size_t> trees{25, 50, 100};       ///< The inner loop.
  forest_options others{};                           ///< The remaining settings.
};

/// What `measure(forest)` gives for each size, depth by depth. It might backtest the forest, score its
/// transfer, or wrap it in a strategy for `grid_search`.
template <class Measure>
auto sweep(const forest_sizes& sizes, Measure measure) {
  std::vector<std::invoke_result_t<Measure&, const forest&>> found;
  forest_options options = sizes.others;
  for (const std::size_t depth : sizes.depths) {
    for (const std::size_t trees : sizes.trees) {
      options.max_depth = depth;
      options.trees = trees;
      found.push_back(measure(forest(options)));
    }
  }
  return found;
}

}  // namespace atl

// A batch policy of your own: most wells go to the best scores, and the rest are drawn at random.

#include <atl/ext/check.hpp>

#include <iostream>

struct partly_random {
  double share = 0.25;

  void validate() const {
    if (!(share >= 0 && share < 1)) throw atl::input_error("partly_random: share must be from 0 to below 1");
  }

  template <atl::model M, atl::acquisition A>
  atl::selection select(const M& fitted, const A& scorer, const atl::batch_request& request) const {
    const auto drawn = static_cast<std::size_t>(share * static_cast<double>(request.count));
    atl::batch_request fewer = request;
    fewer.count -= drawn;
    atl::selection picks = atl::top_k{}.select(fitted, scorer, fewer);
    picks.reactions.append(request.candidates.without(picks.reactions).sample(drawn, request.seed));
    return picks;
  }
};

static_assert(atl::batch_for<partly_random, atl::forest_model, atl::greedy>);

int main() {
  const auto faults = atl::check_strategy(atl::strategy{atl::forest{{.trees = 20}}, partly_random{}});
  for (const std::string& fault : faults) std::cerr << fault << '\n';
  return faults.empty() ? 0 : 1;
}

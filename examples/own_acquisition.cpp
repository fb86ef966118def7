// Acquisitions of your own: a lambda, and a struct that tells the search what it may assume.

#include <atl/ext/check.hpp>

#include <algorithm>
#include <iostream>

// Mean + sd, but a yield cannot pass 100.
struct capped_bound {
  double ceiling = 100;

  double operator()(double mean, double sd) const { return std::min(mean + sd, ceiling); }
  static constexpr atl::acquisition_traits traits() { return {.monotone = true}; }
};

static_assert(atl::acquisition<capped_bound>);

int main() {
  const atl::forest learner{{.trees = 20}};
  const atl::strategy cautious{learner, [](double mean, double sd) { return mean - sd; }};
  const atl::strategy hopeful{learner, capped_bound{}};

  int status = 0;
  for (const auto& faults : {atl::check_strategy(cautious), atl::check_strategy(hopeful)}) {
    for (const std::string& fault : faults) std::cerr << fault << '\n';
    if (!faults.empty()) status = 1;
  }
  return status;
}

// An update policy of your own: older plates count for less, as when a stock solution ages.

#include <atl/ext/check.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>

struct fading {
  double keep = 0.8;  // the share of its weight that a result keeps with each later plate

  template <class Trainer>
  auto update(Trainer& fitter, const atl::observations& data) const {
    const std::vector<atl::batch_number> batches = atl::batches_of(data);
    const atl::observations faded = data.transformed([&](atl::result& each) {
      const auto later = batches.end() - std::ranges::upper_bound(batches, each.batch);
      each.weight = std::max(each.weight * std::pow(keep, later), 1e-9);
    });
    return fitter.fit(fitter.settings(), faded, data.size());
  }
};

static_assert(atl::update_for<fading, atl::forest, atl::tree_variance>);

int main() {
  const auto faults = atl::check_strategy(atl::strategy{atl::forest{{.trees = 20}}, fading{}});
  for (const std::string& fault : faults) std::cerr << fault << '\n';
  return faults.empty() ? 0 : 1;
}

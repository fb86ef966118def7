#pragma once

// A small simulated screen with every kind of factor, and campaigns as bytes.

#include <atl/ext/save.hpp>

#include <sstream>
#include <string>
#include <vector>

namespace mixed {

inline std::vector<atl::factor> factors() {
  return {
      atl::factor::one_hot("base", {"K3PO4", "Cs2CO3", "NaOtBu"}),
      atl::factor::numeric("temperature", {25, 60, 80, 100}),
      atl::factor::fingerprints("ligand", {"L1", "L2", "L3", "L4", "L5"}, 8, {0x03, 0x06, 0x0d, 0x38, 0x71})};
}

// A third of the yields are 0, as in real screens.
inline std::vector<double> yields(atl::reaction_span rows) {
  std::vector<double> values;
  for (const auto row : rows)
    values.push_back((row[0] + row[2]) % 3 == 0 ? 0 : 5.0 + 9 * row[0] + 7 * row[1] + 3 * (row[2] * 3 % 5));
  return values;
}

inline atl::observations earlier_screen(const atl::space& where) {
  const atl::reaction_list rows = atl::pool(where).sample(20, 9);
  return {rows, yields(rows)};
}

template <class Campaign>
std::string bytes_of(const Campaign& loop, const atl::save_options& options = {}) {
  std::ostringstream out;
  atl::save(loop, out, options);
  return out.str();
}

template <class Strategy>
auto loaded(const std::string& bytes, const Strategy& plan, const atl::load_options& options = {}) {
  std::istringstream in(bytes);
  return atl::load(in, plan, options);
}

// Whether the model is there already: a fit would be cancelled.
template <class Campaign>
bool is_fitted(const Campaign& loop) {
  std::stop_source source;
  source.request_stop();
  try {
    return loop.model({.stop = source.get_token()}) != nullptr;
  } catch (const atl::cancelled&) {
    return false;
  }
}

// Has an earlier screen, a ban, a retired and an added level, two told plates, a lost well and pending wells.
template <class Strategy>
atl::campaign<Strategy> under_way(const Strategy& plan) {
  atl::product_space where(factors());
  where.exclude({{"base", "NaOtBu"}, {"temperature", "100"}});
  atl::campaign loop(where, plan, {.seed = 11});
  loop.transfer_from(earlier_screen(where));
  loop.retire("ligand", 1);
  loop.add_level("base", "DBU");
  for (int round = 0; round < 2; ++round) {
    const atl::plate plate = loop.ask(6);
    loop.tell(plate, yields(plate));
  }
  loop.lose(loop.ask(3).part({1}));
  return loop;
}

}  // namespace mixed

#pragma once

// A ledger as plain structs. These are format 1: a field may be added at the end, but none moved or retyped.

#include <atl/ledger.hpp>
#include <atl/space/level_tables.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace atl::detail {

struct saved_factor {
  std::string name{};
  encoding kind = encoding::one_hot;
  bool streamed = false;
  std::size_t size = 0;
  std::size_t width = 0;
  std::vector<std::string> names{};
  std::vector<std::string> columns{};
  std::vector<float> values{};
  std::vector<std::uint64_t> words{};
  std::vector<level> retired{};
  std::optional<std::uint64_t> digest{};  // of a streamed factor, which is not copied
};

struct saved_ledger {
  std::vector<saved_factor> factors{};
  std::vector<exclusion> exclusions{};
  std::optional<reaction_list> listed{};
  reaction_list run{};
  std::vector<result> results{};
  reaction_list pending{};
  std::vector<batch_number> pending_batches{};
  batch_number last_batch = 0;
  std::uint32_t sources = 0;
  std::vector<std::size_t> first_sizes{};
};

inline bool same_fingerprints(const saved_factor& saved, const factor& streamed) {
  if (saved.digest) return streamed.digest(streamed.size()) == saved.digest;
  // All that atl 0.1.0 stored is an even sample.
  std::vector<level> levels(std::min<std::size_t>(streamed.size(), 64));
  for (std::size_t i = 0; i < levels.size(); ++i)
    levels[i] = static_cast<level>(i * streamed.size() / levels.size());
  return streamed.bits(levels) == saved.words;
}

inline saved_factor to_saved(const factor& given) {
  saved_factor saved{given.name(), given.kind(), given.is_streamed(), given.size(), given.width()};
  for (level i = 0; given.named() && i < given.size(); ++i) saved.names.push_back(given.level_name(i));
  saved.columns = given.columns();
  for (level i = 0; given.kind() == encoding::descriptors && i < given.size(); ++i)
    saved.values.insert(saved.values.end(), given.values(i).begin(), given.values(i).end());
  if (given.is_streamed()) {
    saved.digest = given.digest(given.size());
  } else if (given.kind() == encoding::fingerprints) {
    saved.words = given.bits(detail::all_levels(given));
  }
  saved.retired = given.retired();
  return saved;
}

inline saved_ledger to_saved(const ledger& records) {
  // Stops compiling if the ledger gains a member.
  const auto& [where, results, pending, pending_batches, last_batch, sources, first_sizes] = records;
  saved_ledger saved{{},
                     where.exclusions(),
                     {},
                     results.reactions(),
                     results.results(),
                     pending,
                     pending_batches,
                     last_batch,
                     sources,
                     first_sizes};
  for (const factor& each : where.factors()) saved.factors.push_back(to_saved(each));
  if (where.listed() != nullptr) saved.listed = *where.listed();
  return saved;
}

inline factor same_stream(const saved_factor& saved, const std::vector<factor>& streamed) {
  const auto found = std::ranges::find(streamed, saved.name, &factor::name);
  if (found == streamed.end())
    throw input_error("factor '" + saved.name +
                      "' was streamed, so it must be given in load_options::streamed");
  if (!found->is_streamed() || found->size() != saved.size || found->width() != saved.width ||
      !same_fingerprints(saved, *found))
    throw input_error("the factor '" + saved.name +
                      "' in load_options::streamed is not the one that was saved");
  factor offered = *found;
  for (const level each : found->retired()) offered.offer(each);
  return offered;
}

inline factor from_saved(saved_factor saved, const std::vector<factor>& streamed) {
  factor made = [&] {
    if (saved.streamed) return same_stream(saved, streamed);
    if (saved.kind == encoding::one_hot) return factor::one_hot(saved.name, std::move(saved.names));
    if (saved.kind == encoding::fingerprints)
      return factor::fingerprints(saved.name, std::move(saved.names), saved.width, std::move(saved.words));
    return factor::descriptors(saved.name, std::move(saved.names), saved.columns, std::move(saved.values));
  }();
  for (const level each : saved.retired) made.retire(each);
  return made;
}

inline ledger from_saved(saved_ledger saved, const std::vector<factor>& streamed) {
  std::vector<factor> factors;
  factors.reserve(saved.factors.size());
  for (saved_factor& each : saved.factors) factors.push_back(from_saved(std::move(each), streamed));
  space where = saved.listed ? space(listed_space(factors, *saved.listed)) : space(product_space(factors));
  for (exclusion& rule : saved.exclusions) where.exclude(std::move(rule));
  require(saved.run.size() == saved.results.size(), "its results and reactions differ in number");
  observations results;
  for (std::size_t row = 0; row < saved.run.size(); ++row) results.add(saved.run[row], saved.results[row]);
  return {std::move(where), std::move(results), std::move(saved.pending),    std::move(saved.pending_batches),
          saved.last_batch, saved.sources,      std::move(saved.first_sizes)};
}

}  // namespace atl::detail

#pragma once

#include <atl/error.hpp>
#include <atl/space/reaction.hpp>
#include <atl/space/shared_values.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace atl {

/// What a learner knows about the levels of a factor.
enum class encoding {
  one_hot,      ///< Only that they differ.
  descriptors,  ///< A row of numbers each.
  fingerprints  ///< A row of packed bits each.
};

/// The 64-bit words that hold `bits` bits. Bit `i` is `words[i / 64] >> i % 64 & 1`.
constexpr std::size_t words_for(std::size_t bits) { return (bits + 63) / 64; }

/// Fills `words` with the fingerprints of consecutive levels from `first` on. Several threads call it at
/// once.
using fingerprint_reader = std::function<void(level first, std::span<std::uint64_t> words)>;

namespace detail {

// The position of the first NaN or infinity, or else the size.
inline std::size_t first_not_finite(std::span<const float> values) {
  unsigned any = 0;  // a pass with no early exit is vectorised
  for (const float value : values)
    any |= static_cast<unsigned>(!(std::abs(value) <= std::numeric_limits<float>::max()));
  if (any == 0) return values.size();
  return static_cast<std::size_t>(
      std::ranges::find_if(values, [](float value) { return !std::isfinite(value); }) - values.begin());
}

}  // namespace detail

/// One choice in a reaction, such as the ligand: its levels and their features. Copies are cheap.
///
/// Levels are only ever appended, so a `level` keeps its meaning. Level names are optional where the
/// features give the number of levels.
class factor {
 public:
  /// Levels with no features.
  static factor one_hot(std::string name, std::vector<std::string> levels) {
    const std::size_t size = levels.size();
    return factor(
        {.name = std::move(name), .kind = encoding::one_hot, .size = size, .names = std::move(levels)});
  }

  /// Levels that are numbers, such as temperatures. Each is named by its shortest spelling.
  static factor numeric(const std::string& name, const std::vector<double>& values) {
    std::vector<std::string> names;
    std::vector<float> column;
    for (const double value : values) {
      std::array<char, 32> text{};
      names.emplace_back(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr);
      column.push_back(static_cast<float>(value));
    }
    return descriptors(name, std::move(names), {name}, std::move(column));
  }

  /// Levels described by `values`, which has one row per level and one entry per name in `columns`.
  static factor descriptors(std::string name, std::vector<std::string> levels,
                            std::vector<std::string> columns, std::vector<float> values) {
    return described(std::move(name), std::move(levels), std::move(columns),
                     detail::shared_values(std::move(values)));
  }

  /// Unnamed levels whose descriptors are read where they are. `values` must outlive the factor and its
  /// copies unchanged.
  static factor descriptors_in_place(std::string name, std::vector<std::string> columns,
                                     std::span<const float> values) {
    return described(std::move(name), {}, std::move(columns), detail::shared_values::in_place(values));
  }

  /// Levels described by `words`, which has `words_for(bits)` words per level.
  static factor fingerprints(std::string name, std::vector<std::string> levels, std::size_t bits,
                             std::vector<std::uint64_t> words) {
    const std::size_t size = whole_rows(name, words.size(), words_for(bits));
    return factor({.name = std::move(name),
                   .kind = encoding::fingerprints,
                   .size = size,
                   .width = bits,
                   .names = std::move(levels),
                   .words = std::move(words)});
  }

  /// A compound library of `size` levels whose fingerprints are read a block at a time. `namer` serves
  /// `level_name` alone: the levels cannot be found by name.
  static factor streamed(std::string name, std::size_t size, std::size_t bits, fingerprint_reader reader,
                         std::function<std::string(level)> namer = {}) {
    detail::require(reader && bits > 0, "a streamed factor needs a reader and at least one bit");
    return factor({.name = std::move(name),
                   .kind = encoding::fingerprints,
                   .size = size,
                   .width = bits,
                   .reader = std::move(reader),
                   .namer = std::move(namer)});
  }

  [[nodiscard]] const std::string& name() const { return table_->name; }  ///< The factor's name.
  [[nodiscard]] encoding kind() const { return table_->kind; }            ///< The kind of features.
  [[nodiscard]] std::size_t size() const { return table_->size; }         ///< Known levels, offered or not.
  [[nodiscard]] std::size_t width() const { return table_->width; }       ///< Descriptors or bits per level.
  [[nodiscard]] bool named() const { return !table_->names.empty(); }     ///< Whether levels have names.
  /// Whether the fingerprints come from a `fingerprint_reader`.
  [[nodiscard]] bool is_streamed() const { return table_->reader != nullptr; }
  /// The names of the descriptors.
  [[nodiscard]] const std::vector<std::string>& columns() const { return *table_->columns; }

  /// The name of a level, or its index if levels have no names.
  [[nodiscard]] std::string level_name(level index) const {
    check(index);
    if (table_->namer) return table_->namer(index);
    return named() ? table_->names[index] : std::to_string(index);
  }

  /// The level with exactly this name.
  [[nodiscard]] std::optional<level> find(const std::string& wanted) const {
    const auto found = table_->index.find(wanted);
    return found == table_->index.end() ? std::nullopt : std::optional(found->second);
  }

  /// The level with exactly this name; throws if there is none.
  [[nodiscard]] level at(const std::string& wanted) const {
    if (const auto found = find(wanted)) return *found;
    fail(name(), "has no level '" + wanted + "'");
  }

  /// Throws unless the level exists.
  void check(level index) const {
    if (index >= size())
      fail(name(), "has " + std::to_string(size()) + " levels, so no level " + std::to_string(index));
  }

  /// The descriptors of a level; empty for other kinds of factor.
  [[nodiscard]] std::span<const float> values(level index) const {
    if (kind() != encoding::descriptors) return {};
    return {table_->values.view().data() + index * width(), width()};
  }

  /// The fingerprints of `levels`, `words_for(width())` words each.
  [[nodiscard]] std::vector<std::uint64_t> bits(std::span<const level> levels) const {
    const std::size_t words = words_for(width());
    std::vector<std::uint64_t> packed(levels.size() * words);
    for (std::size_t first = 0, last = 0; first < levels.size(); first = last) {
      for (last = first + 1; last < levels.size() && levels[last] == levels[last - 1] + 1;) ++last;
      const std::span run(packed.data() + first * words, (last - first) * words);
      if (table_->reader) {
        table_->reader(levels[first], run);
      } else {
        std::copy_n(table_->words.data() + levels[first] * words, run.size(), run.data());
      }
    }
    return packed;
  }

  /// A hash of what tells `levels` apart: their features, or their names if they have none.
  [[nodiscard]] std::uint64_t digest(std::span<const level> levels) const {
    std::uint64_t hash = width();
    const auto add = [&](std::uint64_t word) { hash = std::rotl(hash ^ word, 23) * 0x9e3779b97f4a7c15ULL; };
    if (kind() == encoding::fingerprints) std::ranges::for_each(bits(levels), add);
    for (const level index : levels) {
      for (const float value : values(index)) add(std::bit_cast<std::uint32_t>(value));
      if (kind() != encoding::one_hot) continue;
      for (const char letter : level_name(index) + '\n') add(static_cast<unsigned char>(letter));
    }
    return hash;
  }

  /// The same for the first `count` levels. A streamed factor is read through, a block at a time.
  [[nodiscard]] std::uint64_t digest(std::size_t count) const {
    constexpr std::size_t block = 4096;
    std::uint64_t hash = 0;
    std::vector<level> levels;
    for (std::size_t first = 0; first < count; first += block) {
      levels.resize(std::min(block, count - first));
      std::iota(levels.begin(), levels.end(), static_cast<level>(first));
      hash = derive_seed(hash, digest(levels));
    }
    return hash;
  }

  /// Whether this is `earlier`, with at most some levels added.
  [[nodiscard]] bool extends(const factor& earlier) const {
    return table_ == earlier.table_ ||
           (name() == earlier.name() && kind() == earlier.kind() && size() >= earlier.size() &&
            digest(earlier.size()) == earlier.digest(earlier.size()));
  }

  /// Whether new experiments may use the level.
  [[nodiscard]] bool offered(level index) const { return !std::ranges::binary_search(retired_, index); }
  /// The levels that are known but not offered, in ascending order.
  [[nodiscard]] const std::vector<level>& retired() const { return retired_; }

  /// Stops offering a level. Results that use it stay valid.
  void retire(level index) {
    check(index);
    if (offered(index)) retired_.insert(std::ranges::lower_bound(retired_, index), index);
  }

  /// Offers a retired level again.
  void offer(level index) {
    check(index);
    std::erase(retired_, index);
  }

  /// A copy of an unnamed factor with more levels, whose descriptors are `values`, row after row.
  [[nodiscard]] factor with_rows(std::span<const float> values) const {
    if (kind() != encoding::descriptors || named())
      fail(name(), "needs descriptors and no level names for rows to be added");
    table grown = *table_;
    grown.size += whole_rows(name(), values.size(), width());
    grown.values = grown.values.with(values);
    factor longer = *this;
    longer.table_ = validated(std::move(grown), size());
    return longer;
  }

  /// Appends a level to a one-hot factor. Each append copies the factor's names and fingerprints.
  level add_level(const std::string& level_name) { return append(level_name, encoding::one_hot, {}, {}); }

  /// Appends a level with these descriptors.
  level add_level(const std::string& level_name, const std::vector<float>& values) {
    return append(level_name, encoding::descriptors, values, {});
  }

  /// Appends a level with this fingerprint.
  level add_level(const std::string& level_name, const std::vector<std::uint64_t>& words) {
    return append(level_name, encoding::fingerprints, {}, words);
  }

  /// Appends a level that is not offered and whose features are unknown, such as a reagent that only an
  /// earlier screen used. It gets the mean descriptors, or an empty fingerprint.
  level add_placeholder(const std::string& level_name) {
    std::vector<double> sums(kind() == encoding::descriptors ? width() : 0);
    const auto all = table_->values.view();
    for (std::size_t i = 0; i < all.size(); ++i) sums[i % width()] += all[i];
    std::vector<float> means(sums.size());
    std::ranges::transform(sums, means.begin(),
                           [&](double sum) { return static_cast<float>(sum / static_cast<double>(size())); });
    const std::vector<std::uint64_t> words(kind() == encoding::fingerprints ? words_for(width()) : 0);
    const level added = append(level_name, kind(), means, words);
    retire(added);
    return added;
  }

 private:
  struct table {
    std::string name{};
    encoding kind;
    std::size_t size = 0;
    std::size_t width = 0;
    std::vector<std::string> names{};
    std::shared_ptr<const std::vector<std::string>> columns = std::make_shared<std::vector<std::string>>();
    detail::shared_values values{};
    std::vector<std::uint64_t> words{};
    fingerprint_reader reader{};
    std::function<std::string(level)> namer{};
    std::unordered_map<std::string, level> index{};
  };

  explicit factor(table given) : table_(validated(std::move(given))) {}

  static factor described(std::string name, std::vector<std::string> levels, std::vector<std::string> columns,
                          detail::shared_values values) {
    const std::size_t size = whole_rows(name, values.view().size(), columns.size());
    return factor({.name = std::move(name),
                   .kind = encoding::descriptors,
                   .size = size,
                   .width = columns.size(),
                   .names = std::move(levels),
                   .columns = std::make_shared<std::vector<std::string>>(std::move(columns)),
                   .values = std::move(values)});
  }

  [[noreturn]] static void fail(const std::string& name, const std::string& problem) {
    throw input_error("factor '" + name + "' " + problem);
  }

  static std::size_t whole_rows(const std::string& name, std::size_t entries, std::size_t per_row) {
    if (per_row == 0) fail(name, "has no feature columns");
    if (entries % per_row != 0) {
      fail(name, "has " + std::to_string(entries) + " feature entries, not a multiple of " +
                     std::to_string(per_row));
    }
    return entries / per_row;
  }

  // The descriptors of the first `checked` levels are known to be finite.
  [[gnu::cold]] static std::shared_ptr<const table> validated(table given, std::size_t checked = 0) {
    const auto& name = given.name;
    if (given.size == 0) fail(name, "has no levels");
    if (given.size >= std::numeric_limits<level>::max()) fail(name, "has more than 4,294,967,294 levels");
    if (!given.names.empty() && given.names.size() != given.size) {
      fail(name, "has " + std::to_string(given.names.size()) + " level names but features for " +
                     std::to_string(given.size) + " levels");
    }
    const auto label = [&](std::size_t row) {
      return given.names.empty() ? "row " + std::to_string(row) : "level '" + given.names[row] + "'";
    };
    const std::size_t first = given.kind == encoding::descriptors ? checked * given.width : 0;
    const auto values = given.values.view();
    if (const std::size_t i = first + detail::first_not_finite(values.subspan(first)); i < values.size()) {
      fail(name, "has NaN, infinity or a number past the range of float in " + label(i / given.width) +
                     ", column '" + (*given.columns)[i % given.width] + "'");
    }
    const std::size_t words = words_for(given.width);
    for (std::size_t row = 0; given.width % 64 != 0 && row * words < given.words.size(); ++row) {
      if (given.words[(row + 1) * words - 1] >> given.width % 64 != 0)
        fail(name, "has bits past its width in " + label(row));
    }
    for (std::size_t row = given.index.size(); row < given.names.size(); ++row) {
      if (!given.index.emplace(given.names[row], static_cast<level>(row)).second)
        fail(name, "has " + label(row) + " twice");
    }
    return std::make_shared<const table>(std::move(given));
  }

  level append(const std::string& level_name, encoding given, std::span<const float> values,
               std::span<const std::uint64_t> words) {
    if (table_->reader) fail(name(), "is streamed, so levels cannot be added to it");
    const std::size_t expected = kind() == encoding::fingerprints ? words_for(width()) : width();
    if (given != kind() || values.size() + words.size() != expected) {
      fail(name(), "needs " + std::to_string(expected) +
                       (kind() == encoding::fingerprints ? " fingerprint words" : " descriptors") +
                       " for the new level '" + level_name + "'");
    }
    table grown = *table_;
    if (named()) grown.names.push_back(level_name);
    grown.values = grown.values.with(values);
    grown.words.insert(grown.words.end(), words.begin(), words.end());
    ++grown.size;
    table_ = validated(std::move(grown), size());
    return static_cast<level>(size() - 1);
  }

  std::shared_ptr<const table> table_;
  std::vector<level> retired_;
};

}  // namespace atl

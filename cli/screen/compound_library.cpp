#include "screen/compound_library.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>

#include "table/limits.hpp"
#include "table/messages.hpp"
#include "table/table_parts.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

namespace fs = std::filesystem;

/// Changes whenever the content of the cache does.
constexpr std::string_view layout_version = "compound library 2";

/// A row in the cache is this, then its name, then its SMILES.
struct row_head {
  std::uint32_t number, available;
  std::uint16_t name_bytes, smiles_bytes;
};

struct index_entry {
  std::uint64_t hash, row_at;

  auto operator<=>(const index_entry&) const = default;
};

std::uint64_t hash_of_key(const std::string& key) { return std::hash<std::string>{}(key); }

template <class Value>
Value read_one(const cache_file& cache, std::uint64_t at) {
  Value value;
  cache.read(at, std::span(&value, 1));
  return value;
}

reagent read_row(const cache_file& cache, std::uint64_t at, const std::string& origin) {
  const auto head = read_one<row_head>(cache, at);
  std::string text(std::size_t{head.name_bytes} + head.smiles_bytes, ' ');
  cache.read(at + sizeof head, std::span(text));
  return {.name = text.substr(0, head.name_bytes),
          .smiles = text.substr(head.name_bytes),
          .available = head.available != 0,
          .place = place_of_row(origin, head.number)};
}

/// The table without its reagents, if it is a library.
std::optional<reagent_table> outline_of(const fs::path& file, const feature_choice& choice) {
  table_parts parts(file, reagent_headings(choice), choice.sheet);
  auto part = parts.next();
  auto outline = reagent_outline(*part, choice);
  if (!outline.columns.empty()) return std::nullopt;  // The cache holds no numbers.
  outline.fact_columns.clear();
  for (std::size_t rows = 0; part && outline.kind == feature_kind::smiles; part = parts.next())
    if (rows += part->rows(); rows > limits::uncached_smiles) return outline;
  return std::nullopt;
}

}  // namespace

/// Fills the cache. It holds 16 bytes per compound in memory.
class compound_library::builder {
 public:
  builder(const reagent_table& outline, cache_file& out) : outline_(outline), out_(out) {}

  void copy_rows(const fs::path& file, const feature_choice& choice) {
    table_parts parts(file, reagent_headings(choice), choice.sheet);
    while (const auto part = parts.next()) {
      std::string bytes;
      for (std::size_t row = 0; const auto& entry : read_reagents(*part, outline_)) {
        const row_head head{static_cast<std::uint32_t>(part->row_number(row++)), entry.available ? 1U : 0U,
                            static_cast<std::uint16_t>(entry.name.size()),
                            static_cast<std::uint16_t>(entry.smiles.size())};
        layout_.skipped += entry.skipped ? 1 : 0;
        rows_.push_back({hash_of_key(outline_.key(entry.name)), out_.size() + bytes.size()});
        bytes.append(reinterpret_cast<const char*>(&head), sizeof head)
            .append(entry.name)
            .append(entry.smiles);
      }
      out_.append(std::span(bytes));
    }
    std::ranges::sort(rows_);
  }

  void add_fingerprints(fingerprint_kind kind, const execution& run) {
    layout_.fingerprints_at = out_.size();
    while (next_ < rows_.size()) {
      std::vector<reagent> compounds;
      while (next_ < rows_.size() && compounds.size() < at_once) take_namesakes(compounds);
      const auto packed = packed_fingerprints(compounds, kind, {.threads = run.threads, .stop = run.stop});
      out_.append(std::span(packed));
      run.report("fingerprints", next_, rows_.size());
    }
  }

  void finish() {
    layout_.index_at = out_.size();
    for (std::size_t first = 0; first < layout_.compounds; first += at_once) {
      const auto some =
          rows_ | std::views::take(layout_.compounds) | std::views::drop(first) | std::views::take(at_once);
      const std::vector<index_entry> entries(some.begin(), some.end());
      out_.append(std::span(entries));
    }
    layout_.retired_at = out_.size();
    layout_.retired = retired_.size();
    out_.append(std::span(retired_));
    out_.append(std::span(&layout_, 1));
  }

 private:
  static constexpr std::size_t at_once = 16'384;

  /// Makes levels of the next rows that share a hash. Vendors' lists repeat rows, which count once.
  void take_namesakes(std::vector<reagent>& compounds) {
    std::map<std::string, std::pair<index_entry, reagent>> by_name;
    for (const auto hash = rows_[next_].hash; next_ < rows_.size() && rows_[next_].hash == hash; ++next_) {
      const auto entry = read_row(out_, rows_[next_].row_at, outline_.origin);
      const auto& first = by_name.try_emplace(entry.name, rows_[next_], entry).first->second.second;
      if (first.smiles != entry.smiles || first.available != entry.available)
        refuse("{}: {} is already listed, differently, at {}", entry.place, in_quotes(entry.name),
               first.place);
    }
    for (auto& [row, entry] : by_name | std::views::values) {
      if (!entry.available) retired_.push_back(static_cast<level>(layout_.compounds));
      rows_[layout_.compounds++] = row;
      compounds.push_back(std::move(entry));
    }
  }

  const reagent_table& outline_;
  cache_file& out_;
  std::deque<index_entry> rows_;  ///< The levels so far, and from `next_` on the rows to come.
  std::size_t next_ = 0;
  std::vector<level> retired_;
  layout layout_;
};

std::optional<compound_library> compound_library::open(const fs::path& file, const feature_choice& choice,
                                                       fingerprint_kind kind, const fs::path& cache,
                                                       const execution& run) {
  auto outline = outline_of(file, choice);
  if (!outline) return std::nullopt;
  const auto fill = [&](cache_file& out) {
    builder made(*outline, out);
    made.copy_rows(file, choice);
    made.add_fingerprints(kind, run);
    made.finish();
  };
  fs::create_directories(cache.parent_path());
  const auto recipe =
      fmt::format("{}, {}, {}, {}, {}, {}", layout_version, recipe_of(kind), in_quotes(choice.sheet),
                  in_quotes(outline->name_column), list_of(outline->smiles_columns), choice.skip_bad_smiles);
  auto opened = cache_file::open(cache, file, recipe, fill, run);
  return compound_library(std::move(*outline), kind, std::move(opened));
}

compound_library::compound_library(reagent_table outline, fingerprint_kind kind, cache_file cache)
    : outline_(std::move(outline)),
      kind_(kind),
      cache_(std::move(cache)),
      layout_(read_one<layout>(cache_, cache_.size() - sizeof(layout))) {
  if (layout_.skipped > 0)
    outline_.remarks.push_back(
        fmt::format("{}: retired {} for a bad SMILES", outline_.origin, count_of(layout_.skipped, "row")));
}

reagent compound_library::at(level index) const {
  const auto entry = read_one<index_entry>(cache_, layout_.index_at + index * sizeof(index_entry));
  return read_row(cache_, entry.row_at, outline_.origin);
}

std::vector<level> compound_library::find(const std::string& key) const {
  const auto hash_at = [&](level index) {
    return read_one<index_entry>(cache_, layout_.index_at + index * sizeof(index_entry)).hash;
  };
  const auto levels = std::views::iota(level{0}, static_cast<level>(size()));
  std::vector<level> fits;
  for (const level index : std::ranges::equal_range(levels, hash_of_key(key), {}, hash_at))
    if (outline_.key(at(index).name) == key) fits.push_back(index);
  return fits;
}

factor compound_library::as_factor(const std::string& name, std::span<const reagent> others,
                                   const execution& run) const {
  const std::size_t bits = bits_of(kind_), width = words_for(bits);
  const auto read = [library = *this, width, more = packed_fingerprints(others, kind_, run)](
                        level first, std::span<std::uint64_t> words) {
    const std::size_t start = first * width, end = library.size() * width;
    const auto cached = words.first(std::min(words.size(), end - std::min(start, end)));
    library.cache_.read(library.layout_.fingerprints_at + start * sizeof(std::uint64_t), cached);
    for (std::size_t i = cached.size(); i < words.size(); ++i) words[i] = more[start + i - end];
  };
  const auto level_name = [library = *this, more = std::vector(others.begin(), others.end())](level index) {
    return index < library.size() ? library.at(index).name : more[index - library.size()].name;
  };
  auto built = factor::streamed(name, size() + others.size(), bits, read, level_name);
  std::vector<level> retired(layout_.retired);
  cache_.read(layout_.retired_at, std::span(retired));
  for (const level index : retired) built.retire(index);
  return built;
}

}  // namespace atl::cli

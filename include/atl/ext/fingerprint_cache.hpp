#pragma once

/// \file
/// Fingerprints on disk, for compound libraries that are too large for memory. Needs POSIX.

#include <atl/error.hpp>
#include <atl/execution.hpp>
#include <atl/ext/draft_file.hpp>
#include <atl/random.hpp>
#include <atl/space/factor.hpp>

#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

namespace atl {

/// Data that is made from a source file once and then read in pieces. Copies share the open file.
class cache_file {
 public:
  /// Opens `file`. First it makes the file anew, by calling `fill(cache_file&)`, unless that is intact and
  /// was made from the present content of `source` with the same `recipe`: any text that covers the settings
  /// of `fill`. Processes that need the same file wait for one of them to make it.
  template <std::invocable<cache_file&> Fill>
  static cache_file open(const std::filesystem::path& file, const std::filesystem::path& source,
                         std::string_view recipe, Fill&& fill, const execution& run = {}) {
    const std::uint64_t stamp = stamp_of(source, recipe, run);
    if (auto found = open_current(file, stamp, run)) return *found;
    std::error_code missing;
    if (std::filesystem::equivalent(file, source, missing))
      throw input_error(file.string() + " cannot be both a source and its cache");

    const cache_file lock(file.string() + ".lock", "ae");
    while (::flock(lock.descriptor(), LOCK_EX) != 0) lock.fail_unless_interrupted("lock");
    if (auto found = open_current(file, stamp, run)) return *found;

    cache_file made(file.string() + ".part", "w+e");
    try {
      fill(made);
      if (stamp != stamp_of(source, recipe, run))
        throw input_error(source.string() + " changed while it was being read");
      const std::array seal{format, stamp, made.digest(run)};
      made.append(std::span(seal));
      made.size_ -= sizeof seal;
      std::filesystem::rename(made.path_, file);
    } catch (...) {
      std::filesystem::remove(made.path_, missing);
      throw;
    }
    made.path_ = file;
    return made;
  }

  /// The number of bytes of data.
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Adds `values` at the end. Only for `fill`.
  template <class Value, std::size_t Extent>
  void append(std::span<Value, Extent> values) {
    static_assert(std::is_trivially_copyable_v<Value>);
    detail::write_all(descriptor(), std::as_bytes(values), path_);
    size_ += values.size_bytes();
  }

  /// Fills `values` from byte `offset` on. Several threads may read at once.
  template <class Value, std::size_t Extent>
  void read(std::uint64_t offset, std::span<Value, Extent> values) const {
    static_assert(std::is_trivially_copyable_v<Value>);
    for (std::span<std::byte> rest = std::as_writable_bytes(values); !rest.empty();) {
      const auto at = static_cast<off_t>(offset + values.size_bytes() - rest.size());
      const auto done = ::pread(descriptor(), rest.data(), rest.size(), at);
      if (done < 0) fail_unless_interrupted("read");
      if (done == 0) throw std::runtime_error(path_.string() + " ends too early");
      if (done > 0) rest = rest.subspan(static_cast<std::size_t>(done));
    }
  }

 private:
  /// "atlcach1" on a little-endian machine. The digit is the version of the layout, which is the data and
  /// then three words: this, the stamp of the source and recipe, and the digest of the data.
  static constexpr std::uint64_t format = 0x3168'6361'636c'7461;

  cache_file(std::filesystem::path path, const char* mode) : path_(std::move(path)) {
    std::FILE* const opened = std::fopen(path_.c_str(), mode);
    if (opened == nullptr) fail("open");
    file_.reset(opened, [](std::FILE* each) { std::fclose(each); });
    size_ = static_cast<std::uint64_t>(::lseek(descriptor(), 0, SEEK_END));
  }

  [[nodiscard]] int descriptor() const { return ::fileno(file_.get()); }

  [[noreturn]] void fail(const char* verb, int code = errno) const {
    throw std::system_error(code, std::generic_category(),
                            std::string("cannot ") + verb + ' ' + path_.string());
  }

  void fail_unless_interrupted(const char* verb) const {
    if (errno != EINTR) fail(verb);
  }

  [[nodiscard]] std::uint64_t digest(const execution& run) const {
    constexpr std::size_t block = std::size_t{1} << 18;
    const std::size_t blocks = (size_ + block - 1) / block;
    std::vector<std::string> buffers(run.workers(blocks));
    std::atomic<std::uint64_t> sum = 0;
    parallel_for("file check", blocks, run, [&](std::size_t step, std::size_t worker) {
      std::string& bytes = buffers[worker];
      bytes.resize(std::min<std::uint64_t>(block, size_ - step * block));
      read(step * block, std::span(bytes));
      sum += derive_seed(std::hash<std::string>{}(bytes), step);
    });
    return sum;
  }

  // By content, since an edit can keep a file's size and time, and a copy changes its time.
  static std::uint64_t stamp_of(const std::filesystem::path& source, std::string_view recipe,
                                const execution& run) {
    if (!std::filesystem::is_regular_file(source)) throw input_error(source.string() + " is not a file");
    return derive_seed(cache_file(source, "re").digest(run), std::hash<std::string_view>{}(recipe));
  }

  static std::optional<cache_file> open_current(const std::filesystem::path& file, std::uint64_t stamp,
                                                const execution& run) {
    if (!std::filesystem::is_regular_file(file)) return std::nullopt;
    cache_file found(file, "re");
    std::array<std::uint64_t, 3> seal{};
    if (found.size_ < sizeof seal) return std::nullopt;
    found.size_ -= sizeof seal;
    found.read(found.size_, std::span(seal));
    if (seal[0] != format || seal[1] != stamp || seal[2] != found.digest(run)) return std::nullopt;
    return found;
  }

  std::filesystem::path path_;
  std::shared_ptr<std::FILE> file_;
  std::uint64_t size_ = 0;
};

/// The streamed factor whose fingerprints, `words_for(bits)` words each, are all the data of `cache`.
inline factor cached_factor(std::string name, const cache_file& cache, std::size_t bits) {
  const std::size_t bytes = words_for(bits) * sizeof(std::uint64_t);
  detail::require(bits > 0 && cache.size() % bytes == 0, "the cache does not hold whole fingerprints");
  return factor::streamed(
      std::move(name), cache.size() / bytes, bits,
      [cache, bytes](level first, std::span<std::uint64_t> words) { cache.read(first * bytes, words); });
}

}  // namespace atl

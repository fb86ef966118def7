#pragma once

/// @file
/// Writes a file whole or not at all. Needs POSIX.

#include <atl/error.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

namespace atl {

namespace detail {

[[noreturn]] inline void fail_to_write(const std::filesystem::path& file, int cause = errno) {
  throw std::filesystem::filesystem_error("cannot write", file, {cause, std::generic_category()});
}

inline void write_all(int descriptor, std::span<const std::byte> bytes, const std::filesystem::path& file) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write(file);
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
}

}  // namespace detail

/// Removes the drafts that killed programs left in `folder`: those that nothing has written to for `idle`.
inline void remove_stale_drafts(const std::filesystem::path& folder,
                                std::chrono::seconds idle = std::chrono::hours(1)) {
  std::error_code ignored;
  const auto before = std::filesystem::file_time_type::clock::now() - idle;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const auto name = entry.path().filename().string();
    if (name.starts_with(".atl-") && name.ends_with(".tmp") && entry.last_write_time(ignored) <= before)
      std::filesystem::remove(entry.path(), ignored);
  }
}

/// The next content of a file, hidden beside it. The file stays as it is until `replace` or
/// `create` has the draft on the disk, and a draft that gets no further is removed.
class draft_file {
 public:
  /// An empty draft with the permissions of `file`. If that is a link, the draft is for its target.
  explicit draft_file(const std::filesystem::path& file)
      : file_(std::filesystem::weakly_canonical(std::filesystem::absolute(file))),
        path_(file_.parent_path() / (".atl-" + std::to_string(std::random_device()()) + ".tmp")) {
    const auto old = std::filesystem::status(file_);
    if (exists(old) && !is_regular_file(old)) throw input_error(file.string() + " is not a regular file");
    remove_stale_drafts(file_.parent_path());
    const auto mode = exists(old) ? static_cast<mode_t>(old.permissions()) : mode_t{0666};
#ifdef O_TMPFILE
    // A draft with no name leaves nothing behind even after a kill.
    if (::access("/proc/self/fd", X_OK) == 0)
      descriptor_ = ::open(file_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
#endif
    unnamed_ = descriptor_ >= 0;
    if (!unnamed_) descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor_ < 0) detail::fail_to_write(file_);
  }
  draft_file(const draft_file&) = delete;
  draft_file& operator=(const draft_file&) = delete;
  ~draft_file() {
    ::close(descriptor_);
    ::unlink(path_.c_str());
  }

  /// Adds `content` at the end.
  void append(std::string_view content) {
    detail::write_all(descriptor_, std::as_bytes(std::span(content)), file_);
  }

  /// Puts the draft in the file's place.
  void replace() {
    if (::fsync(descriptor_) != 0 || (unnamed_ && !link_as(path_)) ||
        ::rename(path_.c_str(), file_.c_str()) != 0)
      detail::fail_to_write(file_);
    sync_folder();
  }

  /// As `replace`, but if the file exists, it stays and this throws.
  void create() {
    if (::fsync(descriptor_) != 0) detail::fail_to_write(file_);
    if (link_as(file_)) return sync_folder();
    if (errno == EEXIST || exists(file_)) detail::fail_to_write(file_, EEXIST);
    replace();  // Memory sticks and some network shares have no hard links.
  }

 private:
  [[nodiscard]] bool link_as(const std::filesystem::path& name) const {
    const std::string draft = unnamed_ ? "/proc/self/fd/" + std::to_string(descriptor_) : path_.string();
    return ::linkat(AT_FDCWD, draft.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  // Makes the new name survive a power cut, where the file system can.
  void sync_folder() const {
    const int folder = ::open(file_.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
    if (folder < 0) return;
    ::fsync(folder);
    ::close(folder);
  }

  std::filesystem::path file_, path_;
  int descriptor_ = -1;
  bool unnamed_ = false;
};

}  // namespace atl

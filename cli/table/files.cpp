#include "table/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <random>
#include <system_error>

#include "table/limits.hpp"
#include "table/messages.hpp"

namespace atl::cli {
namespace {

namespace fs = std::filesystem;

constexpr mode_t readable_and_writable = 0666;

[[noreturn]] void throw_write_error(const fs::path& file, int code = errno) {
  throw std::system_error(code, std::generic_category(), "cannot write " + file.string());
}

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

void write_all(const descriptor& out, std::string_view content, const fs::path& file) {
  if (out.number() < 0) throw_write_error(file);
  while (!content.empty()) {
    const auto written = ::write(out.number(), content.data(), content.size());
    if (written < 0 && errno != EINTR) throw_write_error(file);
    if (written > 0) content.remove_prefix(static_cast<std::size_t>(written));
  }
}

void write_to_disk(const descriptor& out, std::string_view content, const fs::path& file) {
  write_all(out, content, file);
  if (::fsync(out.number()) != 0) throw_write_error(file);
}

/// Makes a new name survive a power cut, where the file system can.
void sync_name(const fs::path& file) {
  const descriptor folder(::open(folder_of(file).c_str(), O_RDONLY | O_CLOEXEC));
  ::fsync(folder.number());
}

/// The content for `file` under a hidden name beside it, which readers of the folder pass over.
class draft {
 public:
  explicit draft(const fs::path& file)
      : file_(file), path_(folder_of(file) / fmt::format(".atl-{:08x}.tmp", std::random_device{}())) {}
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;
  ~draft() { ::unlink(path_.c_str()); }

  void write(std::string_view content) const {
    const descriptor out(
        ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, readable_and_writable));
    write_to_disk(out, content, file_);
  }

  void replace() const {
    if (::rename(path_.c_str(), file_.c_str()) != 0) throw_write_error(file_);
  }

  void create() const {
    if (::link(path_.c_str(), file_.c_str()) == 0) return;
    if (errno == EEXIST || fs::exists(file_)) throw_write_error(file_, EEXIST);
    replace();  // Memory sticks and some network shares have no hard links.
  }

 private:
  fs::path file_, path_;
};

/// Writes a file that has no name until it is whole, so that a kill leaves nothing. False if unsupported.
bool create_unnamed_first([[maybe_unused]] const fs::path& file, [[maybe_unused]] std::string_view content) {
#ifdef O_TMPFILE
  const descriptor out(
      ::open(folder_of(file).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, readable_and_writable));
  if (out.number() < 0) return false;
  write_to_disk(out, content, file);
  const auto unnamed = fmt::format("/proc/self/fd/{}", out.number());
  return ::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, file.c_str(), AT_SYMLINK_FOLLOW) == 0;
#else
  return false;
#endif
}

}  // namespace

file_reader::file_reader(const fs::path& file) : in_(gzopen(file.c_str(), "rb"), gzclose) {
  if (!in_) refuse("{}: {}", file.string(), std::generic_category().message(errno));
}

bool file_reader::append_to(std::string& content) {
  std::array<char, 1 << 16> block;
  const int size = gzread(in_.get(), block.data(), block.size());
  int status = Z_OK;
  const char* const fault = gzerror(in_.get(), &status);
  if (status != Z_OK) refuse("cannot read {}", fault);
  content.append(block.data(), static_cast<std::size_t>(size));
  return size > 0;
}

std::string read_file(const fs::path& file, std::size_t most_bytes) {
  const auto check_size = [&](std::uintmax_t size) {
    if (size > most_bytes)
      refuse("{}: larger than the limit of {} MiB", file.string(), most_bytes / limits::mebibyte);
  };
  std::error_code no_size;
  if (const auto size = fs::file_size(file, no_size); !no_size) check_size(size);
  std::string content;
  for (file_reader in(file); in.append_to(content);) check_size(content.size());
  return content;
}

void create_file(const fs::path& file, std::string_view content) {
  if (!create_unnamed_first(file, content)) {
    const draft hidden(file);
    hidden.write(content);
    hidden.create();
  }
  sync_name(file);
}

void replace_file(const fs::path& file, std::string_view content) {
  const auto status = fs::symlink_status(file);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    // A pipe, a device or a link such as /dev/stdout is written to, not replaced.
    const descriptor out(
        ::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, readable_and_writable));
    return write_all(out, content, file);
  }
  const draft hidden(file);
  hidden.write(content);
  hidden.replace();
  sync_name(file);
}

descriptor::~descriptor() {
  if (number_ >= 0) ::close(number_);
}

folder_lock::folder_lock(const fs::path& folder) : folder_(::open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  // Where locks are unsupported, two runs choose the same plate number and `create_file` stops the second.
  while (::flock(folder_.number(), LOCK_EX) != 0 && errno == EINTR) continue;
}

}  // namespace atl::cli

#include "table/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <atl/ext/draft_file.hpp>
#include <cerrno>
#include <system_error>

#include "table/limits.hpp"
#include "table/messages.hpp"

namespace atl::cli {

namespace fs = std::filesystem;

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
  draft_file draft(file);
  draft.append(content);
  draft.create();
}

void replace_file(const fs::path& file, std::string_view content) {
  if (const auto status = fs::symlink_status(file); fs::exists(status) && !fs::is_regular_file(status)) {
    // A pipe, a device or a link such as /dev/stdout is written to, not replaced.
    const descriptor out(::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (out.number() < 0) detail::fail_to_write(file);
    return detail::write_all(out.number(), std::as_bytes(std::span(content)), file);
  }
  draft_file draft(file);
  draft.append(content);
  draft.replace();
}

descriptor::~descriptor() {
  if (number_ >= 0) ::close(number_);
}

folder_lock::folder_lock(const fs::path& folder) : folder_(::open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  // Where locks are unsupported, two runs choose the same plate number and `create_file` stops the second.
  do {
    held_ = ::flock(folder_.number(), LOCK_EX) == 0;
  } while (!held_ && errno == EINTR);
}

}  // namespace atl::cli

#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace atl::cli {

/// Reads a file block by block, unpacked if it is gzipped.
class file_reader {
 public:
  explicit file_reader(const std::filesystem::path& file);

  /// Adds the next block to `content`. False at the end of the file.
  bool append_to(std::string& content);

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> in_;
};

/// The content of `file`, unpacked if it is gzipped. More than `most_bytes` is an error.
std::string read_file(const std::filesystem::path& file, std::size_t most_bytes);

/// Creates `file`, whole or not at all, even across a crash. If it exists, it stays and this throws.
void create_file(const std::filesystem::path& file, std::string_view content);

/// Writes `file` so that it holds either its old content or all of the new. Only for files without results.
void replace_file(const std::filesystem::path& file, std::string_view content);

/// An open file, closed on destruction.
class descriptor {
 public:
  explicit descriptor(int number) : number_(number) {}
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor();

  /// Negative if opening failed.
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// Makes other runs of the command that lock `folder` wait. It leaves no file and ends with the process.
class folder_lock {
 public:
  explicit folder_lock(const std::filesystem::path& folder);

  /// False where the file system has no locks.
  [[nodiscard]] bool held() const { return held_; }

 private:
  descriptor folder_;
  bool held_ = false;
};

}  // namespace atl::cli

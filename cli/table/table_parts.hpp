#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "table/files.hpp"
#include "table/table.hpp"

namespace atl::cli {

/// Reads a table of any length in bounded memory, as shorter tables that each have its header.
/// A workbook is one part.
class table_parts {
 public:
  table_parts(std::filesystem::path file, std::vector<std::string> expected, std::string sheet = {});

  /// The next rows, or nothing after the last.
  std::optional<table> next();

 private:
  std::filesystem::path file_;
  std::vector<std::string> expected_;
  std::string sheet_;
  file_reader in_;
  std::string unread_;
  std::optional<grid> header_;
  std::size_t rows_read_ = 0;
  bool done_ = false;
};

}  // namespace atl::cli

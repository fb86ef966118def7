#pragma once

// Which files in plates/ may be passed over.

#include <filesystem>
#include <string>

namespace atl::cli {

/// Hidden files, and the lock and scratch files of Excel, LibreOffice and editors.
bool is_litter(const std::string& name);

/// What a cloud drive or a browser leaves in place of a table that it has not downloaded.
bool is_placeholder(const std::filesystem::path& file);

/// Whether text that cannot be read has a line that looks like the header of results, in any encoding that
/// has ASCII in it.
bool may_hold_results(std::string bytes, const std::string& outcome);

}  // namespace atl::cli

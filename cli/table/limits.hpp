#pragma once

#include <cstddef>

/// What the command refuses to go past. docs/files.md states the same figures.
namespace atl::cli::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;
inline constexpr std::size_t file_bytes = 256 * mebibyte;  ///< Packed or unpacked.
inline constexpr std::size_t settings_bytes = 4 * mebibyte;
inline constexpr std::size_t rows = 2'000'000;
inline constexpr std::size_t columns = 16'384;
inline constexpr std::size_t cells = 50'000'000;
inline constexpr std::size_t cell_bytes = 32'767;
inline constexpr std::size_t sheets = 1'000;
inline constexpr std::size_t xml_marks = 4'000'000;  ///< Tags and attributes that are parsed at once.
inline constexpr std::size_t rows_above_header = 100;
inline constexpr std::size_t factors = 64;
inline constexpr std::size_t levels = 1'000'000;
inline constexpr std::size_t uncached_smiles = 4'096;  ///< A campaign's longer tables are libraries.
inline constexpr std::size_t library_rows = 200'000'000;
inline constexpr std::size_t library_row_bytes = mebibyte;
inline constexpr std::size_t unlisted_levels = 1'000;  ///< Per factor: in sources, but not in its table.
inline constexpr std::size_t smiles_bytes = 2'000;
inline constexpr std::size_t wells = 10'000;
inline constexpr std::size_t rounds = 100'000;
inline constexpr std::size_t repeats = 100'000;
inline constexpr std::size_t plate_number = 999'999;
inline constexpr std::size_t listed_predictions = 10'000'000;
inline constexpr double magnitude = 1e30;  ///< Of an outcome, a descriptor or a numeric level.

}  // namespace atl::cli::limits

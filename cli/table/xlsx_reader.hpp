#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "table/grid.hpp"

namespace atl::cli {

/// The non-empty sheets of the workbook in `bytes`, or only the one called `sheet` if that is not empty.
std::vector<grid> read_xlsx(std::string_view bytes, const std::string& origin, std::string_view sheet = {});

}  // namespace atl::cli

#pragma once

#include <string>

#include "report/html.hpp"

namespace atl::cli {

/// The molecule as inline SVG. Empty if `smiles` is blank, invalid or too large to read at this size.
markup structure_of(const std::string& smiles);

}  // namespace atl::cli

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "screen/rows.hpp"
#include "table/table.hpp"

namespace atl::cli {

/// The position of the class that a cell names. Case does not count, nor does the spelling of a number.
std::optional<std::size_t> class_named(std::span<const std::string> classes, std::string_view cell);

/// Throws if two of `classes` cannot be told apart in a cell, or one means something else there.
void check_class_names(std::span<const std::string> classes, const std::string& place);

/// The classes in a column of a finished screen, in order. Unless they are `demanded`, there are none if a
/// cell is a number or the words hardly recur.
std::vector<std::string> classes_in(const table& rows, std::size_t column, const outcome_words& words,
                                    bool demanded);

}  // namespace atl::cli

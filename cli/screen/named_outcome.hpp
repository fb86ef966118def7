#pragma once

#include <atl/outcome/outcome.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace atl::cli {

/// The range that a name tells: 0 to 100 for a yield or another percentage, and -100 to 100 for an ee.
std::optional<outcome_range> range_named(std::string_view name);

/// `declared`, with the range that its name tells if it has none. An end that `results` contradict stays
/// open. Such an outcome is neither 0/1 nor logarithmic, and a result far outside its range is no error.
outcome with_named_range(outcome declared, std::span<const double> results);

/// "yield: higher is better; from 0 to 100", with what was presumed marked as such.
std::string describe(const outcome& measured);

/// "70 or more", or "less" if the outcome is minimised.
std::string or_better(const outcome& measured, std::string_view value);

}  // namespace atl::cli

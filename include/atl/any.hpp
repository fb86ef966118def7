#pragma once

/// @file
/// Strategies that are chosen at run time.

#include <atl/any/acquisition.hpp>
#include <atl/any/by_goal.hpp>
#include <atl/any/strategy.hpp>

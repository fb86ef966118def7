#pragma once

/// @file
/// Ready strategies: one for each goal, and those of the papers.

#include <atl/ready/by_goal.hpp>
#include <atl/ready/eyke.hpp>
#include <atl/ready/goal.hpp>
#include <atl/ready/shim.hpp>

#pragma once

/// @file
/// Ready strategies: one for each goal, one for classes, and those of the papers; `fit` and the loop over
/// rows.

#include <atl/ready/by_goal.hpp>
#include <atl/ready/classes.hpp>
#include <atl/ready/eyke.hpp>
#include <atl/ready/fit.hpp>
#include <atl/ready/goal.hpp>
#include <atl/ready/row_loop.hpp>
#include <atl/ready/shim.hpp>

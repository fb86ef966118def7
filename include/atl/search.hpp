#pragma once

/// @file
/// The ways to find the best candidates of a pool.

#include <atl/search/branch_and_bound.hpp>
#include <atl/search/leaderboard.hpp>
#include <atl/search/local_search.hpp>
#include <atl/search/request.hpp>
#include <atl/search/scan.hpp>

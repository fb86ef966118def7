#pragma once

/// @file
/// All batch policies, the searches behind them, and plate limits.

#include <atl/batch/balanced_start.hpp>
#include <atl/batch/branch_and_bound.hpp>
#include <atl/batch/concepts.hpp>
#include <atl/batch/conditional.hpp>
#include <atl/batch/exhaustive.hpp>
#include <atl/batch/leaderboard.hpp>
#include <atl/batch/local_search.hpp>
#include <atl/batch/plate_limits.hpp>
#include <atl/batch/scan.hpp>
#include <atl/batch/top_k.hpp>

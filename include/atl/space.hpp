#pragma once

/// @file
/// Factors, spaces and pools.

#include <atl/space/exclusion.hpp>
#include <atl/space/factor.hpp>
#include <atl/space/grid.hpp>
#include <atl/space/level_set.hpp>
#include <atl/space/matrix_space.hpp>
#include <atl/space/pool.hpp>
#include <atl/space/reaction.hpp>
#include <atl/space/space.hpp>

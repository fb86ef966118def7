#pragma once

/// @file
/// All update policies.

#include <atl/update/combined_reweighting.hpp>
#include <atl/update/concepts.hpp>
#include <atl/update/frozen.hpp>
#include <atl/update/guarded_transfer.hpp>
#include <atl/update/refit.hpp>
#include <atl/update/tree_growth.hpp>

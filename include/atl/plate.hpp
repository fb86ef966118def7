#pragma once

/// @file
/// Plates and their limits.

#include <atl/plate/limits.hpp>
#include <atl/plate/plate.hpp>

#pragma once

/// @file
/// All acquisitions.

#include <atl/acquisition/classes.hpp>
#include <atl/acquisition/concepts.hpp>
#include <atl/acquisition/expected_improvement.hpp>
#include <atl/acquisition/probability_of_improvement.hpp>
#include <atl/acquisition/simple.hpp>

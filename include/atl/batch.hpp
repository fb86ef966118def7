#pragma once

/// @file
/// All batch policies.

#include <atl/batch/balanced_start.hpp>
#include <atl/batch/concepts.hpp>
#include <atl/batch/conditional.hpp>
#include <atl/batch/exhaustive.hpp>
#include <atl/batch/top_k.hpp>

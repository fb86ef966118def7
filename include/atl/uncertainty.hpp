#pragma once

/// @file
/// All uncertainty policies.

#include <atl/uncertainty/concepts.hpp>
#include <atl/uncertainty/ensemble.hpp>
#include <atl/uncertainty/mc_dropout.hpp>
#include <atl/uncertainty/posterior.hpp>
#include <atl/uncertainty/tree_variance.hpp>

#pragma once

/// @file
/// What is measured, and the results.

#include <atl/outcome/bounds.hpp>
#include <atl/outcome/learnt.hpp>
#include <atl/outcome/link.hpp>
#include <atl/outcome/observations.hpp>
#include <atl/outcome/outcome.hpp>
#include <atl/outcome/prediction.hpp>
#include <atl/outcome/proposal.hpp>

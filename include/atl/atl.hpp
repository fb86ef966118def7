#pragma once

/// @file
/// The whole core library. The adapters in atl/ext are included separately.

#include <atl/acquisition.hpp>
#include <atl/any.hpp>
#include <atl/batch.hpp>
#include <atl/campaign.hpp>
#include <atl/learner.hpp>
#include <atl/outcome.hpp>
#include <atl/plate.hpp>
#include <atl/ready.hpp>
#include <atl/search.hpp>
#include <atl/space.hpp>
#include <atl/strategy.hpp>
#include <atl/study.hpp>
#include <atl/uncertainty.hpp>
#include <atl/update.hpp>

#pragma once

/// @file
/// Replays, cross-validation and the analyses of a campaign.

#include <atl/study/backtest.hpp>
#include <atl/study/forecast.hpp>
#include <atl/study/screen.hpp>
#include <atl/study/statistics.hpp>
#include <atl/study/status.hpp>

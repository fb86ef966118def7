#pragma once

/// @file
/// Replays, cross-validation and the analyses of a campaign.

#include <atl/study/advice.hpp>
#include <atl/study/attribution.hpp>
#include <atl/study/backtest.hpp>
#include <atl/study/combinations.hpp>
#include <atl/study/compare.hpp>
#include <atl/study/controls.hpp>
#include <atl/study/cross_validation.hpp>
#include <atl/study/effects.hpp>
#include <atl/study/forecast.hpp>
#include <atl/study/metrics.hpp>
#include <atl/study/pca.hpp>
#include <atl/study/rules.hpp>
#include <atl/study/screen.hpp>
#include <atl/study/statistics.hpp>
#include <atl/study/status.hpp>
#include <atl/study/sweep.hpp>
#include <atl/study/transfer.hpp>

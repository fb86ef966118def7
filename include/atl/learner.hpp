#pragma once

/// @file
/// All learners.

#include <atl/learner/classifier.hpp>
#include <atl/learner/committee.hpp>
#include <atl/learner/concepts.hpp>
#include <atl/learner/focused.hpp>
#include <atl/learner/forest.hpp>
#include <atl/learner/forest/model.hpp>
#include <atl/learner/forest/tree.hpp>
#include <atl/learner/gaussian_process.hpp>
#include <atl/learner/mlp.hpp>
#include <atl/learner/stump_ensemble.hpp>
#include <atl/model/predict.hpp>

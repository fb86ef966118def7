"""Shim's tree growth as a scikit-learn loop.

On 0/1 outcomes a regression stump splits as the Gini impurity does, and it allows a batch of one class.
"""

from collections.abc import Iterator

import numpy as np
import sklearn
from numpy.random import RandomState
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from harness import Data, Floats, Timing, timed

REPEATS = 400


def forest_votes(x: Floats, hit: Floats, count: int, target: Floats, random: RandomState) -> Floats:
    """As users write it, except that a forest scores the target once and not again in every round."""
    forest = RandomForestRegressor(count, max_depth=1, max_features="sqrt", random_state=random)
    return np.asarray(count * forest.fit(x, hit).predict(target), dtype=np.float32)


def bare_votes(x: Floats, hit: Floats, count: int, target: Floats, random: RandomState) -> Floats:
    """The least that scikit-learn can be made to do."""
    votes = np.zeros(len(target), dtype=np.float32)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for _ in range(count):
            draws = np.bincount(random.randint(len(x), size=len(x)), minlength=len(x))
            stump = DecisionTreeRegressor(max_depth=1, max_features="sqrt", random_state=random)
            stump.fit(x, hit, sample_weight=draws, check_input=False)
            votes += stump.predict(target, check_input=False)
    return votes


def peers(row: str, data: Data) -> Iterator[Timing]:
    stump_votes = bare_votes if "bare trees" in row else forest_votes
    source, source_hit = data["source_x"], (data["source_y"] == 0).astype(np.float32)
    target, target_hit = data["target_x"], (data["target_y"] == 0).astype(np.float32)

    def hits_missed(random: RandomState) -> float:
        votes = stump_votes(source, source_hit, 5, target, random)
        untested = np.arange(len(target))
        for round_number in range(1, 6):
            untested = untested[np.lexsort((random.rand(len(untested)), -votes[untested].round(5)))]
            batch, untested = untested[:3], untested[3:]
            if round_number < 5:
                votes += stump_votes(target[batch], target_hit[batch], 3, target, random)
        return float(target_hit[untested].sum())

    random = RandomState(0)
    seconds, missed = timed(lambda: [hits_missed(random) for _ in range(REPEATS)])
    # The tolerance allows for the sampling error of both sides.
    yield Timing("scikit-learn", seconds, REPEATS, float(np.mean(missed)), tolerance=0.12)

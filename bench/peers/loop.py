"""Shim's tree growth as a scikit-learn loop.

On 0/1 outcomes a regression stump splits as the Gini impurity does, and it allows a batch of one class.
"""

from collections.abc import Iterator

import numpy as np
import sklearn
from numpy.random import RandomState
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from harness import Data, Floats, Timing, timed

REPEATS = 400
Rows = NDArray[np.intp]


class UsualForest:
    """As users write it: one forest that grows, and scores what is left in each round."""

    def __init__(self, target: Floats, random: RandomState) -> None:
        self.target = target
        self.forest = RandomForestRegressor(
            0, max_depth=1, max_features="sqrt", warm_start=True, random_state=random
        )

    def grow(self, count: int, x: Floats, hit: Floats) -> None:
        self.forest.n_estimators += count
        self.forest.fit(x, hit)

    def scores(self, rows: Rows) -> Floats:
        return np.asarray(self.forest.predict(self.target[rows]))


class BareTrees:
    """The least that scikit-learn can be made to do: no forest, no checks, and each tree scores once."""

    def __init__(self, target: Floats, random: RandomState) -> None:
        self.target = target
        self.random = random
        self.votes = np.zeros(len(target), dtype=np.float32)

    def grow(self, count: int, x: Floats, hit: Floats) -> None:
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            for _ in range(count):
                draws = np.bincount(self.random.randint(len(x), size=len(x)), minlength=len(x))
                stump = DecisionTreeRegressor(max_depth=1, max_features="sqrt", random_state=self.random)
                stump.fit(x, hit, sample_weight=draws, check_input=False)
                self.votes += stump.predict(self.target, check_input=False)

    def scores(self, rows: Rows) -> Floats:
        return self.votes[rows]


def peers(row: str, data: Data) -> Iterator[Timing]:
    source, source_hit = data["source_x"], (data["source_y"] == 0).astype(np.float32)
    target, target_hit = data["target_x"], (data["target_y"] == 0).astype(np.float32)

    def hits_missed(random: RandomState) -> float:
        model = BareTrees(target, random) if "bare trees" in row else UsualForest(target, random)
        model.grow(5, source, source_hit)
        untested = np.arange(len(target))
        for round_number in range(1, 6):
            untested = untested[np.lexsort((random.rand(len(untested)), -model.scores(untested).round(5)))]
            batch, untested = untested[:3], untested[3:]
            if round_number < 5:
                model.grow(3, target[batch], target_hit[batch])
        return float(target_hit[untested].sum())

    random = RandomState(0)
    seconds, missed = timed(lambda: [hits_missed(random) for _ in range(REPEATS)])
    # The tolerance allows for the sampling error of both sides.
    yield Timing("scikit-learn", seconds, REPEATS, float(np.mean(missed)), tolerance=0.12)

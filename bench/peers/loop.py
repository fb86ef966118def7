"""Shim's tree growth as a scikit-learn loop, with the input checks that it lets one turn off turned off."""

from collections.abc import Iterator

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeRegressor

from harness import Data, Floats, Timing, timed

REPEATS = 400


def stump_votes(x: Floats, hit: Floats, count: int, target: Floats, random: np.random.RandomState) -> Floats:
    """On 0/1 outcomes a regression stump splits as the Gini impurity does, and allows one class alone."""
    votes = np.zeros(len(target), dtype=np.float32)
    for _ in range(count):
        draws = np.bincount(random.randint(len(x), size=len(x)), minlength=len(x))
        stump = DecisionTreeRegressor(max_depth=1, max_features="sqrt", random_state=random)
        stump.fit(x, hit, sample_weight=draws, check_input=False)
        votes += stump.predict(target, check_input=False)
    return votes


def peers(row: str, data: Data) -> Iterator[Timing]:
    source, source_hit = data["source_x"], (data["source_y"] == 0).astype(np.float32)
    target, target_hit = data["target_x"], (data["target_y"] == 0).astype(np.float32)

    def hits_missed(random: np.random.RandomState) -> float:
        votes = stump_votes(source, source_hit, 5, target, random)
        untested = np.arange(len(target))
        for round_number in range(1, 6):
            untested = untested[np.lexsort((random.rand(len(untested)), -votes[untested].round(5)))]
            batch, untested = untested[:3], untested[3:]
            if round_number < 5:
                votes += stump_votes(target[batch], target_hit[batch], 3, target, random)
        return float(target_hit[untested].sum())

    random = np.random.RandomState(0)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        seconds, missed = timed(lambda: [hits_missed(random) for _ in range(REPEATS)])
    # Three standard errors of the difference.
    yield Timing("scikit-learn", seconds, REPEATS, float(np.mean(missed)), tolerance=0.12)

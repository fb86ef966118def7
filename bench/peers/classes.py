"""Forests of classes, and loops that label the rows with the smallest margin."""

from collections.abc import Callable, Iterator
from functools import partial
from time import process_time
from typing import Any

import mlpack
import numpy as np
import sklearn.ensemble
import sklearnex.ensemble
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from harness import Data, Floats, Timing, timed

BATCH = 10
Labels = NDArray[np.int64]


class MlpackForest:
    """mlpack's C++ forest through its Python binding, with scikit-learn's words."""

    def __init__(self, random_state: int) -> None:
        self.seed = random_state + 1  # 0 would ask for the clock

    def fit(self, x: Floats, y: Labels) -> "MlpackForest":
        self.model = mlpack.random_forest(training=x, labels=y, num_trees=100, seed=self.seed)["output_model"]
        return self

    def predict_proba(self, x: Floats) -> Any:
        return mlpack.random_forest(input_model=self.model, test=x)["probabilities"]


FORESTS: dict[str, Callable[..., Any]] = {
    "scikit-learn": partial(sklearn.ensemble.RandomForestClassifier, n_jobs=1),
    "oneDAL": partial(sklearnex.ensemble.RandomForestClassifier, n_jobs=1),
    "mlpack": MlpackForest,
}
LEARNERS: dict[str, Callable[..., Any]] = {
    "forest": FORESTS["scikit-learn"],
    "logistic regression": partial(LogisticRegression, max_iter=1000),
    "SVM": partial(SVC, C=10),
}
# By peer and table: for each seed and round, the seconds so far and the error.
curves: dict[tuple[str, bytes], NDArray[np.float64]] = {}


def sampling_error(errors: NDArray[np.float64]) -> float:
    """Two standard errors of a difference between two such means, as a share of the mean."""
    return max(0.05, float(2 * errors.std(ddof=1) * np.sqrt(2 / len(errors)) / max(errors.mean(), 1e-9)))


def forests(predicts: bool, data: Data) -> Iterator[Timing]:
    x, y, test = data["train_x"], data["train_y"].astype(np.int64), data["test_x"]
    for peer, make in FORESTS.items():
        models = [make(random_state=seed).fit(x, y) for seed in range(data.number("seeds"))]
        errors = np.array([100 * np.mean(m.predict_proba(test).argmax(1) != data["test_y"]) for m in models])
        seconds, _ = timed(
            partial(models[0].predict_proba, test) if predicts else partial(models[0].fit, x, y)
        )
        yield Timing(peer, seconds, error=float(errors.mean()), tolerance=sampling_error(errors))


def classify(model: Any, x: Floats, known: list[int], y: Labels) -> tuple[Labels, Any]:
    """The likeliest class of each row, and its lead over the second."""
    if len(set(y[known])) == 1:
        return np.full(len(y), y[known[0]]), np.zeros(len(y))
    model.fit(x[known], y[known])
    scores = model.decision_function(x) if isinstance(model, SVC) else model.predict_proba(x)
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    ordered = np.sort(scores, axis=1)
    return model.classes_[scores.argmax(1)], ordered[:, -1] - ordered[:, -2]


def margin_loop(model: Any, x: Floats, y: Labels, rounds: int, seed: int) -> Iterator[tuple[float, float]]:
    start = process_time()
    known = np.random.default_rng(seed).choice(len(y), BATCH, replace=False).tolist()
    for _ in range(rounds):
        found, margins = classify(model, x, known, y)
        found[known], margins[known] = y[known], np.inf
        yield process_time() - start, float(100 * np.mean(found != y))
        known += np.argsort(margins)[:BATCH].tolist()


def loop(peer: str, data: Data) -> Timing:
    x, y, rounds = data["all_x"], data["all_y"].astype(np.int64), data.number("labels") // BATCH
    key = peer, x.tobytes()
    if key not in curves or curves[key].shape[1] < rounds:
        seeds = range(data.number("seeds"))
        curves[key] = np.array(
            [list(margin_loop(LEARNERS[peer](random_state=s), x, y, rounds, s)) for s in seeds]
        )
    seconds, errors = curves[key][:, rounds - 1].T
    return Timing(
        f"scikit-learn's {peer}",
        float(seconds.sum()),
        len(seconds),
        float(errors.mean()),
        sampling_error(errors),
    )


def peers(row: str, data: Data) -> Iterator[Timing]:
    if "train_x" in data:
        yield from forests(row.startswith("Predict"), data)
    elif "forest" in row:
        yield loop("forest", data)
    else:
        yield min((loop(peer, data) for peer in LEARNERS), key=lambda timing: timing.error or 0)

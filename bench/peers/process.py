"""scikit-learn's Gaussian process: an RBF kernel plus noise, fitted by marginal likelihood."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from harness import Data, Timing, rmse, timed

# A single RBF is close to the true model of the simulated descriptors, and up to 16% more accurate there.
TOLERANCE = 0.2


def fit(data: Data) -> Any:
    x = data["train_x"]
    kernel = ConstantKernel() * RBF(float(np.sqrt(x.var(axis=0).sum()))) + WhiteKernel(0.1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return GaussianProcessRegressor(kernel, normalize_y=True).fit(x, data["train_y"])


def peers(row: str, data: Data) -> Iterator[Timing]:
    seconds, model = timed(lambda: fit(data))
    error = rmse(model.predict(data["test_x"]), data["test_y"])
    if row.startswith("Fit"):
        yield Timing("scikit-learn", seconds, error=error, tolerance=TOLERANCE)
        return
    candidates = data["scan_x"]
    seconds, _ = timed(lambda: model.predict(candidates, return_std=True))
    yield Timing("scikit-learn", seconds, len(candidates), error, TOLERANCE)

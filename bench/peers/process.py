"""scikit-learn's Gaussian process, fitted by marginal likelihood with white noise.

A matrix gets a Matern 5/2 kernel with a length scale per column, and anything else one RBF kernel.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

from harness import Data, Floats, Timing, rmse, timed


def fit(x: Floats, y: Floats, per_column: bool) -> Any:
    if per_column:
        kernel = ConstantKernel() * Matern(np.ones(x.shape[1]), nu=2.5) + WhiteKernel(0.01, (1e-10, 10))
    else:
        kernel = ConstantKernel() * RBF(float(np.sqrt(x.var(axis=0).sum()))) + WhiteKernel(0.1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return GaussianProcessRegressor(kernel, normalize_y=True).fit(x.astype(float), y.astype(float))


def regress(data: Data) -> Timing:
    """The error is the geometric mean over the training sets."""
    count = data.number("sets")
    sets = list(zip(np.split(data["train_x"], count), np.split(data["train_y"], count), strict=True))
    seconds, models = timed(lambda: [fit(x, y, per_column=True) for x, y in sets])
    errors = [rmse(model.predict(data["test_x"].astype(float)), data["test_y"]) for model in models]
    return Timing(
        "scikit-learn", seconds, count, float(np.exp(np.mean(np.log(errors)))), sampling_error(errors)
    )


def sampling_error(errors: list[float]) -> float:
    """Two standard errors of their geometric mean, as a share of it."""
    return max(0.05, float(2 * np.std(np.log(errors), ddof=1) / np.sqrt(len(errors))))


def peers(row: str, data: Data) -> Iterator[Timing]:
    if "sets" in data:
        yield regress(data)
        return
    seconds, model = timed(lambda: fit(data["train_x"], data["train_y"], per_column="matrix" in row))
    error = rmse(model.predict(data["test_x"]), data["test_y"])
    if row.startswith("Fit"):
        yield Timing("scikit-learn", seconds, error=error)
        return
    candidates = data["scan_x"]
    seconds, _ = timed(lambda: model.predict(candidates, return_std=True))
    yield Timing("scikit-learn", seconds, len(candidates), error)

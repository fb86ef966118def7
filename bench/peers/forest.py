"""Random forests of full-depth trees on the expanded matrix. In a scan the peers give the mean only."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import lightgbm
import sklearn.ensemble
import sklearnex.ensemble
import xgboost

from harness import Data, Timing, rmse, timed

fitted: dict[tuple[str, int], tuple[float, Any]] = {}


def models(data: Data) -> dict[str, Any]:
    common: dict[str, Any] = {"n_estimators": data.number("trees"), "n_jobs": 1, "random_state": 0}
    if data.number("extra_trees"):
        return {
            "scikit-learn": sklearn.ensemble.ExtraTreesRegressor(bootstrap=True, **common),
            "oneDAL": sklearnex.ensemble.ExtraTreesRegressor(bootstrap=True, **common),
        }
    depth = data.number("depth")
    found = {
        "scikit-learn": sklearn.ensemble.RandomForestRegressor(max_depth=depth or None, **common),
        "oneDAL": sklearnex.ensemble.RandomForestRegressor(max_depth=depth or None, **common),
    }
    rows = len(data["train_y"])
    # The boosting libraries draw rows without replacement; 63.2% is what a bootstrap reaches.
    if depth or rows <= 2000:
        found["XGBoost"] = xgboost.XGBRegressor(
            **common | {"n_estimators": 1},
            num_parallel_tree=data.number("trees"),
            learning_rate=1,
            max_depth=depth,
            subsample=0.632,
            reg_lambda=0,
        )
    found["LightGBM"] = lightgbm.LGBMRegressor(
        boosting_type="rf",
        num_leaves=2**depth if depth else rows,
        subsample=0.632,
        subsample_freq=1,
        min_child_samples=1,
        min_data_in_bin=1,
        force_row_wise=True,
        verbose=-1,
        **common,
    )
    return found


def peers(row: str, data: Data) -> Iterator[Timing]:
    x, y = data["train_x"], data["train_y"]
    settings = (data.number(name) for name in ("trees", "depth", "extra_trees"))
    key = hash((x.tobytes(), y.tobytes(), *settings))
    for peer, unfitted in models(data).items():
        if (peer, key) not in fitted:
            fitted[peer, key] = timed(partial(unfitted.fit, x, y))
        seconds, model = fitted[peer, key]
        error = rmse(model.predict(data["test_x"]), data["test_y"])
        if "scan_x" in data:
            candidates = data["scan_x"]
            seconds, _ = timed(partial(model.predict, candidates))
            yield Timing(peer, seconds, len(candidates) * data.number("trees"), error)
        else:
            yield Timing(peer, seconds, error=error)

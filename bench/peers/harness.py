"""What the peers of an area are written with.

peers/AREA.py defines `peers(row: str, data: Data) -> Iterator[Timing]`, which is called for each
row of AREA.cpp that shared data.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Timing:
    """One peer on one row."""

    peer: str
    seconds: float
    items: float = 1  # of the row's unit; a slow peer may do fewer than atl
    error: float | None = None
    tolerance: float = 0.05  # the share by which two errors may differ and count as equal


class Data:
    """The arrays that a row gave to `trial::share`."""

    def __init__(self, folder: Path) -> None:
        self._files = {file.stem: file for file in folder.iterdir()}

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def __getitem__(self, name: str) -> Floats:
        """A matrix, or a vector if the name ends in _y."""
        file = self._files[name]
        values = np.fromfile(file, dtype=np.float32)
        return values if name.endswith("_y") else values.reshape(-1, int(file.suffix[1:]))

    def number(self, name: str) -> int:
        return int(self[name].item())


def timed[Result](work: Callable[[], Result]) -> tuple[float, Result]:
    """The least CPU time of the calls that start within half a second, and the last result."""
    times: list[float] = []
    while True:
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
        if sum(times) > 0.5:
            return min(times), result


def rmse(predicted: ArrayLike, actual: ArrayLike) -> float:
    return float(np.sqrt(np.mean(np.square(np.ravel(predicted) - np.ravel(actual)))))

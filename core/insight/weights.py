"""The small networks' weights on disk: plain arrays in a zip, never a pickle."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = Mapping[str, NDArray[Any]]


def read_weights(path: Path) -> Weights:
    with np.load(path, allow_pickle=False) as stored:
        return {name: _as(stored[name], np.float32) for name in stored}


def write_weights(path: Path, weights: Weights) -> None:
    """Half precision is enough, and each committed version stays in the repository for good."""
    halves = {name: _as(array, np.float16) for name, array in weights.items()}
    np.savez_compressed(path, allow_pickle=False, **halves)


def _as(array: NDArray[Any], precision: type) -> NDArray[Any]:
    return array.astype(precision) if array.dtype.kind == "f" else array

"""Read the weights of rows."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.column import Mark
from xcsgp.data.numbers import describe_numbers
from xcsgp.data.raw import RawColumn
from xcsgp.errors import TableError


def read_weights(raw: RawColumn, mark: Mark) -> NDArray[np.float64]:
    if (described := describe_numbers(raw, mark)) is None:
        raise TableError(f"the weights in '{raw.name}' must be numbers")
    return checked_weights(described[1].astype(float), raw.error)


def checked_weights(
    weights: NDArray[np.float64], error: Callable[[int, str], TableError]
) -> NDArray[np.float64]:
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        row = int(bad.argmax())
        found = "missing" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise error(row, f"a weight must be 0 or more, and this one is {found}")
    if not weights.any():
        raise TableError("all the weights are zero")
    return weights

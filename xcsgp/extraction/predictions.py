"""What a saved population answers, worked out without the engine."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import parse_function
from xcsgp.language.bitsets import to_flags
from xcsgp.language.columns import Columns
from xcsgp.language.functions import Reals
from xcsgp.rundir import RunInfo

UNDECIDED = -1


def has_predictions(info: RunInfo) -> bool:
    return not {"prediction", "fitness"} & set(info.missing_columns)


def default_prediction(info: RunInfo) -> float | None:
    """Return what an action predicts where no classifier advocates it. UCS predicts nothing."""
    if info.is_supervised:
        return None
    return float(info.settings.get("initial_prediction", min(info.payoffs, default=0)))


def prediction_array(
    snapshot: Mapping[str, Any],
    matched: Callable[[str], int],
    shape: tuple[int, int],
    default: float | None,
    inputs: Columns | None = None,
    is_ordered: bool = False,
) -> NDArray[np.float64]:
    """Return equation 1 as `[action, point]`; an action with no advocate predicts `default`.

    Without a default it is UCS's vote, which is over the fitness of the whole match set.
    Computed predictions read the points' `inputs`.
    In ordered lists, the first of an action's rules that matches decides.
    """
    (weights, sums), reals = np.zeros((2, *shape)), Reals(inputs or {}, shape[1])
    names = "condition", "action", "formula" if "formula" in snapshot else "prediction", "fitness"
    columns, decided = [snapshot[name].tolist() for name in names], [0] * shape[0]
    for condition, action, prediction, fitness in zip(*columns, strict=True):
        if bits := matched(condition) & ~decided[action]:
            decided[action] |= bits if is_ordered else 0
            rows = np.flatnonzero(to_flags(bits, shape[1]))
            if isinstance(prediction, str):
                prediction = reals.at(rows).roughly(parse_function(prediction))
            weights[action, rows] += fitness
            sums[action, rows] += fitness * prediction
    if default is None:
        weights, default = weights.sum(axis=0), 0.0
    return np.divide(sums, weights, out=np.full_like(sums, default), where=weights > 0)


def greedy_actions(predictions: NDArray[np.float64]) -> NDArray[np.int64]:
    """Return the action with the highest prediction at each point, or UNDECIDED if several tie."""
    tied = (predictions == predictions.max(axis=0)).sum(axis=0) > 1
    return np.where(tied, UNDECIDED, predictions.argmax(axis=0))

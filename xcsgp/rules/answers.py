"""What a saved population answers, worked out without the engine."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import Condition, Domain, matches
from xcsgp.language.bitsets import to_bits, to_flags
from xcsgp.language.columns import Decimals
from xcsgp.language.syntax import Junction, Not

UNDECIDED = -1


class Inputs:
    """Some points of a domain, and which of them a condition matches."""

    def __init__(self, domain: Domain, points: NDArray[np.int64]) -> None:
        self.points = points
        self.columns = {
            name: Decimals(column, 1) for name, column in domain.columns(points).items()
        }
        self.size, self.everything = len(points), (1 << len(points)) - 1
        self._atoms: dict[Condition, int] = {}

    def matched(self, condition: Condition) -> int:
        if isinstance(condition, Junction):
            bits = self.matched(condition.operands[0])
            for operand in condition.operands[1:]:
                bits = (
                    bits & self.matched(operand)
                    if condition.operator == "AND"
                    else bits | self.matched(operand)
                )
            return bits
        if isinstance(condition, Not):
            return self.everything ^ self.matched(condition.operand)
        if condition not in self._atoms:
            self._atoms[condition] = to_bits(matches(condition, self.columns))
        return self._atoms[condition]


def prediction_array(
    snapshot: Mapping[str, Any],
    matched: Callable[[str], int],
    shape: tuple[int, int],
    default: float,
) -> NDArray[np.float64]:
    """Return equation 1 as `[action, input]`; an action with no advocate predicts `default`."""
    weights, sums = np.zeros((2, *shape))
    columns = [snapshot[name].tolist() for name in ("condition", "action", "prediction", "fitness")]
    for condition, action, prediction, fitness in zip(*columns, strict=True):
        if bits := matched(condition):
            rows = np.flatnonzero(to_flags(bits, shape[1]))
            weights[action, rows] += fitness
            sums[action, rows] += fitness * prediction
    return np.divide(sums, weights, out=np.full_like(sums, default), where=weights > 0)


def greedy_actions(predictions: NDArray[np.float64]) -> NDArray[np.int64]:
    """Return the action with the highest prediction at each input, or UNDECIDED if several tie."""
    tied = (predictions == predictions.max(axis=0)).sum(axis=0) > 1
    return np.where(tied, UNDECIDED, predictions.argmax(axis=0))

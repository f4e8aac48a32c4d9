"""Points side by side, 64 at a time, and the stack that a tree is evaluated on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words, words_for
from xcsgp.jit import kernel

Lanes = NDArray[np.int64]
"""A table's floats travel as their bits, so that one compiled engine serves every problem."""
Floats = NDArray[np.float64]


class TableStack(NamedTuple):
    """The further working space that a table needs. It is empty for other problems."""

    values: Floats  # [depth, lane]
    sizes: Floats  # [depth, lane]: what a value would be if nothing cancelled
    falsities: Words
    doubts: Words  # [1]: the lanes, so far, that rounding could have decided


class Stack(NamedTuple):
    """Working space, indexed by depth."""

    numerators: Lanes  # [depth, lane]
    denominators: Lanes  # [depth, lane], positive; used only by trees that divide
    places: NDArray[np.int64]  # that each number is counted in
    truths: Words
    bounds: Floats  # [depth, 2]: on the magnitudes of numerator and denominator
    table: TableStack


def new_stack(max_nodes: int, of_a_table: bool = False) -> Stack:
    depth = max_nodes // 2 + 2
    numerators, denominators = np.zeros((2, depth, 64), np.int64)
    values, sizes = np.zeros((2, depth * of_a_table, 64))
    truths, falsities = np.zeros((2, depth), np.uint64)
    table = TableStack(values, sizes, falsities, np.zeros(1, np.uint64))
    places = np.zeros(depth, np.int64)
    return Stack(numerators, denominators, places, truths, np.zeros((depth, 2)), table)


def as_lanes(points: NDArray[np.int64]) -> Lanes:
    """Arrange a table as [word, input, lane]. Rows from its start pad the last word."""
    padded = np.resize(points, (words_for(len(points)), 64, points.shape[1]))
    return np.ascontiguousarray(padded.transpose(0, 2, 1))


@kernel
def scale(values: NDArray[Any], factor: float) -> None:
    for lane in range(len(values)):
        values[lane] *= factor


@kernel
def is_for_a_table(stack: Stack) -> bool:
    return len(stack.table.values) > 0

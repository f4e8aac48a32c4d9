"""The kernels of each operator in `language/operators.py`.

An operator with one operand gets it as both `left` and `right`. Each has a loop to itself, so that
it can become vector instructions.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import NONE
from xcsgp.conditions.tree.genome import ADD, DIVIDE, MULTIPLY, SPELLINGS, SUBTRACT
from xcsgp.conditions.tree.lanes import Floats
from xcsgp.conditions.tree.rounding import SMALLEST, TIE, near_zero
from xcsgp.jit import kernel

MOD, ABS, MIN, MAX = map(SPELLINGS.index, ["%", "abs", "min", "max"])


@kernel
def calculate(symbol: int, left: NDArray[Any], right: NDArray[Any]) -> None:
    """Leave the result in `right`. A missing cell, which is NaN, must stay one."""
    lanes = range(len(left))
    if symbol == ADD:
        for lane in lanes:
            right[lane] = left[lane] + right[lane]
    elif symbol == SUBTRACT:
        for lane in lanes:
            right[lane] = left[lane] - right[lane]
    elif symbol == MULTIPLY:
        for lane in lanes:
            right[lane] = left[lane] * right[lane]
    elif symbol == DIVIDE:  # of floats; integers keep a denominator instead
        for lane in lanes:
            right[lane] = left[lane] / right[lane] if right[lane] else 1 + 0 * left[lane]
    elif symbol == MOD:
        for lane in lanes:
            right[lane] = left[lane] % right[lane] if right[lane] else left[lane]
    elif symbol == ABS:
        for lane in lanes:
            right[lane] = abs(left[lane])
    elif symbol == MIN:
        for lane in lanes:
            right[lane] = np.minimum(left[lane], right[lane])
    elif symbol == MAX:
        for lane in lanes:
            right[lane] = np.maximum(left[lane], right[lane])
    else:
        raise NotImplementedError


@kernel
def bound(symbol: int, left: float, right: float) -> float:
    """Bound the magnitude of what `calculate` makes of integers, given bounds on theirs."""
    if symbol == ADD or symbol == SUBTRACT:
        return left + right
    if symbol == MULTIPLY:
        return left * right
    if symbol == MOD or symbol == ABS or symbol == MIN or symbol == MAX:
        return max(left, right)
    raise NotImplementedError


@kernel
def carry_sizes(
    symbol: int, left: Floats, right: Floats, left_sizes: Floats, sizes: Floats
) -> np.uint64:
    """Turn the sizes of `right` into the result's, before that is calculated.

    A size is what a value would be if nothing cancelled, and so measures its rounding. Return the
    lanes in which the result would jump if an operand were a hair off.
    """
    lanes, jumps = range(len(left)), NONE
    if symbol == ADD or symbol == SUBTRACT:
        for lane in lanes:
            sizes[lane] += left_sizes[lane]
    elif symbol == MULTIPLY:
        for lane in lanes:
            a, b = left_sizes[lane], sizes[lane]
            sizes[lane] = a * b + SMALLEST * ((a != 0) & (b != 0))
    elif symbol == DIVIDE:
        jumps = near_zero(right, sizes)
        for lane in lanes:
            a, divisor = left_sizes[lane], abs(right[lane])
            size = (a + abs(left[lane]) / divisor * sizes[lane]) / divisor + SMALLEST * (a != 0)
            sizes[lane] = size if divisor else 1.0
    elif symbol == MOD:
        jumps = near_zero(right, sizes)
        for lane in lanes:
            divisor = abs(right[lane])
            size = left_sizes[lane] + (abs(left[lane]) / divisor * sizes[lane] if divisor else 0.0)
            remainder = abs(left[lane]) % divisor
            wraps = min(remainder, divisor - remainder) <= TIE * size and size > 0
            jumps |= np.uint64(wraps) << np.uint64(lane)
            sizes[lane] += size
    elif symbol == ABS or symbol == MIN or symbol == MAX:
        for lane in lanes:
            sizes[lane] = max(left_sizes[lane], sizes[lane])
    else:
        raise NotImplementedError
    return jumps

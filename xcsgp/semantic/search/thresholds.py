"""The best way to compare an expression with a constant, given its values on weighted rows.

A row's weight is gained if the comparison holds there, so unwanted rows weigh less than zero.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.tree.genome import AT_MOST, EQUAL, GREATER, UNEQUAL
from xcsgp.jit import kernel

BUCKETS = 256
Integers = NDArray[np.int64]


class Cut(NamedTuple):
    gain: int
    symbol: int
    constant: int


@kernel
def best_cut(values: Integers, weights: Integers, buckets: Integers, equality: bool) -> Cut:
    """Find the best cut by counting into buckets, rather than by sorting.

    It is exact where the values span at most 256 integers. Wider values are searched by zooming in
    on the best edge between buckets, and are tested for equality with zero alone.
    """
    low, high, total, at_zero = values[0], values[0], 0, 0
    for row in range(len(values)):
        low, high, total = min(low, values[row]), max(high, values[row]), total + weights[row]
        at_zero += weights[row] if values[row] == 0 else 0
    best, equal = Cut(0, GREATER, high), Cut(0, EQUAL, high + 1)
    if total > 0:
        best = Cut(total, AT_MOST, high)
    if equality:
        equal = _better_equality(equal, at_zero, total, 0)
    while True:
        shift = 0
        while (high - low) >> shift >= BUCKETS:
            shift += 1
        count, above = ((high - low) >> shift) + 1, 0
        for bucket in range(count):
            buckets[bucket] = 0
        for row in range(len(values)):
            if values[row] > high:
                above += weights[row]
            elif values[row] >= low:
                buckets[np.uint32((values[row] - low) >> shift)] += weights[row]
        for bucket in range(count - 1, -1, -1):
            above += buckets[bucket]
            if max(above, total - above) > best.gain:
                edge = low + (bucket << shift) - 1
                best = (
                    Cut(above, GREATER, edge)
                    if 2 * above > total
                    else Cut(total - above, AT_MOST, edge)
                )
            if equality and shift == 0 and buckets[bucket]:
                equal = _better_equality(equal, buckets[bucket], total, low + bucket)
        if shift == 0:
            return equal if equal.gain > best.gain else best
        low, high = best.constant - (1 << shift) + 1, best.constant + (1 << shift)


@kernel
def _better_equality(best: Cut, weight: int, total: int, value: int) -> Cut:
    if max(weight, total - weight) <= best.gain:
        return best
    return Cut(weight, EQUAL, value) if 2 * weight > total else Cut(total - weight, UNEQUAL, value)


@kernel
def best_cut_at_zero(values: Integers, weights: Integers, equality: bool) -> Cut:
    """Find the best cut of a difference `a - b` that can be written without a constant."""
    total = positive = zero = 0
    for row in range(len(values)):
        total += weights[row]
        positive += weights[row] if values[row] > 0 else 0
        zero += weights[row] if values[row] == 0 else 0
    best = Cut(positive, GREATER, 0) if 2 * positive > total else Cut(total - positive, AT_MOST, 0)
    if not equality:
        return best
    above = positive + zero
    if max(above, total - above) > best.gain:
        best = Cut(above, GREATER, -1) if 2 * above > total else Cut(total - above, AT_MOST, -1)
    return _better_equality(best, zero, total, 0)


@kernel
def roundest(low: int, high: int) -> int:
    """Return the integer from `low` to `high` with the most final zeros, nearest the middle."""
    if low <= 0 <= high:
        return 0
    middle, unit = low + (high - low) // 2, 10**18
    while True:
        nearest = (middle + unit // 2) // unit * unit
        if low <= nearest <= high:
            return nearest
        unit //= 10

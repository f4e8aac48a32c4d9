"""Conditions on the remainder of a count of bits, such as parity. No part of one helps alone."""

import numpy as np

from xcsgp.conditions.tree.genome import ADD, EQUAL, INPUT, SPELLINGS
from xcsgp.language.bitsets import to_bits
from xcsgp.learners.semantic.nodes import Nodes, joined, number
from xcsgp.learners.semantic.ranges import Flags, Values

REMAINDER = SPELLINGS.index("%")
LARGEST_DIVISOR = 9


def count_remainder(points: Values, wanted: Flags, bits: list[int]) -> Nodes | None:
    """Return the remainder of the sum of some bits that the wanted points have, and no other."""
    if len(bits) < 2 or not wanted.any():
        return None
    counts = points[:, bits].sum(axis=1)
    for divisor in range(2, LARGEST_DIVISOR + 1):
        remainder = int(counts[wanted.argmax()]) % divisor
        if np.array_equal(counts % divisor == remainder, wanted):
            total = joined(ADD, [((INPUT, 0, position),) for position in bits])
            return (
                (EQUAL, 0, 0),
                (REMAINDER, 0, 0),
                *total,
                *number(divisor, 0),
                *number(remainder, 0),
            )
    return None


def parity_bits(points: Values, wanted: Flags) -> list[int]:
    """Return the bits whose parity tells the wanted points, by Gaussian elimination, or none."""
    basis: list[tuple[int, int]] = []  # a set of rows, and the columns whose parity is odd on those
    columns = [*(points.T == 1), np.ones(len(wanted), np.bool_), wanted]
    for place, column in enumerate(columns):
        rows, summed = to_bits(column), 1 << place
        for other_rows, other_summed in basis:
            if rows ^ other_rows < rows:
                rows, summed = rows ^ other_rows, summed ^ other_summed
        if rows:
            basis.append((rows, summed))
    return [] if rows else [place for place in range(points.shape[1]) if summed >> place & 1]

"""Cells that stand for something else than they say, such as -999 for an unknown income.

A value that repeats far outside a column's range is a *sentinel*, whether or not you declare it.
Far means three times the range of the other values for a code such as 0, 99 or -1, and a hundred
times for any other number. `fit` names it in a note, and a rule may test for it. A rule that
calculates with the column first rules it out, as in `debt != -999 AND debt > income`. `--number`
makes it a number like any other.

In a label that is a number, a sentinel of nines alone, such as -999 or 9999, means unknown, and its
rows are left out. Any other is fitted, since 0 is often a true amount. So is 99.99 among prices,
which mostly end in 9.
"""

import re
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.cells import text_of
from xcsgp.data.column import spellings_of_codes
from xcsgp.data.raw import RawColumn

MOST_SENTINELS = 3  # at each end of a column, as with 97, 98 and 99
FEWEST_OTHERS = 5  # different values, that make a range
FAR, VERY_FAR = 3, 100  # times that range

_LIKE_A_CODE = re.compile(r"0|9+[0-9]|77+|88+").fullmatch
_NINES = [
    float(f"{first}{'9' * k}.{'9' * d}") for first, k, d in product("-9", range(1, 15), range(5))
]


def without_codes(raw: RawColumn, codes: tuple[str, ...]) -> RawColumn:
    """Blank the cells that the user has declared to be missing."""
    if not codes:
        return raw
    places, values = raw.factorized
    is_code = values.astype(str).str.strip().str.lower().isin(spellings_of_codes(codes))
    return replace(raw, cells=raw.cells.mask(is_code[places])) if is_code.any() else raw


def sentinels_in(numbers: NDArray[Any]) -> tuple[float, ...]:
    """Return the repeated values that lie far outside the range of all the others."""
    values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    for low, high in product(range(MOST_SENTINELS, -1, -1), repeat=2):
        if len(values) - low - high < FEWEST_OTHERS:
            continue
        least, most = float(values[low]), float(values[-1 - high])
        ends = [*range(low), *range(-high, 0)]
        outside = values[ends].tolist()
        is_far = all(_is_far(value, least, most) for value in outside)
        if is_far and (counts[ends] > 1).all():
            return tuple(outside)
    return ()


def nines_in(numbers: NDArray[Any]) -> tuple[str, ...]:
    """Return the usual codes for unknown that lie far from the other values, if any repeats."""
    values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    is_nines = np.isin(values, _NINES)
    if len(others := values[~is_nines].tolist()) < FEWEST_OTHERS:
        return ()
    some = others[:: len(others) // 100 + 1]
    are_prices = 2 * sum(text_of(each).endswith("9") for each in some) > len(some)
    far = {
        value: count
        for value, count in zip(values[is_nines].tolist(), counts[is_nines], strict=True)
        if _is_far(value, others[0], others[-1]) and (value < 0 or not are_prices)
    }
    return tuple(map(text_of, far)) if max(far.values(), default=0) > 1 else ()


def _is_far(value: float, least: float, most: float) -> bool:
    """Doses such as 500 and 1000 may lie far above the rest, so a plain number must lie further."""
    digits = f"{abs(value):.15g}".replace(".", "")
    reach = (FAR if _LIKE_A_CODE(digits) or value < 0 <= least else VERY_FAR) * (most - least)
    return not least - reach <= value <= most + reach

"""Turn a table's cells into the integers that a learner sees."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import TableError
from xcsgp.language import Domain, InputRange
from xcsgp.language.syntax import Category, Comparison, Input
from xcsgp.language.vocabulary import Vocabulary
from xcsgp.rundir.schema import TableColumn
from xcsgp.tables.columns import is_yes_no
from xcsgp.tables.table import Cells, holds_words

MAX_CATEGORIES = 100  # of one column; rarer ones are told from the rest, but not from each other
MAX_WIDTH = 4000
_LARGEST_EXACT = 10**5  # decimals are scaled to integers without rounding up to this magnitude
_STEPS = 1000  # otherwise, at least this many integers span the middle of a column


def describe_columns(cells: Cells) -> list[TableColumn]:
    """Find each column's kind, and its categories or what a missing number counts as."""
    described = []
    for name, column in cells.items():
        if holds_words(column):
            counts = Counter(column.tolist())
            words = sorted(sorted(counts, key=lambda word: (-counts[word], word))[:MAX_CATEGORIES])
            described.append(
                TableColumn(
                    name=name, kind="yes/no" if is_yes_no(words) else "category", categories=words
                )
            )
        else:
            given = column[~np.isnan(column)]
            median = float(np.quantile(given, 0.5, method="lower")) if len(given) else 0.0
            whole = bool((given == np.round(given)).all())
            described.append(
                TableColumn(name=name, kind="integer" if whole else "decimal", missing=median)
            )
    return described


def encode(cells: Cells, described: list[TableColumn]) -> tuple[NDArray[np.int64], Vocabulary]:
    numbers = {
        c.name: np.where(np.isnan(cells[c.name]), c.missing, cells[c.name])
        for c in described
        if c.missing is not None
    }
    tests = [(column.name, word) for column in described for word in column.categories]
    if len(numbers) + len(tests) > MAX_WIDTH:
        raise TableError(
            f"the table has {len(numbers) + len(tests):,} number columns and categories; "
            f"the limit is {MAX_WIDTH:,}"
        )
    scales = {name: Fraction(10) ** places for name, places in _decimal_places(numbers).items()}
    scaled = [np.round(column * float(scales[name])) for name, column in numbers.items()]
    ranges = tuple(
        InputRange(name, int(column.min()), int(column.max()))
        for name, column in zip(numbers, scaled, strict=True)
    )
    flags = [Comparison("=", Input(name), Category(word)) for name, word in tests]
    inputs = np.column_stack(scaled + [cells[name] == word for name, word in tests]).astype(
        np.int64
    )
    return inputs, Vocabulary(Domain(ranges), flags, scales)


def _decimal_places(numbers: dict[str, NDArray[np.float64]]) -> dict[str, int]:
    """Choose the decimal places to keep. Similar columns share theirs, so that sums stay sums."""
    places, exact = {}, set()
    for name, column in numbers.items():
        largest = max(float(abs(column).max()), 1e-100)
        low, high = np.quantile(column, [0.1, 0.9])
        spread = max(high - low or float(np.ptp(column)) or largest, 1e-100)
        enough = max(
            math.ceil(math.log10(_STEPS / spread)),
            math.floor(math.log10(_LARGEST_EXACT / largest)),
            0,
        )
        whole = [p for p in range(min(enough, 15) + 1) if (np.round(column, p) == column).all()]
        places[name] = min(*whole[:1], enough, math.floor(math.log10(1e15 / largest)))
        exact.update([name] if whole else [])
    for group in (exact, set(numbers) - exact):
        decimals = [name for name in group if places[name] > 0]
        shared = max((places[name] for name in decimals), default=0)
        if all(
            shared - places[name] <= 2 and abs(numbers[name]).max() * 10.0**shared < 1e9
            for name in decimals
        ):
            places.update(dict.fromkeys(decimals, shared))
    return places

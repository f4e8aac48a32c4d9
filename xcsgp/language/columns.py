"""The columns that conditions are evaluated on. Any of their cells may be missing."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Known = NDArray[np.bool_] | bool
"""The rows whose cell is not missing; True stands for all of them."""


@dataclass(frozen=True)
class Decimals:
    """Exact decimal numbers."""

    holds: ClassVar[str] = "numbers"

    numerators: NDArray[Any]  # int64, or Python's integers where those are too small
    denominator: int
    known: Known = True
    infinities: NDArray[np.int8] | None = None
    """If any cell is infinite: the sign of each that is, and 0 for the others."""

    @classmethod
    def of(cls, numbers: NDArray[Any]) -> "Decimals":
        """Take each float for the shortest decimal that it prints as, so that 0.1 + 0.2 = 0.3."""
        if numbers.dtype.kind == "f" and numbers.dtype != np.float64:
            numbers = numbers.astype(str).astype(np.float64)  # widening alone would add digits
        known = numbers == numbers
        numbers, signs = np.where(known, numbers, 0), None
        if (infinite := abs(numbers) == math.inf).any():
            signs = np.where(infinite, np.sign(numbers), 0).astype(np.int8)
            numbers[infinite] = 0
        largest = abs(numbers).max(initial=0)
        for places in range(16 if numbers.dtype != object else 0):
            if largest >= 10.0 ** (15 - places):
                break
            first = numbers[:64]  # which spare most passes over a long column
            if not np.array_equal(np.round(first * 10.0**places) / 10.0**places, first):
                continue
            scaled = np.round(numbers * 10.0**places)
            if np.array_equal(scaled / 10.0**places, numbers):
                return cls(scaled.astype(np.int64), 10**places, known, signs)
        if numbers.dtype == np.float64:
            return LongFloats(numbers, known, signs)
        return cls(*_fractions(numbers), known, signs)

    @property
    def finite(self) -> Known:
        return self.known if self.infinities is None else self.known & (self.infinities == 0)

    @cached_property
    def bound(self) -> int:
        return max(int(self.numerators.max(initial=0)), -int(self.numerators.min(initial=0)))

    @property
    def floats(self) -> NDArray[np.float64]:
        """The numbers, to within a float's rounding, with 0 for one that is missing or infinite."""
        return np.asarray(self.numerators / self.denominator, np.float64)

    def at(self, rows: NDArray[np.intp]) -> "Decimals":
        """Return some of its `floats`, exactly."""
        return Decimals(self.numerators[rows], self.denominator)

    def __len__(self) -> int:
        return len(self.numerators)


class LongFloats(Decimals):
    """Floats of many digits. Their decimals take long to work out, and are often not needed."""

    _floats: NDArray[np.float64]

    def __init__(self, floats: NDArray[np.float64], known: Known, infinities: Any) -> None:
        vars(self).update(_floats=floats, known=known, infinities=infinities)

    @cached_property
    def _exact(self) -> tuple[NDArray[Any], int]:
        return _fractions(self._floats)

    numerators = property(lambda self: self._exact[0])
    denominator = property(lambda self: self._exact[1])
    floats = property(lambda self: self._floats)

    def at(self, rows: NDArray[np.intp]) -> Decimals:
        return Decimals(*_fractions(self._floats[rows]))

    def __len__(self) -> int:
        return len(self._floats)


def _fractions(numbers: NDArray[Any]) -> tuple[NDArray[Any], int]:
    ratios = [Decimal(repr(value)).as_integer_ratio() for value in numbers.tolist()]
    common = math.lcm(*{under for _, under in ratios})
    return np.array([above * (common // under) for above, under in ratios], object), common


@dataclass(frozen=True)
class Words:
    """Categories, with None for a missing one."""

    holds: ClassVar[str] = "categories"

    values: NDArray[Any]
    order: Sequence[str] = ()  # lowest first, if they have one

    @cached_property
    def known(self) -> Known:
        return np.array([word is not None for word in self.values.tolist()], np.bool_)

    def among(self, words: Iterable[str]) -> NDArray[np.bool_]:
        return np.fromiter(map(set(words).__contains__, self.values.tolist()), np.bool_, len(self))

    @cached_property
    def ranks(self) -> NDArray[np.float64]:
        """Each cell's place in the order, or NaN if it has none."""
        places = {word: place for place, word in enumerate(self.order)}
        return np.array([places.get(word, np.nan) for word in self.values.tolist()], float)

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True)
class Dates:
    holds: ClassVar[str] = "dates"

    values: NDArray[np.datetime64]

    @cached_property
    def known(self) -> Known:
        return ~np.isnat(self.values)

    def __len__(self) -> int:
        return len(self.values)


Typed = Decimals | Words | Dates
Columns = Mapping[str, NDArray[Any] | Typed]


def typed(column: NDArray[Any] | Typed) -> Typed:
    """Take a plain array for what its dtype says."""
    if isinstance(column, Typed):
        return column
    column = np.asarray(column)
    if column.dtype.kind in "OU":
        return Words(column)
    if column.dtype.kind == "M":
        return Dates(column)
    if column.dtype.kind == "f":
        return Decimals.of(column)
    if column.dtype == np.uint64:
        return Decimals.of(column.astype(object))
    return Decimals(column.astype(np.int64, casting="safe", copy=False), 1)

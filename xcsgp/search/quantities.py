"""A quantity is what a comparison reads: a column, a yes/no test, or arithmetic on columns."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.sums import size_of
from xcsgp.language.syntax import Condition, Expression, Input, cell_test, count_nodes, input_names
from xcsgp.rules.scores import LONG
from xcsgp.search import prices

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Term = tuple[str, ...]  # the columns that are multiplied

COARSE = 32  # slices of a quantity, whose cheapest cuts are tried first


@dataclass(eq=False)
class Quantity:
    subject: Expression | Condition
    values: Floats
    """NaN where a cell is missing. A test is 0 or 1, and a column may be given by rank."""
    bits: float = 0.0
    """Its own price, which is paid once however many rules read it."""
    numbers: Floats | None = None
    """The values in the table's units, if some constants are rounder than others."""
    is_test: bool = False
    terms: dict[Term, int] = field(default_factory=dict)
    """The coefficients, if it is a weighted sum."""
    is_given: bool = False
    """Whether it is a comparison from the user's own blocks."""

    def __post_init__(self) -> None:
        self.columns = frozenset(input_names(self.subject))
        self.reads_a_cell = bool(cell_test(self.subject))
        self.nodes = count_nodes(self.subject) + 2 * (not self.is_test)
        known = np.flatnonzero(~np.isnan(self.values))
        # Rows of equal value never part, so their order does not matter.
        self.order = known[np.argsort(self.values[known])].astype(np.uint16)
        ordered = self.values[self.order]
        self.stops = np.append(np.flatnonzero(ordered[1:] > ordered[:-1]) + 1, len(known))
        self.stops = self.stops.astype(np.int32)
        """How many rows lie below each cut. The last is no cut, and has no finite price."""
        self.prices = np.append(self._cut_prices(), np.inf)

    @property
    def cuts(self) -> int:
        return len(self.stops) - 1

    @cached_property
    def size(self) -> int:
        """The numbers and categories that it shows, without any threshold that is set on it."""
        return 0 if isinstance(self.subject, Input) else size_of(self.subject)

    @property
    def is_long(self) -> bool:
        return not self.is_test and self.nodes - 2 > LONG

    @cached_property
    def is_arithmetic(self) -> bool:
        return not self.reads_a_cell and (self.nodes > 3 or len(self.columns) > 1)

    @cached_property
    def curves(self) -> int:
        """How many columns the squares and products of a sum read."""
        return sum(len(set(term)) for term in self.terms if len(term) > 1)

    @property
    def ranks(self) -> Floats:
        """Each row's distance from the middle of the order, and 0 for a row without a value."""
        sizes, ranks = np.diff(self.stops, prepend=0), np.zeros(len(self.values))
        ranks[self.order] = np.repeat(self.stops - sizes / 2, sizes) - len(self.order) / 2
        return ranks

    @cached_property
    def coarse_cuts(self) -> NDArray[np.intp]:
        """The cheapest cut in each slice of the rows. The slices at the ends are thinner."""
        if self.cuts <= COARSE:
            return np.arange(self.cuts)
        slices = np.floor(np.arccos(1 - 2 * self.stops[:-1] / len(self.order)) * COARSE / np.pi)
        ranked = np.lexsort((self.prices[:-1], slices))
        return ranked[np.diff(slices[ranked], prepend=-1) > 0]

    def _cut_prices(self) -> Floats:
        """A cut pays to be picked from those that are at least as round."""
        bits = np.full(self.cuts, math.log2(max(self.cuts, 1)))
        if self.numbers is None or self.cuts < 4:
            return bits
        distinct = self.numbers[self.order[self.stops - 1]]
        low, high = distinct[[len(distinct) // 50, -1 - len(distinct) // 50]].tolist()
        is_priced = np.zeros(self.cuts + 2, np.bool_)
        if not (1e-300 < high - low < 1e300 and high - low > 1e-12 * abs(high)):
            return bits + prices.CONSTANT
        step, factor = 10.0 ** math.ceil(math.log10(high - low)), 2
        while high - low < step * self.cuts / 2:
            grid = np.arange(math.floor(low / step), math.ceil(high / step) + 1) * step
            is_new = np.zeros_like(is_priced)
            is_new[np.searchsorted(distinct, grid + step * 1e-9)] = True
            is_new &= ~is_priced
            is_priced |= is_new
            bits[is_new[1:-1]] = math.log2(max(int(is_priced[1:-1].sum()), 2))
            step, factor = step / factor, 7 - factor
        return bits + prices.CONSTANT


class Cut(NamedTuple):
    """One comparison: the rows above, or below, a cut of a quantity."""

    quantity: Quantity
    place: int
    above: bool

    @property
    def rows(self) -> Flags:
        quantity = self.quantity
        bound = quantity.values[quantity.order[quantity.stops[self.place]]]
        return quantity.values >= bound if self.above else quantity.values < bound

    @property
    def opposite(self) -> "Cut":
        return self._replace(above=not self.above)

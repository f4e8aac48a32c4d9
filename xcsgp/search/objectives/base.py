"""All that the search knows about what its rules are for.

Each row has a few statistics, and a rule's *totals* are their sums over the rows that it decides.
From its totals alone follow what the rule ends in, and what its rows then cost, in bits.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.correlation import Correlation
from xcsgp.jit import entry_point, kernel, operation
from xcsgp.search import prices
from xcsgp.search.quantities import Flags, Floats, Quantity

Totals = NDArray[Any]  # [rule, statistic], of whole numbers or of floats
Places = NDArray[np.int32]

TIE_BREAK = 2.0**-20  # of another row's statistics
HARSHEST = 64  # times its true cost, that harm may count for while a rule is grown


class Least(NamedTuple):
    """The terms of an objective whose statistics are each what one answer would cost."""


@operation
def cost(terms: tuple[Any, ...], totals: Totals) -> float:
    """Return the bits that one rule's rows take. It must be finite, even for no rows.

    An objective implements this for the type of its `terms`. By default it is the least total.
    """
    least = totals[0]
    for statistic in range(1, len(totals)):
        least = min(least, totals[statistic])
    return least


@operation
def move(
    terms: tuple[Any, ...], totals: Totals, sizes: Totals, cell: int, amounts: Totals, sign: int
) -> float:
    """Move some rows from their cell to the last rule, or back, and return the bits saved.

    `sizes` has the sum of each rule's totals, for an implementation that keeps it up to date.
    """
    old, new = totals[cell], totals[len(totals) - 1]
    before = cost(terms, old) + cost(terms, new)
    for statistic in range(len(amounts)):
        old[statistic] -= sign * amounts[statistic]
        new[statistic] += sign * amounts[statistic]
    return before - cost(terms, old) - cost(terms, new)


@operation
def width(terms: tuple[Any, ...], statistics: Totals) -> int:
    """Return how many statistics a row has. An implementation that gives a constant is quicker."""
    return statistics.shape[1]


class Stakes(NamedTuple):
    """Where each row is now, and so what a new rule saves by taking it."""

    terms: tuple[Any, ...]
    open_rows: Flags  # that the new rule can take
    cells: Places  # [row]
    statistics: Totals  # [row, statistic]
    totals: Totals  # with an empty last row, for the new rule
    bonus: Floats  # [cell]: further bits for each unit of the first statistic that leaves it


class Objective(ABC):
    terms: tuple[Any, ...] = Least()
    """A NamedTuple of what `cost` needs beside the totals."""
    kinds = 1
    """A rule keeps totals for each kind of row, such as a class. A *cell* is a rule and a kind."""
    rule_price, share = prices.RULE, 1.0
    """What a rule costs beside its comparisons, and the share of both that is charged."""

    def __init__(
        self, statistics: Totals, columns: int, correlation: Correlation | None = None
    ) -> None:
        """`statistics` is `[row, statistic]`, and `columns` is how many a rule may choose from.

        `correlation` is of the labels, if the rows hang together.
        """
        self.statistics, self.correlation = statistics, correlation
        self._inflations: WeakKeyDictionary[Quantity, float] = WeakKeyDictionary()
        self.weights = np.ones(len(statistics))
        """What each row counts for as evidence."""
        self.everything = np.ones(len(statistics), np.bool_)
        named = np.arange(1, columns + 2)
        odds = np.maximum((columns - named + 1) / named, 1)
        self.naming = np.append(0, prices.NAMING * np.log2(odds))
        """What the first, second, ... column that a list names adds to its price."""
        self._namings = [0.0, *self.naming[1:].cumsum().tolist()]

    @abstractmethod
    def heads(self, totals: Totals) -> NDArray[Any]:
        """Return what each rule ends in."""

    @abstractmethod
    def losses(self, totals: Totals, deciding: Places) -> Floats:
        """Return the bits that each row takes, if the rule at its place in `deciding` answers."""

    def cells(self, deciding: Places) -> Places:
        return deciding

    def tally(self, cells: Places, rules: int) -> tuple[Totals, Floats]:
        """Return the totals and the cost of each of so many rules."""
        totals = np.zeros((rules, self.kinds * self.statistics.shape[1]), self.statistics.dtype)
        costs = np.empty(rules)
        _tally(self.terms, cells, self.statistics, totals, costs)
        return totals, costs

    def naming_bits(self, named: int, new: int) -> float:
        """Return the price of naming `new` columns, in a list that has `named` others."""
        return self._namings[named + new] - self._namings[named]

    def use_price(self, quantity: Quantity) -> float:
        """Return what each comparison on a quantity costs, beyond the bits that write it."""
        return 0.0

    def inflation(self, quantity: Quantity) -> float:
        """Return how many times more a cut of a quantity gains by luck than on independent rows.

        So 40 patients with ten visits each count as 40 rows for their height, and not 400.
        """
        if self.correlation is None:
            return 1.0
        if quantity not in self._inflations:
            self._inflations[quantity] = self.inflation_of(quantity.ranks)
        return self._inflations[quantity]

    def inflation_of(self, centred: Floats) -> float:
        """Return the same for some values whose mean is 0."""
        return self.correlation.inflation(centred * self.weights) if self.correlation else 1.0

    def gains(self, totals: Totals, deciding: Places, row: int, rng: np.random.Generator) -> Floats:
        """Return what each row would save under the head that suits one row best."""
        other = self.statistics[rng.integers(len(deciding))]
        own = (self.statistics[row] + TIE_BREAK * other)[None]
        return self.losses(totals, deciding) - self.losses(own, np.zeros_like(deciding))

    def narrowing(
        self,
        totals: Totals,
        deciding: Places,
        open_rows: Flags,
        row: int,
        rng: np.random.Generator,
    ) -> Iterator[Stakes]:
        """Yield the stakes by which a rule is grown around a row, each stricter than the last.

        Counting harm for less at first lets the rule keep more of what it can mend.
        """
        gains = self.gains(totals, deciding, row, rng) * open_rows
        sizes, cells = abs(gains), (gains > 0).astype(np.int32)
        sizes[row] += HARSHEST * sizes.sum()  # so that no cut leaves the row out
        harshness, no_totals = 2.0 ** -rng.integers(1, 7), np.zeros((3, 1))
        while harshness <= HARSHEST:
            bonus = np.array([-harshness, 1])
            yield Stakes(Least(), gains != 0, cells, sizes[:, None], no_totals, bonus)
            harshness *= 3


@entry_point
def _tally(
    terms: tuple[Any, ...], cells: Places, statistics: Totals, totals: Totals, costs: Floats
) -> None:
    for row in range(len(cells)):
        add_row(terms, totals.reshape(totals.size), cells[row], statistics, row)
    for rule in range(len(totals)):
        costs[rule] = cost(terms, totals[rule])


@kernel
def add_row(terms: tuple[Any, ...], sums: Totals, cell: int, statistics: Totals, row: int) -> None:
    """Add a row's statistics to those of its cell, in sums that lie one cell after another."""
    count = width(terms, statistics)
    for statistic in range(count):
        sums[np.uint64(cell * count + statistic)] += statistics[row, statistic]

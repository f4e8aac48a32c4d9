"""Rules that end in the chances of classes, and are judged by the bits that the labels take."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from xcsgp.data.correlation import Correlation
from xcsgp.jit import implements, kernel
from xcsgp.search.objectives import base
from xcsgp.search.objectives.base import Objective, Places, Stakes, Totals
from xcsgp.search.quantities import Flags, Floats

PRIOR_ROWS = 1.0  # that a rule is taken to have seen already, shared between the classes
LEAST_SHARE = 0.4
FINE = 16  # counts to a row, where weights differ
P_UNEXPECTED = 0.7  # that a rule is grown only where its class is not the answer yet


class LabelBits(NamedTuple):
    """A rule's labels take `of_all[total] - of_class[counts].sum()` bits."""

    of_class: Floats
    of_all: Floats


class Likelihood(Objective):
    """A row's one statistic is its weight as a whole count, and a rule's totals are by class."""

    def __init__(
        self,
        labels: NDArray[np.int64],
        weights: Floats,
        costs: Floats,
        columns: int,
        correlation: Correlation | None = None,
    ) -> None:
        """`costs` are those of missing a row of each class."""
        self.unit = 1 if (weights == 1).all() else FINE
        self.counts = np.maximum(np.rint(weights * self.unit), 1).astype(np.int32)
        super().__init__(self.counts[:, None], columns, correlation)
        self.labels, self.kinds = labels.astype(np.int32), len(costs)
        self.weights = self.counts / self.unit
        rows = np.arange(self.counts.sum() + 1) / self.unit
        self.terms = LabelBits(_rising(rows, PRIOR_ROWS / self.kinds), _rising(rows, PRIOR_ROWS))
        of_rows = costs[labels]
        self.costs = costs * (of_rows @ weights) / (of_rows**2 @ weights) / self.unit
        # A rule's chances already cost more with each further class, so its words cost less.
        self.share = LEAST_SHARE + (1 - LEAST_SHARE) / (self.kinds - 1)

    def heads(self, totals: Totals) -> NDArray[np.intp]:
        return np.asarray((totals * self.costs).argmax(axis=1))

    def losses(self, totals: Totals, deciding: Places) -> Floats:
        return np.asarray(-self.log_chances(totals).ravel()[self.cells(deciding)])

    def cells(self, deciding: Places) -> Places:
        return deciding * np.int32(self.kinds) + self.labels

    def log_chances(self, totals: Totals) -> Floats:
        """Return the logarithm of each rule's chance of each class."""
        counts = totals / self.unit + PRIOR_ROWS / self.kinds
        return np.asarray(np.log2(counts / counts.sum(axis=1, keepdims=True)))

    def mistakes(self, totals: Totals) -> float:
        """Return what the wrong answers of all the rules cost, by the class weights."""
        costs = totals * self.costs
        return float(costs.sum() - costs.max(axis=1).sum())

    def gains(self, totals: Totals, deciding: Places, row: int, rng: np.random.Generator) -> Floats:
        return np.where(self.labels == self.labels[row], 1.0, -1.0)

    def narrowing(
        self,
        totals: Totals,
        deciding: Places,
        open_rows: Flags,
        row: int,
        rng: np.random.Generator,
        purity: float = 0.0,
    ) -> Iterator[Stakes]:
        """Set a row's class against all others, whose rows each cost `purity` bits more."""
        label = self.labels[row]
        wanted = open_rows & (self.labels == label)
        if rng.random() < P_UNEXPECTED:
            expected = self.log_chances(totals)[deciding, label]
            open_rows = open_rows & (expected <= max(-1.0, expected[wanted].min()))
            wanted &= open_rows
        counts = np.zeros((2, 2), np.int32)
        counts[0] = np.bincount(wanted[open_rows], self.counts[open_rows], 2)
        # The likelihood is the same for either side of a cut, so the richer side needs a bonus.
        bonus = (np.arange(2) - counts[0, 1] / counts.sum()) * rng.uniform(0.1, 2) - (purity, 0)
        cells = wanted.astype(np.int32)
        yield Stakes(self.terms, open_rows, cells, self.statistics, counts, bonus / self.unit)


def label_bits(rows: Floats) -> Floats:
    """Return each rule's cost as `cost` does, for `[rule, class]` rows that need not be whole."""
    of_classes = _rising(rows, PRIOR_ROWS / rows.shape[1]).sum(axis=1)
    return np.asarray(_rising(rows.sum(axis=1), PRIOR_ROWS) - of_classes)


def _rising(rows: Floats, prior: float) -> Floats:
    return np.asarray((gammaln(rows + prior) - gammaln(prior)) / math.log(2))


@implements(base.width, LabelBits)
def _width(bits: LabelBits, statistics: Totals) -> int:
    return 1


@implements(base.cost, LabelBits)
def _cost(bits: LabelBits, counts: Totals) -> float:
    total, of_classes = 0, 0.0
    for count in counts:
        total, of_classes = total + count, of_classes + bits.of_class[count]
    return bits.of_all[total] - of_classes


@implements(base.move, LabelBits)
def _move(
    bits: LabelBits, counts: Totals, sizes: Totals, cell: int, amounts: Totals, sign: int
) -> float:
    """Only one class changes, so the time does not grow with their number."""
    rule = np.uint32(cell) // np.uint32(counts.shape[1])
    label = np.uint32(cell) % np.uint32(counts.shape[1])
    left = _add(bits, counts, sizes, int(rule), int(label), -sign * amounts[0])
    return left + _add(bits, counts, sizes, len(counts) - 1, int(label), sign * amounts[0])


@kernel
def _add(
    bits: LabelBits, counts: Totals, sizes: Totals, rule: int, label: int, amount: int
) -> float:
    count, size = counts[rule, label], sizes[rule]
    counts[rule, label], sizes[rule] = count + amount, size + amount
    of_class = bits.of_class[count + amount] - bits.of_class[count]
    return of_class - bits.of_all[size + amount] + bits.of_all[size]

"""Cut some points into a few pieces, in each of which a line follows some values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import Condition, Domain
from xcsgp.language.functions import Floats
from xcsgp.language.syntax import Comparison, Expression, Number, all_of, number
from xcsgp.language.tidy import tidy

Rows = NDArray[np.intp]
MOST_CUTS = 200  # that are tried on one quantity, in one piece
MOST_SCANNED = 10  # inputs, whose slopes may change while cuts are compared
RIDGE = 1e-10


class Quantity(NamedTuple):
    values: Floats
    places: int
    """The most decimal places that a cut may have."""
    price: float
    """A factor on the squared misses after a cut, so that a plainer quantity wins a near tie."""


class Cut(NamedTuple):
    quantity: int
    bound: float
    gain: float


@dataclass(eq=False)
class Piece:
    rows: Rows
    line: Floats
    """The intercept, and each input's slope."""
    misses: Floats
    cut: Cut | None = None
    sides: list["Piece"] = field(default_factory=list)
    """Once it is cut: where the quantity is at most the bound, and then the rest."""

    def leaves(self, cuts: tuple[Cut, ...] = ()) -> Iterator[tuple["Piece", tuple[Cut, ...]]]:
        """Yield the pieces in the order of a list of rules, each with the cuts that it is below."""
        piece = self
        while piece.sides:
            assert piece.cut is not None
            yield from piece.sides[0].leaves((*cuts, piece.cut))
            piece = piece.sides[1]
        yield piece, cuts


class Cutter:
    def __init__(
        self, inputs: Floats, values: Floats, weights: Floats, quantities: Sequence[Quantity]
    ) -> None:
        """`inputs` is [point, input]."""
        self.inputs, self.values, self.weights = inputs, values, weights
        self.quantities = quantities

    def pieces(self, limit: int, tolerance: float, least: int) -> Piece:
        """Cut where it gains most, until the mean miss is within a tolerance.

        A cut leaves at least `least` points on each side.
        """
        root = self._piece(np.arange(len(self.values)), least)
        leaves, allowed = [root], tolerance * self.weights.sum()
        missed = self._missed(root)
        while len(leaves) < limit and missed > allowed:
            piece = max(leaves, key=lambda each: each.cut.gain if each.cut else -1.0)
            if piece.cut is None:
                break
            below = self.quantities[piece.cut.quantity].values[piece.rows] <= piece.cut.bound
            piece.sides = [self._piece(piece.rows[side], least) for side in (below, ~below)]
            leaves = [each for each in leaves if each is not piece] + piece.sides
            missed += sum(map(self._missed, piece.sides)) - self._missed(piece)
        return root

    def fitted(self, rows: Rows, values: Floats, free: NDArray[np.bool_]) -> Floats:
        """Fit a line by least squares, with a slope only for the `free` inputs."""
        inputs, weights = self.inputs[rows][:, free], self.weights[rows]
        middle, mean = (weights @ each / weights.sum() for each in (inputs, values))
        widths = np.ptp(inputs, axis=0)
        widths[widths == 0] = np.inf
        terms = (inputs - middle) / widths
        weighted = terms.T * weights
        slopes = np.linalg.lstsq(weighted @ terms, weighted @ (values - mean), RIDGE)[0] / widths
        line = np.zeros(1 + len(free))
        line[0], line[1:][free] = mean - middle @ slopes, slopes
        return line

    def misses(self, rows: Rows, line: Floats) -> Floats:
        return np.asarray(self.values[rows] - line[0] - self.inputs[rows] @ line[1:])

    def _missed(self, piece: Piece) -> float:
        return float(self.weights[piece.rows] @ abs(piece.misses))

    def _piece(self, rows: Rows, least: int) -> Piece:
        line = self.fitted(rows, self.values[rows], np.ones(self.inputs.shape[1], bool))
        piece = Piece(rows, line, self.misses(rows, line))
        if len(rows) >= 2 * least:
            piece.cut = self._best_cut(piece, least)
        return piece

    def _best_cut(self, piece: Piece, least: int) -> Cut | None:
        """Sum up the moments between round bounds, which gives both lines of every cut at once."""
        rows, inputs = piece.rows, self.inputs[piece.rows]
        widths = np.ptp(inputs, axis=0)
        read = np.argsort(-abs(piece.line[1:]) * widths)[:MOST_SCANNED]
        read = read[widths[read] > 0]
        terms = [np.ones(len(rows)), *((inputs - inputs.mean(axis=0))[:, read] / widths[read]).T]
        table, size = np.array([*terms, piece.misses]), len(terms)
        first, second = np.triu_indices(size, m=size + 1)
        products = table[first] * table[second] * self.weights[rows]
        cuts, sums = [], []
        for place, quantity in enumerate(self.quantities):
            bounds, bins = _binned(quantity.values[rows], quantity.places)
            sizes = np.bincount(bins, minlength=len(bounds))
            below = np.cumsum(sizes)
            usable = np.flatnonzero((sizes > 0) & (below >= least) & (below <= len(rows) - least))
            cuts += [(place, bound, quantity.price) for bound in bounds[usable].tolist()]
            totals = np.array([np.bincount(bins, each, len(bounds)) for each in products])
            sums.append(totals.cumsum(axis=1).T[usable])
        if not cuts:
            return None
        left, moments = np.vstack(sums), np.zeros((2, len(cuts), size + 1, size + 1))
        both = np.array([left, products.sum(axis=1) - left])
        moments[..., first, second] = moments[..., second, first] = both
        square, aims = moments[..., :size, :size], moments[..., :size, size:]
        square = square + RIDGE * square[..., :1, :1] * np.eye(size)
        gains = (np.linalg.solve(square, aims) * aims).sum(axis=(0, 2, 3))
        squares = self.weights[rows] @ piece.misses**2
        best = int(np.argmin(np.maximum(squares - gains, RIDGE * squares) * [c[2] for c in cuts]))
        return Cut(*cuts[best][:2], float(gains[best]))


def _binned(values: Floats, places: int) -> tuple[Floats, Rows]:
    """Return round bounds that span some values, and the first that each value is not above."""
    low, high = values.min(), values.max()
    power = max(int(np.ceil(np.log10(max((high - low) / MOST_CUTS, 1e-300)))), -places)
    unit = 10.0 ** abs(power)
    ends = np.array([low, high]) / 10.0**power
    counts = np.floor(ends[0]) + np.arange(np.ceil(ends[1]) - np.floor(ends[0]) + 2)
    bounds = counts * unit if power > 0 else counts / unit
    return bounds, np.searchsorted(bounds, values).clip(max=len(bounds) - 1)


def condition_of(
    cuts: Sequence[Cut], quantities: Sequence[Expression], domain: Domain
) -> Condition:
    """Spell the cuts that a piece is below. The first quantities are the domain's inputs."""
    tightest = {cut.quantity: cut.bound for cut in cuts}  # a later cut is within the earlier
    tests: list[Condition] = []
    for place, bound in sorted(tightest.items()):
        test = Comparison("<=", quantities[place], number(Fraction(f"{bound:.15g}")))
        if place < len(domain.inputs) and domain.inputs[place].is_bit:
            tests.append(test._replace(operator="=", right=Number(0)))
        else:
            tests.append(tidy(test, {each.name for each in domain.integers}))
    return all_of(tests)

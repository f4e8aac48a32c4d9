"""Find the few hundred terms that may improve a sum, among the millions that there are."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from xcsgp.search.quantities import Floats, Quantity
from xcsgp.search.terms.factors import MOST_FACTORS, SMOOTH, Factor, Shape, Term, product_of
from xcsgp.search.terms.pricing import Pricing
from xcsgp.search.terms.responses import Slopes
from xcsgp.search.terms.stock import FEWEST_ROWS, Stock

Singles = NDArray[np.float32]

MOST_SINGLES, MOST_PRODUCTS = 40, 10
MOST_PARENTS, MOST_LINES = 24, 64
PROMISING = 0.4  # of its price, that a term must seem to save
REACHES = 0.01, 0.04, 0.12  # shares of the rows, within which a constant may move
SCREENED = Shape.ABOVE, Shape.CAP, Shape.EXCESS


class Shortlist:
    """Looks at some rows, where a sum has left some slopes."""

    def __init__(
        self, pricing: Pricing, rows: NDArray[np.intp], slopes: Slopes, is_smooth: bool
    ) -> None:
        """A smooth sum has no constant within a term, and no test within a product."""
        self.pricing, self.rows, self.is_smooth = pricing, rows, is_smooth
        self.stock: Stock = pricing.stock
        # At a mean curvature of 1 the numbers suit 32-bit floats, and the gains are the same.
        scale = slopes.curvatures.mean()
        self.pulls, self.curvatures = slopes.pulls / math.sqrt(scale), slopes.curvatures / scale
        self.factors, values = self.stock.screened
        self.count = len(self.factors) if not is_smooth else self.stock.without_constants
        values = values[:, : self.count]
        self.values = values if len(rows) == len(values) else values[rows]
        self._root = math.sqrt(scale)

    @cached_property
    def squares(self) -> Singles:
        return self.values**2

    def singles(self, design: Floats) -> Iterator[Term]:
        """Yield the factors that add most to the terms of `design[term, row]`."""
        basis = self._basis(design)
        sums = np.vstack([self.pulls, basis * self.curvatures]).astype(np.float32) @ self.values
        lengths = self.curvatures.astype(np.float32) @ self.squares
        left = np.maximum(lengths - (sums[1:] ** 2).sum(axis=0), 1e-3 * lengths + 1e-9)
        pulls = sums[0] - (basis @ self.pulls) @ sums[1:]
        for _, factor in self._best(pulls[None] ** 2 / left, np.zeros(1), MOST_SINGLES):
            yield (factor,)
            yield from ((Factor(s, factor.quantity),) for s in self.stock.smooth(factor.quantity))
        for subsets in self.stock.subsets:
            if found := subsets.best(self.rows, self.pulls[:, None], self.curvatures[:, None]):
                yield (Factor(Shape.ABOVE, found),)

    def products(self, terms: list[Term]) -> Iterator[Term]:
        """Multiply the strongest terms, and their factors, by all others; and columns in pairs."""
        parents = [part for term in terms for part in (term, *((each,) for each in term))]
        parents = [each for each in dict.fromkeys(parents) if len(each) < MOST_FACTORS]
        lines = [(each,) for each in self.factors[:MOST_LINES] if each.shape is Shape.LINE]
        for some, count in ((parents[:MOST_PARENTS], self.count), (lines, len(lines))):
            if not some:
                continue
            centred = np.array([self.stock.values(each)[self.rows] for each in some])
            centred -= (centred @ self.curvatures / self.curvatures.sum())[:, None]
            centred = (centred / (abs(centred).max(axis=1, keepdims=True) + 1e-300)).astype("f")
            pulls = (centred * self.pulls.astype("f")) @ self.values[:, :count]
            lengths = (centred**2 * self.curvatures.astype("f")) @ self.squares[:, :count]
            bits = np.array([self.pricing.bits_as_parent(each) for each in some])
            for place, factor in self._best(pulls**2 / (lengths + 1e-3), bits, MOST_PRODUCTS):
                yield from (*self.stock.products(some[place], factor), some[place], (factor,))

    def variants(self, term: Term, coefficient: float) -> Iterator[Term]:
        """Yield a term without each of its factors, and with each a little different."""
        for place, factor in enumerate(term):
            rest = term[:place] + term[place + 1 :]
            yield from [rest] * bool(rest)
            others = [*self._reshaped(factor)]
            if factor.quantity in self.stock.positive and any(f.shape is Shape.LINE for f in rest):
                others.append(Factor(Shape.INVERSE, factor.quantity))
            if factor.has_constant:
                others += self._nearby(factor)
            if factor.is_test:
                others += self._redrawn(factor, rest, coefficient * self._root)
            yield from (product_of([*rest, each]) for each in others)

    def split(self, design: Floats) -> tuple[float, Factor] | None:
        """Find the test across which the coefficients differ most, after Zeileis et al. (2008)."""
        lines = [
            self.stock.values((f,)) for f in self.factors[:MOST_LINES] if f.shape is Shape.LINE
        ]
        design = np.vstack([design, *(each[self.rows] for each in lines * self.stock.arithmetic)])
        scores = (self._basis(design) * self.pulls).astype(np.float32)
        means = self.values.mean(axis=0)
        pulls = scores @ self.values - scores.sum(axis=1)[:, None] * means
        spreads = self.squares.mean(axis=0) - means**2
        gains = np.maximum(pulls**2 / np.maximum(spreads, 1e-3) - 3, 0).sum(axis=0)
        for place in np.argsort(-gains, kind="stable").tolist():
            factor = self.factors[place]
            is_flag = factor.shape is Shape.LINE and factor.quantity.is_test
            if (factor.is_test or is_flag) and factor.quantity.columns.isdisjoint(
                self.stock.directions
            ):
                factor = factor._replace(shape=Shape.ABOVE)
                above = np.count_nonzero(factor.cut.rows[self.rows])
                if min(above, len(self.rows) - above) >= self.stock.smallest_regime:
                    return float(gains[place]) / (2 * math.log(2)), factor
        return None

    def _basis(self, design: Floats) -> Floats:
        """Return `[vector, row]`, orthonormal under the curvatures, that span a design and 1."""
        weights = self.curvatures / self.curvatures.sum()
        centred = design - (design @ weights)[:, None]
        centred /= np.sqrt(centred**2 @ self.curvatures)[:, None] + 1e-300
        gram = (centred * self.curvatures) @ centred.T + 1e-9 * np.eye(len(design))
        basis = np.linalg.inv(np.linalg.cholesky(gram)) @ centred
        return np.vstack([np.full(len(weights), self.curvatures.sum() ** -0.5), basis])

    def _best(self, chi_squares: Floats, bits: Floats, most: int) -> Iterator[tuple[int, Factor]]:
        """Yield the best of `[parent, factor]`, once for each parent and shape of a quantity."""
        prices = bits[:, None] + self.pricing.screened[: chi_squares.shape[1]]
        gains = (chi_squares / (2 * math.log(2)) - PROMISING * prices).ravel()
        places, seen = np.flatnonzero(gains > 0), set[tuple[int, Quantity, Shape | None]]()
        surplus = gains[places] - (1 - PROMISING) * prices.ravel()[places]
        for place in places[np.argsort(-surplus, kind="stable")[: 30 * most]].tolist():
            parent, factor = place // prices.shape[1], self.factors[place % prices.shape[1]]
            if (key := (parent, factor.quantity, None if bits.any() else factor.shape)) not in seen:
                seen.add(key)
                yield parent, factor
                if len(seen) == most:
                    return

    def _reshaped(self, factor: Factor) -> Iterator[Factor]:
        quantity = factor.quantity
        yield from (factor.twin, *(Factor(each, quantity) for each in self.stock.smooth(quantity)))
        if self.stock.bends(quantity) and factor.shape not in SMOOTH:
            yield from (factor._replace(shape=each) for each in SCREENED)
        elif self.stock.bends(quantity):
            ends = self.stock.knots(quantity, 3)
            yield from (Factor(Shape.CAP, quantity, place) for place in ends[1:])
            yield from (Factor(Shape.EXCESS, quantity, place) for place in ends[:-1])

    def _nearby(self, factor: Factor) -> Iterator[Factor]:
        """Move a constant to the roundest within each of a few reaches, on either side."""
        quantity, place = factor.quantity, factor.place
        reaches = np.multiply.outer([-1, 1], REACHES) * len(quantity.order)
        ends = quantity.stops.searchsorted(quantity.stops[place] + reaches).tolist()
        edges = [*(end - 1 for end in ends[0][::-1]), place, place + 1, *(e + 1 for e in ends[1])]
        first, last = quantity.stops.searchsorted([FEWEST_ROWS, len(quantity.order) - FEWEST_ROWS])
        for start, stop in pairwise(edges):
            if (start := max(start, first)) < (stop := min(stop, last)):
                yield factor._replace(place=int(start + quantity.prices[start:stop].argmin()))

    def _redrawn(self, factor: Factor, rest: Term, coefficient: float) -> Iterator[Factor]:
        """Choose again which rows a test holds for, if the coefficient stays as it is."""
        quantity = factor.quantity
        subsets = self.stock.subsets_of(quantity)
        if quantity.is_test and not subsets:
            return
        steps = coefficient * (self.stock.values(rest)[self.rows] if rest else 1.0)
        holds = self.stock.values((factor,))[self.rows]
        gains = np.zeros(len(quantity.values))
        gains[self.rows] = steps * (self.pulls + self.curvatures * steps * (holds - 0.5))
        gains *= (1 if factor.shape is Shape.ABOVE else -1) / math.log(2)
        if subsets:
            yield from (factor._replace(quantity=each) for each in subsets.near(quantity, gains))
        else:
            costs = gains[quantity.order].cumsum()[quantity.stops - 1] + quantity.prices
            yield factor._replace(place=int(costs.argmin()))

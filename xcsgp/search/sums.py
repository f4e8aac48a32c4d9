"""Fit weighted sums of a few columns, with round coefficients."""

import math
from functools import lru_cache, reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.language.syntax import Expression, Input, Minus, Number, Power, operate
from xcsgp.search import prices
from xcsgp.search.clock import Clock
from xcsgp.search.drafts import Draft
from xcsgp.search.kernels.logistic import eliminate, round_off
from xcsgp.search.objectives.base import Objective
from xcsgp.search.quantities import Floats, Quantity, Term
from xcsgp.search.regression import regression, standardized

MOST_TERMS, MOST_TRIED = 24, 32
MOST_MULTIPLIED = 10  # columns in a table whose every pair is tried as a product
WIDEST_RANGE, LEAST_SPREAD = 1e30, 1e-10  # beyond these, floats are no guide to exact sums

Places = NDArray[np.intp]


class Request(NamedTuple):
    rows: Places
    signed: Floats  # each row's weight, negative where the sum should be low
    beside: Draft  # whose columns are paid for
    nodes: int  # the most that the comparison may have
    strictness: float  # the multiple of its bits that a term must save
    ridge: float  # on columns of unit spread


class SumFitter:
    def __init__(self, table: Table, clock: Clock, objective: Objective) -> None:
        """The objective sets the terms' prices: less with many classes, more on dependent rows."""
        self.spend, self.share = clock.spend, objective.share**2
        self.cells = {c.name: table.cells[c.name] for c in table.columns if c.holds_numbers}
        # Columns of yes and no are added up by scorecards.
        self.cells = {
            name: x
            for name, x in self.cells.items()
            if suits_arithmetic(x) and not np.isin(x[x == x], (0, 1)).all()
        }
        measured = list(self.cells)
        self.terms: list[Term] = [(name,) for name in self.cells]
        self.terms += [(name, name) for name in measured]
        self.terms += combinations(measured * (len(measured) <= MOST_MULTIPLIED), 2)
        self.places = {term: place for place, term in enumerate(self.terms)}
        # The last column is the intercept's.
        self.standard, self.spreads = np.ones((len(table), len(self.terms) + 1)), []
        for place, term in enumerate(self.terms):
            self.standard[:, place], spread = standardized(self._values(term))
            self.spreads.append(spread)
        self.term_bits = np.array([self._term_bits(term) for term in self.terms])
        inflations = [objective.inflation_of(x - x.mean()) for x in self.standard.T[:-1]]
        self.inflations = np.array(inflations)
        self._known = lru_cache(maxsize=256)(self._quantity)

    def fit(self, request: Request, offered: Places, start: Quantity | None) -> Quantity | None:
        """Fit a logistic regression, drop the terms that do not pay, and round the others."""
        rows, signed, beside, nodes, strictness, ridge = request
        strictness *= self.share
        if len(chosen := offered) < 2:
            return None
        if len(offered) > MOST_TRIED:
            chosen = self._promising(rows, signed, start, offered, ridge)
        beta, covariance, _ = self._regression(rows, signed, chosen, None, ridge)
        for share in (0.5, 1.0, 1.0, 1.0):  # a column costs more as fewer are left
            bits = strictness * (self.term_bits[chosen] + prices.DIGITS[20])
            new = [set(self.terms[place]) - beside.columns for place in chosen]
            bits += beside.objective.naming[len(beside.columns.union(*new))] * np.array(
                [*map(len, new)]
            )
            bits *= self.inflations[chosen]
            eliminate(beta, covariance, share * bits, min(MOST_TERMS, (nodes - 1) // 2))
            kept = beta[:-1] != 0
            if kept.all():
                continue
            chosen, beta = chosen[kept], beta[np.append(kept, True)]
            if len({name for place in chosen for name in self.terms[place]}) < 2:
                return None
            beta, covariance, _ = self._regression(rows, signed, chosen, beta, ridge)
        self.spend(150_000 + 10 * len(self.standard))
        strictness *= self.inflations[chosen].mean()
        found = self.sum_of(self._rounded(chosen, beta[:-1], covariance[:-1, :-1], strictness))
        return found if found and found.nodes <= nodes else None

    def offered(self, curved: bool) -> Places:
        """Return the places of the terms that a fit may choose from."""
        return np.arange(len(self.terms if curved else self.cells))

    def sum_of(self, terms: dict[Term, int]) -> Quantity | None:
        """Take out the common factor. A sum of one column says no more than its thresholds."""
        if len({name for term in terms for name in term}) < 2:
            return None
        added = sum(1 if coefficient > 0 else -1 for coefficient in terms.values())
        common = math.gcd(*terms.values()) * (
            1 if (added or next(iter(terms.values()))) > 0 else -1
        )
        found = self._known(tuple((term, value // common) for term, value in terms.items()))
        return found if found.cuts else None

    def simpler(self, quantity: Quantity) -> list[Quantity]:
        """Return a sum without its weakest term, without all weak ones, and with even weights."""
        terms = quantity.terms
        sizes = {
            term: abs(value) * self.spreads[self.places[term]] for term, value in terms.items()
        }
        floors = min(sizes.values()), 0.1 * max(sizes.values()), 0.4 * max(sizes.values())
        choices = [{t: v for t, v in terms.items() if sizes[t] > floor} for floor in floors]
        choices += [{t: 1 if v > 0 else -1 for t, v in each.items()} for each in choices[1:]]
        found = dict.fromkeys(self.sum_of(each) for each in choices if each != terms)
        self.spend(len(found) * (100_000 + 30 * len(self.standard)))
        return [each for each in found if each]

    def _promising(
        self, rows: Places, signed: Floats, start: Quantity | None, offered: Places, ridge: float
    ) -> Places:
        """Keep the terms of the start, and those that best explain what it gets wrong."""
        known = start.terms or [(name,) for name in start.columns] if start else []
        is_known = np.isin(offered, [self.places.get(term, -1) for term in known])
        residuals = self._regression(rows, signed, offered[is_known], None, ridge)[2]
        terms = self.standard.take(rows, axis=0)
        self.spend(4 * terms.size)
        pull = (abs(np.einsum("r,rt->t", residuals, terms)) / (terms.std(axis=0) + 0.1))[offered]
        return np.sort(
            offered[np.argsort(np.where(is_known, -np.inf, -pull), kind="stable")[:MOST_TRIED]]
        )

    def _regression(
        self, rows: Places, signed: Floats, chosen: Places, beta: Floats | None, ridge: float
    ) -> tuple[Floats, Floats, Floats]:
        """Return the coefficients, their covariance, and each row's residual."""
        terms = self.standard.take(rows, axis=0).take(np.append(chosen, -1), axis=1)
        found = regression(terms, signed, ridge, beta)
        self.spend(found.steps * (15_000 + len(terms) * (10 + terms.shape[1] ** 2 / 4)))
        return found[:3]

    def _rounded(
        self, chosen: Places, beta: Floats, covariance: Floats, strictness: float
    ) -> dict[Term, int]:
        spreads, count = np.array([self.spreads[place] for place in chosen]), len(chosen)
        digits, found = list(prices.DIGITS), np.zeros((2, count, 3), np.int64)
        round_off(
            beta / spreads,
            covariance / np.outer(spreads, spreads),
            np.argsort(-(beta**2) / covariance.diagonal()),
            np.array(digits) / 10,
            strictness * np.array([*prices.DIGITS.values(), prices.POWER_OF_TEN]),
            np.empty((count + 1, count)),
            found,
        )
        lowest = int(found[0, found[0, :, 0] != 0, 2].min())
        whole = [
            s * digits[choice] * 10 ** max(p - lowest, 0) for s, choice, p in found[0].tolist()
        ]
        return {
            self.terms[place]: value for place, value in zip(chosen, whole, strict=True) if value
        }

    def _quantity(self, terms: tuple[tuple[Term, int], ...]) -> Quantity:
        parts = np.array([float(coefficient) * self._values(term) for term, coefficient in terms])
        values = snapped(parts.sum(axis=0), abs(parts).sum(axis=0))
        bits = prices.SUM + self.share * sum(self._term_bits(t) + _digit_bits(c) for t, c in terms)
        return Quantity(_expression(terms), values, bits, values, terms=dict(terms))

    def _values(self, term: Term) -> Floats:
        return reduce(np.multiply, [self.cells[name] for name in term])

    def _term_bits(self, term: Term) -> float:
        if len(term) == 1:
            return prices.TERM
        return prices.TERM + (prices.SQUARE if term[0] == term[1] else prices.PRODUCT)


@np.errstate(all="ignore")
def snapped(values: Floats, sizes: Floats) -> Floats:
    """Keep twelve digits of what was added up, so that 0.1 + 0.2 ties with 0.3."""
    scales = 10.0 ** np.clip(11 - np.floor(np.log10(sizes)), 0, 200)
    return np.where(np.isfinite(values), np.round(values * scales) / scales, np.nan)


def suits_arithmetic(cells: Floats) -> bool:
    if cells.dtype == object or not len(given := cells[~np.isnan(cells)]):
        return False
    size = abs(given).max()
    return bool(1 / WIDEST_RANGE < size < WIDEST_RANGE and np.ptp(given) > LEAST_SPREAD * size)


def _digit_bits(coefficient: int) -> float:
    digits = str(abs(coefficient)).rstrip("0")
    return prices.DIGITS.get(int(digits.ljust(2, "0")), 1.5 * len(digits))


def _expression(terms: tuple[tuple[Term, int], ...]) -> Expression:
    """Write the terms that are added, and then those that are taken away."""
    total: Expression | None = None
    for term, coefficient in sorted(terms, key=lambda pair: pair[1] < 0):
        factors: list[Expression] = [Input(name) for name in dict.fromkeys(term)]
        if len(factors) < len(term):
            factors = [Power(factors[0], 2)]
        if abs(coefficient) > 1:
            factors.insert(0, Number(abs(coefficient)))
        product = reduce(lambda a, b: operate("*", a, b), factors)
        if total is None:
            total = product if coefficient > 0 else Minus(product)
        else:
            total = operate("+" if coefficient > 0 else "-", total, product)
    assert total is not None
    return total

"""Choose the terms of a regression one step at a time.

Only the correlations of terms that are taken are worked out, so the work grows as the terms do.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from xcsgp.search.quantities import Floats

COLLINEAR = 1e-11  # the share of a term's variance that must be its own

Terms = tuple[int, ...]


class _Regression(NamedTuple):
    """What some terms leave of each term, and last of the values."""

    terms: Terms
    factor: Floats
    """Their rows of Cholesky's factor."""
    own: Floats
    """The variance that is left."""
    shared: Floats
    """The covariance with the values that is left."""


class Steps:
    def __init__(self, table: Floats, rows: float, prices: Floats) -> None:
        """`table[term, row]` has mean 0 and length 1, or else is 0. Its last term is the values."""
        self.table, self.rows, self.prices = table, rows, prices
        own = np.einsum("tr,tr->t", table, table)
        nothing = _Regression((), np.zeros((0, len(table))), own, table @ table[-1])
        self._known: dict[Terms, _Regression] = {(): nothing}
        self._correlations: dict[int, Floats] = {}

    def best(self, start: Terms) -> Terms:
        terms, cost = self._grown(start)
        while True:  # a term that came early may only stand in for two that are right
            trials = (self._grown(_without(terms, out), out) for out in terms)
            better = next((each for each in trials if each[1] < cost - 1e-6), None)
            if better is None:
                return terms
            terms, cost = better

    def near(self, terms: Terms, most: int) -> list[Terms]:
        """Return the best few sets that lack one of some terms, or have one more, or both."""
        found: dict[Terms, float] = {}
        for out in (*terms, -1):
            now = self._regression(_without(terms, out))
            price = self.prices[list(now.terms)].sum()
            costs = self._nats(self._left_with_each(now)) + self.prices + price
            found[tuple(sorted(now.terms))] = float(self._nats(now.own[-1]) + price)
            for term in np.flatnonzero(now.own[:-1] > COLLINEAR).tolist():
                found[tuple(sorted([*now.terms, term]))] = float(costs[term])
        return sorted(found, key=found.__getitem__)[:most]

    def _grown(self, start: Terms, barred: int = -1) -> tuple[Terms, float]:
        """Add or drop the term that saves most, while any does. Return the terms and their cost."""
        now = self._regression(start)
        for _ in range(4 * len(self.prices)):
            inside, has_room = list(now.terms), len(now.terms) < self.rows // 3
            left = self._left_with_each(now) if has_room else np.full(len(self.prices), np.inf)
            left[inside] = self._left_without_each(now)
            changes = self._nats(left) - self._nats(now.own[-1]) + self.prices
            changes[inside] -= 2 * self.prices[inside]
            changes[barred] += np.inf if barred >= 0 else 0
            if changes[term := int(changes.argmin())] > -1e-6:
                break
            now = self._regression(_without(inside, term) if term in inside else (*inside, term))
        cost = self._nats(now.own[-1]) + self.prices[list(now.terms)].sum()
        return tuple(sorted(now.terms)), float(cost)

    def _regression(self, terms: Terms) -> _Regression:
        if terms not in self._known:
            self._known[terms] = self._with(self._regression(terms[:-1]), terms[-1])
        return self._known[terms]

    def _with(self, before: _Regression, term: int) -> _Regression:
        terms, factor, own, shared = before
        if own[term] <= COLLINEAR:
            return before
        if term not in self._correlations:
            self._correlations[term] = self.table @ self.table[term]
        row = (self._correlations[term] - factor[:, term] @ factor) / math.sqrt(own[term])
        factor = np.concatenate([factor, row[None]])
        return _Regression((*terms, term), factor, own - row**2, shared - row[-1] * row)

    def _left_with_each(self, now: _Regression) -> Floats:
        own = np.where(now.own[:-1] > COLLINEAR, now.own[:-1], np.inf)
        return np.asarray(now.own[-1] - now.shared[:-1] ** 2 / own)

    def _left_without_each(self, now: _Regression) -> Floats:
        inverse = np.linalg.inv(now.factor[:, list(now.terms)])
        slopes = inverse @ now.factor[:, -1]
        return np.asarray(now.own[-1] + slopes**2 / np.einsum("ij,ij->i", inverse, inverse))

    def _nats(self, left: Floats) -> Floats:
        return np.asarray(self.rows / 2 * np.log(np.maximum(left, 1e-12)))


def _without(terms: Iterable[int], out: int) -> Terms:
    return tuple(term for term in terms if term != out)

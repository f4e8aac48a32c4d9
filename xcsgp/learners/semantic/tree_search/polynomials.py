"""Fit a comparison that is linear in some products of inputs, with small whole coefficients.

Terms are chosen one at a time by logistic regression. Sums are made with einsum, since BLAS may
round differently with another number of threads, and a seed must always give the same run.
"""

import math
from collections.abc import Sequence
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.tree.evaluation import LARGEST
from xcsgp.language.domain import from_count, places_of
from xcsgp.learners.semantic.tree_search.thresholds import Integers, best_threshold, new_buckets
from xcsgp.search.kernels.constants import roundest
from xcsgp.search.kernels.logistic import Floats
from xcsgp.search.regression import Regression, regression

Product = tuple[int, ...]
"""A term of a sum: the inputs that it multiplies, in order."""

TERM_GAIN = 5.0  # the log likelihood that a term must bring
MISSES = 1  # so many terms may bring less, in case a later one makes use of them
MOST_FACTORS = 4
MOST_PAIRED = 12  # beyond so many inputs, only products with a chosen term are tried
LARGEST_COEFFICIENT = 2000
ROUNDINGS = 24  # so many sets of whole coefficients are tried on all the rows
NEAREST = 32  # the rows on each side of the boundary, on which every rounding is tried
CELLS_PER_WORK = 16  # so many products take as long as one node on 64 rows
CALL_WORK = 2000
# With next to no ridge, a fit to rows that can be parted heads for the widest margin.
RIDGE = 1e-11


class RoundedSum(NamedTuple):
    """A comparison: the weighted sum of the terms exceeds the constant."""

    terms: list[Product]
    coefficients: list[int]
    constant: int
    places: int  # the decimal places that the constant is counted in

    @property
    def decimals(self) -> int:
        """The digits that the constant needs after its point."""
        return places_of(from_count(self.constant, self.places)) or 0

    @property
    def size(self) -> float:
        """The sum's nodes, and half a node for each bit of its coefficients and decimals."""
        nodes = 2 * sum(map(len, self.terms)) + 3 * sum(abs(c) > 1 for c in self.coefficients)
        return nodes + math.log2(abs(math.prod(self.coefficients)) * 10**self.decimals) / 2


class _Fit(NamedTuple):
    terms: list[Product]
    columns: Floats  # [row, term]: the standardized terms, and then ones
    regression: Regression
    margins: Floats  # [row]: positive where the fit is right

    @property
    def loss(self) -> float:
        return self.regression.loss

    @property
    def is_perfect(self) -> bool:
        return bool(self.margins.min() > 0)

    @property
    def curvatures(self) -> Floats:
        """Each row's weight in the regression's Hessian."""
        doubts = abs(self.regression.residuals)
        return doubts * (1 - doubts)


class PolynomialFitter:
    def __init__(
        self, points: Integers, places: Integers, truths: NDArray[np.bool_], factors: Sequence[int]
    ) -> None:
        """Each input of `points` is counted in its `places`. The `factors` may be multiplied."""
        self.inputs = np.ascontiguousarray((points / 10.0**places).T)
        self.centred = self.inputs - self.inputs.mean(axis=1, keepdims=True)
        self.places, self.factors, self.work = places, factors, 0
        self.signs = np.where(truths, 1.0, -1.0)

    def fit(self, terms: list[Product], most: int, price: float) -> RoundedSum | None:
        """Start from some terms, and end with at most `most`. A node costs `price` mistakes."""
        fit = self._fitted(terms, np.zeros(1 + len(terms)))
        misses = 0
        for _ in range(2 * most):
            more = [] if fit.is_perfect else self._best_terms(fit)
            if not 0 < len(more) <= most - len(fit.terms):
                break
            beta = np.insert(fit.regression.beta, -1, [0] * len(more))
            wider = self._fitted(fit.terms + more, beta)
            # With few mistakes left little can be gained, but a term that halves them is no chance.
            needed = min(TERM_GAIN, fit.loss / 3)
            if wider.loss > fit.loss - needed and (misses := misses + 1) > MISSES:
                break
            fit = self._narrowed(wider, 1, fit.loss - wider.loss)
        fit = self._narrowed(fit, 3, np.inf)
        return self._rounded(self._divided(fit), price) if fit.terms else None

    def recut(self, total: RoundedSum) -> RoundedSum:
        """Give a sum that was fitted to other rows the constant that suits these."""
        terms, coefficients = total[:2]
        return self._with_constant(terms, coefficients, self._values(terms))[1] or total

    def margins(self, total: RoundedSum) -> Floats:
        """Return by how much a sum exceeds its constant on each row."""
        sums = np.einsum("tr,t->r", self._values(total.terms), total.coefficients)
        return np.asarray(sums - total.constant / 10.0**total.places)

    def _values(self, terms: list[Product], centred: bool = False) -> Floats:
        self.work += CALL_WORK // 8 * len(terms)
        values = np.ones((len(terms), len(self.signs)))
        for row, term in zip(values, terms, strict=True):
            for number in term:
                row *= (self.centred if centred else self.inputs)[number]
        return values

    def _fitted(self, terms: list[Product], beta: Floats) -> _Fit:
        """Fit some terms, from the best multiple of `beta`, which may be far too sure."""
        columns = np.vstack([_standardized(self._values(terms)), np.ones(len(self.signs))]).T.copy()
        margins = self.signs * np.einsum("rt,t->r", columns, beta)
        start = beta * min((1, 0.1, 0), key=lambda share: np.logaddexp(0, -share * margins).sum())
        found = regression(columns, self.signs, RIDGE, start)
        step_work = CALL_WORK + len(margins) + columns.size * len(beta) // CELLS_PER_WORK
        self.work += 2 * CALL_WORK + found.steps * step_work
        margins = self.signs * np.einsum("rt,t->r", columns, found.beta)
        return _Fit(terms, columns, found, margins)

    def _best_terms(self, fit: _Fit) -> list[Product]:
        """Return the term with the steepest slope, beyond what the chosen ones can say.

        `(x - 4)^2` is not found through `x` or `x^2` alone. So products are tried about the inputs'
        means too, and such a one brings all the terms of its expansion.
        """
        factors = self.factors
        stems = [term for term in fit.terms if set(term) <= set(factors)]
        stems += [term[:k] + term[k + 1 :] for term in stems for k in range(len(term))]
        terms: set[Product] = {(number,) for number in range(len(self.inputs))}
        terms |= {tuple(sorted((*stem, number))) for stem in stems for number in factors}
        if len(factors) <= MOST_PAIRED:
            terms |= set(combinations_with_replacement(factors, 2))
        candidates = [t for t in sorted(terms - set(fit.terms)) if len(t) <= MOST_FACTORS]
        if not candidates:
            return []
        products = [term for term in candidates if len(term) > 1]
        values = _standardized(np.vstack([self._values(candidates), self._values(products, True)]))
        curvatures = fit.curvatures
        shared = np.einsum("ri,tr->it", fit.columns, values * curvatures)
        own = np.einsum("tr,tr,r->t", values, values, curvatures)
        unsaid = own - np.einsum("it,ij,jt->t", shared, fit.regression.covariance, shared)
        slopes = np.einsum("tr,r->t", values, fit.regression.residuals)
        gains = slopes**2 / (2 * np.maximum(unsaid, 1e-6 * own) + 1e-100)
        self.work += CALL_WORK + values.size * (len(fit.terms) + 7) // CELLS_PER_WORK
        sizes = [*map(len, candidates), *(3 * len(term) for term in products)]
        best = int((gains * 0.9 ** np.array(sizes)).argmax())
        if best < len(candidates):
            return [candidates[best]]
        term = products[best - len(candidates)]
        expansion = {part for k in range(len(term)) for part in combinations(term, k + 1)}
        return sorted(expansion - set(fit.terms))

    def _narrowed(self, fit: _Fit, tries: int, gained: float) -> _Fit:
        """Drop terms that bring too little, and less than was just gained, so that this ends."""
        while len(fit.terms) > 1:
            beta, covariance, *_ = fit.regression
            needs = (beta**2 / abs(covariance.diagonal()))[:-1]
            for weakest in np.argsort(needs, kind="stable")[:tries].tolist():
                if needs[weakest] > 4 * TERM_GAIN:
                    return fit
                terms = fit.terms[:weakest] + fit.terms[weakest + 1 :]
                fewer = self._fitted(terms, np.delete(beta, weakest))
                spoilt = fit.is_perfect and not fewer.is_perfect
                if fewer.loss - fit.loss < min(TERM_GAIN, gained / 2) and not spoilt:
                    fit, gained = fewer, gained - max(fewer.loss - fit.loss, 0)
                    break
            else:
                break
        return fit

    def _divided(self, fit: _Fit) -> _Fit:
        """Divide out an input that every term has: `x*y + x*x > 3*x` may be just `y + x > 3`."""
        for factor in [term[0] for term in fit.terms if len(term) == 1]:
            products = [term for term in fit.terms if term != (factor,)]
            if products and all(factor in term for term in products):
                terms = [t[: t.index(factor)] + t[t.index(factor) + 1 :] for t in products]
                lower = self._fitted(terms, np.zeros(1 + len(terms)))
                return lower if lower.loss < fit.loss + 1 else fit
        return fit

    def _rounded(self, fit: _Fit, price: float) -> RoundedSum | None:
        """Scale the weights up step by step, and take the rounding that costs least."""
        values = self._values(fit.terms)
        spreads = values.std(axis=1)
        weights = fit.regression.beta[:-1] / np.where(spreads > 0, spreads, np.inf)
        if not weights.any():
            return None
        scales = np.arange(1, LARGEST_COEFFICIENT + 1)[:, None] / abs(weights).max()
        roundings = np.round(scales * weights)
        # How far each is from the fit, along the boundary, whatever its scale and constant.
        centred = values - np.average(values, axis=1, weights=fit.curvatures + 1e-100)[:, None]
        metric = np.einsum("ir,jr->ij", centred * fit.curvatures, centred)
        errors = roundings / scales - weights
        distances = np.einsum("si,si->s", np.einsum("si,ij->sj", errors, metric), errors)
        in_lowest_terms = np.gcd.reduce(roundings.astype(np.int64), axis=1) == 1
        near = np.flatnonzero(in_lowest_terms & (distances <= 2 * np.minimum.accumulate(distances)))
        tried = near[np.geomspace(1, len(near), ROUNDINGS).astype(int) - 1] if len(near) else near
        if fit.is_perfect:  # every rounding can be tried on the rows beside the boundary
            sides = [np.flatnonzero(self.signs == sign) for sign in (-1, 1)]
            sides = [rows[np.argsort(fit.margins[rows], kind="stable")[:NEAREST]] for rows in sides]
            under, over = (np.einsum("st,tr->sr", roundings, values[:, rows]) for rows in sides)
            parting = np.flatnonzero(in_lowest_terms & (under.max(axis=1) < over.min(axis=1)))
            tried = np.append(tried, parting[:ROUNDINGS])
            self.work += roundings.size * 2 * NEAREST // CELLS_PER_WORK
        best, least = None, np.inf
        for rounding in roundings[np.unique(tried)]:
            kept = np.flatnonzero(rounding)
            terms, whole = [fit.terms[k] for k in kept], rounding[kept].astype(int).tolist()
            mistakes, found = self._with_constant(terms, whole, values[kept])
            if found and (cost := mistakes + price * found.size) < least:
                best, least = found, cost
            if found and not mistakes and not found.decimals:
                break
        return best

    def _with_constant(
        self, terms: list[Product], coefficients: list[int], values: Floats
    ) -> tuple[float, RoundedSum | None]:
        """Compare a sum with the roundest of the best constants, and count its mistakes."""
        self.work += CALL_WORK + 4 * len(self.signs)
        places = max(int(self.places[list(term)].sum()) for term in terms)
        sums = np.round(np.einsum("tr,t->r", values, coefficients) * 10.0**places)
        if abs(sums).max() >= LARGEST:
            return np.inf, None
        counts = sums.astype(np.int64)
        above = counts > best_threshold(counts, self.signs.astype(np.int64), new_buckets(len(sums)))
        if above.all() or not above.any():
            return np.inf, None
        constant = roundest(int(counts[~above].max()), int(counts[above].min()) - 1)
        return np.sum(above != (self.signs > 0)), RoundedSum(terms, coefficients, constant, places)


def _standardized(values: Floats) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    spreads = np.sqrt(np.einsum("tr,tr->t", centred, centred) / values.shape[1])[:, None]
    return np.asarray(centred / np.where(spreads > 0, spreads, 1))

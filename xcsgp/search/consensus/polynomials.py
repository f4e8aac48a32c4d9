"""Fit a polynomial of few terms to some rows, by stepwise least squares."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.domain import places_of
from xcsgp.language.sums import Addend, added
from xcsgp.language.syntax import Expression, Number, Power, operate
from xcsgp.search.consensus.stepwise import Steps
from xcsgp.search.quantities import Floats
from xcsgp.search.terms.rounding import rounded

Product = tuple[int, ...]
Polynomial = dict[Product, Fraction]
Rows = NDArray[np.intp]

MOST_PRODUCTS = {2: 1400, 3: 170}  # up to which products of so many factors are offered
EXACT = 1e-9  # of the values' spread: the miss within which a fit counts as exact
PRECISION = 1e-14  # of the largest value: a miss that only floats make
LARGEST_DENOMINATOR = 1000
MEDIAN_DISTANCE = 0.6745  # of a normal value from its mean, in standard deviations
NEAR, DIGIT_NATS = 12, 2.3  # the sets of terms whose roundings are compared; what a digit costs
SLACK = 3.5  # the standard errors by which a coefficient may move to be round


class Fit(NamedTuple):
    terms: tuple[int, ...]
    """Places among the products."""
    beta: Floats
    """The last is the constant."""
    covariance: Floats
    sigma: float


class Design:
    """Every product of a few inputs, on some points, beside the values to fit."""

    def __init__(self, inputs: Floats, values: Floats, counts: Floats | None = None) -> None:
        """A value may be the mean of `counts` draws. Misses are scaled to be equally noisy."""
        self.scales = np.ones(len(values)) if counts is None else np.sqrt(counts / counts.mean())
        count = inputs.shape[1]
        degrees = [k for k, most in MOST_PRODUCTS.items() if math.comb(count + k, k) <= most]
        self.products: list[Product] = [
            each for k in [1, *degrees] for each in combinations_with_replacement(range(count), k)
        ]
        self.inputs, self.values = inputs, values
        # Each product is filled up with ones, which are the last input. So is the constant.
        self._padded = np.vstack([inputs.T, np.ones(len(values))])
        degree = len(self.products[-1])
        self._factors = np.array([(*p, *[count] * (degree - len(p))) for p in [*self.products, ()]])
        self.floor = max(EXACT * float(values.std()), PRECISION * float(abs(values).max())) or EXACT
        # A term costs the nats that name it, and a little for each factor, so that ties are plain.
        self.prices = (
            math.log(len(self.products)) + 2 + 0.3 * np.array(list(map(len, self.products)))
        )

    @cached_property
    def places(self) -> Floats:
        """The points, with every input scaled alike, so that distances can be measured."""
        return np.asarray(self.inputs / self.inputs.std(axis=0).clip(1e-300))

    def nearest(self, row: int, rows: Rows) -> Rows:
        """Order some rows by their distance from one."""
        distances = ((self.places[rows] - self.places[row]) ** 2).sum(axis=1)
        return rows[np.argsort(distances, kind="stable")]

    def columns(self, terms: Iterable[int], rows: Rows | slice = slice(None)) -> Floats:
        """Return `[term, row]`, and ones as a last term."""
        inputs, (first, *others) = self._padded[:, rows], self._factors[[*terms, -1]].T
        columns = inputs[first]
        for factors in others:
            columns *= inputs[factors]
        return columns

    def misses(self, fit: Fit) -> Floats:
        given = np.einsum("t,tr->r", fit.beta, self.columns(fit.terms))
        return np.asarray((self.values - given) * self.scales)

    def fitted(self, rows: Rows, start: tuple[int, ...] = (), worth: float = math.inf) -> Fit:
        """Choose terms by adding, dropping and swapping them, while the likelihood pays for it.

        The rows count as at most `worth` rows. Misses that are no noise would pay for any term.
        """
        worth = min(len(rows), worth)
        fit = self.refitted(rows, self._steps(rows, worth).best(start))
        return fit._replace(covariance=fit.covariance * len(rows) / worth)

    def plainest(self, fit: Fit, rows: Rows) -> Polynomial:
        """Round a fit, or a near one whose numbers are so much rounder that it is more likely.

        On a narrow piece, `3*x - 5*x^2` and `-4.5*x^2 - 0.026*x^3` fit about equally well.
        """

        def cost(terms: tuple[int, ...]) -> float:
            polynomial = self.rounded(self.refitted(rows, terms))
            misses = (self.values[rows] - _values(polynomial, self.inputs[rows])) * self.scales[
                rows
            ]
            digits = sum(map(_digits, polynomial.values()))
            nats = len(rows) / 2 * math.log(max(float(np.mean(misses**2)), self.floor**2))
            return nats + float(self.prices[list(terms)].sum()) + DIGIT_NATS * digits

        near = self._steps(rows, len(rows)).near(fit.terms, NEAR)
        return self.rounded(self.refitted(rows, min([fit.terms, *near], key=cost)))

    def _steps(self, rows: Rows, worth: float) -> Steps:
        table, scales = self.columns(range(len(self.products)), rows), self.scales[rows]
        table[-1] = self.values[rows]
        table -= np.einsum("tr,r->t", table, scales**2)[:, None] / np.sum(scales**2)
        table *= scales
        norms = np.sqrt(np.einsum("tr,tr->t", table, table))
        table /= np.where(norms > 0, norms, 1)[:, None]
        return Steps(table, worth, self.prices)

    def refitted(self, rows: Rows, terms: tuple[int, ...]) -> Fit:
        design = (self.columns(terms, rows) * self.scales[rows]).T
        sizes, values = abs(design).max(axis=0).clip(1e-300), self.values[rows] * self.scales[rows]
        inverse = np.linalg.pinv(design / sizes) / sizes[:, None]
        beta = inverse @ values
        squares = float(((values - design @ beta) ** 2).sum())
        sigma = max(math.sqrt(squares / max(len(rows) - len(beta), 1)), self.floor)
        return Fit(terms, beta, sigma**2 * inverse @ inverse.T, sigma)

    def rounded(self, fit: Fit) -> Polynomial:
        """Give a fit the roundest coefficients that its rows allow."""
        zeros = np.zeros(len(fit.beta))
        values = rounded(fit.beta, fit.covariance, SLACK, zeros, zeros > 0).values
        return dict(zip([*(self.products[term] for term in fit.terms), ()], values, strict=True))

    def exact(self, fit: Fit, rows: Rows) -> Polynomial:
        """Round a fit that is all but exact on some rows, until only floats could tell it apart.

        Fractions are tried. What is left is fitted too, since a small term hides beside a large.
        """
        found, inputs, values = self.rounded(fit), self.inputs[rows], self.values[rows]
        fractions = {
            term: value.limit_denominator(LARGEST_DENOMINATOR) for term, value in found.items()
        }
        precision = PRECISION * float(abs(values).max(initial=0))
        for each in (found, fractions):
            if abs(values - _values(each, inputs)).max(initial=0) <= precision:
                return each
        rest = Design(inputs, values - _values(found, inputs))
        rest.floor = max(rest.floor, precision)
        if (more := rest.fitted(np.arange(len(rows)))).sigma > rest.floor:
            return found
        added_to = rest.rounded(more)
        return added_to | {term: value + added_to.get(term, 0) for term, value in found.items()}


def spread_of(misses: Floats) -> float:
    """Return the standard deviation of normal misses, whatever a few gross ones among them are."""
    return float(np.median(abs(misses))) / MEDIAN_DISTANCE


def formula_of(polynomial: Polynomial, names: Sequence[Expression]) -> Expression:
    """Spell a polynomial, the longest terms first. `names` has what each input stands for."""
    terms: list[Addend] = []
    for product, weight in sorted(polynomial.items(), key=lambda term: (-len(term[0]), term[0])):
        factors = tuple(
            Power(names[k], n) if n > 1 else names[k] for k, n in Counter(product).items()
        )
        if 10**30 % weight.denominator and weight.denominator <= LARGEST_DENOMINATOR:
            share = operate(
                "/", added([(abs(weight.numerator), factors)]), Number(weight.denominator)
            )
            weight, factors = Fraction(1 if weight > 0 else -1), (share,)
        terms.append((weight, factors))
    # `3 - X0` reads better than `-X0 + 3`.
    first = next((term for term in terms if term[0] > 0), terms[0])
    return added([first, *(term for term in terms if term is not first)])


def _digits(value: Fraction) -> int:
    """Count a number's digits, and its decimal places again, since whole ones are likelier."""
    places = places_of(value) or 0
    return len(str(abs(int(value * 10**places))).rstrip("0")) + places


def _values(polynomial: Polynomial, inputs: Floats) -> Floats:
    terms = (
        float(weight) * inputs[:, list(term)].prod(axis=1) for term, weight in polynomial.items()
    )
    return np.asarray(sum(terms))

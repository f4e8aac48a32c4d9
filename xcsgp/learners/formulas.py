"""Polynomials whose coefficients are arrays, to write all of a population's formulas at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from typing import Any

import numpy as np


class NoPolynomialError(Exception):
    """A calculation on symbols has no polynomial as its result."""


@dataclass(frozen=True, eq=False)
class Polynomial:
    """
    >>> x = Polynomial({("x",): 1.0})
    >>> ((x - 2) ** 2 * Polynomial.of(np.array([1, -0.5]))).texts(2)
    ['4 - 4*x + x^2', '-2 + 2*x - 0.5*x^2']
    """

    terms: dict[tuple[str, ...], Any]
    """By the names that are multiplied: a coefficient, or an array with one for each formula."""

    @classmethod
    def of(cls, value: Any) -> "Polynomial":
        return value if isinstance(value, Polynomial) else cls({(): np.asarray(value, float)})

    def texts(self, count: int) -> list[str]:
        products, columns = [], []
        for names in sorted(self.terms, key=len):
            columns.append(np.broadcast_to(self.terms[names], count))
            powers = [(name, len(list(same))) for name, same in groupby(names)]
            products.append("*".join(name + f"^{power}" * (power > 1) for name, power in powers))
        if not np.isfinite(columns).all():
            raise NoPolynomialError
        return [weighted_sum_text(row, products) for row in np.transpose(columns).tolist()]

    def __add__(self, other: Any) -> "Polynomial":
        terms = dict(self.terms)
        for names, value in Polynomial.of(other).terms.items():
            terms[names] = terms.get(names, 0.0) + value
        return Polynomial(terms)

    def __mul__(self, other: Any) -> "Polynomial":
        terms: dict[tuple[str, ...], Any] = {}
        for theirs, factor in Polynomial.of(other).terms.items():
            for ours, value in self.terms.items():
                names = tuple(sorted(ours + theirs))
                terms[names] = terms.get(names, 0.0) + value * factor
        return Polynomial(terms)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Polynomial":
        return self * -1.0

    def __sub__(self, other: Any) -> "Polynomial":
        return self + -other

    def __rsub__(self, other: Any) -> "Polynomial":
        return -self + other

    def __truediv__(self, other: Any) -> "Polynomial":
        if (divisor := Polynomial.of(other).terms).keys() != {()}:
            raise NoPolynomialError
        return Polynomial({names: value / divisor[()] for names, value in self.terms.items()})

    def __pow__(self, exponent: Any) -> "Polynomial":
        if exponent < 0 or exponent % 1:
            raise NoPolynomialError
        return reduce(Polynomial.__mul__, [self] * int(exponent), Polynomial.of(1.0))

    def __bool__(self) -> bool:
        raise NoPolynomialError

    def __eq__(self, other: object) -> bool:
        """Without this, a branch on `==` would be taken in silence."""
        raise NoPolynomialError


def weighted_sum_text(weights: Iterable[float], products: Iterable[str]) -> str:
    """Print a sum, in which the constant's product is an empty text."""
    text = "".join(map(_term, weights, products)) or " + 0"
    return "-" * (text[1] == "-") + text[3:]


def _term(value: float, product: str) -> str:
    """Print one term with the sign before it. The language has no exponents with a sign."""
    if not value:
        return ""
    if "e" in (number := repr(abs(value))):
        number = np.format_float_positional(abs(value), trim="-")
    number, sign = number.removesuffix(".0"), " - " if value < 0 else " + "
    return sign + (number if not product else product if number == "1" else f"{number}*{product}")

"""Sparse polynomials with integer coefficients.

sympy's rings do the same, but importing them takes longer than all of a study's algebra does here.
"""

from collections.abc import Iterator
from typing import Self

BITS = 16
"""A monomial is one integer with so many bits for each variable's exponent, so products add."""


class Sparse(dict[int, int]):
    """Each monomial's coefficient, which is never 0. It is not changed once it is made.

    >>> x, y = Sparse.variable(0), Sparse.variable(1)
    >>> (x + y) * (x - y) + y * y == x * x
    True
    """

    @classmethod
    def variable(cls, number: int) -> Self:
        return cls({1 << BITS * number: 1})

    def plus(self, other: "Sparse | int", times: int = 1) -> "Sparse":
        total = Sparse(self)
        for monomial, c in ((0, other),) if isinstance(other, int) else other.items():
            if c := times * c + total.pop(monomial, 0):
                total[monomial] = c
        return total

    def __mul__(self, other: "Sparse | int") -> "Sparse":
        if isinstance(other, int):
            return Sparse({monomial: c * other for monomial, c in self.items() if other})
        product: dict[int, int] = {}
        for a, c in self.items():
            for b, d in other.items():
                product[a + b] = product.get(a + b, 0) + c * d
        return Sparse({monomial: c for monomial, c in product.items() if c})

    def __neg__(self) -> "Sparse":
        return self * -1

    def __sub__(self, other: "Sparse | int") -> "Sparse":
        return self.plus(other, -1)

    def __rsub__(self, other: int) -> "Sparse":
        return -self + other

    __add__ = __radd__ = plus
    __rmul__ = __mul__


def exponents(monomial: int) -> Iterator[int]:
    """Yield the exponent of each variable, up to the last that the monomial has."""
    while monomial:
        monomial, exponent = divmod(monomial, 1 << BITS)
        yield exponent

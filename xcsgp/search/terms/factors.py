"""A term is a product of a few factors, and a factor is one shape of one quantity."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from xcsgp.search.quantities import Cut, Quantity

MOST_FACTORS = 3


class Shape(IntEnum):
    """In the order in which a product prints them. `c` is the constant of the factor's cut."""

    ABOVE = 0  # [x > c], or a test that holds
    BELOW = 1  # [x <= c], or a test that fails
    LINE = 2  # x
    LOG = 3  # log(x)
    CAP = 4  # min(x, c)
    EXCESS = 5  # max(x - c, 0)
    SHORTFALL = 6  # max(c - x, 0)
    INVERSE = 7  # 1/x


TESTS, SMOOTH = (Shape.ABOVE, Shape.BELOW), (Shape.LINE, Shape.LOG, Shape.INVERSE)
FALLING = Shape.BELOW, Shape.SHORTFALL
_PAIRS = TESTS, (Shape.CAP, Shape.SHORTFALL)
TWINS = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}
"""Shapes that differ only by a constant and a sign, and so only within a product."""


class Factor(NamedTuple):
    shape: Shape
    quantity: Quantity
    place: int = 0

    @property
    def cut(self) -> Cut:
        return Cut(self.quantity, self.place, self.shape is not Shape.BELOW)

    @property
    def is_test(self) -> bool:
        return self.shape in TESTS

    @property
    def has_constant(self) -> bool:
        return not (self.shape in SMOOTH or self.quantity.is_test)

    @property
    def size(self) -> int:
        return self.quantity.size * self.is_test + self.has_constant

    @property
    def twin(self) -> "Factor":
        return Factor(TWINS.get(self.shape, self.shape), self.quantity, self.place)


Term = tuple[Factor, ...]


def product_of(factors: Iterable[Factor]) -> Term:
    return tuple(sorted(factors, key=lambda f: (f.shape, min(f.quantity.columns), f.place)))


def columns_of(term: Term) -> frozenset[str]:
    return frozenset().union(*[factor.quantity.columns for factor in term])


def size_of_terms(terms: Iterable[Term]) -> int:
    return sum(1 + sum(factor.size for factor in term) for term in terms)

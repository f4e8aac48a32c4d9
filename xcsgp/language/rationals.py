"""Columns of exact fractions, which never overflow."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xcsgp.errors import ConditionError
from xcsgp.language.columns import Decimals

MAX_BITS = 16_384


class _Integers(NamedTuple):
    """A column or a single integer. It leaves 64 bits for Python's integers before it overflows."""

    values: Any
    bound: int  # on the magnitude

    def widened(self, bound: int) -> Any:
        if bound.bit_length() > MAX_BITS:
            raise ConditionError(f"a condition's values pass the limit of {MAX_BITS:,} bits")
        too_narrow = bound >= 2**63 and isinstance(self.values, np.ndarray)
        return self.values.astype(object, copy=False) if too_narrow else self.values

    def plus(self, other: "_Integers") -> "_Integers":
        bound = self.bound + other.bound
        return _Integers(self.widened(bound) + other.widened(bound), bound)

    def times(self, other: "_Integers") -> "_Integers":
        if other is _ONE or self is _ONE:
            return self if other is _ONE else other
        bound = max(self.bound, 1) * max(other.bound, 1)
        return _Integers(self.widened(bound) * other.widened(bound), bound)

    def negated(self) -> "_Integers":
        return _Integers(-self.widened(self.bound), self.bound)

    def power(self, exponent: int) -> "_Integers":
        if self is _ONE or exponent == 0:
            return _ONE
        return _Integers(self.widened(self.bound**exponent) ** exponent, self.bound**exponent)


_ONE = _Integers(1, 1)


def _constant(value: int) -> _Integers:
    return _ONE if value == 1 else _Integers(value, abs(value))


class Rationals(NamedTuple):
    above: _Integers
    under: _Integers  # positive

    @classmethod
    def of_number(cls, value: int | Fraction) -> "Rationals":
        return cls(_constant(value.numerator), _constant(value.denominator))

    @classmethod
    def of_column(cls, column: Decimals) -> "Rationals":
        return cls(_Integers(column.numerators, column.bound), _constant(column.denominator))

    def negated(self) -> "Rationals":
        return Rationals(self.above.negated(), self.under)

    def power(self, exponent: int) -> "Rationals":
        return Rationals(self.above.power(exponent), self.under.power(exponent))

    def times(self, other: "Rationals") -> "Rationals":
        return Rationals(self.above.times(other.above), self.under.times(other.under))

    def over(self, other: "Rationals") -> "Rationals":
        (a, c), _ = _with_one_denominator(self, other)
        # The divisor's sign moves to the numerator. Where it is 0, both parts become 0 + 1.
        sign = _Integers((c.values > 0) * 1 - (c.values < 0) * 1, 1)
        by_zero = _Integers((c.values == 0) * 1, 1)
        return Rationals(a.times(sign).plus(by_zero), c.times(sign).plus(by_zero))

    def compared(self, compare: Callable[[Any, Any], Any], other: "Rationals") -> Any:
        left, right = self.above.times(other.under), other.above.times(self.under)
        bound = max(left.bound, right.bound)
        return compare(left.widened(bound), right.widened(bound))


def on_numerators(function: Callable[..., Any]) -> Callable[..., Rationals]:
    """Extend a function of integer arrays to fractions.

    It must scale with its operands, as + does, and be no larger than the sum of their magnitudes.
    """

    def exact(*operands: Rationals) -> Rationals:
        numerators, under = _with_one_denominator(*operands)
        bound = sum(each.bound for each in numerators)
        kind = np.int64 if bound < 2**63 else object
        arrays = [np.atleast_1d(np.asarray(each.widened(bound), kind)) for each in numerators]
        return Rationals(_Integers(function(*arrays), bound), under)

    return exact


def _with_one_denominator(
    first: Rationals, *others: Rationals
) -> tuple[list[_Integers], _Integers]:
    numerators, under = [first.above], first.under
    for above, other in others:
        own = under
        if type(under.values) is type(other.values) is int:  # so that a long sum stays in 64 bits
            common = math.gcd(under.values, other.values)
            own, other = _constant(under.values // common), _constant(other.values // common)
        numerators = [*(each.times(other) for each in numerators), above.times(own)]
        under = under.times(other)
    return numerators, under

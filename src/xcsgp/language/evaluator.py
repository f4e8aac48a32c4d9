"""Decide exactly which inputs a condition matches, for many inputs at once."""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import ConditionError, DomainError, did_you_mean
from xcsgp.language.syntax import (
    Arithmetic,
    Comparison,
    Condition,
    Expression,
    Input,
    Junction,
    Minus,
    Not,
    Number,
    Power,
    category_test,
)


@dataclass(frozen=True)
class Decimals:
    """A column of exact decimal numbers."""

    numerators: NDArray[Any]  # int64, or Python's integers where those are too small
    denominator: int

    @classmethod
    def of(cls, floats: NDArray[np.float64]) -> "Decimals":
        """Take each float for the shortest decimal that it prints as, so that 0.1 + 0.2 = 0.3."""
        for places in range(16):
            scaled = np.round(floats * 10.0**places)
            if abs(scaled).max(initial=0) >= 1e15:
                break
            if np.array_equal(scaled / 10.0**places, floats):
                return cls(scaled.astype(np.int64), 10**places)
        ratios = [Decimal(repr(value)).as_integer_ratio() for value in floats.tolist()]
        common = math.lcm(*{under for _, under in ratios})
        return cls(np.array([above * (common // under) for above, under in ratios], object), common)

    @cached_property
    def bound(self) -> int:
        return max(int(self.numerators.max(initial=0)), -int(self.numerators.min(initial=0)))

    def __len__(self) -> int:
        return len(self.numerators)


Columns = Mapping[str, NDArray[Any] | Decimals]
"""Each column holds integers, decimals, or the words of a category as Python strings."""

MAX_BITS = 16_384

_COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def matches(condition: Condition, columns: Columns) -> NDArray[np.bool_]:
    """Evaluate a condition on every row of some columns.

    >>> from xcsgp.language import parse
    >>> matches(parse("X0^40 > 0 AND 6/X0 != 2"), {"X0": np.arange(5)}).tolist()
    [False, True, True, False, True]
    """
    rows = len(next(iter(columns.values()))) if columns else 1
    return np.full(rows, _truth(condition, columns), dtype=np.bool_)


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


def _truth(condition: Condition, columns: Columns) -> Any:
    match condition:
        case Comparison():
            if test := category_test(condition):
                return _COMPARE[condition.operator](_column(test[0], columns, words=True), test[1])
            a, b = _fraction(condition.left, columns)
            c, d = _fraction(condition.right, columns)
            left, right = a.times(d), c.times(b)
            bound = max(left.bound, right.bound)
            return _COMPARE[condition.operator](left.widened(bound), right.widened(bound))
        case Junction():
            join = np.logical_and if condition.operator == "AND" else np.logical_or
            truth = _truth(condition.operands[0], columns)
            for operand in condition.operands[1:]:
                truth = join(truth, _truth(operand, columns))
            return truth
        case Not():
            return np.logical_not(_truth(condition.operand, columns))
    return condition.value


def _fraction(expression: Expression, columns: Columns) -> tuple[_Integers, _Integers]:
    """Return an expression's numerator and its positive denominator."""
    match expression:
        case Input(name):
            column = _column(name, columns, words=False)
            if not isinstance(column, Decimals):
                column = Decimals(
                    np.asarray(column).astype(np.int64, casting="safe", copy=False), 1
                )
            values, under = column.numerators, column.denominator
            return _Integers(values, column.bound), _ONE if under == 1 else _Integers(under, under)
        case Number(value):
            below = (
                _ONE if value.denominator == 1 else _Integers(value.denominator, value.denominator)
            )
            return _Integers(value.numerator, abs(value.numerator)), below
        case Minus(operand):
            a, b = _fraction(operand, columns)
            return a.negated(), b
        case Power(base, exponent):
            a, b = _fraction(base, columns)
            return a.power(exponent), b.power(exponent)
    assert isinstance(expression, Arithmetic)
    return _combine(expression, columns)


def _column(name: str, columns: Columns, words: bool) -> Any:
    if name not in columns:
        raise DomainError(f"unknown input '{name}'.{did_you_mean(name, columns)}")
    column = columns[name]
    if words != (not isinstance(column, Decimals) and np.asarray(column).dtype.kind in "OU"):
        raise DomainError(
            f"the input '{name}' holds "
            f"{'numbers, not categories' if words else 'categories, not numbers'}"
        )
    return column


def _combine(expression: Arithmetic, columns: Columns) -> tuple[_Integers, _Integers]:
    a, b = _fraction(expression.left, columns)
    c, d = _fraction(expression.right, columns)
    if expression.operator == "*":
        return a.times(c), b.times(d)
    if expression.operator == "/":
        # The divisor's sign moves to the numerator. Where it is 0, both parts become 0 + 1.
        sign = _Integers((c.values > 0) * 1 - (c.values < 0) * 1, 1)
        by_zero = _Integers((c.values == 0) * 1, 1)
        return a.times(d).times(sign).plus(by_zero), b.times(c).times(sign).plus(by_zero)
    if expression.operator == "-":
        c = c.negated()
    return a.times(d).plus(c.times(b)), b.times(d)

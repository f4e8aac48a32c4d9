"""Decide exactly which inputs a condition matches, for many inputs at once."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import DomainError, did_you_mean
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
)

Columns = Mapping[str, NDArray[np.int64]]

_COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def matches(condition: Condition, columns: Columns) -> NDArray[np.bool_]:
    """Evaluate a condition on every row of some integer columns.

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
            if name not in columns:
                raise DomainError(f"unknown input '{name}'.{did_you_mean(name, columns)}")
            column = np.asarray(columns[name]).astype(np.int64, casting="safe", copy=False)
            return _Integers(
                column, max(int(column.max(initial=0)), -int(column.min(initial=0)))
            ), _ONE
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
    return _combine(expression, columns)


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

"""Decide exactly which inputs a condition matches, for many inputs at once."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import ConditionError, DomainError, did_you_mean
from xcsgp.language.columns import Columns, Dates, Decimals, Known, Words, typed
from xcsgp.language.syntax import (
    OPPOSITE,
    Arithmetic,
    Cell,
    Comparison,
    Condition,
    Date,
    Expression,
    Input,
    Junction,
    Minus,
    Missing,
    Not,
    Number,
    Power,
    cell_test,
)

MAX_BITS = 16_384

_COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def matches(condition: Condition, columns: Columns, rows: int | None = None) -> NDArray[np.bool_]:
    """Evaluate a condition on every row of some columns.

    As in SQL, a comparison that reads a missing cell does not hold, and nor does its negation.

    >>> from xcsgp.language import parse
    >>> matches(parse("X0^40 > 0 AND 6/X0 != 2"), {"X0": np.arange(5)}).tolist()
    [False, True, True, False, True]
    """
    if rows is None:
        rows = len(next(iter(columns.values()))) if columns else 1
    return np.full(rows, _truth(condition, columns, False), dtype=np.bool_)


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


def _truth(condition: Condition, columns: Columns, negated: bool) -> Any:
    match condition:
        case Comparison():
            operator = OPPOSITE[condition.operator] if negated else condition.operator
            if test := cell_test(condition):
                return _test_cell(operator, *test, columns)
            known: list[Known] = []
            a, b = _fraction(condition.left, columns, known)
            c, d = _fraction(condition.right, columns, known)
            left, right = a.times(d), c.times(b)
            bound = max(left.bound, right.bound)
            truth = _COMPARE[operator](left.widened(bound), right.widened(bound))
            return reduce(np.logical_and, [rows for rows in known if rows is not True], truth)
        case Junction():
            join = np.logical_and if (condition.operator == "AND") != negated else np.logical_or
            truth = _truth(condition.operands[0], columns, negated)
            for operand in condition.operands[1:]:
                truth = join(truth, _truth(operand, columns, negated))
            return truth
        case Not():
            return _truth(condition.operand, columns, not negated)
    return condition.value != negated


def _test_cell(operator: str, name: str, cell: Cell, columns: Columns) -> Any:
    compare = _COMPARE[operator]
    if isinstance(cell, Missing):
        return compare(_column(name, columns).known, False)
    if isinstance(cell, Date):
        dates = _column(name, columns, Dates)
        return compare(dates.values, np.datetime64(cell.moment)) & dates.known
    words = _column(name, columns, Words)
    if operator in ("=", "!="):
        return compare(words.values, cell.text) & words.known
    if cell.text not in words.order:
        raise DomainError(f"the input '{name}' has no order in which \"{cell.text}\" has a place")
    return compare(words.ranks, words.order.index(cell.text))


def _fraction(
    expression: Expression, columns: Columns, known: list[Known]
) -> tuple[_Integers, _Integers]:
    """Return an expression's numerator and its positive denominator, and add to `known`."""
    match expression:
        case Input(name):
            column = _column(name, columns, Decimals)
            known.append(column.known)
            values, under = column.numerators, column.denominator
            return _Integers(values, column.bound), _ONE if under == 1 else _Integers(under, under)
        case Number(value):
            below = (
                _ONE if value.denominator == 1 else _Integers(value.denominator, value.denominator)
            )
            return _Integers(value.numerator, abs(value.numerator)), below
        case Minus(operand):
            a, b = _fraction(operand, columns, known)
            return a.negated(), b
        case Power(base, exponent):
            a, b = _fraction(base, columns, known)
            return a.power(exponent), b.power(exponent)
    assert isinstance(expression, Arithmetic)
    return _combine(expression, columns, known)


def _column(name: str, columns: Columns, kind: Any = None) -> Any:
    if name not in columns:
        raise DomainError(f"unknown input '{name}'.{did_you_mean(name, columns)}")
    column = typed(columns[name])
    if kind is not None and not isinstance(column, kind):
        raise DomainError(f"the input '{name}' holds {column.holds}, not {kind.holds}")
    return column


def _combine(
    expression: Arithmetic, columns: Columns, known: list[Known]
) -> tuple[_Integers, _Integers]:
    a, b = _fraction(expression.left, columns, known)
    c, d = _fraction(expression.right, columns, known)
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

"""Decide exactly which inputs a condition matches, for many inputs at once."""

import operator
from collections.abc import Callable
from decimal import Decimal
from functools import cache, lru_cache, partial, reduce
from typing import Any, assert_never, cast

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import DomainError, did_you_mean
from xcsgp.language.columns import Columns, Dates, Decimals, Known, Words, typed
from xcsgp.language.operators import OPERATORS
from xcsgp.language.rationals import Rationals
from xcsgp.language.syntax import (
    OPPOSITE,
    Arithmetic,
    Categories,
    Cell,
    Comparison,
    Condition,
    Date,
    Expression,
    Indicator,
    Input,
    Junction,
    Minus,
    Missing,
    Not,
    Number,
    Power,
    Truth,
    cell_test,
    is_threshold,
    operands_of,
)

COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}

_REMEMBERED_CELLS = 2**24  # of the sides of comparisons, which are far larger than their truths

_Side = tuple[Rationals, list[Known]]
"""The value of some arithmetic, and the rows that each of its inputs has."""


def matches(condition: Condition, columns: Columns, rows: int | None = None) -> NDArray[np.bool_]:
    """Evaluate a condition on every row of some columns.

    As in SQL, a comparison that reads a missing cell does not hold, and nor does its negation.

    >>> from xcsgp.language import parse
    >>> matches(parse("X0^40 > 0 AND 6/X0 != 2"), {"X0": np.arange(5)}).tolist()
    [False, True, True, False, True]
    """
    if rows is None:
        rows = len(next(iter(columns.values()))) if columns else 1
    return np.full(rows, _truth(condition, columns, partial(_side, columns)), dtype=np.bool_)


def remembering(columns: Columns, rows: int) -> Callable[[Condition], NDArray[np.bool_]]:
    """Return `matches` for some columns. It works out once each comparison and each side."""
    side = lru_cache(_REMEMBERED_CELLS // (rows + 2**14) + 2)(partial(_side, columns))
    packed = cache(lambda part: np.packbits(np.full(rows, _truth(part, columns, side), np.bool_)))

    def matched(condition: Condition) -> NDArray[np.bool_]:
        bits = np.bitwise_and.reduce(list(map(packed, operands_of(condition, "AND"))))
        return np.unpackbits(bits, count=rows).view(np.bool_)

    return matched


def approximate(expression: Expression, columns: Columns, rows: int) -> NDArray[np.float64]:
    """Work out an expression exactly, and then round it to floats. A missing cell gives NaN."""
    value, known = _side(columns, expression)
    above, under = value.above.values, value.under.values
    try:
        floats = np.full(rows, above / under, float)
    except OverflowError:  # a Decimal rounds to infinity, where an integer refuses to
        floats = np.full(
            rows, np.frompyfunc(lambda a, b: Decimal(a) / b, 2, 1)(above, under), float
        )
    for cells in known:
        floats = np.where(cells, floats, np.nan)
    return floats


def _truth(
    condition: Condition,
    columns: Columns,
    side: Callable[[Expression], _Side],
    negated: bool = False,
) -> Any:
    match condition:
        case Comparison():
            operator = OPPOSITE[condition.operator] if negated else condition.operator
            if test := cell_test(condition):
                return _test_cell(operator, *test, columns)
            (left, known), (right, others) = map(side, condition[1:])
            known = [rows for rows in known + others if rows is not True]
            truth = left.compared(COMPARE[operator], right)
            truth = reduce(np.logical_and, known, truth)
            return _with_infinities(condition._replace(operator=operator), columns, truth)
        case Junction():
            join = np.logical_and if (condition.operator == "AND") != negated else np.logical_or
            truth = _truth(condition.operands[0], columns, side, negated)
            for operand in condition.operands[1:]:
                truth = join(truth, _truth(operand, columns, side, negated))
            return truth
        case Not():
            return _truth(condition.operand, columns, side, not negated)
        case Truth():
            return condition.value != negated
    assert_never(condition)


def _with_infinities(comparison: Comparison, columns: Columns, truth: Any) -> Any:
    """Infinity lies beyond every threshold. To any other comparison it is like a missing cell."""
    if not is_threshold(comparison):
        return truth
    operator, left, right = comparison
    name, sign = (left.name, 1) if isinstance(left, Input) else (cast(Input, right).name, -1)
    if (signs := _column(name, columns).infinities) is None:
        return truth
    return np.where(signs == 0, truth, COMPARE[operator](sign * signs, 0))


def _test_cell(operator: str, name: str, cell: Cell, columns: Columns) -> Any:
    compare = COMPARE[operator]
    if isinstance(cell, Missing):
        return compare(_column(name, columns).known, False)
    if isinstance(cell, Date):
        dates = _column(name, columns, Dates)
        return compare(dates.values, np.datetime64(cell.moment)) & dates.known
    words = _column(name, columns, Words)
    if isinstance(cell, Categories):
        return compare(words.among(cell.texts), True) & words.known
    if operator in ("=", "!="):
        return compare(words.values, cell.text) & words.known
    if cell.text not in words.order:
        raise DomainError(f"the input '{name}' has no order in which \"{cell.text}\" has a place")
    return compare(words.ranks, words.order.index(cell.text))


def _side(columns: Columns, expression: Expression) -> _Side:
    known: list[Known] = []
    return _value(expression, columns, known), known


def _value(expression: Expression, columns: Columns, known: list[Known]) -> Rationals:
    """Evaluate an expression, and add to `known` the rows that each of its inputs has."""
    match expression:
        case Input(name):
            column = _column(name, columns, Decimals)
            known.append(column.finite)
            return Rationals.of_column(column)
        case Number(value):
            return Rationals.of_number(value)
        case Indicator(condition):
            holds = _truth(condition, columns, partial(_side, columns))
            return Rationals.of_column(Decimals(np.array(holds, np.int64, ndmin=1), 1))
        case Minus(operand):
            return _value(operand, columns, known).negated()
        case Power(base, exponent):
            return _value(base, columns, known).power(exponent)
        case Arithmetic(operator, operands):
            return OPERATORS[operator].exact(*[_value(each, columns, known) for each in operands])
    raise TypeError(f"{expression} is no number")


def _column(name: str, columns: Columns, kind: Any = None) -> Any:
    if name not in columns:
        raise DomainError(f"unknown input '{name}'.{did_you_mean(name, columns)}")
    column = typed(columns[name])
    if kind is not None and not isinstance(column, kind):
        hint = '; it is compared with one like DATE "2021-01-13"' * isinstance(column, Dates)
        raise DomainError(f"the input '{name}' holds {column.holds}, not {kind.holds}{hint}")
    return column

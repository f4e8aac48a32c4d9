"""Decide exactly which inputs a condition matches, for many inputs at once."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import cache, cached_property, lru_cache, partial, reduce
from typing import Any, assert_never, cast

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import DomainError, did_you_mean
from xcsgp.language.columns import Columns, Dates, Decimals, LongFloats, Words, typed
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
    calculation,
    cell_test,
    is_threshold,
    operands_of,
    operators_in,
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

# Floats err by far less than this share of a calculation's size, however long that may be.
_DOUBT, _LEAST_SIZE = 1e-9, 1e-290
_MOST_CANCELLED = 1000  # times its value, that a calculation's size may be if it is left in floats

Floats = NDArray[np.float64]


class _Side:
    """Some arithmetic on some columns. Each of its results is worked out on first use."""

    def __init__(self, columns: Columns, expression: Expression) -> None:
        self.columns, self.expression = columns, expression
        names = {part.name for part in calculation(expression) if isinstance(part, Input)}
        self.inputs = {name: _column(name, columns, Decimals) for name in sorted(names)}
        self.known = [each.finite for each in self.inputs.values() if each.finite is not True]
        self.is_long = any(isinstance(each, LongFloats) for each in self.inputs.values())

    @cached_property
    def exact(self) -> Rationals:
        return self.exactly(self.expression)

    @cached_property
    def rough(self) -> tuple[Any, Any]:
        """Its values in floats, and their sizes if nothing cancelled. A size may be infinite."""
        with suppress(OverflowError), np.errstate(all="ignore"):
            # The other operators make no jump, so a small error stays small.
            if operators_in(self.expression).isdisjoint("/%"):
                return self._roughly(self.expression)
        return 0.0, np.inf

    def exactly(self, node: Expression, rows: NDArray[np.intp] | None = None) -> Rationals:
        """Evaluate a part of it, on all the rows or on some."""
        match node:
            case Input() | Indicator():
                column = self._leaf(node)
                if rows is not None and len(column) > 1:  # a constant test has one row for all
                    column = column.at(rows)
                return Rationals.of_column(column)
            case Number(value):
                return Rationals.of_number(value)
            case Minus(operand):
                return self.exactly(operand, rows).negated()
            case Power(base, exponent):
                return self.exactly(base, rows).power(exponent)
            case Arithmetic(operator, operands):
                return OPERATORS[operator].exact(*[self.exactly(each, rows) for each in operands])
        raise TypeError(f"{node} is no number")

    def _roughly(self, node: Expression) -> tuple[Any, Any]:
        values: Any
        size: Any
        match node:
            case Input() | Indicator():
                size = abs(values := self._leaf(node).floats)
            case Number(value):
                size = abs(values := np.float64(value))
            case Minus(operand):
                values, size = self._roughly(operand)
                values = -values
            case Power(base, exponent):
                values, size = (each**exponent for each in self._roughly(base))
            case Arithmetic(operator, operands):
                own, sizes = zip(*map(self._roughly, operands), strict=True)
                values = OPERATORS[operator].rough(*own)
                size = math.prod(sizes) if operator == "*" else sum(sizes)
            case _:
                raise TypeError(f"{node} is no number")
        return values, size + _LEAST_SIZE

    def _leaf(self, node: Input | Indicator) -> Decimals:
        if isinstance(node, Input):
            return cast(Decimals, self.inputs[node.name])
        holds = _truth(node.condition, self.columns, partial(_Side, self.columns))
        return Decimals(np.array(holds, np.int64, ndmin=1), 1)


def matches(condition: Condition, columns: Columns, rows: int | None = None) -> NDArray[np.bool_]:
    """Evaluate a condition on every row of some columns.

    As in SQL, a comparison that reads a missing cell does not hold, and nor does its negation.

    >>> from xcsgp.language import parse
    >>> matches(parse("X0^40 > 0 AND 6/X0 != 2"), {"X0": np.arange(5)}).tolist()
    [False, True, True, False, True]
    """
    if rows is None:
        rows = len(next(iter(columns.values()))) if columns else 1
    return np.full(rows, _truth(condition, columns, partial(_Side, columns)), dtype=np.bool_)


class Matcher:
    """`matches` for some columns. It works out once each comparison and each side."""

    def __init__(self, columns: Columns, rows: int) -> None:
        self.columns, self.rows = columns, rows
        side = lru_cache(_REMEMBERED_CELLS // (rows + 2**14) + 2)(partial(_Side, columns))
        self._packed = cache(
            lambda part: np.packbits(np.full(rows, _truth(part, columns, side), np.bool_))
        )

    def __call__(self, condition: Condition) -> NDArray[np.bool_]:
        bits = np.bitwise_and.reduce(list(map(self._packed, operands_of(condition, "AND"))))
        return np.unpackbits(bits, count=self.rows).view(np.bool_)


def approximate(
    expression: Expression, columns: Columns, rows: int, may_round: bool = False
) -> Floats:
    """Work out an expression exactly, and then round it to floats. A missing cell gives NaN.

    With `may_round`, floats of many digits are calculated with as floats, where little cancels.
    """
    side = _Side(columns, expression)
    if side.is_long and (may_round or isinstance(expression, Input)):
        values, sizes = side.rough
        floats = np.full(rows, values, float)
        if len(unsure := np.flatnonzero(~(_MOST_CANCELLED * abs(floats) > sizes))):
            floats[unsure] = _rounded(side.exactly(expression, unsure), len(unsure))
    else:
        floats = _rounded(side.exact, rows)
    for cells in side.known:
        floats = np.where(cells, floats, np.nan)
    return floats


def _rounded(value: Rationals, rows: int) -> Floats:
    above, under = value.above.values, value.under.values
    try:
        return np.full(rows, above / under, float)
    except OverflowError:  # a Decimal rounds to infinity, where an integer refuses to
        return np.full(rows, np.frompyfunc(lambda a, b: Decimal(a) / b, 2, 1)(above, under), float)


def _compared(compare: Callable[[Any, Any], Any], left: _Side, right: _Side) -> Any:
    """Where decimals are long, floats decide all the rows but those near a tie."""
    if not (left.is_long or right.is_long):
        return left.exact.compared(compare, right.exact)
    (one, size), (other, other_size) = left.rough, right.rough
    with np.errstate(all="ignore"):
        is_sure = abs(one - other) > _DOUBT * (size + other_size)
    if not np.any(is_sure):
        return left.exact.compared(compare, right.exact)
    truth = compare(one, other)
    if len(rows := np.flatnonzero(~is_sure)):
        exact = left.exactly(left.expression, rows)
        truth[rows] = exact.compared(compare, right.exactly(right.expression, rows))
    return truth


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
            left, right = map(side, condition[1:])
            truth = _compared(COMPARE[operator], left, right)
            truth = reduce(np.logical_and, left.known + right.known, truth)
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


def _column(name: str, columns: Columns, kind: Any = None) -> Any:
    if name not in columns:
        raise DomainError(f"unknown input '{name}'.{did_you_mean(name, columns)}")
    column = typed(columns[name])
    if kind is not None and not isinstance(column, kind):
        hint = '; it is compared with one like DATE "2021-01-13"' * isinstance(column, Dates)
        raise DomainError(f"the input '{name}' holds {column.holds}, not {kind.holds}{hint}")
    return column

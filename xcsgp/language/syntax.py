"""Syntax trees. Nodes are immutable and hashable, so they serve as keys of memos."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypeAlias

KEYWORDS = frozenset({"AND", "OR", "NOT", "TRUE", "FALSE"})
PLAIN_WORD = r"[^\W\d]\w*"

INEXACT = "log", "exp", "sqrt", "sin", "cos"  # by their names in numpy too

MAX_EXPONENT = 100
MAX_DIGITS = 400

# How tightly each kind of operator binds. REMAINDER is for printing, to bracket `(a % b)*c`.
OR, AND, NOT, COMPARISON, SUM, REMAINDER, PRODUCT, SIGN, POWER, ATOM = range(1, 11)
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Number(NamedTuple):
    value: int | Fraction


class Input(NamedTuple):
    name: str


@dataclass(frozen=True, slots=True)
class Category:
    """A word that a column is compared with. As a tuple it would equal the input of that name."""

    text: str


@dataclass(frozen=True, slots=True)
class Categories:
    """The words of `colour IN ("red", "blue")`. A column equals them if it equals any one."""

    texts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Date:
    """A day, or a moment of one, that a column is compared with."""

    moment: datetime


@dataclass(frozen=True, slots=True)
class Missing:
    """What a column equals in `age IS MISSING`, and does not equal in `age IS NOT MISSING`."""


class Minus(NamedTuple):
    operand: "Expression"


class Power(NamedTuple):
    base: "Expression"
    exponent: int


class Arithmetic(NamedTuple):
    operator: str  # its spelling in the table of operators
    operands: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Indicator:
    """`[CONDITION]`: 1 where it holds, and 0 elsewhere."""

    condition: "Condition"


@dataclass(frozen=True, slots=True)
class Call:
    """One of the INEXACT functions."""

    name: str
    operand: "Expression"


class Comparison(NamedTuple):
    operator: str  # < <= > >= = !=
    left: "Expression"
    right: "Expression"


class Not(NamedTuple):
    operand: "Condition"


class Junction(NamedTuple):
    operator: str  # AND, OR
    operands: tuple["Condition", ...]


class Truth(Enum):
    FALSE = False
    TRUE = True


Cell: TypeAlias = Category | Categories | Date | Missing
Expression: TypeAlias = Number | Input | Cell | Minus | Power | Arithmetic | Indicator | Call
Condition: TypeAlias = Comparison | Not | Junction | Truth
Node: TypeAlias = Expression | Condition


def operate(operator: str, *operands: Expression) -> Arithmetic:
    return Arithmetic(operator, operands)


def number(value: int | Fraction) -> Number:
    return Number(value.numerator if value.denominator == 1 else value)


def all_of(conditions: Iterable[Condition]) -> Condition:
    """Join any number of conditions with AND."""
    return _join("AND", tuple(conditions), Truth.TRUE)


def any_of(conditions: Iterable[Condition]) -> Condition:
    """Join any number of conditions with OR."""
    return _join("OR", tuple(conditions), Truth.FALSE)


def _join(operator: str, operands: tuple[Condition, ...], empty: Truth) -> Condition:
    if len(operands) > 1:
        return Junction(operator, operands)
    return operands[0] if operands else empty


def joined(
    operator: str, operands: Iterable[Condition], order: Callable[[Condition], Any]
) -> Condition:
    """Join conditions with AND or OR, sorted by a key, and without repeats or constants."""
    both = operator == "AND"
    parts = dict.fromkeys(
        part
        for operand in operands
        for part in operands_of(operand, operator)
        if part is not Truth(both)
    )
    if Truth(not both) in parts:
        return Truth(not both)
    return _join(operator, tuple(sorted(parts, key=order)), Truth(both))


_CHILDREN: dict[type, Callable[[Any], tuple[Node, ...]]] = {
    Comparison: lambda node: node[1:],
    Indicator: lambda node: (node.condition,),
    Call: lambda node: (node.operand,),
    **dict.fromkeys([Arithmetic, Junction], lambda node: node.operands),
    **dict.fromkeys([Minus, Not, Power], lambda node: node[:1]),
    **dict.fromkeys([Number, Input, Category, Categories, Date, Missing, Truth], lambda node: ()),
}


def children(node: Node) -> tuple[Node, ...]:
    return _CHILDREN[type(node)](node)


def walk(node: Node) -> Iterator[Node]:
    """Yield every node of a tree, parents first and left to right."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(_CHILDREN[type(node)](node)[::-1])


def count_nodes(node: Node) -> int:
    """Count the inputs, numbers and operators that a tree shows when it is printed."""
    return sum(map(_shown, walk(node)))


def _shown(node: Node) -> int:
    if isinstance(node, Junction):
        return len(node.operands) - 1
    return len(node.texts) if isinstance(node, Categories) else 1 + isinstance(node, Power)


def comparisons_in(node: Node) -> list[Comparison]:
    return [part for part in walk(node) if isinstance(part, Comparison)]


def input_names(node: Node) -> list[str]:
    """List the inputs that a tree reads, in natural order."""
    return sorted({part.name for part in walk(node) if isinstance(part, Input)}, key=natural_order)


def calculation(node: Node) -> Iterator[Node]:
    """Do as `walk` does, but look into no `[CONDITION]`."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += () if isinstance(node, Indicator) else children(node)[::-1]


def calculated_inputs(node: Node) -> list[str]:
    """List the inputs outside any `[CONDITION]`, which has a value even if a cell is missing."""
    return sorted({p.name for p in calculation(node) if isinstance(p, Input)}, key=natural_order)


def indicators_in(node: Node) -> list[Indicator]:
    return [part for part in walk(node) if isinstance(part, Indicator)]


def operators_in(node: Node) -> set[str]:
    return {part.operator for part in walk(node) if isinstance(part, Arithmetic)}


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Return a sort key that puts X2 before X10."""
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name


def cell_test(condition: Node) -> tuple[str, Cell] | None:
    """Return the two sides of a test for a category, a date or a missing cell, if it is one."""
    if type(condition) is Comparison and isinstance(condition.right, Cell):
        assert type(condition.left) is Input
        return condition.left.name, condition.right
    return None


def is_threshold(comparison: Comparison) -> bool:
    """Tell whether a comparison sets one input, as it is, against one number."""
    return {type(comparison.left), type(comparison.right)} == {Input, Number}


def is_missing(name: str, missing: bool = True) -> Comparison:
    return Comparison("=" if missing else "!=", Input(name), Missing())


def is_among(name: str, words: Iterable[str], among: bool = True) -> Comparison:
    """Test a column for some categories. A single one is written with `=`."""
    texts = tuple(dict.fromkeys(words))
    cell = Categories(texts) if len(texts) > 1 else Category(texts[0])
    return Comparison("=" if among else "!=", Input(name), cell)


def words_of(node: Node) -> tuple[str, ...]:
    """List the categories that one side of a comparison names."""
    if isinstance(node, Categories):
        return node.texts
    return (node.text,) if isinstance(node, Category) else ()


def one_by_one(test: Comparison) -> Condition:
    """Write `IN` as an OR of equalities, and `NOT IN` as an AND of inequalities."""
    join = any_of if test.operator == "=" else all_of
    return join(test._replace(right=Category(word)) for word in words_of(test.right))


def without_not(condition: Condition, negated: bool = False) -> Condition:
    """Move every NOT into the comparisons below it."""
    match condition:
        case Not(operand):
            return without_not(operand, not negated)
        case Junction(operator, operands):
            join = all_of if (operator == "AND") != negated else any_of
            return join(without_not(operand, negated) for operand in operands)
        case Comparison(operator, left, right):
            return Comparison(OPPOSITE[operator], left, right) if negated else condition
    return Truth(condition.value != negated)


def with_parts(condition: Condition, change: Callable[[Condition], Condition]) -> Condition:
    """Change each of the parts that a condition joins with AND and OR."""
    if isinstance(condition, Junction):
        return condition._replace(operands=tuple(with_parts(c, change) for c in condition.operands))
    return change(condition)


def with_operands(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """Change each number that the outermost operator or function of some arithmetic takes."""
    match node:
        case Arithmetic(operator, operands):
            return Arithmetic(operator, tuple(map(change, operands)))
        case Call(name, operand):
            return Call(name, change(operand))
        case Minus(operand):
            return Minus(change(operand))
        case Power(base, exponent):
            return Power(change(base), exponent)
    return node


def rewritten(node: Node, change: Callable[[Any], Any]) -> Any:
    """Change every node of a tree, each after those below it."""
    below = partial(rewritten, change=change)
    match node:
        case Comparison(operator, left, right):
            node = Comparison(operator, below(left), below(right))
        case Junction(operator, operands):
            node = Junction(operator, tuple(map(below, operands)))
        case Not(operand) | Indicator(operand):
            node = type(node)(below(operand))
        case _ if not isinstance(node, Truth):
            node = with_operands(node, below)
    return change(node)


def operands_of(condition: Condition, operator: str) -> tuple[Condition, ...]:
    """Split a condition at its outermost AND or OR."""
    if isinstance(condition, Junction) and condition.operator == operator:
        return condition.operands
    return (condition,)

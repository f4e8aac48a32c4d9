"""Arithmetic as a sum of terms, and its size: how many numbers and categories a reader sees."""

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce

from xcsgp.language.syntax import (
    Arithmetic,
    Call,
    Categories,
    Cell,
    Comparison,
    Expression,
    Input,
    Minus,
    Node,
    Number,
    children,
    input_names,
    number,
    operate,
)

Addend = tuple[int | Fraction, tuple[Expression, ...]]
"""A coefficient, and the factors that it multiplies. A constant has no factor."""


def addends(expression: Expression) -> list[Addend]:
    """Split arithmetic at its outermost `+` and `-`, and each term at its `*`. Expand nothing."""
    match expression:
        case Arithmetic("+", (left, right)):
            return addends(left) + addends(right)
        case Arithmetic("-", (left, right)):
            return addends(left) + addends(Minus(right))
        case Minus(operand):
            return [(-coefficient, factors) for coefficient, factors in addends(operand)]
        case Arithmetic("*", operands):
            (a, first), (b, second) = map(_as_one_addend, operands)
            return [(a * b, first + second)]
        case Number(value):
            return [(value, ())]
    return [(1, (expression,))]


def added(terms: Iterable[Addend], with_zeros: bool = False) -> Expression:
    """Write some terms as a sum, in their order.

    >>> from xcsgp.language import parse_function, to_text
    >>> to_text(added(addends(parse_function("-a + 0*b - (2 - 3*[c > 1]*a)"))))
    '-a - 2 + 3*[c > 1]*a'
    """
    total: Expression | None = None
    for coefficient, factors in (term for term in terms if term[0] or with_zeros):
        size = coefficient if total is None else max(coefficient, -coefficient)
        shown = [number(size), *factors] if size not in (1, -1) or not factors else list(factors)
        shown[0] = Minus(shown[0]) if size == -1 and factors else shown[0]
        term = reduce(lambda a, b: operate("*", a, b), shown)
        total = term if total is None else operate("+" if coefficient >= 0 else "-", total, term)
    return Number(0) if total is None else total


def size_of(node: Node) -> int:
    """Count the numbers and categories of a condition or a formula. A coefficient of 1 counts.

    A hinge such as `max(a - 2, 0)` has one threshold, and its 0 is only spelling.

    >>> from xcsgp.language import parse, parse_function
    >>> size_of(parse('age > 50 AND site IN ("a", "b")')), size_of(parse("a - b > 2*c + 1"))
    (3, 4)
    >>> size_of(parse_function("exp(4 + a + 3*[b > 1]*max(a - 2, 0))"))
    5
    """
    if isinstance(node, Comparison):
        sides = node.left, node.right
        is_threshold = not all(map(input_names, sides))
        return sum(size_of(side) for side in sides if not (is_threshold and type(side) is Input))
    if isinstance(node, Cell):
        return len(node.texts) if isinstance(node, Categories) else 1
    if not isinstance(node, Expression) or _encloses_a_sum(node):
        return sum(map(size_of, children(node)))
    return sum(1 + sum(map(_within, factors)) for _, factors in addends(node))


def _as_one_addend(expression: Expression) -> Addend:
    terms = addends(expression)
    return terms[0] if len(terms) == 1 else (1, (expression,))


def _encloses_a_sum(expression: Expression) -> bool:
    """`exp(...)` or `max(..., 0)` around a whole sum has no coefficient of its own."""
    if isinstance(expression, Call):
        return expression.name == "exp"
    is_function = isinstance(expression, Arithmetic) and expression.operator.isalpha()
    return is_function and len(input_names(expression)) > 1


def _within(factor: Node) -> int:
    if isinstance(factor, Number | Comparison):
        return size_of(factor)
    match factor:
        case Arithmetic("max", (Arithmetic("+" | "-") as excess, Number(0))):
            return _within(excess)
    return sum(map(_within, children(factor)))

"""Expand and normalize arithmetic with sympy, and bound it. Rules and blocks both start here."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from xcsgp.errors import ConditionError
from xcsgp.language import syntax
from xcsgp.language.evaluator import COMPARE
from xcsgp.language.operators import OPERATORS, Span
from xcsgp.language.parser import parse_formula
from xcsgp.language.polynomials import (
    WIDTHS,
    Ring,
    RingIsFull,
    Sum,
    TooLarge,
    Value,
    constant_term,
    sum_text,
    times,
)
from xcsgp.language.printer import to_text
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import (
    MAX_DIGITS,
    MIRRORED,
    Arithmetic,
    Comparison,
    Condition,
    Expression,
    Indicator,
    Input,
    Junction,
    Minus,
    Number,
    Power,
    Truth,
    operate,
)

_ANY_INTEGER = -(10**MAX_DIGITS), 10**MAX_DIGITS  # no input or constant is larger


class Normal(NamedTuple):
    """A comparison with its variables on the left and a number on the right."""

    monomials: Sum
    """Their coefficients are coprime, and the first is positive. With none, the left side is 0."""
    operator: str
    bound: int | Fraction


def normalize(comparison: Comparison, integers: Container[str] = ()) -> Normal:
    """Give equivalent comparisons one form. `integers` has the printed names of whole inputs.

    The 2007 paper divides by the first coefficient. Dividing by the greatest common divisor, with
    the first one's sign, identifies the same comparisons and keeps them in integers.

    >>> from xcsgp.language import parse
    >>> normalize(parse("9 > 2(X1 + X0)"))
    Normal(monomials=(((('X0', 1),), 1), ((('X1', 1),), 1)), operator='<', bound=Fraction(9, 2))
    """
    operator, left, right = comparison
    ring, (parts,) = expansions([operate("-", left, right)], integers)
    difference = parts[-1]
    ring.check(difference)
    constant = constant_term(difference)
    return solved(*ring.primitive(difference - constant), constant, operator)


def solved(monomials: Sum, factor: int, constant: int, operator: str) -> Normal:
    """Normalize `factor*monomials + constant operator 0`."""
    bound = Fraction(-constant, factor) if constant % factor else -constant // factor
    return Normal(monomials, operator if factor > 0 else MIRRORED[operator], bound)


def expand_difference(left: Expression, right: Expression, integers: Container[str] = ()) -> Sum:
    """Expand `left - right`, up to a positive factor. `integers` has printed names.

    >>> sum_text(expand_difference(parse_formula("X0 + X1 + (1 - 1)X0 - 10"), Number(-5)))
    'X0 + X1 - 5'
    """
    ring, (parts,) = expansions([operate("-", left, right)], integers)
    return ring.named(parts[-1])


def expansions(
    expressions: Sequence[Expression], integers: Container[str]
) -> tuple[Ring, list[list[Any]]]:
    """Expand expressions in one ring, each up to a positive factor.

    An expression's list has the polynomial of every calculation inside it, and its own last.
    """
    for width in WIDTHS[:-1]:
        with suppress(RingIsFull):
            return _expand_all(expressions, Ring(integers, width))
    return _expand_all(expressions, Ring(integers, WIDTHS[-1]))


def expression_of(text: str) -> Expression:
    """Read back a printed polynomial, or one of its variables."""
    try:
        return parse_formula(text)
    except ConditionError:
        raise TooLarge("its expansion would not parse back") from None


def comparison_of(
    monomials: Sum, operator: str, bound: int | Fraction, unit: int = 1
) -> Comparison:
    """Divide by a unit, and put each term on the side where it is positive."""
    left = [(m, Fraction(c, unit)) for m, c in monomials if c > 0]
    right = [(m, Fraction(-c, unit)) for m, c in monomials if c < 0]
    if bound < 0 and right:
        left.append(((), Fraction(-bound, unit)))
    elif bound:
        right.append(((), Fraction(bound, unit)))
    return Comparison(operator, expression_of(sum_text(left)), expression_of(sum_text(right)))


def with_whole_bound(operator: str, bound: int | Fraction) -> tuple[str, int]:
    """Say with `>` or `<=` and a whole number what an inequality says of whole numbers."""
    if operator in (">=", "<"):
        return ">" if operator == ">=" else "<=", math.ceil(bound) - 1
    return operator, math.floor(bound)


def span_of(node: Expression, bounds: Mapping[str, Span]) -> Span | None:
    """Bound an expression, given the span of each integer input by its printed name.

    Return None if the expression need not be whole.
    """
    match node:
        case Input(name):
            return bounds.get(name_text(name))
        case Number(value):
            return (int(value), int(value)) if value.denominator == 1 else None
        case Indicator():
            return 0, 1
        case Minus(operand):
            return (span := span_of(operand, bounds)) and (-span[1], -span[0])
        case Power(base, exponent):
            return (span := span_of(base, bounds)) and power_span(span, exponent)
        case Arithmetic(operator, operands):
            spans, bound = [span_of(each, bounds) for each in operands], OPERATORS[operator].span
            return bound(*spans) if bound and all(spans) else None
    raise TypeError(f"{node} is no number")


def whole_span(monomials: Sum, integers: Iterable[str]) -> Span | None:
    """Bound a sum whose integer inputs have no range. Return None if it need not be whole."""
    return span_of(expression_of(sum_text(monomials)), dict.fromkeys(integers, _ANY_INTEGER))


def power_span(span: Span, exponent: int) -> Span:
    ends = [end**exponent for end in span] + [0] * (span[0] < 0 < span[1] and exponent > 0)
    return min(ends), max(ends)


def _expand_all(expressions: Sequence[Expression], ring: Ring) -> tuple[Ring, list[list[Any]]]:
    found: list[list[Any]] = [[] for _ in expressions]
    for expression, parts in zip(expressions, found, strict=True):
        _expand(expression, ring, parts)
    return ring, found


def _expand(node: Expression, ring: Ring, found: list[Any]) -> Value:
    value: Value
    match node:
        case Input():
            value = ring.variable(name_text(node.name)), 1
        case Number():
            value = node.value.numerator, node.value.denominator
        case Arithmetic():
            operands = [_expand(operand, ring, found) for operand in node.operands]
            value = OPERATORS[node.operator].algebra(ring, *operands)
        case Minus():
            polynomial, divisor = _expand(node.operand, ring, found)
            value = -polynomial, divisor
        case Power():
            (base, divisor), power = _expand(node.base, ring, found), 1
            for _ in range(node.exponent):
                power = times(power, base)
            value = power, divisor**node.exponent
        case Indicator():
            test = _normal_test(syntax.without_not(node.condition), ring.integers)
            value = int(test.value) if isinstance(test, Truth) else ring.indicator(to_text(test)), 1
        case _:
            raise TypeError(f"{node} is no number")
    value = ring.without_powers_of_bits(value[0]), value[1]
    ring.charge(value[0])
    found.append(value[0])
    return value


def _normal_test(test: Condition, integers: Container[str]) -> Condition:
    """Give equivalent spellings of a bracket's condition one form, with the same missing cells."""
    if isinstance(test, Junction):
        parts = (_normal_test(part, integers) for part in test.operands)
        return syntax.joined(test.operator, parts, to_text)
    if not isinstance(test, Comparison):
        return test
    if isinstance(test.right, syntax.Categories):
        return test._replace(right=syntax.Categories(tuple(sorted(test.right.texts))))
    if syntax.cell_test(test):
        return test
    monomials, operator, bound = normalize(test, integers)
    normal: Condition = Truth(COMPARE[operator](0, bound))
    if monomials:
        names = {name for monomial, _ in monomials for name, _ in monomial}
        if operator not in ("=", "!=") and all(n in integers or n[0] == "[" for n in names):
            operator, bound = with_whole_bound(operator, bound)
        normal = comparison_of(monomials, operator, bound)
    is_the_same = syntax.calculated_inputs(normal) == syntax.calculated_inputs(test)
    return normal if is_the_same else test  # an input that cancels out could still be missing

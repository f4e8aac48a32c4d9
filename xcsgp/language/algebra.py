"""Expand arithmetic into a polynomial, and bound it. Rules and canonical forms both start here."""

import math
from collections.abc import Container, Mapping
from typing import Any

from xcsgp.errors import ConditionError
from xcsgp.language.operators import OPERATORS, Span
from xcsgp.language.parser import parse
from xcsgp.language.polynomials import Ring, Sum, TooLarge, Value, times
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import (
    Arithmetic,
    Comparison,
    Expression,
    Input,
    Minus,
    Number,
    Power,
    operate,
)


def expand_difference(left: Expression, right: Expression, integers: Container[str] = ()) -> Sum:
    """Expand `left - right`, up to a positive factor. `integers` has printed names.

    >>> from xcsgp.language.polynomials import sum_text
    >>> _, left, right = parse("X0 + X1 + (1 - 1)X0 - 10 > -5")
    >>> sum_text(expand_difference(left, right))
    'X0 + X1 - 5'
    """
    ring = Ring(integers)
    return ring.named(_expand(operate("-", left, right), ring)[0])


def expansions(expression: Expression, ring: Ring) -> list[Value]:
    """Expand an expression, and each one inside it. The whole comes last."""
    found: list[Value] = []
    _expand(expression, ring, found)
    return found


def primitive_part(monomials: Sum) -> tuple[Sum, int]:
    """Take out the factor that leaves coprime coefficients, the first of them positive."""
    factor = math.gcd(*[c for _, c in monomials]) * (1 if monomials[0][1] > 0 else -1)
    if factor != 1:
        monomials = tuple([(monomial, c // factor) for monomial, c in monomials])
    return monomials, factor


def expression_of(text: str) -> Expression:
    """Read back a printed polynomial, or one of its variables."""
    try:
        comparison = parse(f"{text} = 0")
    except ConditionError:
        raise TooLarge("its expansion would not parse back") from None
    assert isinstance(comparison, Comparison)
    return comparison.left


def span_of(node: Any, bounds: Mapping[str, Span]) -> Span | None:
    """Bound an expression, given the span of each integer input by its printed name.

    Return None if the expression need not be whole.
    """
    match node:
        case Input(name):
            return bounds.get(name_text(name))
        case Number(value):
            return (int(value), int(value)) if value.denominator == 1 else None
        case Minus(operand):
            return (span := span_of(operand, bounds)) and (-span[1], -span[0])
        case Power(base, exponent):
            return (span := span_of(base, bounds)) and power_span(span, exponent)
        case Arithmetic(operator, operands):
            spans, bound = [span_of(each, bounds) for each in operands], OPERATORS[operator].span
            return bound(*spans) if bound and all(spans) else None
    raise TypeError(f"{node} is no number")


def power_span(span: Span, exponent: int) -> Span:
    ends = [end**exponent for end in span] + [0] * (span[0] < 0 < span[1] and exponent > 0)
    return min(ends), max(ends)


def _expand(node: Any, ring: Ring, found: list[Value] | None = None) -> Value:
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
        case _:
            raise TypeError(f"{node} is no number")
    if found is not None:
        found.append(value)
    return value

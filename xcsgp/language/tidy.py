"""Respell a condition for people to read, without changing what it matches."""

import math
from collections.abc import Container
from fractions import Fraction
from functools import reduce
from itertools import groupby
from typing import Any

from xcsgp.language import syntax
from xcsgp.language.syntax import (
    Arithmetic,
    Comparison,
    Condition,
    Expression,
    Input,
    Junction,
    Minus,
    Number,
    Power,
    Truth,
    count_nodes,
    natural_order,
)

Monomial = tuple[str, ...]  # X0^2*X1 is ("X0", "X0", "X1")
Polynomial = dict[Monomial, Fraction]

MAX_TERMS = 40


class _NotAPolynomialError(Exception):
    """The expression divides by an input, or expands too far."""


def tidy(condition: Condition, integers: Container[str], gappy: Container[str] = ()) -> Condition:
    """Move NOT into the comparisons, flatten AND and OR, and collect terms where that is shorter.

    `integers` names the inputs that are known to be whole, and `gappy` those with missing cells.

    >>> from xcsgp.language import parse, to_text
    >>> to_text(tidy(parse("NOT(2 - a*b + d*c <= 1 OR 9 < x + x)"), "abcdx"))
    'a*b <= c*d AND x <= 4'
    """
    return _tidy(syntax.without_not(condition), integers, gappy)


def _tidy(condition: Condition, integers: Container[str], gappy: Container[str]) -> Condition:
    if isinstance(condition, Junction):
        return _joined(condition.operator, [_tidy(c, integers, gappy) for c in condition.operands])
    if not isinstance(condition, Comparison) or syntax.cell_test(condition):
        return condition
    collected = _tidy_comparison(condition, integers)
    kept = syntax.input_names(collected)
    # An input that cancels out must still be there.
    cancelled = [n for n in syntax.input_names(condition) if n in gappy and n not in kept]
    return _joined("AND", [collected, *(syntax.is_missing(name, False) for name in cancelled)])


def _joined(operator: str, operands: list[Condition]) -> Condition:
    both = operator == "AND"
    parts = dict.fromkeys(
        part
        for operand in operands
        for part in syntax.operands_of(operand, operator)
        if part is not Truth(both)
    )
    if Truth(not both) in parts:
        return Truth(not both)
    return (syntax.all_of if both else syntax.any_of)(sorted(parts, key=_reading_order))


def _reading_order(condition: Condition) -> tuple[bool, list[Any]]:
    """Put comparisons before brackets, each in the order of the inputs that they read."""
    return isinstance(condition, Junction), list(map(natural_order, syntax.input_names(condition)))


def _tidy_comparison(comparison: Comparison, integers: Container[str]) -> Condition:
    try:
        terms = _expand(Arithmetic("-", comparison.left, comparison.right))
    except _NotAPolynomialError:
        return comparison
    operator, bound = comparison.operator, -terms.pop((), Fraction(0))
    if not terms:
        return Truth(
            operator
            in (
                ("<", "<=", "!=")
                if bound > 0
                else (">", ">=", "!=")
                if bound
                else ("=", "<=", ">=")
            )
        )
    terms = dict(
        sorted(terms.items(), key=lambda term: (-len(term[0]), list(map(natural_order, term[0]))))
    )
    unit = Fraction(
        math.gcd(*(c.numerator for c in terms.values())),
        math.lcm(*(c.denominator for c in terms.values())),
    )
    if next(iter(terms.values())) < 0:
        unit, operator = -unit, syntax.MIRRORED[operator]
    terms, bound = {monomial: c / unit for monomial, c in terms.items()}, bound / unit
    left = [_term(c, monomial) for monomial, c in terms.items() if c > 0]
    right = [_term(-c, monomial) for monomial, c in terms.items() if c < 0]

    if all(name in integers for monomial in terms for name in monomial):
        if operator in ("=", "!=") and bound.denominator != 1:
            return Truth(operator == "!=")
        if operator in (">=", "<"):
            operator, bound = (">" if operator == ">=" else "<="), Fraction(math.ceil(bound) - 1)
        bound = Fraction(math.floor(bound))
        if right and bound == -1 and operator in (">", "<="):
            operator, bound = (">=" if operator == ">" else "<"), Fraction(0)
    if bound < 0 and right:
        left.append(_term(-bound, ()))
    elif bound or not right:
        right.append(_term(bound, ()))
    collected = Comparison(operator, _sum(left), _sum(right))
    return min(collected, comparison, key=count_nodes)


def _expand(expression: Expression) -> Polynomial:
    match expression:
        case Input(name):
            return {(name,): Fraction(1)}
        case Number(value):
            return {(): Fraction(value)} if value else {}
        case Minus(operand):
            return _product({(): Fraction(-1)}, _expand(operand))
        case Power(base, exponent):
            return reduce(_product, [_expand(base)] * exponent, {(): Fraction(1)})
        case Arithmetic("*", left, right):
            return _product(_expand(left), _expand(right))
        case Arithmetic("/", left, right) if list(divisor := _expand(right)) == [()]:
            return _product(_expand(left), {(): 1 / divisor[()]})
        case Arithmetic("+" | "-" as operator, left, right):
            total, other = _expand(left), _expand(right if operator == "+" else Minus(right))
            return {
                m: c for m in total | other if (c := total.get(m, Fraction(0)) + other.get(m, 0))
            }
    raise _NotAPolynomialError


def _product(first: Polynomial, second: Polynomial) -> Polynomial:
    product: Polynomial = {}
    for m, a in first.items():
        for n, b in second.items():
            monomial = tuple(sorted(m + n, key=natural_order))
            product[monomial] = product.get(monomial, Fraction(0)) + a * b
    if len(product) > MAX_TERMS:
        raise _NotAPolynomialError
    return {monomial: c for monomial, c in product.items() if c}


def _term(coefficient: Fraction, monomial: Monomial) -> Expression:
    factors: list[Expression] = []
    if coefficient != 1 or not monomial:
        factors.append(
            Number(coefficient.numerator if coefficient.denominator == 1 else coefficient)
        )
    for name, repeats in groupby(monomial):
        exponent = len(list(repeats))
        factors.append(Power(Input(name), exponent) if exponent > 1 else Input(name))
    return reduce(lambda left, right: Arithmetic("*", left, right), factors)


def _sum(terms: list[Expression]) -> Expression:
    return reduce(lambda left, right: Arithmetic("+", left, right), terms)

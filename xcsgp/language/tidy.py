"""Respell a condition for people to read, without changing what it matches."""

from collections.abc import Container, Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from xcsgp.language import syntax
from xcsgp.language.algebra import comparison_of, normalize, whole_span, with_whole_bound
from xcsgp.language.domain import places_of
from xcsgp.language.evaluator import COMPARE
from xcsgp.language.polynomials import TooLarge, is_compound
from xcsgp.language.spelling import name_text, number_text
from xcsgp.language.syntax import Comparison, Condition, Junction, Truth, count_nodes, natural_order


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
        return joined(condition.operator, [_tidy(c, integers, gappy) for c in condition.operands])
    if not isinstance(condition, Comparison) or syntax.cell_test(condition):
        return condition
    names = syntax.input_names(condition)
    collected = _tidy_comparison(condition, tuple(name_text(n) for n in names if n in integers))
    if not any(name in gappy for name in names):
        return collected
    names, kept = map(syntax.calculated_inputs, (condition, collected))
    # An input that cancels out must still be there.
    cancelled = [n for n in names if n in gappy and n not in kept]
    return joined("AND", [collected, *(syntax.is_missing(name, False) for name in cancelled)])


def joined(operator: str, operands: Iterable[Condition]) -> Condition:
    """Join conditions with AND or OR, in reading order and without repeats or constants."""
    return syntax.joined(operator, operands, _reading_order)


def _reading_order(condition: Condition) -> tuple[bool, list[Any]]:
    """Put comparisons before brackets, each in the order of the inputs that they read."""
    return isinstance(condition, Junction), list(map(natural_order, syntax.input_names(condition)))


@lru_cache(maxsize=4096)  # a population repeats its comparisons
def _tidy_comparison(comparison: Comparison, integers: tuple[str, ...]) -> Condition:
    try:
        collected = _collected(comparison, integers)
    except TooLarge:
        return comparison
    return min(collected, comparison, key=count_nodes)


def _collected(comparison: Comparison, integers: tuple[str, ...]) -> Condition:
    monomials, operator, bound = normalize(comparison, integers)
    if not monomials:
        return Truth(COMPARE[operator](0, bound))
    variables = {name for monomial, _ in monomials for name, _ in monomial}
    span = whole_span(monomials, integers) if any(map(is_compound, variables)) else None
    if span or variables.issubset(integers):
        if operator in ("=", "!=") and bound.denominator != 1:
            return Truth(operator == "!=")
        operator, bound = with_whole_bound(operator, bound)
        if operator in (">", "<="):
            if bound == -1 and any(c < 0 for _, c in monomials):
                operator, bound = (">=" if operator == ">" else "<"), 0
            elif span and bound == span[0]:
                operator = "!=" if operator == ">" else "="  # `x % 3 <= 0` is `x % 3 = 0`
        return comparison_of(monomials, operator, bound)
    # Beside real numbers, `0.37*x + y > 0.6` reads better than `37*x + 100*y > 60`.
    units = {
        1,
        10 ** (len(str(max(abs(c) for _, c in monomials))) - 1),
        *(abs(c) for _, c in monomials),
    }
    choices = [
        comparison_of(monomials, operator, bound, unit)
        for unit in sorted(units)
        if unit == 1 or places_of(Fraction(1, unit)) is not None
    ]
    return min(choices, key=lambda choice: (count_nodes(choice), _digits(choice)))


def _digits(condition: Condition) -> int:
    numbers = [node.value for node in syntax.walk(condition) if isinstance(node, syntax.Number)]
    return sum(len(number_text(value).replace(".", "").lstrip("-0")) for value in numbers)

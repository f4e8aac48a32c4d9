"""Simplification: expand arithmetic into a polynomial, in sympy's sparse rings.

A quotient by anything but a constant becomes a variable of its own. Cancelling it or multiplying
it out would change what a condition matches, since x/0 is 1.
"""

import math
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, TypeAlias

from xcsgp.language.parser import MAX_DIGITS, MAX_EXPONENT
from xcsgp.language.printer import name_text
from xcsgp.language.syntax import Arithmetic, Expression, Input, Minus, Number, Power, natural_order

MAX_MONOMIALS = 150  # a longer sum would nest too deeply to parse back
MAX_PRODUCTS = 5_000  # of monomials, in one multiplication
MAX_COEFFICIENT = 10 ** (MAX_DIGITS // 2 - 1)
MAX_QUOTIENT_LENGTH = 10_000

Monomial: TypeAlias = tuple[tuple[str, int], ...]
"""Each variable, as it is printed, with its exponent."""
Sum: TypeAlias = tuple[tuple[Monomial, int], ...]
"""Monomials with their coefficients, the highest degree first and the constant last."""


class TooLarge(Exception):
    """A condition's canonical form would pass a limit. The message says which."""


def expand_difference(left: Expression, right: Expression) -> Sum:
    """Expand `left - right`, up to a positive factor.

    >>> from xcsgp.language import parse
    >>> _, left, right = parse("X0 + X1 + (1 - 1)X0 - 10 > -5")
    >>> sum_text(expand_difference(left, right))
    'X0 + X1 - 5'
    """
    variables = 4
    while True:
        expansion = Expansion(variables)
        try:
            return expansion.named(expansion.combine(Arithmetic("-", left, right))[0])
        except _OutOfVariables:
            variables *= 4
            if variables > 256:
                raise TooLarge("a comparison has more than 256 variables") from None


def sum_text(monomials: Iterable[tuple[Monomial, int]]) -> str:
    text = ""
    for monomial, coefficient in monomials:
        factors = [name if power == 1 else f"{name}^{power}" for name, power in monomial]
        if abs(coefficient) != 1 or not factors:
            factors.insert(0, str(abs(coefficient)))
        elif len(factors) == 1 and is_quotient(factors[0]) and monomial[0][1] == 1:
            factors[0] = factors[0][1:-1] if text or coefficient > 0 else factors[0]
        sign = (" - " if coefficient < 0 else " + ") if text else "-" * (coefficient < 0)
        text += sign + "*".join(factors)
    return text or "0"


def is_quotient(variable: str) -> bool:
    return variable[0] == "("


class _OutOfVariables(Exception):
    """An expansion met more variables than its ring has."""


@cache
def _generators(count: int) -> tuple[Any, ...]:
    from sympy.polys.domains import ZZ
    from sympy.polys.rings import PolyRing

    return PolyRing(f"v:{count}", ZZ).gens


class Expansion:
    """One comparison's variables. A value is a polynomial (or an int) and a positive divisor."""

    def __init__(self, variables: int) -> None:
        self.generators = _generators(variables)
        self.variables: dict[str, Any] = {}

    def value(self, node: Expression) -> tuple[Any, int]:
        if type(node) is Input:
            return self.variable(name_text(node.name)), 1
        if type(node) is Number:
            return node.value.numerator, node.value.denominator
        if type(node) is Arithmetic:
            return self.combine(node)
        if type(node) is Minus:
            polynomial, divisor = self.value(node.operand)
            return -polynomial, divisor
        assert type(node) is Power
        base, divisor = self.value(node.base)
        power = 1
        for _ in range(node.exponent):
            power = times(power, base)
        return power, divisor**node.exponent

    def combine(self, node: Arithmetic) -> tuple[Any, int]:
        (a, b), (c, d) = self.value(node.left), self.value(node.right)
        if node.operator == "*":
            return times(a, c), b * d
        if b != d:
            common = math.lcm(b, d)
            a, c, b = times(a, common // b), times(c, common // d), common
        if node.operator == "/":
            return self.quotient(a, c)
        return (a + c if node.operator == "+" else a - c), b

    def quotient(self, above: Any, below: Any) -> tuple[Any, int]:
        bottom = self.named(below)
        if not bottom:
            return 1, 1
        leading_monomial, leading = bottom[0]
        if not leading_monomial:
            return (above if leading > 0 else -above), abs(leading)
        top = self.named(above)
        common = math.gcd(*(c for _, c in top + bottom)) * (1 if leading > 0 else -1)
        parts = [sum_text((m, c // common) for m, c in side) for side in (top, bottom)]
        text = "/".join(part if part.isalnum() else f"({part})" for part in parts)
        if len(text) > MAX_QUOTIENT_LENGTH:
            raise TooLarge(f"a quotient expands to more than {MAX_QUOTIENT_LENGTH:,} characters")
        return self.variable(f"({text})"), 1

    def variable(self, text: str) -> Any:
        if text not in self.variables:
            if len(self.variables) == len(self.generators):
                raise _OutOfVariables
            self.variables[text] = self.generators[len(self.variables)]
        return self.variables[text]

    def named(self, polynomial: Any) -> Sum:
        """Leave the ring, whose variables are numbered in the order that they were met."""
        if type(polynomial) is int:
            polynomial = {(): polynomial} if polynomial else {}
        if len(polynomial) > MAX_MONOMIALS:
            raise TooLarge(f"a comparison expands to more than {MAX_MONOMIALS} terms")
        _check_coefficients(polynomial.values())
        names = tuple(self.variables)
        ranked = sorted([(*_monomial(names, powers), int(c)) for powers, c in polynomial.items()])
        return tuple([(monomial, coefficient) for _, monomial, coefficient in ranked])


def times(a: Any, b: Any) -> Any:
    if type(a) is not int and type(b) is not int and len(a) * len(b) > MAX_PRODUCTS:
        raise TooLarge(f"a comparison expands to more than {MAX_MONOMIALS} terms")
    product = a * b
    _check_coefficients((product,) if type(product) is int else product.values())
    return product


def _check_coefficients(coefficients: Iterable[int]) -> None:
    for coefficient in coefficients:
        if abs(coefficient) > MAX_COEFFICIENT:
            raise TooLarge(f"a coefficient has more than {MAX_DIGITS // 2 - 1} digits")


@lru_cache(maxsize=16_384)
def _monomial(names: tuple[str, ...], powers: tuple[int, ...]) -> tuple[Any, Monomial]:
    """Return a monomial's rank in graded lexicographic order, and the monomial."""
    if max(powers, default=0) > MAX_EXPONENT:
        raise TooLarge(f"a comparison expands to a power above {MAX_EXPONENT}")
    factors = sorted(
        ((is_quotient(name), natural_order(name)), -power, name)
        for name, power in zip(names, powers, strict=False)
        if power
    )
    return (-sum(powers), factors), tuple((name, -power) for _, power, name in factors)

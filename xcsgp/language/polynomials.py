"""Polynomials over named variables, and their text.

Whatever is no polynomial, such as a quotient by an input, becomes a variable of its own.
"""

import math
from collections.abc import Container, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from xcsgp.language.sparse import BITS, Sparse, exponents
from xcsgp.language.spelling import number_text
from xcsgp.language.syntax import MAX_DIGITS, MAX_EXPONENT, natural_order

MAX_MONOMIALS = 150  # a longer sum would nest too deeply to parse back
MAX_PRODUCTS = 5_000  # of monomials, in one multiplication
MAX_COEFFICIENT = 10 ** (MAX_DIGITS // 2 - 1)
MAX_VARIABLES, MAX_VARIABLE_LENGTH = 256, 10_000

_TOP_BITS = sum(1 << BITS * (k + 1) - 1 for k in range(MAX_VARIABLES))  # of the exponents

Monomial: TypeAlias = tuple[tuple[str, int], ...]
"""Each variable, as it is printed, with its exponent."""
Sum: TypeAlias = tuple[tuple[Monomial, int], ...]
"""Monomials with their coefficients, the highest degree first and the constant last."""

Value: TypeAlias = tuple[Any, int]
"""A polynomial with integer coefficients, or an int, and a positive divisor."""


class TooLarge(Exception):
    """A condition's canonical form would pass a limit. The message says which."""


def sum_text(monomials: Iterable[tuple[Monomial, int | Fraction]]) -> str:
    text = ""
    for monomial, coefficient in monomials:
        factors = [name if power == 1 else f"{name}^{power}" for name, power in monomial]
        if abs(coefficient) != 1 or not factors:
            factors.insert(0, number_text(max(coefficient, -coefficient)))
        elif len(factors) == 1 and factors[0][0] == "(" and monomial[0][1] == 1:
            factors[0] = factors[0][1:-1] if text or coefficient > 0 else factors[0]
        sign = (" - " if coefficient < 0 else " + ") if text else "-" * (coefficient < 0)
        text += sign + "*".join(factors)
    return text or "0"


def is_compound(variable: str) -> bool:
    """Tell whether a variable stands for a calculation, rather than for an input."""
    return variable[-1] == ")"


def reading_order(monomials: Sum) -> tuple[bool, Any]:
    """Sort operands whose order makes no difference: alphabetically, with a constant last."""
    return not (monomials and monomials[0][0]), natural_order(sum_text(monomials))


def over_one_divisor(x: Value, y: Value) -> tuple[Any, Any, int]:
    (a, b), (c, d) = x, y
    if b == d:
        return a, c, b
    common = math.lcm(b, d)
    return times(a, common // b), times(c, common // d), common


def constant_term(polynomial: Any) -> int:
    return polynomial if type(polynomial) is int else polynomial.get(0, 0)


def is_constant(polynomial: Any) -> bool:
    return type(polynomial) is int or not any(polynomial)


class Ring:
    """The polynomials over one comparison's variables."""

    def __init__(self, integers: Container[str] = ()) -> None:
        self.integers = integers  # the variables known to be whole, as they are printed
        self.variables: dict[str, Any] = {}

    def variable(self, text: str) -> Any:
        if text not in self.variables:
            if len(self.variables) == MAX_VARIABLES:
                raise TooLarge(f"a comparison has more than {MAX_VARIABLES} variables")
            self.variables[text] = Sparse.variable(len(self.variables))
        return self.variables[text]

    def reduced(self, polynomial: Any, modulus: int) -> Any:
        """Drop the multiples of a modulus from the constant, and from each term that is whole."""
        if type(polynomial) is int:
            return polynomial % modulus
        terms, half = {}, (abs(modulus) - 1) // 2
        for monomial, c in polynomial.items():
            powers = exponents(monomial)
            names = [name for name, power in zip(self.variables, powers, strict=False) if power]
            if not names:
                c %= modulus
            elif all(name in self.integers for name in names):
                c = (c + half) % abs(modulus) - half
            terms[monomial] = c
        return Sparse({monomial: c for monomial, c in terms.items() if c})

    def compound(self, spelling: str, operands: Sequence[Sum], divisor: int) -> Value:
        """Make a variable of an operator that scales with its operands, each over `divisor`."""
        common = math.gcd(*(c for operand in operands for _, c in operand))
        factor = 1 if common % divisor else common // divisor
        return factor * self.call(spelling, operands, factor * divisor), 1

    def call(self, spelling: str, operands: Sequence[Sum], divisor: int) -> Any:
        """Return the variable that is an operator's value."""
        parts = [[(m, Fraction(c, divisor)) for m, c in operand] for operand in operands]
        parts = [sorted(part, key=lambda term: term[1] < 0) for part in parts]  # `b - a`
        if spelling.isalpha():
            text = f"{spelling}({', '.join(map(sum_text, parts))})"
        else:
            sign = spelling if spelling == "/" else f" {spelling} "
            text = f"({sign.join(map(_factor_text, parts))})"
        if len(text) > MAX_VARIABLE_LENGTH:
            raise TooLarge(f"a term expands to more than {MAX_VARIABLE_LENGTH:,} characters")
        return self.variable(text)

    def named(self, polynomial: Any) -> Sum:
        """Leave the ring, whose variables are numbered in the order that they were met."""
        if type(polynomial) is int:
            polynomial = {0: polynomial} if polynomial else {}
        if len(polynomial) > MAX_MONOMIALS:
            raise TooLarge(f"a comparison expands to more than {MAX_MONOMIALS} terms")
        _check_coefficients(polynomial.values())
        names = tuple(self.variables)
        ranked = sorted([(*_monomial(names, packed), c) for packed, c in polynomial.items()])
        return tuple([(monomial, coefficient) for _, monomial, coefficient in ranked])


def times(a: Any, b: Any) -> Any:
    if type(a) is not int and type(b) is not int and len(a) * len(b) > MAX_PRODUCTS:
        raise TooLarge(f"a comparison expands to more than {MAX_MONOMIALS} terms")
    product = a * b
    _check_coefficients((product,) if type(product) is int else product.values())
    if type(product) is not int and any(map(_TOP_BITS.__and__, product)):
        raise TooLarge(f"a comparison expands to a power above {MAX_EXPONENT}")
    return product


def _factor_text(monomials: Sequence[tuple[Monomial, Fraction]]) -> str:
    match monomials:
        case [(((variable, 1),), 1)]:
            return variable
    text = sum_text(monomials)
    return text if text.replace(".", "").isdigit() else f"({text})"


def _check_coefficients(coefficients: Iterable[int]) -> None:
    for coefficient in coefficients:
        if abs(coefficient) > MAX_COEFFICIENT:
            raise TooLarge(f"a coefficient has more than {MAX_DIGITS // 2 - 1} digits")


@lru_cache(maxsize=16_384)
def _monomial(names: tuple[str, ...], packed: int) -> tuple[Any, Monomial]:
    """Return a monomial's rank in graded lexicographic order, and the monomial."""
    powers = list(exponents(packed))
    if max(powers, default=0) > MAX_EXPONENT:
        raise TooLarge(f"a comparison expands to a power above {MAX_EXPONENT}")
    factors = sorted(
        ((is_compound(name), natural_order(name)), -power, name)
        for name, power in zip(names, powers, strict=False)
        if power
    )
    return (-sum(powers), factors), tuple((name, -power) for _, power, name in factors)

"""Polynomials over named variables, in sympy's rings, and their text.

Whatever is no polynomial, such as a quotient by an input or a `[CONDITION]`, becomes a variable.
"""

import math
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, TypeAlias

from xcsgp.language.spelling import number_text
from xcsgp.language.syntax import MAX_DIGITS, MAX_EXPONENT, natural_order

MAX_MONOMIALS = 150  # a longer sum would nest too deeply to parse back
MAX_PRODUCTS = 5_000  # of monomials, in one multiplication
MAX_SURPLUS = 20_000  # of monomials past MAX_MONOMIALS, in all the steps of one expansion
MAX_COEFFICIENT = 10 ** (MAX_DIGITS // 2 - 1)
MAX_VARIABLES, MAX_VARIABLE_LENGTH = 256, 10_000

WIDTHS = 4, 32, MAX_VARIABLES
"""The numbers of variables that rings have room for. The narrower a ring, the faster it is."""

_TOO_LONG = f"a comparison expands to more than {MAX_MONOMIALS} terms"

Monomial: TypeAlias = tuple[tuple[str, int], ...]
"""Each variable, as it is printed, with its exponent."""
Sum: TypeAlias = tuple[tuple[Monomial, int], ...]
"""Monomials with their coefficients, the highest degree first and the constant last."""

Value: TypeAlias = tuple[Any, int]
"""An element of a sympy ring over the integers, or an int, and a positive divisor."""


class TooLarge(Exception):
    """A condition's canonical form would pass a limit. The message says which."""


class RingIsFull(TooLarge):
    """A ring has no room for one more variable."""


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
    return variable[-1] in ")]"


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
    if type(polynomial) is int:
        return polynomial
    return int(polynomial.get(polynomial.ring.zero_monom, 0))


def is_constant(polynomial: Any) -> bool:
    return type(polynomial) is int or polynomial.is_ground


class Ring:
    """Lends the generators of a sympy ring to variables, in the order that they are met.

    sympy never sees a name, so it cannot take one for code.
    """

    def __init__(self, integers: Container[str], width: int) -> None:
        self.integers = integers  # the variables known to be whole, as they are printed
        self.variables: dict[str, Any] = {}
        self._generators = _generators(width)
        self._surplus = 0
        self._bits: set[int] = set()  # the places of the variables that are 0 or 1
        self.zero = self._generators[0].ring.zero

    def variable(self, text: str) -> Any:
        if text not in self.variables:
            if (count := len(self.variables)) == len(self._generators):
                raise RingIsFull(f"a comparison has more than {count} variables")
            self.variables[text] = self._generators[count]
        return self.variables[text]

    def reduced(self, polynomial: Any, modulus: int) -> Any:
        """Drop the multiples of a modulus from the constant, and from each term that is whole."""
        if type(polynomial) is int:
            return polynomial % modulus
        terms, half = {}, (abs(modulus) - 1) // 2
        for powers, c in polynomial.items():
            names = [name for name, power in zip(self.variables, powers, strict=False) if power]
            if not names:
                c %= modulus
            elif all(name in self.integers or name[0] == "[" for name in names):
                c = (c + half) % abs(modulus) - half
            terms[powers] = c
        return polynomial.ring.from_dict(terms)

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
        return self._calculation(text)

    def indicator(self, condition: str) -> Any:
        """Return the variable that is 1 where a condition holds, and 0 elsewhere."""
        variable = self._calculation(f"[{condition}]")
        self._bits.add(self._generators.index(variable))
        return variable

    def without_powers_of_bits(self, polynomial: Any) -> Any:
        if not self._bits or type(polynomial) is int:
            return polynomial
        terms: Counter[tuple[int, ...]] = Counter()
        for powers, c in polynomial.items():
            terms[tuple(min(p, 1) if k in self._bits else p for k, p in enumerate(powers))] += c
        return polynomial.ring.from_dict(terms)

    def _calculation(self, text: str) -> Any:
        if len(text) > MAX_VARIABLE_LENGTH:
            raise TooLarge(f"a term expands to more than {MAX_VARIABLE_LENGTH:,} characters")
        return self.variable(text)

    def primitive(self, polynomial: Any) -> tuple[Sum, int]:
        """Take from a polynomial without a constant the factor that leaves coprime coefficients.

        The first of those is positive. The polynomial 0 leaves no terms, and the factor 1.
        """
        if not polynomial:
            return (), 1
        self.check(polynomial)
        content, primitive = polynomial.primitive()
        monomials = self.named(primitive)
        if monomials[0][1] > 0:
            return monomials, int(content)
        return tuple([(monomial, -c) for monomial, c in monomials]), -int(content)

    def charge(self, polynomial: Any) -> None:
        """Allow a step of an expansion to be too long, since terms may cancel, but not many."""
        if type(polynomial) is not int and len(polynomial) > MAX_MONOMIALS:
            self._surplus += len(polynomial) - MAX_MONOMIALS
            if self._surplus > MAX_SURPLUS:
                raise TooLarge(_TOO_LONG)

    def check(self, polynomial: Any) -> None:
        """Refuse a polynomial whose text would be too long to read back."""
        coefficients = [polynomial] if type(polynomial) is int else polynomial.values()
        if len(coefficients) > MAX_MONOMIALS:
            raise TooLarge(_TOO_LONG)
        _check_coefficients(coefficients)

    def named(self, polynomial: Any) -> Sum:
        """Give a polynomial's variables their names, and sort its terms."""
        self.check(polynomial)
        if type(polynomial) is int:
            return (((), polynomial),) if polynomial else ()
        names, terms = tuple(self.variables), polynomial.items()
        ranked = sorted([(*_monomial(names, powers), int(c)) for powers, c in terms], reverse=True)
        return tuple([(monomial, coefficient) for _, monomial, coefficient in ranked])


@cache
def _generators(width: int) -> tuple[Any, ...]:
    # Importing sympy takes a third of a second, which a command without algebra need not pay.
    from sympy import ZZ, Dummy
    from sympy.polys.rings import PolyRing

    return tuple(PolyRing([Dummy() for _ in range(width)], ZZ).gens)


def times(a: Any, b: Any) -> Any:
    if type(a) is not int and type(b) is not int and len(a) * len(b) > MAX_PRODUCTS:
        raise TooLarge(_TOO_LONG)
    product = a * b
    _check_coefficients((product,) if type(product) is int else product.values())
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
def _monomial(names: tuple[str, ...], powers: tuple[int, ...]) -> tuple[Any, Monomial]:
    """Return a monomial's rank in sympy's graded lexicographic order, and the monomial."""
    from sympy.polys.orderings import grlex

    if max(powers) > MAX_EXPONENT:
        raise TooLarge(f"a comparison expands to a power above {MAX_EXPONENT}")
    places = _alphabet(names)
    factors = tuple((names[place], powers[place]) for place in places if powers[place])
    return grlex([powers[place] for place in places]), factors


@lru_cache(maxsize=1024)
def _alphabet(names: tuple[str, ...]) -> list[int]:
    """Order the places of some variables by name, with inputs before calculations."""
    return sorted(range(len(names)), key=lambda k: (is_compound(names[k]), natural_order(names[k])))

"""Expand a program into terms, with sympy.

A function's value, and the reciprocal of a divisor, are variables of their own. So are the factors
of a product that is too long to multiply out. Each variable has values on some sample points.
"""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import compress
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bbanalysis.programs.functions import GUARD, function_of
from bbanalysis.programs.trees import Node, spell, values_of
from xcsgp.language import syntax
from xcsgp.language.polynomials import WIDTHS, Monomial, Ring, RingIsFull, TooLarge, Value
from xcsgp.language.spelling import Spelt, bracketed

MOST_PRODUCTS = 64  # of monomials, in one multiplication
LONGEST_FACTOR = 300  # characters, beyond which a factor is spelt as the program has it
DRIFT = 0.02  # of a function's values, by which rounding its constants may change them
MOST_PROTECTED = 0.2  # of the points, in a quotient that is multiplied out
_PRECISION, _TOO_PRECISE = 10**60, 10**120  # of a divisor, which both are far beyond a float's
_MEMO_ENTRIES = 60_000
_WIDTH = 64  # of the ring that programs share. When it is full, their expansions are forgotten.
_STRIDE, _MOST_BITS = 64, 2000

Terms = dict[Monomial, float]
"""Each monomial with its coefficient. A divisor has a negative exponent."""
Factor = tuple[float, Monomial]
Values = NDArray[np.float64]


class Expander:
    """Remembers the subtrees that it has expanded, since offspring share most with their parents.

    >>> from bbanalysis.programs.trees import Reader
    >>> points = dict(zip(["X0", "X1"], np.random.default_rng(0).random((2, 50))))
    >>> program = Reader().read("(X1 + 0)*(X0 + 3)/X1^2 - sin(1.001*X0)")
    >>> sum_text(Expander(points, 50).terms(program))
    'X0/X1 - sin(X0) + 3/X1'
    """

    def __init__(self, columns: Mapping[str, Values], size: int) -> None:
        self.columns, self.ones = columns, np.ones(size)
        self._forget()

    def terms(self, program: Node) -> Terms:
        """Expand a program, or raise TooLarge."""
        if self._entries + len(self._values) > _MEMO_ENTRIES:
            self._forget()
        with np.errstate(all="ignore"):
            for width in (_WIDTH, WIDTHS[-1]):
                with suppress(RingIsFull):
                    return self._of_program(program)
                self._new_ring(width)
            try:
                return self._of_program(program)
            finally:
                self._new_ring(_WIDTH)

    def values(self, program: Node) -> Values:
        """Work out a program as its tool does."""
        with np.errstate(all="ignore"):
            return np.asarray(self.ones * values_of(program, self.columns, self._values))

    def monomial_values(self, monomial: Monomial) -> Values:
        """Work out a monomial of the program that was expanded last."""
        if (values := self._monomial_values.get(monomial)) is None:
            values = math.prod([self._variables[v] ** n for v, n in monomial], start=self.ones)
            self._monomial_values[monomial] = values
            self._entries += 1
        return values

    def _forget(self) -> None:
        self._values: dict[Node, Any] = {}
        self._factors: dict[tuple[Node, int], Factor] = {}
        self._quotients: dict[Node, bool] = {}
        self._variables: dict[str, Values] = {}
        self._monomial_values: dict[Monomial, Values] = {}
        self._entries = 0
        self._new_ring(_WIDTH)

    def _new_ring(self, width: int) -> None:
        self._ring = Ring((), width)
        self._expanded: dict[Node, Value] = {}
        self._monomials: dict[tuple[int, ...], Monomial] = {}

    def _of_program(self, program: Node) -> Terms:
        if program.depth > _STRIDE:  # from the leaves up, in strides that the stack has room for
            stops = [node for node in program.walk() if node.depth % _STRIDE == 0 and node.depth]
            for node in sorted(stops, key=lambda node: node.depth):
                self._expand(node)
        return self._named(self._expand(program))

    def _expand(self, node: Node) -> Value:
        if (value := self._expanded.get(node)) is None:
            polynomial, divisor = value = self._expansion(node)
            if divisor > _TOO_PRECISE and type(polynomial) is not int:
                cut = divisor // _PRECISION
                kept = {m: c // cut for m, c in polynomial.items() if abs(c) >= cut}
                value = polynomial.new(kept), _PRECISION
            self._expanded[node] = value
            self._entries += _length(value) // 4
        return value

    def _expansion(self, node: Node) -> Value:
        head, operands = node.head, node.operands
        if head in ("+", "-") and len(operands) == 2:
            (a, b), (c, d) = self._expand(operands[0]), self._expand(operands[1])
            common = math.lcm(b, d)
            a, c = _scaled(a, common // b), _scaled(c, common // d)
            return a + c if head == "+" else a - c, common
        if head == "-" and operands:
            polynomial, divisor = self._expand(operands[0])
            return -polynomial, divisor
        if head == "*" and operands:
            return self._product(operands[0], self._expand(operands[1]), operands[1])
        if head == "^" and operands and operands[1].head in range(1, 9):
            base = self._expand(operands[0])
            if (
                _length(base) ** (operands[1].head / 2) <= MOST_PRODUCTS
                and _bits(base) < _MOST_BITS
            ):
                return base[0] ** int(operands[1].head), base[1] ** int(operands[1].head)
        if head in ("/", "pdiv", "pinv") and operands and self._is_a_plain_quotient(node):
            reciprocal = self._factor(operands[-1], -1)
            return self._product(operands[0], reciprocal) if len(operands) == 2 else reciprocal
        return self._factor(node, 0)

    def _is_a_plain_quotient(self, node: Node) -> bool:
        if node not in self._quotients:
            protected = abs(self.values(node.operands[-1])) <= GUARD * (node.head != "/")
            is_rare = bool(np.count_nonzero(protected) <= MOST_PROTECTED * len(protected))
            self._quotients[node] = is_rare and _constant(self.values(node)) is None
        return self._quotients[node]

    def _product(self, left: Node, y: Value, right: Node | None = None) -> Value:
        x = self._expand(left)
        if right and _length(x) * _length(y) > max(MOST_PRODUCTS, _length(x), _length(y)):
            x, y = self._factor(left, 1), self._factor(right, 1)
        (a, b), (c, d) = (y, x) if type(x[0]) is int else (x, y)
        return _scaled(a, c) if type(c) is int else a * c, b * d

    def _factor(self, node: Node, power: int) -> Value:
        """Make one term of a sum or its reciprocal or, with a power of 0, of a leaf or a call."""
        if (factor := self._factors.get((node, power))) is None:
            factor = self._bracket(node, power) if power else self._call(node)
            self._factors[node, power] = factor
        if not math.isfinite(factor[0]):
            raise TooLarge("a coefficient is not finite")
        numerator, divisor = _exact(factor[0])
        bases = [(self._ring.variable("/" * (n < 0) + v), abs(n)) for v, n in factor[1]]
        variables = [base if n == 1 else base**n for base, n in bases]
        return _scaled(reduce(mul, variables), numerator) if variables else numerator, divisor

    def _call(self, node: Node) -> Factor:
        if not node.operands and isinstance(node.head, str):
            return 1.0, self._variable(node.spelt, node, self.values(node))
        if (constant := _constant(self.values(node))) is not None:
            return constant, ()
        sums = [self._named(self._expand(each)) for each in node.operands]
        sums, values = self._rounded(sums, function_of(node.head, len(sums)))
        return 1.0, self._variable(spell(node.head, *map(_spelt, sums)), node, values)

    def _bracket(self, node: Node, power: int) -> Factor:
        if not (terms := self._named(self._expand(node))):
            raise TooLarge("it divides by what only rounding keeps from 0")
        scale = terms[max(sorted(terms, key=_order), key=lambda m: (bool(m), abs(terms[m])))]
        (terms,), _ = self._rounded([{m: c / scale for m, c in terms.items()}], lambda v: v**power)
        if len(terms) == 1:
            ((monomial, c),) = terms.items()
            return (scale * c) ** power, tuple((v, n * power) for v, n in monomial)
        if len(text := sum_text(terms)) > LONGEST_FACTOR:
            return 1.0, self._variable(node.spelt, node, self.values(node), power)
        return scale**power, self._variable((text, syntax.SUM), node, self._sum(terms), power)

    def _variable(self, spelt: Spelt, node: Node, values: Values, power: int = 1) -> Monomial:
        if len(spelt[0]) > LONGEST_FACTOR:
            spelt, values = node.spelt, self.values(node)
        self._variables.setdefault(text := bracketed(spelt, syntax.ATOM), values)
        return ((text, power),)

    def _rounded(self, sums: list[Terms], function: Callable[..., Any]) -> tuple[list[Terms], Any]:
        """Give a function's operands the fewest decimal places that keep its values."""
        exact = function(*map(self._sum, sums))
        slack = DRIFT * (abs(exact) + np.sort(abs(exact))[len(exact) // 4])
        for places in range(5):
            rounded = [{m: r for m, c in s.items() if (r := round(c, places))} for s in sums]
            if rounded == sums:
                break
            values = function(*map(self._sum, rounded))
            differs = ~(abs(values - exact) <= slack) & np.isfinite(exact)
            if np.count_nonzero(differs) <= len(exact) // 10:
                return rounded, values
        return sums, exact

    def _sum(self, terms: Terms) -> Values:
        if not terms:
            return 0 * self.ones
        return np.dot(list(terms.values()), list(map(self.monomial_values, terms)))

    def _named(self, value: Value) -> Terms:
        polynomial, divisor = value
        totals: dict[Monomial, int] = {}
        for powers, c in [((), polynomial)] if type(polynomial) is int else polynomial.items():
            if (monomial := self._monomials.get(powers)) is None:
                monomial = self._monomials[powers] = self._cancelled(powers)
            totals[monomial] = totals.get(monomial, 0) + int(c)
        try:
            return {monomial: r for monomial, c in totals.items() if (r := c / divisor)}
        except OverflowError:
            raise TooLarge("a coefficient is not finite") from None

    def _cancelled(self, powers: tuple[int, ...]) -> Monomial:
        totals: dict[str, int] = {}
        for name, power in compress(zip(self._ring.variables, powers, strict=False), powers):
            variable = name.removeprefix("/")
            totals[variable] = totals.get(variable, 0) + (power if variable == name else -power)
        return tuple([(v, totals[v]) for v in sorted(totals, key=_rank) if totals[v]])


def monomial_text(monomial: Monomial, coefficient: float = 1.0) -> str:
    def factors(sign: int) -> list[str]:
        return [v + f"^{abs(n)}" * (abs(n) > 1) for v, n in monomial if n * sign > 0]

    above = [spell(coefficient)[0]] * (coefficient != 1) + factors(1)
    return "/".join(["*".join(above) or "1", *factors(-1)])


def sum_text(terms: Terms) -> str:
    order = sorted(terms, key=_order)
    text = "".join([f" {'+-'[terms[m] < 0]} {monomial_text(m, abs(terms[m]))}" for m in order])
    return "-" * text.startswith(" -") + text[3:] or "0"


def _spelt(terms: Terms) -> Spelt:
    text = sum_text(terms)
    is_one = len(terms) == 1 and (text in [v for m in terms for v, _ in m] or text[0].isdigit())
    return text, syntax.ATOM if is_one and not {*"*/"} & {*text} else syntax.SUM


@lru_cache(maxsize=4096)
def _rank(variable: str) -> Any:
    """Put inputs first, and X2 before X10."""
    return variable[-1] == ")", len(variable), variable


def _order(monomial: Monomial) -> Any:
    return (
        not monomial,
        -sum([n for _, n in monomial if n > 0]),
        [(_rank(v), -n) for v, n in monomial],
    )


@lru_cache(maxsize=4096)
def _exact(number: float) -> tuple[int, int]:
    """Take a number as it is printed, so that 0.1 + 0.2 - 0.3 is 0."""
    return Fraction(repr(number)).as_integer_ratio()


def _scaled(polynomial: Any, factor: int) -> Any:
    if factor == 1:
        return polynomial
    return polynomial * factor if type(polynomial) is int else polynomial.mul_ground(factor)


def _bits(value: Value) -> int:
    """Measure a value's largest number, which powers of powers would make enormous."""
    numbers = [value[0]] if type(value[0]) is int else value[0].values()
    return max(int(each).bit_length() for each in (*numbers, value[1]))


def _length(value: Value) -> int:
    return 1 if type(value[0]) is int else len(value[0])


def _constant(values: Values) -> float | None:
    first = float(values[0])
    is_constant = math.isfinite(first) and abs(values - first).max() <= 1e-12 * abs(first)
    return first if is_constant else None

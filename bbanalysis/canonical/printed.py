"""Expand printed comparisons straight from their text, asking sympy for each operation once.

Crossover shuffles the same few sums and products through a whole study. Like `skeleton`, this is
only a short cut: it knows inputs, whole numbers, brackets and `+ - *`, and declines the rest.
"""

import re
from collections.abc import Sequence
from typing import Any

from xcsgp.language.algebra import Normal, solved
from xcsgp.language.polynomials import WIDTHS, Ring, Sum, times
from xcsgp.language.spelling import name_text

MOST_INPUTS = WIDTHS[1]

_SIDES = re.compile(r" ([<>]=?|!?=) ").split
_IS_NUMBER = re.compile(r"-?[0-9]{1,18}").fullmatch

Value = tuple[int, int]
"""The number of a polynomial that has no constant term, and the constant that is added to it."""

_ZERO: Value = 0, 0


class PrintedArithmetic:
    """Numbers each polynomial that it meets, and remembers the operations on those numbers."""

    def __init__(self, names: Sequence[str]) -> None:
        names = [name for name in names if name_text(name) == name][:MOST_INPUTS]
        self._ring = Ring((), min(width for width in WIDTHS if width >= len(names)))
        self._polynomials: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._number(self._ring.zero)
        self._leaves = {name: (self._number(self._ring.variable(name)), 0) for name in names}
        self._sides: dict[str, list[Value]] = {}
        self._primitives: dict[int, tuple[Sum, int]] = {}
        self._sums: dict[tuple[int, int, int], int] = {}
        self._products: dict[tuple[Value, Value], Value] = {}

    def compare(self, text: str) -> tuple[str, Value] | None:
        """Return a comparison's operator and the value of `left - right`, or None to decline.

        >>> arithmetic = PrintedArithmetic(["X0", "X1"])
        >>> arithmetic.compare("2*(X0 + 1) < X1") == arithmetic.compare("X0 - X1 < -2 - X0")
        True
        """
        parts = _SIDES(text)
        if len(parts) != 3:
            return None
        left, right = self.steps(parts[0]), self.steps(parts[2])
        return (parts[1], self._add(left[-1], -1, right[-1])) if left and right else None

    def normal(self, operator: str, difference: Value) -> Normal:
        """Normalize the comparison that `compare` has read."""
        number, constant = difference
        if number not in self._primitives:
            self._primitives[number] = self._ring.primitive(self._polynomials[number])
        return solved(*self._primitives[number], constant, operator)

    def calculations(self, text: str) -> set[Value] | None:
        """Return all that a comparison calculates, and `left - right` without its constant."""
        if not (compared := self.compare(text)):
            return None
        left, _, right = _SIDES(text)
        return {*self._sides[left], *self._sides[right], (compared[1][0], 0)}

    def polynomial(self, value: Value) -> Any:
        number, constant = value
        return self._polynomials[number] + constant if constant else self._polynomials[number]

    def steps(self, text: str) -> list[Value]:
        """List the value of each calculation in some arithmetic, its own last. Empty declines."""
        if (steps := self._sides.get(text)) is None:
            steps = self._sides[text] = self._read(text)
        return steps

    def _read(self, text: str) -> list[Value]:
        total, sign, outer, steps = _ZERO, 1, [], list[Value]()
        product: Any = None
        wants_operand, leaves, products = True, self._leaves, self._products
        for token in text.replace("(", "( ").replace(")", " )").replace("*", " * ").split():
            if wants_operand:
                if token == "(":
                    outer.append((total, sign, product))
                    total, sign, product = _ZERO, 1, None
                    continue
                if not (value := leaves.get(token) or self._constant(token)):
                    return []
            elif token == "*":
                wants_operand = True
                continue
            else:
                value = product if total is _ZERO and sign > 0 else self._add(total, sign, product)
                steps.append(value)
                if token == "+" or token == "-":
                    total, sign, product = value, 1 if token == "+" else -1, None
                    wants_operand = True
                    continue
                if token != ")" or not outer:
                    return []
                total, sign, product = outer.pop()
            steps.append(value)
            if product:
                steps.append(
                    value := products.get((product, value)) or self._multiply(product, value)
                )
            product, wants_operand = value, False
        return [] if wants_operand or outer else [*steps, self._add(total, sign, product)]

    def _constant(self, token: str) -> Value | None:
        return self._leaves.setdefault(token, (0, int(token))) if _IS_NUMBER(token) else None

    def _add(self, left: Value, sign: int, right: Value) -> Value:
        (a, constant), (b, added) = left, right
        if b and (a or sign < 0):
            if (total := self._sums.get(key := (a, sign, b))) is None:
                p, q = self._polynomials[a], self._polynomials[b]
                total = self._sums[key] = self._number(p + q if sign > 0 else p - q)
            return total, constant + sign * added
        return a or b, constant + sign * added

    def _multiply(self, left: Value, right: Value) -> Value:
        (a, c), (b, d) = left, right
        p, q = self._polynomials[a], self._polynomials[b]
        # (p + c)(q + d), without the constant c*d
        product = times(p, q + d) + q * c if a and b else p * d if a else q * c
        self._products[left, right] = self._number(product), times(c, d)
        return self._products[left, right]

    def _number(self, polynomial: Any) -> int:
        number = self._numbers.setdefault(frozenset(polynomial.items()), len(self._polynomials))
        if number == len(self._polynomials):
            self._polynomials.append(polynomial)
        return number

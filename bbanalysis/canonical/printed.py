"""Expand printed comparisons straight from their text, doing each ring operation only once.

Crossover shuffles the same few sums and products through a whole study. Like `skeleton`, this is
only a short cut: it knows inputs, whole numbers, brackets and `+ - *`, and declines the rest.
"""

import re
from collections.abc import Sequence
from typing import Any

from xcsgp.language.polynomials import Ring, Sum, times
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import OPPOSITE

MOST_INPUTS = 128

_TOKEN = re.compile(r"-?[0-9]+(?![\w.])|\w+|[<>!]=|\S")
_IS_NUMBER = re.compile(r"-?[0-9]{1,18}").fullmatch

Value = tuple[int, int]
"""The number of a polynomial that has no constant term, and the constant that is added to it."""

_ZERO: Value = 0, 0


class PrintedArithmetic:
    """Numbers each polynomial that it meets, and remembers the operations on those numbers."""

    def __init__(self, names: Sequence[str]) -> None:
        names = [name for name in names if name_text(name) == name][:MOST_INPUTS]
        self._ring = Ring(len(names) or 1)
        self._polynomials: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._number(self._ring.generators[0].ring.zero)
        self._leaves = {name: (self._number(self._ring.variable(name)), 0) for name in names}
        self._sums: dict[tuple[int, int, int], int] = {}
        self._products: dict[tuple[Value, Value], Value] = {}

    def compare(self, text: str) -> tuple[str, Value] | None:
        """Return a comparison's operator and the value of `left - right`, or None to decline.

        >>> arithmetic = PrintedArithmetic(["X0", "X1"])
        >>> arithmetic.compare("2*(X0 + 1) < X1") == arithmetic.compare("X0 - X1 < -2 - X0")
        True
        """
        comparison, side = None, 1  # the right side's terms are subtracted
        total, sign, outer = _ZERO, 1, []
        product: Any = None
        wants_operand = True
        for token in _TOKEN.findall(text):
            if wants_operand:
                if token == "(":
                    outer.append((total, sign, product))
                    total, sign, product = _ZERO, 1, None
                    continue
                if not (value := self._leaves.get(token) or self._constant(token)):
                    return None
            elif token == "*":
                wants_operand = True
                continue
            elif token == ")" and outer:
                value = self._add(total, sign, product)
                total, sign, product = outer.pop()
            else:
                total, product, wants_operand = self._add(total, sign, product), None, True
                if token == "+" or token == "-":
                    sign = (1 if token == "+" else -1) * (1 if outer else side)
                elif token in OPPOSITE and comparison is None and not outer:
                    comparison, side, sign = token, -1, -1
                else:
                    return None
                continue
            product = self._multiply(product, value) if product else value
            wants_operand = False
        if wants_operand or outer or comparison is None:
            return None
        return comparison, self._add(total, sign, product)

    def expanded(self, number: int) -> Sum:
        return self._ring.named(self._polynomials[number])

    def _constant(self, token: str) -> Value | None:
        return self._leaves.setdefault(token, (0, int(token))) if _IS_NUMBER(token) else None

    def _add(self, left: Value, sign: int, right: Value) -> Value:
        (a, constant), (b, added) = left, right
        if b:
            if (key := (a, sign, b)) not in self._sums:
                p, q = self._polynomials[a], self._polynomials[b]
                self._sums[key] = self._number(p + q if sign > 0 else p - q)
            a = self._sums[key]
        return a, constant + sign * added

    def _multiply(self, left: Value, right: Value) -> Value:
        if (left, right) not in self._products:
            (a, c), (b, d) = left, right
            p, q = self._polynomials[a], self._polynomials[b]
            # (p + c)(q + d), without the constant c*d
            product = (
                times(p, q + d) + q.mul_ground(c) if a and b else p.mul_ground(d) + q.mul_ground(c)
            )
            self._products[left, right] = self._number(product), times(c, d)
        return self._products[left, right]

    def _number(self, polynomial: Any) -> int:
        number = self._numbers.setdefault(frozenset(polynomial.items()), len(self._polynomials))
        if number == len(self._polynomials):
            self._polynomials.append(polynomial)
        return number

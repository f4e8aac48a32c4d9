"""Expand printed comparisons straight from their text, doing each operation only once.

Crossover shuffles the same few sums and products through a whole study. Like `skeleton`, this is
only a short cut: it knows inputs, whole numbers, brackets and `+ - *`, and declines the rest.
"""

import re
from collections.abc import Sequence
from typing import Any

from bbanalysis.canonical.simplify import Expansion, Sum, times
from xcsgp.language.printer import name_text
from xcsgp.language.syntax import OPPOSITE

MOST_INPUTS = 128

_TOKEN = re.compile(r"-?[0-9]+(?![\w.])|\w+|[<>!]=|\S")
_IS_NUMBER = re.compile(r"-?[0-9]{1,18}").fullmatch


class PrintedArithmetic:
    """Numbers each polynomial that it meets, and remembers the operations on those numbers."""

    def __init__(self, names: Sequence[str]) -> None:
        names = [name for name in names if name_text(name) == name][:MOST_INPUTS]
        self._expansion = Expansion(len(names) or 1)
        self._polynomials: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._leaves = {name: self._number(self._expansion.variable(name)) for name in names}
        self._results: dict[tuple[str, int, int], int] = {}

    def compare(self, text: str) -> tuple[str, int] | None:
        """Return a comparison's operator and the number of `left - right`, or None to decline.

        >>> arithmetic = PrintedArithmetic(["X0", "X1"])
        >>> arithmetic.compare("2*(X0 + 1) < X1") == arithmetic.compare("X0 - X1 < -2 - X0")
        True
        """
        apply = self._apply
        comparison, left = None, 0
        total, sign, product, outer = -1, "", -1, []
        wants_operand = True
        for token in _TOKEN.findall(text):
            if wants_operand:
                if token == "(":
                    outer.append((total, sign, product))
                    total = product = -1
                    continue
                value = self._leaves.get(token)
                if value is None and (value := self._leaf(token)) is None:
                    return None
                product = value if product < 0 else apply("*", product, value)
                wants_operand = False
            elif token == "*":
                wants_operand = True
            else:
                value = product if total < 0 else apply(sign, total, product)
                if token == "+" or token == "-":
                    total, sign, product, wants_operand = value, token, -1, True
                elif token == ")" and outer:
                    total, sign, product = outer.pop()
                    product = value if product < 0 else apply("*", product, value)
                elif token in OPPOSITE and comparison is None and not outer:
                    comparison, left, total, product, wants_operand = token, value, -1, -1, True
                else:
                    return None
        if wants_operand or outer or comparison is None:
            return None
        return comparison, apply("-", left, product if total < 0 else apply(sign, total, product))

    def expanded(self, number: int) -> Sum:
        return self._expansion.named(self._polynomials[number])

    def _leaf(self, token: str) -> int | None:
        if not _IS_NUMBER(token):
            return None
        self._leaves[token] = self._number(self._expansion.lift(int(token)))
        return self._leaves[token]

    def _apply(self, operator: str, left: int, right: int) -> int:
        key = operator, left, right
        result = self._results.get(key)
        if result is None:
            a, b = self._polynomials[left], self._polynomials[right]
            value = times(a, b) if operator == "*" else a + b if operator == "+" else a - b
            result = self._results[key] = self._number(value)
        return result

    def _number(self, polynomial: Any) -> int:
        number = self._numbers.setdefault(frozenset(polynomial.items()), len(self._polynomials))
        if number == len(self._polynomials):
            self._polynomials.append(polynomial)
        return number

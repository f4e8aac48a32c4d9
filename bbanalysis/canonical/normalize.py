"""The left side of a normalized comparison: the values it can take, and how it is printed."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from bbanalysis.canonical.ranges import ABOVE, BELOW, EVERY_VALUE, Range, solutions
from xcsgp.language import parse
from xcsgp.language.algebra import power_span
from xcsgp.language.operators import Span
from xcsgp.language.polynomials import Sum, is_compound, sum_text
from xcsgp.language.spelling import number_text
from xcsgp.language.syntax import calculated_inputs, natural_order

Bounds = Mapping[str, Span]
"""The range of each of some variables, by its printed name."""


BOUND, LINEAR, OTHER = range(3)
"""The kinds of comparison, the plainest first."""


class Polynomial:
    """A primitive polynomial with a positive first coefficient and no constant.

    A canonicalizer makes one object for each, so they are compared by identity.
    """

    def __init__(self, monomials: Sum, integers: Bounds, reals: Bounds) -> None:
        variables = {name for monomial, _ in monomials for name, _ in monomial}
        self.monomials = monomials
        self.whole = variables <= integers.keys()
        """Whether it takes only integer values."""
        self.plain = not any(map(is_compound, variables))
        """Whether all its variables are inputs."""
        self.span = EVERY_VALUE
        """A range that holds every value it takes."""
        if self.whole:
            least, most = _extremes(monomials, integers)
            self.span = Range((least, BELOW), (most + 1, BELOW))
        elif variables <= (bounds := {**integers, **reals}).keys():
            least, most = _extremes(monomials, bounds)
            self.span = Range((least, BELOW), (most, ABOVE))

    @cached_property
    def plainness(self) -> tuple[int, int]:
        """Its kind, and about how long a comparison of it is in print."""
        length, kind = 5, LINEAR if len(self.monomials) > 1 else BOUND
        for monomial, c in self.monomials:
            length += 2 + (abs(c) > 1) * len(f"{abs(c)}*")
            for name, power in monomial:
                length += len(name) + 1 + 2 * (power > 1)
            if len(monomial) > 1 or monomial[0][1] > 1 or not self.plain:
                kind = OTHER
        return kind, length

    @cached_property
    def inputs(self) -> list[str]:
        """The inputs that it calculates with, and so needs."""
        return calculated_inputs(parse(self.text(solutions("=", 0, whole=False))))

    @cached_property
    def rank(self) -> Any:
        """The paper sorts atoms alphabetically; this also puts X2 before X10."""
        return natural_order(self._sides[0]), self._sides[1]

    @cached_property
    def _sides(self) -> tuple[str, str]:
        left = sum_text([(m, c) for m, c in self.monomials if c > 0])
        right = sum_text([(m, -c) for m, c in self.monomials if c < 0])
        return left, right

    def text(self, allowed: Range) -> str:
        """Print the comparisons that keep the polynomial in a range."""
        (low, low_side), (high, high_side) = allowed.low, allowed.high
        if high - self.whole == low:
            return self._comparison("=", low)
        parts = []
        if allowed.low > self.span.low:
            strict = self.whole or low_side == ABOVE
            parts.append(self._comparison(">" if strict else ">=", low - self.whole))
        if allowed.high < self.span.high:
            parts.append(self._comparison("<" if high_side == BELOW else "<=", high))
        parts += [self._comparison("!=", value) for value in sorted(allowed.holes)]
        return " AND ".join(parts)

    def _comparison(self, operator: str, value: Any) -> str:
        left, right = self._sides
        if right == "0":
            right = number_text(value)
        elif self.whole and (operator, value) in ((">", -1), ("<", 1)):
            operator += "="
        elif value:
            right += f" {'+' if value > 0 else '-'} {number_text(abs(value))}"
        return f"{left} {operator} {right}"


def _extremes(monomials: Sum, bounds: Bounds) -> Span:
    """Bound a polynomial by interval arithmetic."""
    least = most = 0
    for monomial, coefficient in monomials:
        low = high = coefficient
        for name, power in monomial:
            a, b = power_span(bounds[name], power)
            corners = low * a, low * b, high * a, high * b
            low, high = min(corners), max(corners)
        least, most = least + low, most + high
    return least, most

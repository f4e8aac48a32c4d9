"""A scorecard's table from points to chances."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from xcsgp.data.column import Column
from xcsgp.data.table import Label
from xcsgp.language import input_names
from xcsgp.language.evaluator import approximate
from xcsgp.language.sums import addends
from xcsgp.language.syntax import Expression, Indicator, indicators_in
from xcsgp.plain_text import format_table, percent, round_multiples, round_numbers
from xcsgp.rules.odds import Odds

MOST_STEPS = 10
DOUBLINGS = 6  # from even odds to either end of a table, which is a chance of 1.5%


class Risks(NamedTuple):
    headings: tuple[str, str]
    points: list[float]
    chances: list[float]

    @property
    def cells(self) -> list[list[str]]:
        return [
            [self.headings[0], *(f"{each:.12g}" for each in self.points)],
            [self.headings[1], *map(percent, self.chances)],
        ]

    def lines(self) -> list[str]:
        return format_table(self.cells[0], self.cells[1:], left=1).split("\n")


def risks_of(odds: Odds, classes: Sequence[Label], columns: list[Column]) -> Risks:
    """With a score for each class, a chance follows from how far it lies behind the highest."""
    reach = DOUBLINGS * odds.doubling
    if odds.lone is None:
        points = _steps(0, reach, odds)
        headings = "points behind the best", "chance, as a share of the best's"
        return Risks(headings, points, np.exp2(-np.array(points) / odds.doubling).tolist())
    lowest, highest = _bounds(odds.sums[odds.lone], columns)
    low = max(lowest, min(odds.even, highest) - reach)
    points = _steps(low, min(highest, max(odds.even, lowest) + reach), odds)
    chances = odds.lone_chances(np.array(points)).tolist()
    return Risks(("points", f"P({classes[odds.lone]})"), points, chances)


def _steps(low: float, high: float, odds: Odds) -> list[float]:
    terms = (term for each in odds.sums if input_names(each) for term in addends(each))
    are_whole = all(c.denominator == 1 and all(type(f) is Indicator for f in fs) for c, fs in terms)
    step = next(round_numbers(max((high - low) / MOST_STEPS, are_whole) or 1))
    return round_multiples(step, low, high) or [low]


def _bounds(score: Expression, columns: list[Column]) -> tuple[float, float]:
    """Bound the points of rows like the training rows, taking each term on its own."""
    spans = {column.name: column.span for column in columns}

    def ends(factor: Expression) -> list[float]:
        if isinstance(factor, Indicator):
            return [0, 1]
        names = input_names(factor)
        if len(names) != 1 or indicators_in(factor) or (span := spans[names[0]]) is None:
            return [-math.inf, math.inf]
        return list(approximate(factor, {names[0]: np.array(span)}, 2).tolist())

    low = high = 0.0
    for coefficient, factors in addends(score):
        corners = product([float(coefficient)], *map(ends, factors))
        values = [math.prod(corner) if all(corner) else 0 for corner in corners]
        low, high = low + min(values), high + max(values)
    return low, high

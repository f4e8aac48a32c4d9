"""A scorecard's table from points to chances."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xcsgp.data.table import Label
from xcsgp.language import input_names
from xcsgp.language.sums import addends
from xcsgp.language.syntax import Indicator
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


def risks_of(odds: Odds, classes: Sequence[Label]) -> Risks:
    """With a score for each class, a chance follows from how far it lies behind the highest."""
    reach = DOUBLINGS * odds.doubling
    if odds.lone is None:
        points = _steps(0, reach, odds)
        headings = "points behind the best", "chance, as a share of the best's"
        return Risks(headings, points, np.exp2(-np.array(points) / odds.doubling).tolist())
    lowest, highest = odds.span or (-math.inf, math.inf)
    low = max(lowest, min(odds.even, highest) - reach)
    points = _steps(low, min(highest, max(odds.even, lowest) + reach), odds)
    chances = odds.lone_chances(np.array(points)).tolist()
    return Risks(("points", f"P({classes[odds.lone]})"), points, chances)


def _steps(low: float, high: float, odds: Odds) -> list[float]:
    terms = (term for each in odds.sums if input_names(each) for term in addends(each))
    are_whole = all(c.denominator == 1 and all(type(f) is Indicator for f in fs) for c, fs in terms)
    step = next(round_numbers(max((high - low) / MOST_STEPS, are_whole, odds.whole) or 1))
    return round_multiples(step, low, high) or [low]

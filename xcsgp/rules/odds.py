"""How the points of a scorecard become the chances of its classes."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PositiveFloat

from xcsgp.language import input_names
from xcsgp.language.columns import Columns
from xcsgp.language.evaluator import approximate
from xcsgp.language.syntax import Expression, Truth
from xcsgp.plain_text import round_numbers
from xcsgp.rules.cards import Card, MostPoints, parsed_score
from xcsgp.rules.rule_list import Rule, RuleList


class Odds(BaseModel):
    """A class's chance is in proportion to `2^((score - shift) / doubling)`.

    The rules beside it give the class with the highest score. Of two classes, one has a constant
    for its score, which is the threshold of the other's.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    scores: list[str]
    """Each class's points, as the rules spell them."""
    shifts: list[float]
    """The points that each score holds for the weight of its class, and not for its chance."""
    doubling: PositiveFloat
    """The points that double the odds."""
    first_wins: bool = False
    """Whether a tie of points goes to the class of the earlier rule."""
    span: tuple[float, float] | None = None
    """Round bounds on the training rows' points, if one class alone has points."""
    whole: bool = False
    """Whether those points were all whole."""
    unscored: list[float] | None = None
    """Each class's chance, for a row that lacks a cell to multiply."""

    @property
    def sums(self) -> list[Expression]:
        return list(map(parsed_score, self.scores))

    @property
    def lone(self) -> int | None:
        """Of two classes, the one that has points, if the other has only a threshold."""
        if len(self.scores) != 2:
            return None
        varying = [place for place, each in enumerate(self.sums) if input_names(each)]
        return varying[0] if len(varying) == 1 else None

    @property
    def threshold(self) -> float:
        """The lone score at which the answer changes."""
        assert self.lone is not None
        return float(approximate(self.sums[1 - self.lone], {}, 1)[0])

    @property
    def even(self) -> float:
        """The lone score at which both classes are as likely."""
        own = self.lone or 0
        return self.threshold - self.shifts[1 - own] + self.shifts[own]

    def spanning(self, columns: Columns, rows: int) -> Self:
        """Record the points that some rows reach, so that the table of risks keeps to those."""
        if self.lone is None:
            return self
        points = approximate(self.sums[self.lone], columns, rows)
        if not len(points := points[np.isfinite(points)]):
            return self
        step = next(round_numbers(np.ptp(points) / 50 or 1))
        ends = np.floor(points.min() / step) * step, np.ceil(points.max() / step) * step
        span = tuple(float(f"{end:.12g}") for end in ends)
        return self.model_copy(update={"span": span, "whole": not (points % 1).any()})

    def rule_list(self, order: Iterable[int], before: Sequence[Rule] = ()) -> Card:
        """Give the class with the most points, unless one of the rules `before` matches."""
        if self.lone is not None or before:
            return Card.in_pairs(list(order), self.scores, self.first_wins, before)
        return MostPoints.of((Rule(Truth.TRUE, k) for k in order), self.scores, self.first_wins)

    def listed(self, rules: RuleList) -> list[int]:
        """List the classes whose points a card shows, in the order of its rules."""
        heads = (rule.head for rule in rules if isinstance(rule.head, int))
        every = list(dict.fromkeys([*heads, *range(len(self.scores))]))
        return every if self.lone is None else [self.lone]

    def lone_chances(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the chance of the lone class, at some of its points."""
        return np.asarray(np.exp2(-np.logaddexp2(0, (self.even - points) / self.doubling)))

    def points(self, columns: Columns, rows: int) -> NDArray[np.float64]:
        """Return `[row, class]`, with NaN where a score calculates with a missing cell."""
        sums = [approximate(each, columns, rows, may_round=True) for each in self.sums]
        return np.column_stack(sums)

    def chances(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        powers = (points - self.shifts) / self.doubling
        shares = np.exp2(powers - powers.max(axis=1, keepdims=True))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

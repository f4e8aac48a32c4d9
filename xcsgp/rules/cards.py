"""The rules of a scorecard, which know the points of each class."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import Condition, parse_formula
from xcsgp.language.evaluator import Matcher, approximate
from xcsgp.language.syntax import Comparison, Expression, Input, Node, all_of
from xcsgp.rules.rule_list import Rule, RuleList

parsed_score = lru_cache(maxsize=4096)(parse_formula)

_CLOSE = 1e-9  # of the most points, within which floats cannot tell who has them


class Card(RuleList):
    """The first rule that matches gives the answer, and the last ones compare points."""

    scores: Sequence[str]
    """By class."""
    first_wins: bool
    """Whether a tie of points goes to the earlier rule."""

    @classmethod
    def of(cls, rules: Iterable[Rule], scores: Sequence[str], first_wins: bool) -> Self:
        card = cls(rules)
        card.scores, card.first_wins = scores, first_wins
        return card

    @classmethod
    def in_pairs(
        cls, order: list[int], scores: Sequence[str], first_wins: bool, before: Iterable[Rule] = ()
    ) -> Self:
        """Give each class, after any rules `before`, a rule that it beats each later one."""
        sums, operator = list(map(parsed_score, scores)), _beats(first_wins)
        rules = (
            Rule(all_of(Comparison(operator, sums[own], sums[k]) for k in order[after:]), own)
            for after, own in enumerate(order, 1)
        )
        return cls.of([*before, *rules], scores, first_wins)

    @property
    def order(self) -> list[int]:
        """The class of each rule."""
        return [head for _, head in self if isinstance(head, int)]


class MostPoints(Card):
    """Several classes have points. Each one's rule is TRUE, and the most points win.

    A class without points on a row does not win there, and nor does an earlier one.
    """

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MostPoints) and self._identity == other._identity

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[object, ...]:
        return *self, *self.scores, self.first_wins

    @property
    def sums(self) -> list[Expression]:
        """The points of each rule."""
        return [parsed_score(self.scores[head]) for head in self.order]

    @property
    def trees(self) -> list[Node]:
        return [*self.sums]

    @cached_property
    def first_match(self) -> RuleList:
        """These grow with the square of the classes, so they are never saved."""
        return _Pairs.in_pairs(self.order, self.scores, self.first_wins)

    def where(self, answer: int) -> Condition:
        return self.first_match.where(answer)

    def deciding_by(self, holds: Callable[[Condition], NDArray[np.bool_]]) -> NDArray[np.intp]:
        sums = self.sums
        # An infinite cell gives no points, but a bare column may still pass a threshold with it.
        if not isinstance(holds, Matcher) or Input in map(type, sums):
            return self.first_match.deciding_by(holds)
        points = np.array([approximate(s, holds.columns, holds.rows, may_round=True) for s in sums])
        is_out = np.logical_or.accumulate(np.isnan(points[::-1]))[::-1]
        points[is_out] = -np.inf
        most = points.max(axis=0)
        with np.errstate(invalid="ignore"):
            is_close = ~(is_out | (points < most - _CLOSE * abs(most)))
        places = len(self) - 1 - is_close[::-1].argmax(axis=0)
        for place in reversed(range(len(self) - 1)):
            is_tied = is_close[place] & (places > place)
            for rival in np.unique(places[is_tied]).tolist():
                wins = holds(Comparison(_beats(self.first_wins), sums[place], sums[rival]))
                places[is_tied & (places == rival) & wins] = place
        return np.asarray(places)


class _Pairs(Card):
    """Its conditions hold only the scores, each of which would be walked or printed many times."""

    @property
    def trees(self) -> list[Node]:
        return list(map(parsed_score, self.scores))

    @property
    def texts(self) -> list[str]:
        scores, operator = [self.scores[head] for head in self.order], _beats(self.first_wins)
        return [
            " AND ".join(f"{own} {operator} {other}" for other in scores[after:]) or "TRUE"
            for after, own in enumerate(scores, 1)
        ]


def _beats(first_wins: bool) -> str:
    return ">=" if first_wins else ">"

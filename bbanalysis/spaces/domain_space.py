"""The points of a domain: without answers, with those of a target, or with saved ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bbanalysis.spaces.space import ALL, ESTIMATED, LOW, PROVED, Group, Space, payoff_names
from xcsgp.language import Condition, Domain, matches
from xcsgp.language.boundary import boundary_points
from xcsgp.language.points import Points, PointSet
from xcsgp.language.syntax import Not
from xcsgp.rundir.answers import Answers

if TYPE_CHECKING:
    import pandas as pd

Earning = Callable[[int, float], Condition]
"""Gives the condition under which an action earns a payoff."""


class DomainSpace(PointSet, Space):
    """A whole domain, a fixed sample of one that is too large, or some given points of it."""

    correct_by = "target"

    def __init__(self, domain: Domain, points: Points | None = None) -> None:
        PointSet.__init__(self, domain, points)
        Space.__init__(self, self.columns, self.size)
        self.certainty = PROVED if self.exhaustive else ESTIMATED
        self.ranges = domain.inputs
        self.counts = dict(zip(domain.names, self.points.T, strict=True))

    def at(self, points: Points) -> DomainSpace:
        """Return the same problem on other points. Their answers may not be known."""
        return DomainSpace(self.domain, points)

    def table(self, bits: int) -> pd.DataFrame:
        import pandas as pd

        values = self.domain.values(self.points[self.flags(bits)])
        return pd.DataFrame(values, columns=self.domain.names)


class TargetSpace(DomainSpace):
    """Action 1 is right where a condition holds, and action 0 elsewhere."""

    def __init__(
        self,
        domain: Domain,
        target: Condition,
        layers: tuple[Sequence[float], Earning] | None = None,
        points: Points | None = None,
    ) -> None:
        """`layers` has the payoffs and where they are earned, if there are more than two."""
        super().__init__(domain, points)
        self.target, self.layers = target, layers
        if layers:
            self.level_names = payoff_names(layers[0])
        self.levels = np.zeros((2, self.size), np.intp)
        for action, levels in enumerate(self.levels):
            for level, name in enumerate(self.level_names[1:], 1):
                levels[self.flags(self.satisfying(self.region(Group(action, name))))] = level

    def at(self, points: Points) -> TargetSpace:
        return TargetSpace(self.domain, self.target, self.layers, points)

    def at_point(self, described: str) -> TargetSpace:
        point = PointSet.described(self.domain, described)
        return TargetSpace(point.domain, self.target, self.layers, point.points)

    @cached_property
    def boundary(self) -> TargetSpace | None:
        def holds(points: Points) -> NDArray[np.bool_]:
            return matches(self.target, self.domain.columns(points), len(points))

        return (
            None if self.exhaustive else self.at(boundary_points(self.domain, holds, self.points))
        )

    def region(self, group: Group) -> Condition:
        if self.layers and group.payoff != ALL:
            return self.layers[1](group.action, float(group.payoff))
        return self.target if (group.action == 1) != (group.payoff == LOW) else Not(self.target)


class SavedSpace(DomainSpace):
    """A user's own problem, which is known by the answers that its run folder keeps."""

    def __init__(self, domain: Domain, answers: Answers, payoffs: Sequence[float]) -> None:
        super().__init__(domain, answers.sample)
        self.levels, self.level_names = answers.levels.T, payoff_names(payoffs)

    def at(self, points: Points) -> DomainSpace:
        there = super().at(points)
        if self.exhaustive:
            _, lows, highs, _ = map(np.array, zip(*self.ranges, strict=True))
            rows = np.ravel_multi_index(tuple((points - lows).T), highs - lows + 1)
            there.levels, there.level_names = np.asarray(self.levels)[:, rows], self.level_names
        return there

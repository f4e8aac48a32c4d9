"""A user's own problem, which is known by the answers that its run folder keeps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bbanalysis.spaces.space import ALL, Group, ProblemSpace, payoff_names
from xcsgp.language import Domain
from xcsgp.language.points import Points
from xcsgp.rundir.answers import Answers


class SavedSpace(ProblemSpace):
    def __init__(self, domain: Domain, answers: Answers, payoffs: Sequence[float]) -> None:
        super().__init__(domain, points=answers.sample)
        self.answers, self.payoffs = answers, payoffs

    def at(self, points: Points) -> ProblemSpace:
        if not self.exhaustive:
            return ProblemSpace(self.domain, points=points)
        rows = np.zeros(len(points), np.intp)
        for column, (_, low, high, _) in zip(points.T, self.domain.inputs, strict=True):
            rows = rows * (high - low + 1) + (column - low)
        return self.take(rows)

    def take(self, rows: NDArray[np.intp]) -> SavedSpace:
        answers = Answers(self.answers.levels[rows], self.points[rows])
        return SavedSpace(self.domain, answers, self.payoffs)

    @property
    def knows_answers(self) -> bool:
        return True

    @cached_property
    def right(self) -> NDArray[np.bool_]:
        return self.answers.right

    def earned(self, payoffs: Sequence[float]) -> NDArray[np.float64]:
        return np.array(payoffs, float)[self.answers.levels.T]

    def _earns(self, group: Group) -> NDArray[np.bool_]:
        if group.payoff == ALL:
            return np.asarray(self.right[group.action])
        level = payoff_names(self.payoffs).index(group.payoff)
        return np.asarray(self.answers.levels[:, group.action] == level)

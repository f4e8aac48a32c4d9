"""Control problems, whose rewards say nothing about the point (Butz et al. 2004, section IV)."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.problems.base import REWARD, Points, Problem


class ConstantFunction(Problem):
    """Every action always earns the reward."""

    def classify(self, points: Points) -> NDArray[np.int64]:
        return np.zeros(len(points), np.int64)

    @property
    def payoff_levels(self) -> tuple[float, ...]:
        return (REWARD,)

    def payoffs(self, points: Points, rng: np.random.Generator) -> NDArray[np.float64]:
        return np.full((len(points), self.actions), REWARD)


class RandomFunction(Problem):
    """A coin picks the rewarded action, anew at every step."""

    def classify(self, points: Points) -> NDArray[np.int64]:
        raise NotImplementedError("the random function has no right action")

    def payoffs(self, points: Points, rng: np.random.Generator) -> NDArray[np.float64]:
        return self._rewarding(rng.integers(self.actions, size=len(points)))

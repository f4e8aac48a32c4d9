"""The points that a learner has met, and the rewards that its actions earned there."""

import numpy as np
from numpy.typing import NDArray

KEPT_ROWS = 4096


class Memory:
    def __init__(self, width: int, actions: int) -> None:
        self.points = np.zeros((0, width), np.int64)
        self.rewards = np.zeros((actions, 0))  # NaN where an action has not been tried
        self.surprising = np.zeros(0, np.bool_)  # rows that have refuted a good rule

    def renew(self, points: NDArray[np.int64]) -> None:
        """Put new points first. Of the old, keep the surprising and then the newest."""
        surprising = np.flatnonzero(self.surprising)[: KEPT_ROWS // 2]
        others = np.flatnonzero(~self.surprising)[: KEPT_ROWS - len(surprising)]
        kept = np.concatenate([surprising, others])
        untried = np.full((len(self.rewards), len(points)), np.nan)
        self.points = np.concatenate([points, self.points[kept]])
        self.rewards = np.ascontiguousarray(np.hstack([untried, self.rewards[:, kept]]))
        self.surprising = np.concatenate([np.zeros(len(points), np.bool_), self.surprising[kept]])

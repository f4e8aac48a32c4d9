"""Sort a snapshot's classifiers into groups, by action and by the payoff that they predict."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from bbanalysis.options import Grouping
from bbanalysis.spaces.space import ALL, Group, payoff_names
from xcsgp.rundir import Run
from xcsgp.values import as_levels


class Groups(list[Group]):
    """Every group that a run may have, each at its number."""

    def __init__(self, run: Run, group_by: Grouping) -> None:
        info = run.info
        split = group_by == "payoff" and "prediction" in info.snapshot_columns
        self.levels = np.array(info.payoffs if split else ())
        self.payoffs = payoff_names(self.levels.tolist()) or [ALL]
        if split and info.environment and not info.payoffs:  # the true values are unknown
            last = run.snapshot_arrays(run.steps()[-1])
            tested = last["experience"] >= np.median([*last["experience"], 0])
            self.levels = np.unique(as_levels(last["prediction"][tested], exact=False))
            self.payoffs = [f"{level:.12g}" for level in self.levels] or [ALL]
        super().__init__(Group(a, payoff) for a in range(info.actions) for payoff in self.payoffs)

    def of_rows(self, columns: Mapping[str, NDArray]) -> NDArray[np.int64]:
        numbers = columns["action"] * len(self.payoffs)
        if len(self.levels) < 2:
            return numbers
        midpoints = (self.levels[1:] + self.levels[:-1]) / 2
        return numbers + np.searchsorted(midpoints, columns["prediction"])

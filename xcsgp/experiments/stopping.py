"""End a run once it is solved and its rules stop shrinking, or once its time or steps are up."""

import math
import time

import numpy as np
from numpy.typing import NDArray

from xcsgp.experiments.experiment import Experiment
from xcsgp.rundir.stop import Stop
from xcsgp.tasks.base import Row


class StopWatch:
    def __init__(self) -> None:
        self.started = time.monotonic()
        # The rules' size while the run stays solved: its peak, and its least since then.
        self.peak, self.smallest, self.since = 0.0, math.inf, 0.0

    def verdict(self, experiment: Experiment, row: Row | None, may_time_out: bool) -> Stop | None:
        """Say whether the run ends here. `row` is this step's measurement, if one was due."""
        settings, step = experiment.settings, experiment.learner.problems
        if row is not None and settings.patience:
            size = experiment.task.size_if_solved(row)
            if size is None:
                self.peak, self.smallest = 0.0, math.inf
            elif not self.smallest <= size <= self.peak:
                self.peak, self.smallest, self.since = max(self.peak, size), size, step
            elif step - self.since >= settings.patience:
                if not experiment.task.is_refuted():
                    return Stop(step=step, cause="solved")
                self.since = step
        if experiment.task.spent == 1:
            return Stop(step=step, cause="steps", total_steps=settings.total_steps)
        if may_time_out and 0 < settings.max_seconds <= time.monotonic() - self.started:
            return Stop(step=step, cause="time", max_seconds=settings.max_seconds)
        return None

    def state(self) -> NDArray[np.float64]:
        return np.array([time.monotonic() - self.started, self.peak, self.smallest, self.since])

    def restore(self, state: NDArray[np.float64]) -> None:
        used, self.peak, self.smallest, self.since = state.tolist()
        self.started = time.monotonic() - used

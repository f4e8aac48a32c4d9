"""One run in memory: a task, and the learner that it teaches."""

import copy
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import numba
import numpy as np

from xcsgp import __version__
from xcsgp.engine.learner import Learner
from xcsgp.errors import InputError
from xcsgp.experiments.components import records_of
from xcsgp.experiments.faults import at_users_line, check_texts
from xcsgp.experiments.workers.collector import without_cycle_collection
from xcsgp.jit import sharing_the_compiling
from xcsgp.learners.protocols import AnyLearner
from xcsgp.rundir import RunInfo
from xcsgp.settings import Settings
from xcsgp.tasks import TASKS
from xcsgp.tasks.base import Row, Task

REPLAYED = 300  # steps or episodes, in which each component has most likely been called

_warm: set[tuple[object, ...]] = set()


class Experiment:
    """It writes no files."""

    def __init__(
        self,
        settings: Settings,
        seed: int,
        problem: object = None,
        learner: AnyLearner | None = None,
    ) -> None:
        """`problem` is a Task, or what the settings' task is to be made of, such as a Problem."""
        self.settings, self.seed = settings, seed
        self.task = (
            problem if isinstance(problem, Task) else TASKS[settings.task](settings, problem)
        )
        self.problem = self.task.problem
        with self._blaming(0, 0):
            self.learner = self.task.start(seed, learner)
        self.learn_seconds = 0.0

    @staticmethod
    def warm_up(settings: Settings, origin: object = None) -> None:
        """Compile the kernels that a run will need, or load them from the cache.

        A user's component may suit only its own problem, so it is tried there, by `origin`.
        """
        if (build := settings.build) in _warm or (settings.debug and not settings.components):
            return
        kind = TASKS[settings.task]
        with without_cycle_collection():
            if settings.components:
                with kind.opened(settings, origin or kind.origin(settings, None, None)) as task:
                    Experiment(settings, settings.seed, task)._try_out()
            else:
                with sharing_the_compiling() as skipped:
                    kind.warm_up(settings)
                if skipped:
                    kind.warm_up(settings)
        _warm.add(build)

    def learn_until(self, step: int) -> None:
        started = time.thread_time() + self.task.helped_seconds
        with self._blaming(self.learner.problems, step):
            self.task.teach(step)
        self.learn_seconds += time.thread_time() + self.task.helped_seconds - started

    def measure(self) -> Row:
        """Return a row of metrics.csv."""
        with self._blaming(self.learner.problems, self.learner.problems):
            return self.task.measure()

    def _try_out(self) -> None:
        self.learn_until(1)
        self.measure()
        with self._blaming(1, 1):
            cast(Learner, self.learner).warm_up()
            self.learner.births()
            texts = self.learner.snapshot()["condition"]
        if self.settings.kind == "own":
            check_texts(texts, self.settings.components["representation"])

    @contextmanager
    def _blaming(self, start: int, end: int) -> Iterator[None]:
        """Trace an error to the user's components, in work from step `start` to step `end`."""

        def replay() -> None:
            debugged = self.settings.model_copy(update={"debug": start <= 1})
            task = copy.copy(self.task)
            task.settings = debugged
            learner = cast(Learner, task.start(self.seed))
            task.teach(start)
            learner.go_on_as_python()
            task.teach(max(end, min(task.measure_every * 3, REPLAYED)))
            task.measure()

        try:
            yield
        except Exception as error:
            if not self.settings.components or isinstance(error, InputError | MemoryError):
                raise
            raise at_users_line(error, self.settings, replay) from error

    @property
    def info(self) -> RunInfo:
        return RunInfo(
            seed=self.seed,
            representation=self.settings.notation,
            components=records_of(self.settings),
            population="lists" if self.settings.keeps_lists else "classifiers",
            settings=self.settings.model_dump(mode="json"),
            versions={
                "xcsgp": __version__,
                "python": platform.python_version(),
                "numpy": np.__version__,
                "numba": numba.__version__,
            },
            **self.task.description,
        )

"""What every kind of task does for a run. docs/extending.md shows how to add one.

A learner's module loads numba, which a process that only hands out runs or reads them can do
without. So a task imports its learner when it starts one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self

from xcsgp.engine.state import State
from xcsgp.errors import SettingsError
from xcsgp.learners.protocols import AnyLearner
from xcsgp.problems.environments.sharing import Helpers
from xcsgp.rules import RuleSet
from xcsgp.rundir import Run, RunInfo, RunWriter
from xcsgp.rundir.answers import Answers
from xcsgp.rundir.lineage import Births
from xcsgp.rundir.observed import Observed
from xcsgp.rundir.score import Score
from xcsgp.rundir.values import Values
from xcsgp.settings import Settings
from xcsgp.tasks.results import RunResult
from xcsgp.tasks.summaries import Summary

Row = tuple[Any, ...]
"""A row of metrics.csv. Its first cell is the step."""


class Task(ABC):
    """A problem, with the way in which a learner is taught it and measured on it."""

    summary: ClassVar[Summary[Any]] = Summary()
    last_files: ClassVar[tuple[str, ...]] = ()
    """Those that `conclude` writes, without which a run has not ended."""
    measure_every: int
    pause_every: int
    """The most steps between two looks at the clock."""
    oracle: Answers | Observed | Values | None = None
    """What is right where. It is saved for the analyzer, and no learner reads it."""

    def __init__(self, settings: Settings, problem: Any) -> None:
        self.settings, self.problem = settings, problem

    # Before a run

    @classmethod
    def completed(cls, settings: Settings, own: object) -> Settings:
        """Fill in the defaults that depend on the problem itself."""
        return settings

    @classmethod
    def origin(cls, settings: Settings, own: Any, begun: Run | None) -> object:
        """Return what `opened` needs in any process, beside the settings.

        `own` is the user's object, if there is one. It must be that of a run that has `begun`.
        """
        return own

    @classmethod
    @contextmanager
    def opened(cls, settings: Settings, origin: Any) -> Iterator[Self]:
        yield cls(settings, origin)

    @abstractmethod
    def check(self) -> None:
        """Raise any error that bad input would cause later."""

    @classmethod
    @abstractmethod
    def warm_up(cls, settings: Settings) -> None:
        """Compile the kernels that a run will need, or load them from the cache."""

    # During a run

    def use(self, helpers: Helpers) -> None:  # noqa: B027
        """Be told of the cores that this run has to itself."""

    @property
    def helped_seconds(self) -> float:
        """The CPU time that other processes have spent on teaching."""
        return 0.0

    @abstractmethod
    def start(self, seed: int, learner: Any = None) -> AnyLearner:
        """Begin a run, with the caller's learner or else with the one that the settings name."""

    @abstractmethod
    def teach(self, until: int) -> None: ...

    @property
    def spent(self) -> float:
        """The share of `total_steps` that is used. At 1, `teach` goes no further."""
        return 0.0

    @abstractmethod
    def measure(self) -> Row: ...

    def size_if_solved(self, row: Row) -> int | None:
        """Return how long the rules are, if a measurement found no mistake."""
        return None

    def is_refuted(self) -> bool:
        """Tell whether a mistake can be found that the measurements miss."""
        return False

    def state(self) -> State:
        """Return the arrays of a checkpoint. Without any, a run is replayed from its seed."""
        return {}

    def restore(self, state: State, births: Births | None) -> None:
        """Go to where a run with the same settings and seed once was."""
        self.teach(int(state["problems"]))

    # Recording a run

    @property
    @abstractmethod
    def description(self) -> Mapping[str, Any]:
        """The fields of run.json that describe the problem."""

    def amendments(self, info: RunInfo) -> Mapping[str, Any]:
        """Return the fields of run.json that must change before a snapshot can be read."""
        return {}

    @abstractmethod
    def conclude(self, writer: RunWriter) -> None:
        """Test the learner for the last time, and save what it delivers."""

    @abstractmethod
    def result(self, run: Run, learn_seconds: float) -> RunResult:
        """Report on a run that has ended, whichever release made it."""

    # After a run

    @classmethod
    @abstractmethod
    def rules(cls, run: Run, limit: int | None) -> RuleSet: ...

    @classmethod
    @abstractmethod
    def few_rules(cls, run: Run, matched: Callable[[str], int] | None) -> RuleSet | None: ...

    @classmethod
    def saved_score(cls, run: Run) -> Score | None:
        """Say how right a run's last population is, if that population is what answers."""
        return None

    @classmethod
    def other_rules(cls, run: Run, limit: int | None, choice: int) -> RuleSet:
        raise SettingsError(
            f"{run.path} was not fitted to a table, so it has no models to choose from"
        )

"""What a run needs of any learner, and what a learner may do with an environment."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from xcsgp.episodes import Playable, Referee, Walks
from xcsgp.language.schema import Observation
from xcsgp.rundir.lineage import Births
from xcsgp.rundir.schema import ActionBox

Snapshot = Mapping[str, list[Any]]
"""A population, by the columns of a snapshot file."""


class AnyLearner(Protocol):
    """It has a population, from which the run's rules are drawn."""

    @property
    def problems(self) -> int:
        """How far it has come, in the task's unit."""

    @property
    def macroclassifiers(self) -> int: ...

    @property
    def specificity(self) -> float: ...

    @property
    def warning(self) -> str | None: ...

    def snapshot(self) -> Snapshot: ...

    def births(self) -> Births: ...


class World(Protocol):
    is_whole: bool

    @property
    def batch(self) -> int: ...

    def reset(self, seed: int) -> Observation: ...

    def step(self, action: int) -> tuple[Observation, float, bool, bool]: ...

    def wander(self, rng: np.random.Generator) -> Walks: ...


class Field(NamedTuple):
    """What the default learner needs beside a `World`, to hold a contest of policies."""

    world: Playable
    referee: Referee
    """It plays the episodes of which only the outcome is wanted."""
    box: ActionBox | None
    may_recur: bool
    """Whether an observation may come twice, as far as is known before the run."""

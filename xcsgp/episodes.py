"""Episodes of a multi-step problem: how they are recorded, played and tested."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.schema import Observation, Observations
from xcsgp.rundir.performance import Performance

END = -1  # where an action leads that ends its episode
OPEN = -2  # in place of an action that the learner is to choose
# An episode has a row for each step, and then one with the action END. The situation there is
# END too, unless the episode was cut off.
STEP = np.dtype((np.record, [("situation", np.int64), ("action", np.int64), ("reward", float)]))
Action = int | tuple[float, ...]
"""The number of an action or, where actions are continuous, the value of each."""
Episode = list[tuple[tuple[float, ...], Action, float]]
"""What was seen, done and earned. One that was cut off ends with what was seen last, and END."""


class Chooser(Protocol):
    """A policy. It may also have `act`, which is quicker for a single observation."""

    def __call__(self, observations: Observations, /) -> NDArray[Any]: ...


class Playable(Protocol):
    def reset(self, seed: int) -> Observation: ...

    def step(self, action: Any) -> tuple[Observation, float, bool, bool]: ...


class Actor(Protocol):
    @property
    def act(self) -> Callable[[Observation], Action]: ...


Bout = tuple[Actor, int]
"""An episode that is to be played: who acts in it, and its seed."""
Outcome = tuple[float, int]
"""An episode's return, and its steps."""
Referee = Callable[[Sequence[Bout]], list[Outcome]]


def play(
    world: Playable, act: Callable[[Observation], Action], seed: int, most: float = math.inf
) -> Episode:
    """Play one episode, or break it off after so many steps."""
    episode: Episode = []
    seen, ended, cut = world.reset(seed), False, False
    while not (ended or cut) and len(episode) < most:
        after, reward, ended, cut = world.step(action := act(seen))
        episode.append((seen, action, reward))
        seen = after
    return episode + [(seen, END, 0.0)] * cut


def outcome_of(episode: Episode) -> Outcome:
    return math.fsum([step[2] for step in episode]), len(episode) - (episode[-1][1] == END)


def outcomes(world: Playable, bouts: Sequence[Bout]) -> list[Outcome]:
    return [outcome_of(play(world, actor.act, seed)) for actor, seed in bouts]


class Walks(NamedTuple):
    """Episodes of random actions."""

    table: Observations
    path: NDArray[Any]  # rows of `episodes.STEP`, whose situations are rows of the table


class Trial(NamedTuple):
    """The test of a policy."""

    performance: Performance
    observations: Observations  # in which it chose, with repeats
    first_episode: int = 0
    """So many of the first observations are one episode's, if episodes were played."""


def commonest(
    observations: Observations, most: int | None
) -> tuple[Observations, NDArray[np.intp]]:
    """Return the commonest observations, with their counts. Of equals, it takes any."""
    rows, counts = np.unique(observations, axis=0, return_counts=True)
    kept = np.lexsort((np.random.default_rng(0).random(len(rows)), -counts))[:most]
    return rows[kept], counts[kept]

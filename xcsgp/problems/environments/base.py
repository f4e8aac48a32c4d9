"""What every multi-step problem offers: to be played, and to test a policy."""

from abc import ABC, abstractmethod

import numpy as np

from xcsgp.episodes import Chooser, Trial, Walks
from xcsgp.language.internal import NO_MEMORY, InternalMemory
from xcsgp.language.schema import Observation, Schema
from xcsgp.rundir.observed import Observed
from xcsgp.rundir.schema import ActionBox, EnvironmentInfo


class Environment(ABC):
    """Learners get `reset`, `step` and `wander`. The rest is for tests and for the analyzer."""

    action_names: tuple[str, ...]
    box: ActionBox | None = None
    """The limits of the actions, if they are continuous."""
    max_steps: int
    """The steps after which an episode is cut off."""
    is_whole = False
    """Whether every table of `wander` is the same, and has all the observations that there are."""
    probed_steps = 0
    """The steps that are played before a run, to learn what the observations are like."""

    @property
    def may_recur(self) -> bool:
        """Whether an observation may come twice, as far as is known before a run."""
        return True

    @property
    @abstractmethod
    def sensors(self) -> Schema: ...

    @property
    @abstractmethod
    def info(self) -> EnvironmentInfo: ...

    @property
    @abstractmethod
    def batch(self) -> int:
        """The episodes that `wander` plays at once."""

    @property
    @abstractmethod
    def warning(self) -> str | None:
        """What the user should know of it. Read this once a run is over."""

    @abstractmethod
    def reset(self, seed: int) -> Observation:
        """Start an episode."""

    @abstractmethod
    def step(self, action: int) -> tuple[Observation, float, bool, bool]:
        """Return what is seen next, the reward, and whether the episode ended or was cut off."""

    @abstractmethod
    def wander(self, rng: np.random.Generator) -> Walks:
        """Play a batch of episodes with random actions."""

    @abstractmethod
    def test(
        self,
        choose: Chooser,
        rng: np.random.Generator,
        brief: bool = False,
        memory: InternalMemory = NO_MEMORY,
    ) -> Trial:
        """Play a policy without exploring. A brief test is one for a learning curve."""

    @abstractmethod
    def observed(self, gamma: float) -> Observed:
        """Return what can be observed, with the true values where those can be computed."""

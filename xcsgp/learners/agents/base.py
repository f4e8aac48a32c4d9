"""What a multi-step task needs of its learner."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from xcsgp.engine.state import State
from xcsgp.episodes import Chooser, Trial
from xcsgp.language.internal import InternalMemory
from xcsgp.language.schema import Observations
from xcsgp.learners.protocols import AnyLearner
from xcsgp.rules.policy import Policy
from xcsgp.rules.saved_policy import Standing
from xcsgp.rundir.lineage import Births

Test = Callable[[Chooser], Trial]


class Agent(Protocol):
    @property
    def learner(self) -> AnyLearner: ...

    @property
    def steps(self) -> int:
        """The steps in the world that could have informed it."""

    @property
    def policy(self) -> Chooser:
        """How it acts when it does not explore."""

    @property
    def memory(self) -> InternalMemory:
        """What it has added to the inputs that it was given."""

    @property
    def size(self) -> int:
        """How long its policy is, by a measure of its own."""

    @property
    def front(self) -> Sequence[Standing]:
        """After `rules`: the best policy of each size, if it has tried them in episodes."""

    @property
    def is_solved(self) -> bool:
        """Whether its policy has long had the highest return that it has ever seen."""

    def learn_until(self, episodes: int) -> None: ...

    def predictions(self, observations: Observations) -> NDArray[np.float64]:
        """Return what it takes each action to be worth."""

    def rules(self, own: Trial, test: Test) -> tuple[Policy, Trial]:
        """Return its policy as rules, and their test. `own` is the test of `policy`."""

    def state(self) -> State: ...

    def restore(self, state: State, births: Births | None) -> None: ...

"""Plain multi-step XCS: the population learns from random episodes, and is the policy."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.engine.state import State
from xcsgp.episodes import END, Trial, commonest
from xcsgp.language.internal import NO_MEMORY
from xcsgp.language.schema import Observations, Schema
from xcsgp.learners.agents.base import Test
from xcsgp.learners.agents.fitting import copy_policy
from xcsgp.learners.protocols import World
from xcsgp.learners.xcs import encoder, new_xcs
from xcsgp.rules.policy import Policy
from xcsgp.rundir.lineage import Births
from xcsgp.search.objectives.lost_return import FORBIDDEN
from xcsgp.settings import Settings
from xcsgp.streams import LEARNING, stream

MOST_COPIED = 2048
PRICE = 0.002  # of a comparison, as a share of the choices, where inputs are real


class PlainAgent:
    memory, front, is_solved = NO_MEMORY, (), False

    def __init__(
        self, settings: Settings, schema: Schema, actions: int, seed: int, world: World
    ) -> None:
        self.settings, self.schema, self.seed, self.world = settings, schema, seed, world
        self.learner = new_xcs(settings, schema, actions, seed, world.is_whole)
        self.encode = encoder(settings, schema)
        self._batch_number, self._table = -1, np.zeros(0)

    @property
    def steps(self) -> int:
        if self.settings.kind != "semantic" or self.world.is_whole:
            return self.learner.step
        # Its trees are told apart on the observations of a whole batch of episodes.
        followed = self.learner.problems - self._batch_number * self.world.batch
        return self.learner.step + int(
            (self._path["action"][self._starts[followed] :] != END).sum()
        )

    @property
    def size(self) -> int:
        return self.learner.text_length

    def learn_until(self, episodes: int) -> None:
        while (done := self.learner.problems) < episodes:
            number, first = divmod(done, self.world.batch)
            if number != self._batch_number and self._draw_batch(number):
                self.learner.observe(self.encode(self._table))
            last = min(first + episodes - done, self.world.batch)
            self.learner.follow(self._path[self._starts[first] : self._starts[last]])

    def predictions(self, observations: Observations) -> NDArray[np.float64]:
        return self.learner.predict(self.encode(observations))

    def policy(self, observations: Observations) -> NDArray[np.intp]:
        """Of actions that tie, the first is taken."""
        return np.asarray(self.predictions(observations).argmax(axis=1))

    def rules(self, own: Trial, test: Test) -> tuple[Policy, Trial]:
        """Fit rules to the population's choices."""
        is_whole, rng = self.world.is_whole, np.random.default_rng(self.seed)
        observations, counts = commonest(own.observations, None if is_whole else MOST_COPIED)
        predictions = self.predictions(observations)
        if is_whole:
            # Moves whose predictions are within a quarter of a step may be equally good.
            best = predictions.max(axis=1, keepdims=True)
            is_worse = predictions < best - abs(best) * (1 - self.settings.gamma) / 4
            policy = copy_policy(
                self.schema, observations, FORBIDDEN * is_worse, self.settings, rng
            )
            if (trial := test(policy)).performance.mean_steps <= own.performance.mean_steps:
                return policy, trial
        differs = np.arange(predictions.shape[1]) != predictions.argmax(axis=1)[:, None]
        has_reals = any(each.is_real for each in self.schema)
        weights = counts[:, None] / counts.sum() / PRICE if has_reals else FORBIDDEN
        policy = copy_policy(self.schema, observations, weights * differs, self.settings, rng)
        return policy, test(policy)

    def state(self) -> State:
        return self.learner.state()

    def restore(self, state: State, births: Births | None) -> None:
        self._draw_batch((int(state["problems"]) - 1) // self.world.batch)
        self.learner.restore(state, self.encode(self._table))
        if births is not None:
            self.learner.register.restore(births)

    def _draw_batch(self, number: int) -> bool:
        """Play a batch of random episodes. Tell whether their table of observations is new."""
        before, self._batch_number = self._table, number
        self._table, self._path = self.world.wander(stream(self.seed, LEARNING, number))
        self._starts = np.append(0, np.flatnonzero(self._path["action"] == END) + 1)
        return self._table is not before

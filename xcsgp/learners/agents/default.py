"""The default learner of multi-step problems. docs/multi-step.md describes it."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.engine.state import State
from xcsgp.episodes import Trial
from xcsgp.language.internal import InternalMemory
from xcsgp.language.schema import Observations, Schema
from xcsgp.learners.agents.base import Test
from xcsgp.learners.agents.contest import Contest
from xcsgp.learners.agents.planner import Planner
from xcsgp.learners.agents.strategy import Strategy
from xcsgp.learners.lists import Evidence, ListLearner
from xcsgp.learners.protocols import World
from xcsgp.rules.policy import Policy
from xcsgp.rules.rule_list import RuleList
from xcsgp.rundir.lineage import Births
from xcsgp.settings import Settings

PAUSES = 10, 12, 15, 20, 25, 30, 40, 50, 60, 80  # episodes, times any power of ten
MOST_STATES = 20_000
_PLAYING = 4  # a stream of random numbers that no task uses


class DefaultAgent(ListLearner):
    """It plans while observations recur, and otherwise holds a contest of policies."""

    def __init__(
        self, settings: Settings, schema: Schema, actions: int, seed: int, world: World
    ) -> None:
        super().__init__()
        self.learner, self.schema, self.seed, self.world, self.steps = self, schema, seed, world, 0
        self._facts = settings, schema, actions, self.family
        self.strategy: Strategy = Planner(*self._facts)
        self._evidence: Evidence | None = None

    @property
    def policy(self) -> Policy:
        return self.strategy.policy

    @property
    def memory(self) -> InternalMemory:
        return self.strategy.internal

    @property
    def size(self) -> int:
        return self.policy.size

    @property
    def kept(self) -> list[RuleList]:
        return [each.rules for each in self.strategy.kept]

    @property
    def evidence(self) -> Evidence:
        observations, values = self.strategy.observations, self.strategy.values
        if self._evidence is None or self._evidence.payoffs is not values:
            self._evidence = Evidence.of(self.strategy.schema.columns(observations), values)
        return self._evidence

    def learn_until(self, episodes: int) -> None:
        while self.family.step < episodes:
            self.family.step += 1
            rng = np.random.default_rng([self.seed, _PLAYING, self.family.step])
            self.steps += self.strategy.play(self.world, rng)
            if isinstance(self.strategy, Planner) and self._seldom_recur(self.strategy):
                earlier, self.strategy = self.strategy.memory.episodes(), Contest(*self._facts)
                for episode in earlier:
                    self.strategy.memory.add(episode, self.strategy.settings.gamma, rng)
            elif not _is_pause(self.family.step):
                continue
            self.strategy.reflect(rng)

    def predictions(self, observations: Observations) -> NDArray[np.float64]:
        """An observation that it has not met is worth 0."""
        valued, values = self.strategy.observations.tolist(), self.strategy.values
        known = dict(zip(map(tuple, valued), values, strict=True))
        return np.array([known.get(tuple(each), 0 * values[0]) for each in observations.tolist()])

    def rules(self, own: Trial, test: Test) -> tuple[Policy, Trial]:
        return self.policy, own

    def state(self) -> State:
        clocks = np.array([self.steps, isinstance(self.strategy, Contest)])
        ours = {f"strategy.{name}": array for name, array in self.strategy.state().items()}
        return ours | {"clocks": clocks, "family": self.family.state()}

    def restore(self, state: State, births: Births | None) -> None:
        self.steps, is_contest = state["clocks"].tolist()
        self.strategy = (Contest if is_contest else Planner)(*self._facts)
        self.strategy.restore({name.removeprefix("strategy."): state[name] for name in state})
        self.family.restore(state["family"])

    def _seldom_recur(self, planner: Planner) -> bool:
        states = len(planner.memory.states)
        if self.schema.size <= MOST_STATES or states < 300 or self.memory:
            return False
        share = 0.9 if self.steps < 3000 else 0.5
        return states > MOST_STATES or states > share * self.steps


def _is_pause(episodes: int) -> bool:
    while episodes >= 100 and episodes % 10 == 0:
        episodes //= 10
    return episodes in (1, 2, 3, 5, 7, *PAUSES)

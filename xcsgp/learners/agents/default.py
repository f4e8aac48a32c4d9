"""The default learner of multi-step problems. docs/multi-step.md describes it."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.engine.state import State
from xcsgp.episodes import Trial
from xcsgp.language.internal import InternalMemory
from xcsgp.language.schema import Observations, Schema
from xcsgp.learners.agents.base import Test
from xcsgp.learners.agents.contest.idle_rules import without_idle_rules
from xcsgp.learners.agents.contest.strategy import Contest
from xcsgp.learners.agents.planner import Planner
from xcsgp.learners.lists import Evidence, ListLearner, OfAction
from xcsgp.learners.protocols import Field, World
from xcsgp.rules.policy import Policy
from xcsgp.rules.rule_list import RuleList
from xcsgp.rules.saved_policy import Standing
from xcsgp.rundir.lineage import Births
from xcsgp.settings import Settings

PAUSES = 10, 12, 15, 20, 25, 30, 40, 50, 60, 80  # episodes, times any power of ten
MOST_STATES = 20_000
_PLAYING = 4  # a stream of random numbers that no task uses


class DefaultAgent(ListLearner):
    """It plans while observations recur, and otherwise holds a contest of policies."""

    def __init__(
        self,
        settings: Settings,
        schema: Schema,
        actions: int,
        seed: int,
        world: World,
        field: Field,
    ) -> None:
        super().__init__()
        self.learner, self.schema, self.seed, self.world, self.steps = self, schema, seed, world, 0
        self._facts = settings, schema, actions, self.family
        self._field, self.may_hold_sums = field, bool(field.box)
        self.strategy = self._new_strategy(is_contest=bool(field.box) or not field.may_recur)
        self._evidence: Evidence | None = None
        self.front: list[Standing] = []

    @property
    def policy(self) -> Policy:
        return self.strategy.policy

    @property
    def memory(self) -> InternalMemory:
        return self.strategy.internal

    @property
    def size(self) -> int:
        return self.policy.length

    @property
    def kept(self) -> list[RuleList]:
        lists = [each.rules for each in self.strategy.kept]
        controls = [OfAction.of(own, k) for each in lists for k, own in enumerate(each.by_control)]
        return list(controls) or lists

    @property
    def is_solved(self) -> bool:
        return isinstance(self.strategy, Contest) and self.strategy.search.is_solved

    @property
    def evidence(self) -> Evidence:
        observations, values = self.strategy.observations, self.strategy.values
        if self._evidence is None or self._evidence.payoffs is not values:
            self._evidence = Evidence.of(self.strategy.schema.columns(observations), values)
        return self._evidence

    def learn_until(self, episodes: int) -> None:
        while isinstance(planner := self.strategy, Planner) and self.family.step < episodes:
            self.family.step += 1
            rng = np.random.default_rng([self.seed, _PLAYING, self.family.step])
            self.steps += planner.play(self.world, rng)
            if self._seldom_recur(planner):
                self.strategy = Contest(*self._facts, self._field, self.seed)
                self.strategy.inherit(planner.policy, planner.memory.episodes())
            elif _is_pause(self.family.step):
                planner.reflect(rng)
        if isinstance(self.strategy, Contest):
            self.steps += self.strategy.play_until(episodes)

    def predictions(self, observations: Observations) -> NDArray[np.float64]:
        """An observation that it has not met is worth 0."""
        valued, values = self.strategy.observations.tolist(), self.strategy.values
        known = dict(zip(map(tuple, valued), values, strict=True))
        return np.array([known.get(tuple(each), 0 * values[0]) for each in observations.tolist()])

    def rules(self, own: Trial, test: Test) -> tuple[Policy, Trial]:
        """A search may end before it has pruned. A plan's rules are for states that it knows."""
        if not isinstance(contest := self.strategy, Contest):
            return self.policy, own
        champion, *others = contest.kept
        policy = without_idle_rules(champion, self.world, champion.deciding(own.observations))
        shorter = {each.rules: without_idle_rules(each, self.world) for each in others}
        self.front = contest.front_with(shorter | {champion.rules: policy})
        return policy, own if policy == champion else test(policy)

    def state(self) -> State:
        clocks = np.array([self.steps, isinstance(self.strategy, Contest)])
        ours = {f"strategy.{name}": array for name, array in self.strategy.state().items()}
        return ours | {"clocks": clocks, "family": self.family.state()}

    def restore(self, state: State, births: Births | None) -> None:
        self.steps, is_contest = state["clocks"].tolist()
        self.strategy = self._new_strategy(is_contest)
        self.strategy.restore({name.removeprefix("strategy."): state[name] for name in state})
        self.family.restore(state["family"])

    def _new_strategy(self, is_contest: bool) -> Planner | Contest:
        if is_contest:
            return Contest(*self._facts, self._field, self.seed)
        return Planner(*self._facts)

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

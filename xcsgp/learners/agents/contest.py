"""Where observations never recur: breed lists of rules, and let real episodes judge them."""

import math

import numpy as np
from numpy.typing import NDArray

from xcsgp.engine.state import State
from xcsgp.episodes import END, play
from xcsgp.language import count_nodes
from xcsgp.language.schema import Schema
from xcsgp.learners.agents.cells import cell_values
from xcsgp.learners.agents.fitting import fit_policy
from xcsgp.learners.agents.memory import Reservoir
from xcsgp.learners.agents.strategy import Strategy
from xcsgp.learners.agents.variation import Breeder
from xcsgp.learners.lists import Family
from xcsgp.learners.protocols import World
from xcsgp.rules.policy import Policy
from xcsgp.rundir.lineage import COVERING, MUTATION
from xcsgp.settings import Settings

PLACES, NEWCOMERS = 24, 0.5  # in the contest; the share of episodes that try a new policy
HOPE, DOUBT = 1.5, 2.5  # standard errors: to be played again, and to be the answer
PRICE = 0.002  # of a unit of size, as a share of the range of the returns
P_RANDOM = 0.4  # that a new policy has no parent
FITTED_ROWS, SHOWN_ROWS = 1024, 256
FITTED_STEPS = 15  # that a fitted list gets at least, in whole episodes
FIT_PRICES = 0.003, 0.02  # as shares of what the best single action loses

Floats = NDArray[np.float64]


class Contest(Strategy):
    def __init__(self, settings: Settings, schema: Schema, actions: int, family: Family) -> None:
        super().__init__(settings, schema, actions, family)
        self.gamma, self.memory = settings.gamma, Reservoir(len(schema))
        self.returns: dict[Policy, list[float]] = {}
        self.waiting: list[Policy] = []
        self.lowest, self.highest = math.inf, -math.inf

    @property
    def kept(self) -> list[Policy]:
        """The policies in the contest."""
        return list(dict.fromkeys([self.policy, *(self._ranked(-DOUBT) if self.returns else [])]))

    def play(self, world: World, rng: np.random.Generator) -> int:
        policy = self._next_policy(rng)
        episode = play(world, policy.act, int(rng.integers(2**31)))
        self.memory.add(episode, self.gamma, rng)
        earned = math.fsum(reward for _, _, reward in episode)
        self.lowest, self.highest = min(self.lowest, earned), max(self.highest, earned)
        count, mean, deviations = self.returns.get(policy, (0, 0.0, 0.0))
        moved = mean + (earned - mean) / (count + 1)
        self.returns[policy] = [count + 1, moved, deviations + (earned - mean) * (earned - moved)]
        self.policy = self._ranked(-DOUBT)[0]
        if len(self.returns) > PLACES:
            others = (each for each in self._ranked(0)[::-1] if each != self.policy)
            del self.returns[next(others)]
        return sum(action != END for _, action, _ in episode)

    def _next_policy(self, rng: np.random.Generator) -> Policy:
        if self.waiting:
            return self.waiting.pop()
        if self.returns and rng.random() > NEWCOMERS:
            return self._ranked(HOPE)[0]
        breeder = Breeder(self.schema, self.actions, self.memory.rows["seen"], rng)
        parent = None
        if self.returns and rng.random() >= P_RANDOM:
            ranked = self._ranked(-1)
            parent = ranked[min(rng.geometric(0.5), len(ranked)) - 1]
        child = breeder.mutated(parent) if parent else breeder.random_policy()
        if any(count_nodes(rule.condition) > self.settings.max_nodes for rule in child.rules):
            return self.policy
        lost = next((r for r in parent.rules if r not in child.rules), None) if parent else None
        for rule in child.rules:
            self.family.bear(rule, lost, MUTATION if lost else COVERING)
        return child

    def _scores(self, errors: float) -> Floats:
        """Return each policy's mean less the price of its size, plus some standard errors."""
        counts, means, deviations = np.array(list(self.returns.values())).T
        span = self.highest - self.lowest
        # A few equal returns prove little, so each policy is taken to have had a far one too.
        spreads = np.sqrt((deviations + (span / 4) ** 2) / counts)
        sizes = np.array([policy.size for policy in self.returns])
        return np.asarray(means - PRICE * (span or 1) * sizes + errors * spreads / np.sqrt(counts))

    def _ranked(self, errors: float) -> list[Policy]:
        policies = list(self.returns)
        return [policies[place] for place in np.argsort(-self._scores(errors), kind="stable")]

    def reflect(self, rng: np.random.Generator) -> None:
        """Enter the lists that rough values suggest."""
        rows = self.memory.rows
        values = cell_values(rows, self.actions, self.gamma)
        chosen = rng.permutation(len(rows))[:FITTED_ROWS]
        observations, values = rows["seen"][chosen], values[chosen]
        regrets = values.max(axis=1, keepdims=True) - values
        if (plain := regrets.sum(axis=0).min()) > 0:
            found = (
                fit_policy(self.schema, observations, regrets / (price * plain), self.settings, rng)
                for price in FIT_PRICES
            )
            lists = self.family.take(each[0] for each in found)
            fitted = [Policy(rules, self.schema) for rules in lists]
            # Where episodes are short, one says little and many cost little.
            self.waiting = fitted * max(math.ceil(FITTED_STEPS * rows["ends"].mean()), 1)
            self.policy = self.policy if self.returns else fitted[-1]
        self.observations, self.values = observations[:SHOWN_ROWS], values[:SHOWN_ROWS]

    def state(self) -> State:
        return (
            super().state()
            | self.memory.state()
            | {
                "policies": self._packed([self.policy, *self.returns, *self.waiting]),
                "returns": np.array(list(self.returns.values())),
                "range": np.array([self.lowest, self.highest]),
            }
        )

    def restore(self, state: State) -> None:
        super().restore(state)
        self.memory.restore(state)
        self.policy, *others = self._unpacked(state["policies"])
        self.returns = dict(zip(others, state["returns"].tolist(), strict=False))
        self.waiting = others[len(self.returns) :]
        self.lowest, self.highest = state["range"].tolist()

"""A world as an agent with internal memory meets it: it also sees, and sets, that memory."""

import numpy as np

from xcsgp.episodes import END, Walks
from xcsgp.language.internal import InternalMemory
from xcsgp.language.schema import Observation, Observations
from xcsgp.problems.environments.base import Environment


class Remembering:
    def __init__(self, world: Environment, memory: InternalMemory) -> None:
        self.world, self.memory, self.is_whole = world, memory, world.is_whole
        self._moves, self._after, self._state = len(world.action_names), memory.after.tolist(), 0
        self._tables: tuple[Observations, Observations] | None = None

    @property
    def batch(self) -> int:
        return self.world.batch

    def reset(self, seed: int) -> Observation:
        self._state = 0
        return *self.world.reset(seed), *self.memory.states[0]

    def step(self, action: int) -> tuple[Observation, float, bool, bool]:
        write, move = divmod(action, self._moves)
        seen, reward, ended, cut = self.world.step(move)
        self._state = self._after[write][self._state]
        return (*seen, *self.memory.states[self._state]), reward, ended, cut

    def wander(self, rng: np.random.Generator) -> Walks:
        """Random writes change nothing in the world, so they are added to its random moves."""
        table, path = self.world.wander(rng)
        acts, states, state = path["action"] != END, [], 0
        writes = rng.integers(len(self._after), size=len(path))
        for write, goes_on in zip(writes.tolist(), acts.tolist(), strict=True):
            states.append(state)
            state = self._after[write][state] * goes_on
        path["situation"] += len(table) * np.array(states) * (path["situation"] != END)
        path["action"] += self._moves * writes * acts
        if self._tables is None or self._tables[0] is not table:  # a learner knows it by identity
            self._tables = table, self.memory.in_each_state(table)
        return Walks(self._tables[1], path)

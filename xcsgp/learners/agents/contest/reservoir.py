"""A sample of the steps that the learner has watched."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.engine.state import State
from xcsgp.episodes import END, Episode


class Reservoir:
    """Steps spread evenly over all so far, for observations that never come twice."""

    MOST_STEPS = 8192

    def __init__(self, inputs: int) -> None:
        fields: list[Any] = [("seen", float, (inputs,)), ("after", float, (inputs,))]
        fields += [("action", int), ("reward", float), ("ends", bool), ("gain", float)]
        self._rows, self.offered = np.zeros(self.MOST_STEPS, fields), 0

    @property
    def rows(self) -> NDArray[Any]:
        """A row's gain is the discounted sum of the rewards from it on."""
        return self._rows[: self.offered]

    def add(self, episode: Episode, gamma: float, rng: np.random.Generator) -> None:
        after, gain = None, 0.0
        for (seen, action, reward), luck in zip(
            reversed(episode), rng.random(len(episode)).tolist(), strict=True
        ):
            if action != END:
                gain, self.offered = reward + gamma * gain, self.offered + 1
                is_full = self.offered > self.MOST_STEPS
                place = int(luck * self.offered) if is_full else self.offered - 1
                if place < self.MOST_STEPS:
                    choice = action if isinstance(action, int) else 0
                    self._rows[place] = seen, after or seen, choice, reward, after is None, gain
            after = seen

    def state(self) -> State:
        return {"rows": self.rows, "offered": np.array(self.offered)}

    def restore(self, state: State) -> None:
        self._rows[: len(state["rows"])], self.offered = state["rows"], int(state["offered"])

"""A policy's internal memory: inputs that only its own rules set (Lanzi 1998).

An action is then a move and a write together. Its number is the move, plus the number of moves
times the write. Write 0 changes nothing, and an episode begins in state 0.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.schema import Attribute, Observations

MOST_STATES, MOST_BITS = 12, 3
STATES = "clear", *(f"mark{number}" for number in range(1, MOST_STATES))

Write = tuple[int | None, ...]
"""The new value of each input, or None where it keeps the old."""


class InternalMemory(tuple[Attribute, ...]):
    """
    >>> memory = InternalMemory.of_states(2)
    >>> memory.action_names(["left", "right"])[::2]
    ['left', 'left, set clear', 'left, set mark1']
    >>> InternalMemory.of_bits(2).action_names(["go"])[5]
    'go, set register0 = 0 and register1 = 1'
    """

    @classmethod
    def of_states(cls, count: int, taken: Sequence[str] = ()) -> "InternalMemory":
        """`taken` are the names of the sensors. One state alone is no memory."""
        return cls([Attribute(_free("memory", taken), 0, count - 1, STATES[:count])] * (count > 1))

    @classmethod
    def of_bits(cls, count: int, taken: Sequence[str] = ()) -> "InternalMemory":
        return cls(Attribute(_free(f"register{bit}", taken)) for bit in range(count))

    @cached_property
    def states(self) -> list[tuple[int, ...]]:
        return list(product(*(range(int(each.high) + 1) for each in self)))

    @cached_property
    def writes(self) -> list[Write]:
        return list(product(*((None, *range(int(each.high) + 1)) for each in self)))

    @cached_property
    def after(self) -> NDArray[np.intp]:
        """[write, state]: the state that follows."""

        def written(write: Write, state: tuple[int, ...]) -> int:
            pairs = zip(write, state, strict=True)
            return self.states.index(tuple(old if new is None else new for new, old in pairs))

        return np.array([[written(write, state) for state in self.states] for write in self.writes])

    def beside(self, observations: Observations, states: NDArray[np.intp] | int) -> Observations:
        """Return some observations as a policy sees them, each in a state."""
        values = np.array(self.states, float)[np.broadcast_to(states, len(observations))]
        return np.hstack([observations, values])

    def in_each_state(self, observations: Observations) -> Observations:
        """Return all the observations in state 0, then all in state 1, and so on."""
        return np.vstack([self.beside(observations, k) for k in range(len(self.states))])

    def action_names(self, moves: Sequence[str]) -> list[str]:
        spelt = (self.spelt(write) for write in self.writes)
        return [f"{move}, set {text}" if text else move for text in spelt for move in moves]

    def spelt(self, write: Write) -> str:
        """Say what a write sets, or a state holds."""
        changed = ((each, new) for each, new in zip(self, write, strict=True) if new is not None)
        return " and ".join(a.words[new] if a.words else f"{a.name} = {new}" for a, new in changed)


NO_MEMORY = InternalMemory()


def _free(name: str, taken: Sequence[str]) -> str:
    return _free(name + "_", taken) if name in taken else name

"""What the default learner remembers of an environment."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.engine.state import State
from xcsgp.episodes import END, Episode
from xcsgp.language.schema import Observation, Observations
from xcsgp.values import Transitions

Trail = list[tuple[int, int, float]]


class Counts:
    """Each observation is a state. It counts where each action led, and adds up the rewards."""

    MOST_STEPS = 200_000  # in the trail

    def __init__(self, actions: int) -> None:
        self.actions = actions
        self.states: dict[Observation, int] = {}
        self.tries: list[list[int]] = []  # [state][action]
        self.starts: list[int] = []  # [state]
        # By state, action and next state: the count, the mean reward, and its squared deviations.
        self.outcomes: dict[tuple[int, int, int], list[float]] = {}
        self.trail: Trail = []
        """Each step's action, next state and reward. An episode's start has the action END."""

    def state_of(self, observation: Observation) -> int:
        state = self.states.setdefault(observation, len(self.states))
        if state == len(self.tries):
            self.tries.append([0] * self.actions)
            self.starts.append(0)
        return state

    def start(self, observation: Observation) -> int:
        state = self.state_of(observation)
        self.starts[state] += 1
        self._trace(END, state, 0.0)
        return state

    def add(self, state: int, action: int, after: int, reward: float) -> None:
        self._trace(action, after, reward)
        self.tries[state][action] += 1
        outcome = self.outcomes.setdefault((state, action, after), [0.0, reward, 0.0])
        outcome[0] += 1
        if gap := reward - outcome[1]:
            outcome[1] += gap / outcome[0]
            outcome[2] += gap * (reward - outcome[1])

    @property
    def observations(self) -> Observations:
        return np.array(list(self.states))

    def episodes(self) -> list[Episode]:
        """Return those of the trail."""
        observations, episodes, before = list(self.states), list[Episode](), END
        for action, state, reward in self.trail:
            if action == END:
                episodes.append([])
            else:
                episodes[-1][-1] = observations[before], action, reward
            episodes[-1] += [(observations[state], END, 0.0)] * (state != END)
            before = state
        return episodes

    def transitions(self) -> tuple[Transitions, NDArray[np.float64]]:
        """Also return the variance of each row's rewards."""
        states, actions, nexts = np.array(list(self.outcomes)).T
        counts, means, deviations = np.array(list(self.outcomes.values())).T
        shape = len(self.states), self.actions
        return Transitions(shape, states, actions, nexts, means, counts), deviations / counts

    def state(self) -> State:
        return {
            "observations": self.observations,
            "starts": np.array(self.starts),
            "trail": np.array(self.trail),
            "outcomes": np.array([[*key, *sums] for key, sums in self.outcomes.items()]),
        }

    def restore(self, state: State) -> None:
        for observation in state["observations"].tolist():
            self.state_of(tuple(observation))
        self.starts = state["starts"].tolist()
        self.trail = [(int(a), int(after), reward) for a, after, reward in state["trail"].tolist()]
        for row in state["outcomes"].tolist():
            origin, action, after = map(int, row[:3])
            self.outcomes[origin, action, after] = row[3:]
            self.tries[origin][action] += int(row[3])

    def _trace(self, action: int, state: int, reward: float) -> None:
        if len(self.trail) < self.MOST_STEPS:
            self.trail.append((action, state, reward))

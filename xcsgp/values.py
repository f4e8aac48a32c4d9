"""Transitions, and the values of actions that follow from them: remembered ones, or the true."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

MOST_SWEEPS = 3000
SETTLED, TIED = 1e-12, 1e-10  # relative differences
FADED = 1e-6  # of a state's visits, below which more are not counted
HIGHEST_GAMMA = 0.9999  # with 1, going round in circles would be as good as arriving
MOST_LEVELS, BANDS = 160, 8

Floats = NDArray[np.float64]
T = TypeVar("T")


class Transitions:
    """Each row is an outcome of an action in a state, with its mean reward and its weight."""

    def __init__(
        self,
        shape: tuple[int, int],
        states: Any,
        actions: Any,
        nexts: Any,
        rewards: Any,
        weights: Any,
    ) -> None:
        """`shape` is the number of states and of actions."""
        self.shape, self.rewards = shape, np.asarray(rewards, float)
        self.states, self.nexts = np.asarray(states, np.intp), np.asarray(nexts, np.intp)
        self.pairs = self.states * shape[1] + np.asarray(actions, np.intp)
        self.tries = np.bincount(self.pairs, weights, math.prod(shape)).reshape(shape)
        self.chances = np.asarray(weights) / self.tries.ravel()[self.pairs]

    def expected(self, outcomes: Any) -> Floats:
        """Average a number for each row, by state and action. It is 0 where there is no row."""
        sums = np.bincount(self.pairs, self.chances * outcomes, self.tries.size)
        return np.asarray(sums, float).reshape(self.shape)

    def ahead(self, worth: Floats) -> Floats:
        """Return the worth of each row's next state, which is 0 at the end."""
        return np.append(worth, 0.0)[self.nexts]

    @cached_property
    def is_deterministic(self) -> bool:
        return len(np.unique(self.pairs)) == len(self.pairs)

    def action_values(self, gamma: float) -> Floats:
        """Return `[state, action]`, by value iteration. It is -inf for an action never tried."""
        gamma = min(gamma, HIGHEST_GAMMA)
        rewards = np.where(self.tries > 0, self.expected(self.rewards), -np.inf)
        # A state in which nothing was tried must not attract.
        unknown = self.rewards.min(initial=0) / (1 - gamma)
        worth, values = np.zeros(self.shape[0]), rewards
        for _ in range(MOST_SWEEPS):
            before, worth = worth, np.maximum(values.max(axis=1), unknown)
            if (abs(worth - before) <= SETTLED * abs(worth)).all():
                break
            values = rewards + gamma * self.expected(self.ahead(worth))
        return values

    def fewest_steps(self, least: Floats) -> Floats:
        """Return `[state, action]`: the mean steps to the end, if all later actions are the best.

        Every action must have been tried. `least` are no more than each state's fewest steps.
        """
        while True:
            steps = 1 + self.expected(self.ahead(least))
            before, least = least, steps.min(axis=1)
            if (least - before <= SETTLED * least).all():
                return steps

    def visits(self, starts: Floats, choices: Floats, gamma: float) -> Floats:
        """Return the discounted visits to each state, given each action's chance in it."""
        flow = min(gamma, HIGHEST_GAMMA) * self.chances * choices.ravel()[self.pairs]
        total, now = np.zeros(len(starts)), starts
        for _ in range(MOST_SWEEPS):
            total += now
            moved = np.bincount(self.nexts + 1, flow * now[self.states], len(starts) + 1)
            now = np.asarray(moved[1:], float)
            if (now <= FADED * total).all():
                break
        return total


def distances(sources: Iterable[T], onward: Callable[[T], Iterable[T]]) -> dict[T, int]:
    """Return the fewest steps to all that can be reached from some sources, the nearest first."""
    steps = dict.fromkeys(sources, 0)
    for node in (reached := list(steps)):  # which grows on the way
        for other in onward(node):
            if other not in steps:
                steps[other] = steps[node] + 1
                reached.append(other)
    return steps


def are_best(values: Floats, tied: float = TIED) -> NDArray[np.bool_]:
    """Mark the actions that no other in their state beats."""
    best = values.max(axis=1, keepdims=True)
    return np.asarray(values >= best - tied * abs(best))


def chosen_mean(predictions: Floats, values: NDArray[Any]) -> Floats:
    """At each point, average some values over the actions with the highest prediction."""
    by_action = np.ascontiguousarray(predictions.T)  # numpy is slow along short rows
    chosen = by_action == by_action.max(axis=0)
    return np.asarray((chosen * np.ascontiguousarray(values.T)).sum(axis=0) / chosen.sum(axis=0))


def as_levels(values: Floats, exact: bool) -> Floats:
    """Round values to levels of payoff: their own if they are exact and few, or else round ones.

    >>> as_levels(np.array([-0.93, 0.04, 0.31, 0.8]), exact=False).tolist()
    [-1.0, 0.0, 0.25, 0.75]
    """
    if not values.size:
        return values
    if exact or np.ptp(values) <= TIED * abs(values).max():
        levels = np.array([float(f"{value:.6g}") for value in values.ravel().tolist()])
        if len(np.unique(levels)) <= MOST_LEVELS:
            return levels.reshape(values.shape)
    rough = np.ptp(values) / BANDS
    unit = 10.0 ** math.floor(math.log10(rough))
    width = next(unit * each for each in (1, 2, 2.5, 5, 10) if unit * each >= rough)
    bands, which = np.unique(np.round(values / width) + 0.0, return_inverse=True)
    return np.array([float(f"{band * width:.12g}") for band in bands])[which].reshape(values.shape)

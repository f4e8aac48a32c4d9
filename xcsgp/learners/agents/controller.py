"""Find the fewest states of memory with which a policy can act as well as one that knows a map.

A row is a sight in a state of memory, and a choice is an action with the next state. Which choices
each row makes is a question of satisfiability: every belief that they lead to must be served.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.beliefs import Beliefs, Places, beliefs_of
from xcsgp.episodes import END
from xcsgp.language.solver import Clauses
from xcsgp.values import Floats, Transitions, are_best, distances

# A run is scored without a discount, and a steep one would gamble on a reward that may be near.
PATIENT_GAMMA = 0.999

Row = tuple[int, int]  # a sight, and a state of memory
Choice = tuple[int, int]  # an action, and the next state
Situation = tuple[int, int]  # a belief, and a state
Ways = list[dict[int, list[int]]]
"""[belief]: each allowed action, with the beliefs that it may lead to."""


class Controller(NamedTuple):
    states: int
    sights: NDArray[np.intp]  # [row]
    held: NDArray[np.intp]  # [row]: the state of memory
    allowed: NDArray[np.bool_]  # [row, next state, action]: any of these will do


def place_values(places: Places, gamma: float) -> Floats:
    """Return `[place, action]`, for an agent that is told its place."""
    origins, actions = np.nonzero(places.leads >= END)
    outcomes = places.leads[origins, actions], places.rewards[origins, actions]
    steps = Transitions(places.leads.shape, origins, actions, *outcomes, np.ones(len(origins)))
    return steps.action_values(gamma)


def controller_of(
    places: Places, values: Floats, gamma: float, most_states: int
) -> Controller | None:
    """`values` are those of `place_values`."""
    sights = np.arange(places.sights.max() + 1)
    is_best = are_best(values)
    shared = np.array([is_best[places.sights == sight].all(axis=0) for sight in sights])
    if shared.any(axis=1).all():
        return Controller(1, sights, 0 * sights, shared[:, None])
    if (beliefs := beliefs_of(places)) is None:
        return None
    ways = _best_ways(beliefs, max(gamma, PATIENT_GAMMA))
    for states in range(1, most_states + 1) if all(ways[: beliefs.starts]) else ():
        if reached := _Question(beliefs, ways, states).reached():
            return _widened(beliefs, ways, states, set(reached))
    return None


def _best_ways(beliefs: Beliefs, gamma: float) -> Ways:
    """Allow the best actions, but none that may lead to where the map knows no action."""
    steps, values = beliefs.steps, beliefs.steps.action_values(gamma)
    is_best = are_best(values.clip(min=values[steps.tries > 0].min() - 1)).ravel()[steps.pairs]
    ways: Ways = [{} for _ in beliefs.members]
    for pair, after in np.column_stack([steps.pairs, steps.nexts])[is_best].tolist():
        belief, action = divmod(pair, steps.shape[1])
        ways[belief].setdefault(action, []).extend([after] * (after != END))
    while True:
        fewer = [{a: x for a, x in each.items() if all(ways[k] for k in x)} for each in ways]
        if fewer == ways:
            return ways
        ways = fewer


class _Question:
    """Whether some choices of the rows serve every belief that they lead to."""

    def __init__(self, beliefs: Beliefs, ways: Ways, states: int) -> None:
        self.beliefs, self.ways, self.states = beliefs, ways, states
        numbers = count(1)
        self.meets: dict[Situation, int] = defaultdict(numbers.__next__)
        self.makes: dict[tuple[Row, Choice], int] = defaultdict(numbers.__next__)
        self.met = distances(range(beliefs.starts), lambda each: chain(*ways[each].values()))
        self.actions: dict[int, set[int]] = defaultdict(set)  # that some belief allows at a sight
        for belief in self.met:
            self.actions[beliefs.sights[belief]].update(ways[belief])

    def reached(self) -> list[Situation]:
        """Return where some controller comes to, or nothing if there is none."""
        clauses, kept = Clauses(list(self._clauses())), list[int]()
        if (true := clauses.solved([])) is None:
            return []
        # A rule that leaves memory alone is easier to read, and suits more rows.
        for row in dict.fromkeys(row for row, _ in self.makes):
            writes = [self.makes[row, each] for each in self._choices(row) if each[1] != row[1]]
            wanted = kept + [-each for each in writes]
            if better := true if true.isdisjoint(writes) else clauses.solved(wanted):
                kept, true = wanted, better

        def onward(situation: Situation) -> list[Situation]:
            row = self.beliefs.sights[situation[0]], situation[1]
            action, held = next(x for x in self._choices(row) if self.makes[row, x] in true)
            return [(after, held) for after in self.ways[situation[0]][action]]

        return list(distances([(belief, 0) for belief in range(self.beliefs.starts)], onward))

    def _choices(self, row: Row) -> Iterator[Choice]:
        return product(sorted(self.actions[row[0]]), range(self.states))

    def _clauses(self) -> Iterator[list[int]]:
        yield from ([self.meets[belief, 0]] for belief in range(self.beliefs.starts))
        for belief, state in product(self.met, range(self.states)):
            row, here = (self.beliefs.sights[belief], state), self.meets[belief, state]
            yield [-here, *(self.makes[row, choice] for choice in self._choices(row))]
            for action, held in self._choices(row):
                both = [-here, -self.makes[row, (action, held)]]
                if action in self.ways[belief]:
                    yield from ([*both, self.meets[x, held]] for x in self.ways[belief][action])
                else:
                    yield both


def _widened(beliefs: Beliefs, ways: Ways, states: int, reached: set[Situation]) -> Controller:
    """Allow each row every choice that keeps to the beliefs and states which are served."""
    rows: dict[Row, NDArray[np.bool_]] = {}
    for belief, state in sorted(reached):
        allowed = np.zeros((states, beliefs.steps.shape[1]), np.bool_)
        for (action, afters), held in product(ways[belief].items(), range(states)):
            allowed[held, action] = all((after, held) in reached for after in afters)
        row = beliefs.sights[belief], state
        rows[row] = rows.get(row, allowed) & allowed
    sights, held_states = np.array(list(rows)).T
    return Controller(states, sights, held_states, np.array(list(rows.values())))

"""Tell apart places that look alike, by the way that led to them.

Mixing their values would mislead every place before them, even where one action suits them all.
If nothing is left to chance, the steps since the last unambiguous observation say which it is.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from xcsgp.values import END, TIED, Transitions

SURE = 12  # tries of an action in a context, after which more add no weight

Floats = NDArray[np.float64]


def values_in_context(
    known: Transitions, values: Floats, trail: list[int], gamma: float
) -> Floats | None:
    """Return better values than `values`, or None if there is no need or chance is the cause.

    `trail` is that of `Counts`.
    """
    ahead = known.ahead(values.max(axis=1).clip(min=values[known.tries > 0].min()))
    varies = abs(ahead - known.expected(ahead).ravel()[known.pairs]) > TIED * abs(ahead)
    if not (ambiguous := set(known.states[varies].tolist())):
        return None
    states, steps = _contexts(trail, ambiguous, known.shape[0])
    if not steps:
        return None
    origins, actions, nexts = np.array(list(steps)).T
    rewards = known.expected(known.rewards)[states[origins], actions]
    shape = len(states), known.shape[1]
    refined = Transitions(shape, origins, actions, nexts, rewards, list(steps.values()))
    in_context = origins >= known.shape[0]
    if not in_context.any() or (refined.chances[in_context] < 1).any():
        return None
    # An action is judged by what it loses in each context, since the contexts differ in worth.
    own = refined.action_values(gamma)
    worth, tried = own.max(axis=1, keepdims=True), refined.tries > 0
    regrets = np.subtract(worth, own, out=np.zeros(shape), where=tried)
    weights = np.minimum(refined.tries, SURE) ** 2 * tried.all(axis=1, keepdims=True)
    sums = np.zeros((3, *known.shape))
    for total, amounts in zip(sums, (1, np.where(tried, worth, 0), regrets), strict=True):
        np.add.at(total, states, weights * amounts)
    judged, better = sums[0].all(axis=1), values.copy()
    mean_worth = sums[1, judged].sum(axis=1) / sums[0, judged].sum(axis=1)
    better[judged] = mean_worth[:, None] - sums[2, judged] / sums[0, judged]
    return better


def _contexts(
    trail: list[int], ambiguous: set[int], count: int
) -> tuple[NDArray[np.intp], Counter[tuple[int, int, int]]]:
    """Return the state of each context, and count the steps between contexts.

    An unambiguous state is its own context. Steps before an episode's first one are left out.
    """
    numbers: dict[tuple[int, int, int], int] = {}
    steps: Counter[tuple[int, int, int]] = Counter()
    context: int | None = None
    for action, state in zip(trail[::2], trail[1::2], strict=True):
        before = None if action == END else context
        if state not in ambiguous:
            context = state
        elif before is None:
            context = None
        else:
            context = numbers.setdefault((before, action, state), count + len(numbers))
        if before is not None and context is not None:
            steps[before, action, context] += 1
    return np.array([*range(count), *(state for _, _, state in numbers)]), steps

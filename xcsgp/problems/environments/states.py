"""The true values in an environment that publishes its transitions, as the toy ones do in `P`."""

from typing import Any

import numpy as np

from xcsgp.episodes import END
from xcsgp.language.schema import Observations
from xcsgp.problems.environments.names import HARMLESS
from xcsgp.rundir.observed import Observed
from xcsgp.values import Transitions, as_levels

MAX_STATES = 40_000


def true_values(
    env: Any, seen: Observations, gamma: float, digits: tuple[int, ...]
) -> Observed | None:
    """Return the states that can be reached from those seen, with their values.

    With `digits`, a state is seen as so many parts, each with that number of values.
    """
    while type(env).__name__ in HARMLESS:  # any other wrapper may change what `P` describes
        env = env.env
    table = vars(env).get("P")
    is_known = type(env).__module__.startswith("gymnasium.envs.toy_text")
    if not (is_known and isinstance(table, dict)) or getattr(env, "fickle_passenger", False):
        return None
    if len(table) > MAX_STATES:
        return None
    starts = np.flatnonzero(env.initial_state_distrib).tolist()
    sizes = digits or (int(env.observation_space.n),)
    met = np.ravel_multi_index(tuple(seen.astype(int).T), sizes)
    states = list(dict.fromkeys([*starts, *np.ravel(met).tolist()]))
    places, rows = {state: place for place, state in enumerate(states)}, []
    for state in states:  # which grows on the way
        for action, outcomes in table[state].items():
            for chance, after, reward, ended in outcomes:
                if chance and not ended and after not in places:
                    places[after] = len(states)
                    states.append(after)
                if chance:
                    rows.append(
                        (places[state], action, END if ended else places[after], reward, chance)
                    )
    shape, order = (len(states), int(env.action_space.n)), np.argsort(states)
    known = Transitions(shape, *zip(*rows, strict=True))
    values = known.action_values(gamma)[order]
    levels = as_levels(values, known.is_deterministic)
    return Observed(np.array(np.unravel_index(states, sizes), float).T[order], values, levels)

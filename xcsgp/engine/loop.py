"""The learning loop, and the halves of a step for a loop that Python drives."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.interface import Conditions
from xcsgp.conditions.rng import Rng
from xcsgp.engine.births import log_is_full
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import Population, Sets
from xcsgp.engine.step import decide, update
from xcsgp.jit import entry_point

decide_once, update_once = entry_point(decide), entry_point(update)


@entry_point
def learn(
    conditions: Conditions,
    population: Population,
    sets: Sets,
    parameters: Parameters,
    rng: Rng,
    situations: NDArray[np.int64],
    payoffs: NDArray[np.float64],
    step: int,
) -> tuple[int, bool]:
    """Run an explore step for each situation, where no action affects the next one.

    `payoffs[i, action]` plays the environment: a step reads the entry of the action that it takes.
    Return the number of steps taken, and whether the log of births filled up. That ends them, and
    so does the conditions' wish for a pause.
    """
    for i in range(len(situations)):
        step += 1
        decision = decide(conditions, population, sets, parameters, rng, situations[i], step)
        reward = payoffs[i, decision[1]]
        update(conditions, population, sets, parameters, rng, decision, reward, step)
        if log_is_full(population):
            return i + 1, True
        if interface.wants_pause(conditions):
            return i + 1, False
    return len(situations), False

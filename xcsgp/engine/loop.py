"""The learning loop."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.interface import Conditions
from xcsgp.conditions.rng import Rng, pick
from xcsgp.engine.deletion import delete_excess
from xcsgp.engine.discovery import breed, ga_is_due
from xcsgp.engine.matching import form_action_set, match_or_cover
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import Population, Sets
from xcsgp.engine.reinforcement import reinforce
from xcsgp.engine.subsumption import subsume_action_set
from xcsgp.jit import entry_point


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
) -> None:
    """Run an explore step for each situation (Butz et al. 2004, section II).

    `payoffs[i, action]` plays the environment: a step reads the entry of the action that it takes.
    """
    for i in range(len(situations)):
        step += 1
        situation = situations[i]
        match_or_cover(population, conditions, sets.match_set, situation, parameters, rng, step)
        action = pick(rng, len(population.advocates))
        action_set = sets.members[: form_action_set(population, sets, action)]
        reward = payoffs[i, action]
        reinforce(population, action_set, sets.accuracies, reward, parameters)
        interface.remember(conditions, situation, action, reward)
        if parameters.action_set_subsumption:
            action_set = action_set[
                : subsume_action_set(population, conditions, action_set, parameters)
            ]
        if ga_is_due(population, action_set, parameters, step):
            breed(population, conditions, action_set, situation, parameters, rng, step)
            delete_excess(population, parameters, rng)

"""The choice of an action in an explore step."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.rng import Rng, chance, pick, uniform
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import Population, Sets
from xcsgp.engine.voting import vote
from xcsgp.jit import kernel, operation

PredictionArray = NDArray[np.float64]


@kernel
def choose_action(
    population: Population, sets: Sets, parameters: Parameters, situation: int, step: int, rng: Rng
) -> int:
    """Choose among the actions of the match set, which has an advocate for each."""
    actions = len(population.advocates)
    if parameters.random_exploration:  # which needs no prediction array
        return pick(rng, actions)
    for action in range(actions):
        weighted, fitness = vote(population, sets.match_set, situation, action)
        sets.predictions[action] = weighted / fitness
    return explore(parameters, sets.predictions, step, rng)


@operation
def explore(parameters: Parameters, predictions: PredictionArray, step: int, rng: Rng) -> int:
    """Return the action to take."""
    if parameters.roulette_exploration:
        return roulette(parameters, predictions, step, rng)
    return epsilon_greedy(parameters, predictions, step, rng)


@kernel
def epsilon_greedy(
    parameters: Parameters, predictions: PredictionArray, step: int, rng: Rng
) -> int:
    """Take a random action now and then, and otherwise any of the best.

    Only the move is random if there is a register, since random writes would make that say
    nothing. This is the hierarchical exploration of Lanzi and Wilson (2000).
    """
    is_random = chance(rng, parameters.exploration_rate)
    if is_random and parameters.writes == 1:
        return pick(rng, len(predictions))
    best, ties = 0, 1
    for action in range(1, len(predictions)):
        if predictions[action] > predictions[best]:
            best, ties = action, 1
        elif predictions[action] == predictions[best]:
            ties += 1
            best = action if chance(rng, 1 / ties) else best
    moves = len(predictions) // parameters.writes
    return best - best % moves + pick(rng, moves) if is_random else best


@kernel
def roulette(parameters: Parameters, predictions: PredictionArray, step: int, rng: Rng) -> int:
    """Choose in proportion to the predictions, counted from the lowest if that is below 0."""
    floor, total = 0.0, 0.0
    for prediction in predictions:
        floor = min(floor, prediction)
    for prediction in predictions:
        total += prediction - floor
    point = uniform(rng) * total
    for action in range(len(predictions)):
        point -= predictions[action] - floor
        if point < 0.0:
            return action
    return pick(rng, len(predictions))

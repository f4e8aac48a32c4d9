"""The prediction array (equation 1), and other readings that leave the population as it is."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.bits import ONE, Words, lowest_bit
from xcsgp.conditions.interface import Conditions
from xcsgp.engine.population import Population
from xcsgp.jit import entry_point, kernel


@entry_point
def predict(
    conditions: Conditions,
    population: Population,
    match_set: Words,
    predictions: NDArray[np.float64],
) -> None:
    """Fill in `predictions[situation, action]`, wherever the action has a matching advocate."""
    for situation in range(len(predictions)):
        interface.match(conditions, situation, population.alive, match_set)
        for action in range(predictions.shape[1]):
            weighted, fitness = vote(population, match_set, action)
            if fitness > 0.0:
                predictions[situation, action] = weighted / fitness


@kernel
def vote(population: Population, match_set: Words, action: int) -> tuple[float, float]:
    """Return the two sums of equation 1."""
    weighted = fitness = 0.0
    for word in range(len(match_set)):
        members = match_set[word] & population.advocates[action, word]
        while members:
            classifier = population.classifiers[np.uint32(64 * word + lowest_bit(members))]
            weighted += classifier.prediction * classifier.fitness
            fitness += classifier.fitness
            members &= members - ONE
    return weighted, fitness


@entry_point
def mean_specificity(conditions: Conditions, population: Population) -> float:
    """Return s([P]), in which each microclassifier counts once."""
    total = 0.0
    for slot in range(len(population.links)):
        numerosity = population.classifiers[slot].numerosity
        if numerosity:
            total += numerosity * interface.specificity(conditions, slot)
    return total / max(population.totals[0].numerosity, 1)

"""Deletion: roulette over the whole population, without a pass over it.

A vote depends on the population's mean fitness, which changes at every step. So each slot keeps an
upper bound on its vote that holds while the mean stays under a ceiling. A slot is drawn by its
bound and accepted with probability vote/bound, which is exactly roulette by vote. The bounds are
whole numbers, so their sums can be kept up to date without any drift.
"""

from typing import Any

import numpy as np

from xcsgp.conditions import interface
from xcsgp.conditions.bits import NONE, list_bits
from xcsgp.conditions.interface import Conditions
from xcsgp.conditions.rng import Rng, pick, uniform
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import Population, remove_copies
from xcsgp.jit import kernel

# The ceiling is set this factor above the mean, and set anew when the mean has moved as much.
HEADROOM = 1.1
GRAIN, LARGEST_VOTE = 16.0, 2.0**38  # a bound counts sixteenths, and a million fit in 64 bits
MOST_PARDONS = 100  # so that deletion ends, however the votes lie


@kernel
def delete_excess(
    population: Population, conditions: Conditions, parameters: Parameters, rng: Rng
) -> None:
    """Delete microclassifiers until N are left."""
    while population.totals[0].numerosity > parameters.population_size:
        delete_one(population, conditions, parameters, rng)


@kernel
def delete_one(
    population: Population, conditions: Conditions, parameters: Parameters, rng: Rng
) -> None:
    """The last copy of a classifier that is kept is spared."""
    pardons = 0
    while True:
        slot = choose_victim(population, parameters, rng)
        spared = interface.is_kept(conditions, slot) and pardons < MOST_PARDONS
        if not (spared and population.classifiers[slot].numerosity == 1):
            remove_copies(population, slot, 1)
            return
        pardons += 1


@kernel
def deletion_vote(classifier: Any, mean_fitness: float, parameters: Parameters) -> float:
    if parameters.random_deletion:
        return float(classifier.numerosity)
    vote = classifier.action_set_size * classifier.numerosity
    par = mean_fitness * classifier.numerosity
    weak = (classifier.experience > parameters.theta_del) & (
        classifier.fitness < parameters.delta * par
    )
    return vote * (par / classifier.fitness if weak else 1.0)


@kernel
def choose_victim(population: Population, parameters: Parameters, rng: Rng) -> int:
    totals, bounds, blocks = population.totals[0], population.vote_bounds, population.block_bounds
    mean_fitness = max(totals.fitness / totals.numerosity, 0.0)
    if not mean_fitness <= totals.mean_fitness_ceiling <= mean_fitness * HEADROOM**2:
        totals.mean_fitness_ceiling = mean_fitness * HEADROOM
        for word in range(len(blocks)):
            population.stale_votes[word] |= population.alive[word]
    _refresh_bounds(population, parameters)
    while True:
        point, word = min(pick(rng, totals.bounds), totals.bounds - 1), 0
        while point >= blocks[word]:
            point -= blocks[word]
            word += 1
        slot = 64 * word
        while point >= bounds[slot]:
            point -= bounds[slot]
            slot += 1
        vote = deletion_vote(population.classifiers[slot], mean_fitness, parameters)
        if uniform(rng) * bounds[slot] < GRAIN * vote:
            return slot


@kernel
def _refresh_bounds(population: Population, parameters: Parameters) -> None:
    """Bring the bounds of changed classifiers up to date, with their sums."""
    totals, slots = population.totals[0], population.stale_slots
    count = list_bits(population.stale_votes, population.stale_votes, slots)
    population.stale_votes[:] = NONE
    for slot in slots[:count]:
        vote = deletion_vote(population.classifiers[slot], totals.mean_fitness_ceiling, parameters)
        change = int(np.ceil(GRAIN * min(vote, LARGEST_VOTE))) - population.vote_bounds[slot]
        population.vote_bounds[slot] += change
        population.block_bounds[slot >> 6] += change
        totals.bounds += change

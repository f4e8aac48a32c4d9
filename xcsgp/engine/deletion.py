"""Deletion: roulette over the whole population, without a pass over it.

A vote depends on the population's mean fitness, which changes at every step. So each slot keeps an
upper bound on its vote that holds while the mean stays under a ceiling. A slot is drawn by its
bound and accepted with probability vote/bound, which is exactly roulette by vote.
"""

from typing import Any

from xcsgp.conditions import interface
from xcsgp.conditions.bits import ALL, NONE, ONE, lowest_bit
from xcsgp.conditions.interface import Conditions
from xcsgp.conditions.rng import Rng, uniform
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import Population, remove_copies
from xcsgp.jit import kernel

# The ceiling is set this factor above the mean, and set anew when the mean has moved as much.
HEADROOM = 1.1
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
            population.stale_votes[word] = ALL
    total = _refresh_bounds(population, parameters)
    while True:
        point, word = uniform(rng) * total, 0
        while word < len(blocks) - 1 and point >= blocks[word]:
            point -= blocks[word]
            word += 1
        slot = 64 * word
        while slot < 64 * word + 63 and point >= bounds[slot]:
            point -= bounds[slot]
            slot += 1
        # What is left of the point is uniform within the slot's bound, so it decides acceptance.
        if point < deletion_vote(population.classifiers[slot], mean_fitness, parameters):
            return slot


@kernel
def _refresh_bounds(population: Population, parameters: Parameters) -> float:
    """Bring the bounds of changed classifiers up to date, and return the sum of all bounds."""
    ceiling = population.totals[0].mean_fitness_ceiling
    total = 0.0
    for word in range(len(population.alive)):
        stale = population.stale_votes[word]
        if stale:
            population.stale_votes[word] = NONE
            bounds = population.vote_bounds[64 * word : 64 * word + 64]
            while stale:
                place = lowest_bit(stale)
                classifier = population.classifiers[64 * word + place]
                bounds[place] = deletion_vote(classifier, ceiling, parameters)
                stale &= stale - ONE
            # Summed afresh: votes span many magnitudes, so a running sum would lose the small ones.
            a = b = c = d = 0.0
            for place in range(16):
                a, b = a + bounds[4 * place], b + bounds[4 * place + 1]
                c, d = c + bounds[4 * place + 2], d + bounds[4 * place + 3]
            population.block_bounds[word] = a + b + c + d
        total += population.block_bounds[word]
    return total

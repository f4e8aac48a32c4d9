"""Ways into the population from outside the learning loop."""

from xcsgp.conditions import interface
from xcsgp.conditions.bits import bit
from xcsgp.conditions.interface import Conditions
from xcsgp.conditions.rng import Rng, pick
from xcsgp.engine.deletion import delete_excess
from xcsgp.engine.matching import admit, cover
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import NO_SLOT, Population, link
from xcsgp.jit import entry_point


@entry_point
def fill(
    conditions: Conditions, population: Population, parameters: Parameters, rng: Rng, rows: int
) -> None:
    """Fill the population with random classifiers, by covering random situations."""
    while population.totals[0].numerosity < parameters.population_size:
        action = pick(rng, len(population.advocates))
        cover(population, conditions, pick(rng, rows), action, parameters, rng, 0)


@entry_point
def adopt(
    conditions: Conditions,
    population: Population,
    parameters: Parameters,
    rng: Rng,
    action: int,
    step: int,
) -> None:
    """Make a classifier of the condition in the nursery's first slot."""
    admit(population, conditions, action, parameters, step)
    delete_excess(population, parameters, rng)


@entry_point
def rehash(conditions: Conditions, population: Population) -> None:
    """File every classifier anew, after a change that alters fingerprints."""
    for bucket in range(len(population.buckets)):
        population.buckets[bucket] = NO_SLOT
    for slot in range(len(population.links)):
        if population.alive[slot >> 6] & bit(slot):
            link(population, slot, interface.fingerprint(conditions, slot))

"""Ways into the population from outside the learning loop."""

from xcsgp.conditions import interface
from xcsgp.conditions.bits import bit
from xcsgp.conditions.interface import Conditions
from xcsgp.conditions.rng import Rng, pick
from xcsgp.engine.births import log_is_full
from xcsgp.engine.deletion import delete_excess
from xcsgp.engine.matching import admit, cover
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import NO_SLOT, Population, link
from xcsgp.jit import entry_point
from xcsgp.rundir.lineage import NOBODY, SEARCH


@entry_point
def fill(
    conditions: Conditions, population: Population, parameters: Parameters, rng: Rng, rows: int
) -> None:
    """Cover random situations, until the population or the log of births is full."""
    totals = population.totals[0]
    while totals.numerosity < parameters.population_size and not log_is_full(population):
        action = pick(rng, len(population.advocates))
        cover(population, conditions, pick(rng, rows), action, parameters, rng, 0)


@entry_point
def adopt(
    conditions: Conditions,
    population: Population,
    parameters: Parameters,
    rng: Rng,
    action: int,
    parent: int,
    step: int,
) -> int:
    """Make a classifier of what a search left in the nursery's first slot, and return its id."""
    slot = admit(population, conditions, action, parameters, (SEARCH, parent, NOBODY, False), step)
    delete_excess(population, parameters, rng)
    return parent if slot == NO_SLOT else population.links[slot].id


@entry_point
def rehash(conditions: Conditions, population: Population) -> None:
    """File every classifier anew, after a change that alters fingerprints."""
    for bucket in range(len(population.buckets)):
        population.buckets[bucket] = NO_SLOT
    for slot in range(len(population.links)):
        if population.alive[slot >> 6] & bit(slot):
            link(population, slot, interface.fingerprint(conditions, slot))

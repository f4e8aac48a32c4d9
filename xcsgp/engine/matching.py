"""The match set [M], covering, and the action set [A]."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.bits import NONE, ONE, Words, bit, count_bits, lowest_bit
from xcsgp.conditions.interface import Conditions
from xcsgp.conditions.rng import Rng
from xcsgp.engine.births import Origin, log_birth
from xcsgp.engine.deletion import delete_excess
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import NO_SLOT, SPILL, Population, Sets, insert, nursery
from xcsgp.jit import kernel
from xcsgp.rundir.lineage import COVERING, NOBODY, REUSE

ActionSet = NDArray[np.uint32]
NO_ACTION = -1


@kernel
def match_or_cover(
    population: Population,
    conditions: Conditions,
    match_set: Words,
    situation: int,
    parameters: Parameters,
    rng: Rng,
    step: int,
) -> None:
    """Form the match set, and cover until it advocates every action."""
    interface.match(conditions, situation, population.alive, match_set)
    action = _missing_action(population, match_set)
    population.totals[0].covered_steps += action != NO_ACTION
    while action != NO_ACTION:
        slot = cover(population, conditions, situation, action, parameters, rng, step)
        if slot != NO_SLOT:
            match_set[slot >> 6] |= bit(slot)
            delete_excess(population, conditions, parameters, rng)
        action = _missing_action(population, match_set)


@kernel
def _missing_action(population: Population, match_set: Words) -> int:
    for action in range(len(population.advocates)):
        found = NONE
        for word in range(len(match_set)):
            found |= match_set[word] & population.advocates[action, word]
        if not found:
            return action
    return NO_ACTION


@kernel
def cover(
    population: Population,
    conditions: Conditions,
    situation: int,
    action: int,
    parameters: Parameters,
    rng: Rng,
    step: int,
) -> int:
    """Insert a new classifier that matches the situation, and return its slot."""
    made_by = REUSE
    if not interface.cover_by_reuse(conditions, nursery(population), situation, rng):
        interface.cover(conditions, nursery(population), situation, rng)
        made_by = COVERING
    return admit(population, conditions, action, parameters, (made_by, NOBODY, NOBODY, False), step)


@kernel
def admit(
    population: Population,
    conditions: Conditions,
    action: int,
    parameters: Parameters,
    origin: Origin,
    step: int,
) -> int:
    """Insert the nursery's condition as a classifier that inherits nothing; return its slot."""
    child = nursery(population)
    classifier = population.classifiers[child]
    classifier.action = action
    classifier.prediction = parameters.initial_prediction
    classifier.error = parameters.initial_error
    classifier.fitness = parameters.initial_fitness
    classifier.experience = 0
    classifier.action_set_size = 1.0
    classifier.time_stamp = step
    if not interface.appraise(conditions, child, classifier):
        return NO_SLOT
    placed = insert(population, conditions, child)
    log_birth(population, conditions, child, placed, origin, step)
    return placed[0]


@kernel
def form_action_set(population: Population, sets: Sets, action: int) -> int:
    """List the matching advocates of an action in `sets.members`, and return their number."""
    matched, advocates, count = sets.match_set, population.advocates[action], NONE
    # A processor cannot guess which words have members, nor how many. So nothing here branches on
    # the first, and members are taken SPILL at a time, to be written over if they were none.
    for word in range(len(matched)):
        sets.words[count] = word
        count += np.uint64(matched[word] & advocates[word] != NONE)
    size = NONE
    for place in range(np.int64(count)):
        first = 64 * np.int64(sets.words[place])
        members, at = matched[first >> 6] & advocates[first >> 6], size
        size += np.uint64(count_bits(members))
        while members:
            for _ in range(SPILL):
                sets.members[at] = first + lowest_bit(members | bit(63))
                members, at = members & (max(members, ONE) - ONE), at + ONE
    return int(np.int64(size))

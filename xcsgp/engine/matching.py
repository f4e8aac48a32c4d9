"""The match set [M], covering, and the action set [A]."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.bits import NONE, Words, bit, count_bits
from xcsgp.conditions.interface import Conditions
from xcsgp.conditions.rng import Rng
from xcsgp.engine import operators, prediction
from xcsgp.engine.births import Origin, log_birth
from xcsgp.engine.deletion import delete_excess
from xcsgp.engine.guidance import guide
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import NO_SLOT, Population, Sets, insert, nursery
from xcsgp.jit import kernel, operation
from xcsgp.jit.vectors import LANES, as_bits, filled, gather, load, store
from xcsgp.rundir.lineage import COVERING, NOBODY, REUSE

NO_ACTION = -1
# For each byte, the places of its ones, and then those of its zeros.
_PLACES = np.array(
    [sorted(range(8), key=lambda k: ~b >> k & 1) for b in range(256)], np.uint32
).ravel()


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
    covers = 0
    while action != NO_ACTION:
        cover_action(population, conditions, match_set, situation, action, parameters, rng, step)
        covers += 1
        note_covers(parameters, population, covers)
        action = _missing_action(population, match_set)


@kernel
def cover_action(
    population: Population,
    conditions: Conditions,
    match_set: Words,
    situation: int,
    action: int,
    parameters: Parameters,
    rng: Rng,
    step: int,
) -> None:
    """Try to give the match set an advocate of an action. Deletion may take it away again."""
    slot = cover(population, conditions, situation, action, parameters, rng, step)
    if slot != NO_SLOT:
        join_match_set(parameters, population, conditions, match_set, situation, slot)
        delete_excess(population, conditions, parameters, rng)


@operation
def note_covers(parameters: Parameters, population: Population, covers: int) -> None:
    """Be told how often a step has covered. Under the built-in votes, covering comes to an end."""


@operation
def join_match_set(
    parameters: Parameters,
    population: Population,
    conditions: Conditions,
    match_set: Words,
    situation: int,
    slot: int,
) -> None:
    """Add a covering classifier."""
    match_set[slot >> 6] |= bit(slot)


@kernel
def _missing_action(population: Population, match_set: Words) -> int:
    for action in range(len(population.advocates)):
        found = filled(NONE)
        for word in range(0, len(match_set), LANES):
            found = found | (load(match_set, word) & load(population.advocates[action], word))
        if not as_bits(found != 0):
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
    child, reused = nursery(population), True
    if not interface.cover_by_reuse(conditions, child, situation, rng):
        operators.cover(parameters, conditions, child, situation, rng)
        reused = guide(population, conditions, child, situation, False, parameters, rng)
    made_by = REUSE if reused else COVERING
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
    prediction.start(population.predictions, child)
    placed = insert(population, conditions, child)
    log_birth(population, conditions, child, placed, origin, step)
    return placed[0]


@kernel
def form_action_set(population: Population, sets: Sets, action: int) -> int:
    """List the matching advocates of an action in `sets.members`, and return their number."""
    matched, advocates, count, size = sets.match_set, population.advocates[action], 0, 0
    # A processor cannot guess which words have members, nor how many, so nothing branches on that.
    for word in range(0, len(matched), LANES):
        occupied = as_bits((load(matched, word) & load(advocates, word)) != 0)
        count = _list_bits(occupied, word, sets.words, count)
    for word in sets.words[:count]:
        members = int(np.int64(matched[word] & advocates[word]))
        for byte in range(0, 64, 8):
            size = _list_bits(members >> byte & 255, 64 * int(word) + byte, sets.members, size)
    return size


@kernel
def _list_bits(byte: int, first: int, listed: NDArray[np.uint32], count: int) -> int:
    """Append the places of a byte's ones, counted from `first`. Return the list's new length."""
    store(listed, count, load(_PLACES, LANES * byte) + first)
    return count + count_bits(np.uint64(byte))


@kernel
def form_batches(population: Population, sets: Sets, size: int) -> int:
    """Copy the action set into batches, and count them. The slot that stays empty pads the last."""
    for lane in range(LANES):
        sets.members[size + lane] = len(population.links) - 1
    count = (size + LANES - 1) // LANES
    for number in range(count):
        gather(sets.batches[number], population.classifiers, sets.members, LANES * number)
    return count

"""The population [P]: macroclassifiers in fixed slots, with bitsets to find them by."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.bits import ALL, Words, bit, lowest_bit, words_for
from xcsgp.conditions.interface import Conditions
from xcsgp.engine import prediction
from xcsgp.engine.prediction import Predictions
from xcsgp.jit import kernel
from xcsgp.jit.references import by_reference
from xcsgp.jit.vectors import LANES, Vector, aligned_zeros, as_bits, load
from xcsgp.rundir.lineage import BIRTH, NOBODY

NO_SLOT = -1
ALL_CHANGED = 256
NURSERY_SLOTS = 2  # where offspring are made, after the population's own slots


def _record(**fields: Any) -> np.dtype[Any]:
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


# A classifier fills one cache line. Its fitness is that of the whole macroclassifier.
CLASSIFIER = _record(
    action=np.int64,
    prediction=np.float64,
    error=np.float64,
    fitness=np.float64,
    numerosity=np.int64,
    experience=np.int64,
    action_set_size=np.float64,
    time_stamp=np.int64,
)
TOTALS = _record(
    numerosity=np.int64,
    fitness=np.float64,
    mean_fitness_ceiling=np.float64,  # that the bounds on deletion votes assume
    bounds=np.int64,  # their sum
    changes=np.int64,  # the number of slots in `changed`
    covered_steps=np.int64,
    episode=np.int64,  # the present one, from 1; it is 0 in a single-step problem
    born=np.int64,
    logged=np.int64,
    logged_conditions=np.int64,
)
LINK = _record(fingerprint=np.uint64, next=np.int64, id=np.int64)  # the id of its birth
BATCH = _record(  # of classifiers side by side; see reinforcement.py
    **{name: (CLASSIFIER[name], LANES) for name in CLASSIFIER.names or ()},
    # First the reward that each one expects, and then its accuracy. One more field slows learning.
    scratch=(np.float64, LANES),
    rate=(np.float64, LANES),
    bound=(np.int64, LANES),
)
Records = NDArray[np.void]
ActionSet = NDArray[np.uint32]
Batches = Records


class ClassifierBatch(Protocol):
    """A record of type BATCH. Each of its fields is an array, with a lane for each classifier."""

    def __getattr__(self, field: str) -> NDArray[np.number]: ...


class Figures(NamedTuple):
    """A classifier as a deletion vote or a fitness sees it. The built-in ones see eight at once."""

    action: Vector
    prediction: Vector
    error: Vector
    fitness: Vector
    numerosity: Vector
    experience: Vector
    action_set_size: Vector
    time_stamp: Vector
    specificity: float


@by_reference
class Population(NamedTuple):
    classifiers: Records  # [slot]
    predictions: Predictions
    totals: Records  # a single record
    alive: Words  # the slots in use
    advocates: Words  # [action, word]: the slots in use, by action
    held: Words  # a set that waits for a later step, and loses the members that are deleted
    # A chained hash table, to find the macroclassifier that a new classifier joins.
    buckets: NDArray[np.int64]
    links: Records  # [slot]
    # See deletion.py.
    vote_bounds: NDArray[np.int64]  # [slot]
    block_bounds: NDArray[np.int64]  # [word]
    changed: NDArray[np.int64]  # the slots whose bounds are out of date, unless ALL_CHANGED
    log: Records  # the latest births; see births.py

    @property
    def kinds(self) -> tuple[type, ...]:
        """The types within that a user may replace, which `entry_point` compiles for."""
        return (type(self.predictions), *getattr(self.predictions, "kinds", ()))


@by_reference
class Sets(NamedTuple):
    """Working space for one step."""

    match_set: Words
    members: NDArray[np.uint32]  # the action set is the start of this array
    words: NDArray[np.uint32]  # of the match set, that have a member
    batches: Batches
    predictions: NDArray[np.float64]  # [action]: the prediction array


def new_population(
    size: int, actions: int, log_size: int, allocate: Callable[[int], Predictions]
) -> tuple[Population, Sets]:
    # Offspring enter before others are deleted, and the last slot stays empty, to pad batches.
    words = LANES * -(-words_for(size + NURSERY_SLOTS + 1) // LANES)
    slots = 64 * words
    population = Population(
        classifiers=aligned_zeros(slots + NURSERY_SLOTS, CLASSIFIER),
        predictions=allocate(slots + NURSERY_SLOTS),
        totals=np.zeros(1, TOTALS),
        alive=np.zeros(words, np.uint64),
        advocates=np.zeros((actions, words), np.uint64),
        held=np.zeros(words, np.uint64),
        buckets=np.full(2 << slots.bit_length(), NO_SLOT, np.int64),
        links=np.zeros(slots, LINK),
        vote_bounds=np.zeros(slots, np.int64),
        block_bounds=np.zeros(words, np.int64),
        changed=np.zeros(ALL_CHANGED + 1, np.int64),
        log=np.zeros(log_size, BIRTH),
    )
    members, batches = np.zeros(slots + LANES, np.uint32), aligned_zeros(slots // LANES, BATCH)
    return population, Sets(
        np.zeros(words, np.uint64),
        members,
        np.zeros(words + LANES, np.uint32),
        batches,
        np.zeros(actions),
    )


def living_slots(population: Population) -> NDArray[np.intp]:
    return np.flatnonzero(population.classifiers["numerosity"][:-NURSERY_SLOTS])


@kernel
def figures_of_batch(batch: ClassifierBatch) -> Figures:
    """No built-in component reads the specificity, so it is left at 0."""
    return Figures(
        load(batch.action, 0),
        load(batch.prediction, 0),
        load(batch.error, 0),
        load(batch.fitness, 0),
        load(batch.numerosity, 0),
        load(batch.experience, 0),
        load(batch.action_set_size, 0),
        load(batch.time_stamp, 0),
        0.0,
    )


@kernel
def nursery(population: Population) -> int:
    """Return the first slot of the nursery."""
    return len(population.links)


@kernel
def insert(population: Population, conditions: Conditions, child: int) -> tuple[int, bool]:
    """Add a newborn, to its macroclassifier if there is one.

    Return its slot, and whether it joined one that kept its own condition.
    """
    classifiers, links = population.classifiers, population.links
    action = classifiers[child].action
    fingerprint = interface.fingerprint(conditions, child)
    slot = population.buckets[_bucket(population, fingerprint)]
    while slot != NO_SLOT:
        alike = links[slot].fingerprint == fingerprint and classifiers[slot].action == action
        if alike and interface.same(conditions, slot, child):
            add_copies(population, slot, 1)
            return slot, not interface.merge(conditions, slot, child)
        slot = links[slot].next

    word = 0
    while not as_bits(load(population.alive, word) != ALL):
        word += LANES
    word += lowest_bit(np.uint64(as_bits(load(population.alive, word) != ALL)))
    slot = 64 * word + lowest_bit(~population.alive[word])
    interface.settle(conditions, child, slot)
    prediction.copy(population.predictions, child, slot)
    classifiers[slot] = classifiers[child]
    classifiers[slot].numerosity = 0
    add_copies(population, slot, 1)
    population.totals[0].fitness += classifiers[slot].fitness
    population.alive[word] |= bit(slot)
    population.advocates[action, word] |= bit(slot)
    link(population, slot, fingerprint)
    links[slot].id = NOBODY
    return slot, False


@kernel
def add_copies(population: Population, slot: int, count: int) -> None:
    """Change a macroclassifier's numerosity."""
    population.classifiers[slot].numerosity += count
    population.totals[0].numerosity += count
    note_change(population, slot)


@kernel
def note_change(population: Population, slot: int) -> None:
    totals = population.totals[0]
    population.changed[totals.changes] = slot
    totals.changes = min(totals.changes + 1, ALL_CHANGED)


@kernel
def remove_copies(population: Population, slot: int, count: int) -> None:
    """Lower a macroclassifier's numerosity, and free its slot at zero."""
    add_copies(population, slot, -count)
    classifier, links = population.classifiers[slot], population.links
    if classifier.numerosity > 0:
        return
    population.totals[0].fitness -= classifier.fitness
    population.alive[slot >> 6] &= ~bit(slot)
    population.held[slot >> 6] &= ~bit(slot)
    population.advocates[classifier.action, slot >> 6] &= ~bit(slot)
    bucket = _bucket(population, links[slot].fingerprint)
    previous = population.buckets[bucket]
    if previous == slot:
        population.buckets[bucket] = links[slot].next
    else:
        while links[previous].next != slot:
            previous = links[previous].next
        links[previous].next = links[slot].next


@kernel
def link(population: Population, slot: int, fingerprint: np.uint64) -> None:
    bucket = _bucket(population, fingerprint)
    population.links[slot].fingerprint = fingerprint
    population.links[slot].next = population.buckets[bucket]
    population.buckets[bucket] = slot


@kernel
def _bucket(population: Population, fingerprint: np.uint64) -> int:
    return int(np.int64(fingerprint >> np.uint64(32))) & (len(population.buckets) - 1)

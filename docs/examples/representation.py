"""A representation in which a condition is one threshold on one input.

It is a NamedTuple of arrays, the operations of `conditions/interface.py` for that type, and a
small class. `crossover`, `specificity` and `includes` may be left out. Its texts must be
conditions, since the rules and the analyzer read them. Any `__init__` takes `settings`, `schema`,
and then parameters of its own.
"""

from typing import NamedTuple

import numpy as np

import xcsgp
from xcsgp.conditions import interface
from xcsgp.conditions.bits import NONE, bit
from xcsgp.conditions.rng import pick
from xcsgp.jit import implements


class Thresholds(NamedTuple):
    genes: np.ndarray  # [slot, 3]: an input, a sign, and a bound on their product
    inputs: np.ndarray


class ThresholdRepresentation(interface.Representation):
    def allocate(self, slots):
        return Thresholds(np.zeros((slots, 3), np.int64), np.zeros((0, 0), np.int64))

    def observing(self, conditions, inputs, alive):
        return conditions._replace(inputs=inputs)

    def texts(self, conditions, slots):
        return [f"{sign}*X{i} >= {bound}" for i, sign, bound in conditions.genes[slots]]


@implements(interface.match, Thresholds)
def match(conditions, situation, alive, match_set):
    for word in range(len(alive)):
        found = NONE
        for slot in range(64 * word, 64 * word + 64):
            genes = conditions.genes[slot]
            if genes[1] * conditions.inputs[situation, genes[0]] >= genes[2]:
                found |= bit(slot)
        match_set[word] = found & alive[word]


@implements(interface.cover, Thresholds)
def cover(conditions, slot, situation, rng):
    genes = conditions.genes[slot]
    genes[0], genes[1] = pick(rng, conditions.inputs.shape[1]), 2 * pick(rng, 2) - 1
    genes[2] = genes[1] * conditions.inputs[situation, genes[0]]


@implements(interface.copy, Thresholds)
@implements(interface.settle, Thresholds)
def copy(conditions, source, slot):
    for gene in range(3):
        conditions.genes[slot, gene] = conditions.genes[source, gene]


@implements(interface.mutate, Thresholds)
def nudge(conditions, slot, situation, rng):
    conditions.genes[slot, 2] += pick(rng, 3) - 1


@implements(interface.fingerprint, Thresholds)
def fingerprint(conditions, slot):
    return np.uint64(abs(conditions.genes[slot, 2]) << 32)


@implements(interface.same, Thresholds)
def same(conditions, first, second):
    a, b = conditions.genes[first], conditions.genes[second]
    return a[0] == b[0] and a[1] == b[1] and a[2] == b[2]


batch = xcsgp.run("X0 > 6", representation=ThresholdRepresentation, problems=3000)
assert batch.runs[0].accuracy == 1

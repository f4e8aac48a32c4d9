"""Tests of single inputs, and the remembered rows on which each holds."""

import math

import numpy as np

from xcsgp.conditions.bits import Words
from xcsgp.conditions.tree.genome import BIT, GREATER, INPUT
from xcsgp.language import InputRange
from xcsgp.learners.semantic.memory import Forest, Memory
from xcsgp.learners.semantic.nodes import Nodes, number
from xcsgp.search.kernels.constants import roundest

MOST_CUTS, MOST_TESTS = 15, 1024  # thresholds of one input, and of all


class SingleTests:
    """A test of each yes/no input, and evenly spread thresholds of each other one."""

    def __init__(self, inputs: tuple[InputRange, ...]) -> None:
        self.points = math.prod(each.high - each.low + 1 for each in inputs)
        self.trees: list[Nodes] = []
        for position, each in enumerate(inputs):
            span = each.high - each.low
            count = 0 if each.is_bit else min(span, MOST_CUTS, max(1, MOST_TESTS // len(inputs)))
            self.trees += [((BIT, 0, 2 * position + 1),)] * each.is_bit
            for k in range(count):
                cut = roundest(each.low + span * k // count, each.low + span * (k + 1) // count - 1)
                self.trees.append(
                    ((GREATER, 0, 0), (INPUT, each.places, position), *number(cut, each.places))
                )
        self._tables: dict[int, tuple[Memory, int, Words]] = {}

    def truths(self, action: int, memory: Memory) -> Words:
        """Return the rows of an action's memory where each test holds, as `[word, test]`."""
        source, count, known = self._tables.get(action, (None, 0, None))
        if source is not memory or known is None:
            count, known = 0, np.zeros((0, len(self.trees)), np.uint64)
        if count != memory.count:
            new = Forest.of(self.trees).tabulated(memory.stack, memory.lanes[count >> 6 :])
            known = np.ascontiguousarray(np.vstack([known[: count >> 6], new.T]))
            self._tables[action] = memory, memory.count, known
        return known

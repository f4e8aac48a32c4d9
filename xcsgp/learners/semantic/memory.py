"""The points at which an action was tried, and the rewards that it earned there.

Up to 16,384 points, memory is the last reward of each action at each point, until one point earns
two levels. Otherwise it is a list of the problems so far. The list stops growing when the run has
gone on four times as long as it had at the last surprise, and 16,384 steps more. A surprise is a
reward that refutes a rule, or that none explains. Under noise it grows to the limit.

The limit is 2,097,152 problems or 256 MiB, for all actions together. A yes/no input takes one bit,
and any other eight bytes. At the limit the oldest quarter is forgotten, except the points that
refuted a good formula. Each rule takes one more bit for each remembered problem of its action.

Levels. Rewards are sorted into levels at the clear gaps between them, into at most 24 levels for an
action, or 160 with yes/no inputs alone. Rewards within 0.5% of the range are one level, unless they
are few and the inputs decide between them. Where noise leaves no clear gap they are cut in two,
midway between two bell curves that are fitted to them. Rewards that come in no levels are learned
as formulas.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words, words_for
from xcsgp.conditions.tree.evaluation import evaluate
from xcsgp.conditions.tree.genome import NODE, Tree
from xcsgp.conditions.tree.lanes import Homes, Lanes, Stack, copy_row
from xcsgp.jit import entry_point
from xcsgp.learners.semantic.levels import Rewards
from xcsgp.learners.semantic.nodes import Nodes, as_bytes

# The limits of memory, for all actions together.
MAX_ROWS = 2**21
MAX_BYTES = 2**28

Rows = NDArray[np.intp]


class Memory:
    """One action's points and rewards. It shares the arrays that it is given until it grows."""

    def __init__(self, lanes: Lanes, rewards: Rewards, stack: Stack) -> None:
        self._lanes, self._rewards, self.stack = lanes, rewards, stack
        self.count = len(rewards)

    @property
    def lanes(self) -> Lanes:
        return self._lanes[: words_for(self.count)]

    @property
    def rewards(self) -> Rewards:
        """A row's last reward, or NaN where the action has not been tried."""
        return self._rewards[: self.count]

    def limit(self, actions: int) -> int:
        """Return the most rows that one action may keep."""
        return min(MAX_ROWS, MAX_BYTES // (8 * self._lanes.shape[1] + 8)) // actions

    def add(self, lanes: Lanes, rows: Rows, rewards: Rewards) -> None:
        """Append some rows of a table, with a reward for each."""
        stop = self.count + len(rows)
        if stop > len(self._rewards):
            old_lanes, old_rewards = self.lanes, self.rewards
            words = words_for(stop + self.count // 2)
            self._lanes = np.zeros((words, *old_lanes.shape[1:]), np.int64)
            self._rewards = np.zeros(64 * words)
            self._lanes[: len(old_lanes)], self._rewards[: self.count] = old_lanes, old_rewards
        _copy_rows(self.stack.homes, lanes, rows, self._lanes, self.count)
        self._rewards[self.count : stop], self.count = rewards, stop

    def take(self, rows: Rows) -> "Memory":
        taken = Memory(self._lanes[:0], self._rewards[:0], self.stack)
        taken.add(self.lanes, rows, self.rewards[rows])
        return taken

    def matched(self, trees: Sequence[Nodes], first_word: int = 0) -> list[int]:
        """Return the rows that each tree matches, as the bits of an integer."""
        everything = (1 << self.count - 64 * first_word) - 1
        words = tabulated(self.stack, trees, self.lanes[first_word:])
        return [int.from_bytes(each.tobytes(), "little") & everything for each in words]

    def words(self, rows: int) -> Words:
        return np.frombuffer(bytearray(rows.to_bytes(8 * len(self.lanes), "little")), np.uint64)


class Forest(NamedTuple):
    """Some trees, end to end."""

    nodes: Tree
    starts: Rows  # of each tree, and then the end of the last

    @classmethod
    def of(cls, trees: Sequence[Nodes]) -> "Forest":
        nodes = np.frombuffer(bytearray().join(map(as_bytes, trees)), NODE)
        return cls(nodes, np.cumsum([0, *map(len, trees)]))

    @property
    def trees(self) -> list[Nodes]:
        nodes = self.nodes.tolist()
        return [tuple(nodes[start:stop]) for start, stop in pairwise(self.starts.tolist())]

    def tabulated(self, stack: Stack, lanes: Lanes) -> Words:
        """Return the rows that each tree matches, as `[tree, word]`."""
        words = np.empty((len(self.starts) - 1, len(lanes)), np.uint64)
        if words.size:
            _tabulate(stack, *self, lanes, words)
        return words


def tabulated(stack: Stack, trees: Sequence[Nodes], lanes: Lanes) -> Words:
    return Forest.of(trees).tabulated(stack, lanes)


@entry_point
def _tabulate(stack: Stack, nodes: Tree, starts: Rows, lanes: Lanes, words: Words) -> None:
    for tree in range(len(words)):
        for word in range(len(lanes)):
            words[tree, word] = evaluate(nodes, starts[tree], starts[tree + 1], lanes[word], stack)


@entry_point
def _copy_rows(homes: Homes, source: Lanes, rows: Rows, target: Lanes, place: int) -> None:
    for row in rows:
        copy_row(source[row >> 6], row & 63, target[place >> 6], place & 63, homes)
        place += 1

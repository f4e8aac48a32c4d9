"""Notice that the target has moved, by the misses of rules that are no longer allowed to learn.

Whatever the noise, and however poor those rules are, they miss at a steady rate until it moves.

A *sentinel* is such a copy of the rules.

If its rate rises with 30 bits of evidence, the target has moved. If the present rules miss the
older rewards far more often than the newer, it moved before there was a sentinel to notice.

The learner then forgets that action's rewards from before the change. It keeps each rule that no
later reward refutes. Up to 1,024 trees from before are offered again, and count as blocks, so a
target that returns is soon known. Rules that leave no hole sound an alarm after 4 new misses, or
about 16 under noise, so that a long rest does not delay this.
"""

from typing import NamedTuple

import numpy as np

from xcsgp.conditions.bits import as_rows
from xcsgp.language.bitsets import to_flags
from xcsgp.learners.semantic.levels import Levels
from xcsgp.learners.semantic.memory import Forest, Memory, Rows
from xcsgp.learners.semantic.niche import Niche
from xcsgp.learners.semantic.nodes import Nodes
from xcsgp.learners.semantic.records import Record

SHORTEST_TURN, RELIEF = 64, 1.25  # a sentinel is posted after so many rows, and so many times more


class Sentinel(NamedTuple):
    """A copy of an action's rules and drafts, and their record on the rows that came after it."""

    forest: Forest
    homes: Rows  # [tree]: the level that it predicts
    levels: Levels
    record: Record = Record()

    @classmethod
    def of(cls, niches: list[Niche], levels: Levels) -> "Sentinel":
        trees = [(rule.nodes, niche.level) for niche in niches for rule in niche.guesses]
        forest, homes = Forest.of([t for t, _ in trees]), np.array([k for _, k in trees], np.intp)
        return cls(forest, homes, levels)

    def is_like(self, other: "Sentinel") -> bool:
        pairs = zip(
            (*self.forest, self.homes, *self.levels),
            (*other.forest, other.homes, *other.levels),
            strict=True,
        )
        return all(np.array_equal(*pair) for pair in pairs)

    def after(self, memory: Memory, start: int) -> "Sentinel":
        """Return the sentinel with the rows from `start` on in its record."""
        words = self.forest.tabulated(memory.stack, memory.lanes[start >> 6 :])
        labels = self.levels.of(memory.rewards[start:])
        is_missed = np.zeros(len(labels), np.bool_)
        for level in set(self.homes.tolist()):
            matched = np.bitwise_or.reduce(words[self.homes == level])
            is_missed |= as_rows(matched, start % 64 + len(labels))[start % 64 :] & (
                labels != level
            )
        return self._replace(record=self.record.after(is_missed))


class Guard:
    """Keeps two sentinels of one action, so that one has a long record when the other is new."""

    def __init__(self) -> None:
        self.sentinels: list[Sentinel] = []
        self.watched = self.turn = 0  # the rows so far, and those when a sentinel was last due
        self.unwatched = 0  # the latest rows, which no sentinel has seen
        self.unbroken = 0  # the latest rows, among which none was forgotten

    def watch(self, history: Memory) -> int | None:
        """Return how many of the latest rows came after a change, if there was one."""
        start, self.unwatched = history.count - self.unwatched, 0
        if start == history.count:
            return None
        self.watched += history.count - start
        self.sentinels = [each.after(history, start) for each in self.sentinels]
        found = [each.record.rows_since_change() for each in self.sentinels]
        rows = [count for count in found if count is not None]
        return min(*rows, self.unbroken) if rows else None

    @property
    def is_relief_due(self) -> bool:
        return not self.sentinels or self.watched > max(
            self.turn + SHORTEST_TURN, RELIEF * self.turn
        )

    def stand_down(self) -> list[Nodes]:
        """Begin anew after a change, and return the sentinels' trees."""
        trees = [tree for each in self.sentinels for tree in each.forest.trees]
        self.sentinels, self.watched, self.turn = [], 0, 0
        return trees

    def relieve(self, niches: list[Niche], levels: Levels) -> None:
        """Post a new sentinel. If it is the same as the last, that one keeps its long record."""
        new, self.sentinels, self.turn = (
            Sentinel.of(niches, levels),
            self.sentinels[-1:],
            self.watched,
        )
        if not (self.sentinels and new.is_like(self.sentinels[0])):
            self.sentinels.append(new)

    def look_back(self, niches: list[Niche], count: int) -> int | None:
        """Do as `watch` does, for a change that came when too little was known to notice it.

        Rules that were fitted to `count` rows alike then miss the older ones more often.
        """
        missed = 0
        for niche in niches:
            missed |= (
                niche.draft.rows if niche.draft and niche.holes else niche.covered
            ) & niche.unwanted
        return (
            Record()
            .after(to_flags(missed >> count - self.unbroken, self.unbroken))
            .rows_since_recovery()
        )

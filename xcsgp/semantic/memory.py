"""The inputs that a learner has met, and the rewards that its actions earned there."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words, words_for

KEPT_ROWS = 4096


def as_words(rows: NDArray[np.bool_]) -> Words:
    words = np.zeros(words_for(len(rows)), np.uint64)
    packed = np.packbits(rows, bitorder="little")
    words.view(np.uint8)[: len(packed)] = packed
    return words


def as_rows(words: Words, count: int) -> NDArray[np.bool_]:
    return np.unpackbits(
        np.ascontiguousarray(words).view(np.uint8), count=count, bitorder="little"
    ).view(np.bool_)


class Memory:
    def __init__(self, width: int, actions: int) -> None:
        self.inputs = np.zeros((0, width), np.int64)
        self.rewards = np.zeros((actions, 0))  # NaN where an action has not been tried
        self.surprising = np.zeros(0, np.bool_)  # rows that have refuted a good rule

    def renew(self, inputs: NDArray[np.int64]) -> None:
        """Put new inputs first. Of the old, keep the surprising and then the newest."""
        surprising = np.flatnonzero(self.surprising)[: KEPT_ROWS // 2]
        others = np.flatnonzero(~self.surprising)[: KEPT_ROWS - len(surprising)]
        kept = np.concatenate([surprising, others])
        untried = np.full((len(self.rewards), len(inputs)), np.nan)
        self.inputs = np.concatenate([inputs, self.inputs[kept]])
        self.rewards = np.ascontiguousarray(np.hstack([untried, self.rewards[:, kept]]))
        self.surprising = np.concatenate([np.zeros(len(inputs), np.bool_), self.surprising[kept]])

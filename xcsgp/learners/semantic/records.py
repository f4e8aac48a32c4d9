"""The record of rules that no longer learn. They miss at a steady rate until the target moves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.learners.semantic.evidence import contrast

Rows = NDArray[np.intp]

SURE = 30.0  # the bits of evidence at which a rate has changed
PLAUSIBLE = 8.0  # a moment with so many bits fewer than the best may still be the true one
MOMENTS = 64  # that are tried at first, most of them among the latest misses


class Record(NamedTuple):
    rows: int = 0
    misses: Rows = np.zeros(0, np.intp)

    def after(self, is_missed: NDArray[np.bool_]) -> "Record":
        return Record(
            self.rows + len(is_missed),
            np.append(self.misses, self.rows + np.flatnonzero(is_missed)),
        )

    def rows_since_change(self) -> int | None:
        """Return how many of the latest rows came after its misses grew more frequent."""
        if not (count := len(self.misses)):
            return None
        some = count - (count ** np.linspace(1, 0, min(count, MOMENTS))).round().astype(np.intp)
        if _rows_after(self.misses[some], some, self.rows, count, 1) is None:
            return None
        return _rows_after(self.misses, np.arange(count), self.rows, count, 1)

    def rows_since_recovery(self) -> int | None:
        """Return how many of the latest rows came after its misses grew rarer."""
        count = len(self.misses)
        return _rows_after(self.misses + 1, np.arange(count) + 1, self.rows, count, -1)


def _rows_after(cuts: Rows, earlier: Rows, rows: int, misses: int, sign: int) -> int | None:
    """Take the latest plausible cut, since one row of the old target would pass for noise."""
    later = misses - earlier
    bits = sign * contrast(cuts - earlier, earlier, rows - cuts - later, later)
    if not len(bits) or bits.max() < SURE:
        return None
    return rows - int(cuts[bits > bits.max() - PLAUSIBLE][-1])

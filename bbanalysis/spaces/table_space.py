"""The rows of a table as the inputs that blocks are evaluated on."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bbanalysis.spaces.space import LOW, Group, InputSpace, Points
from xcsgp.data.table import ExactColumns, Table
from xcsgp.language import Domain
from xcsgp.language.bitsets import to_bits
from xcsgp.rundir import Run
from xcsgp.rundir.rows import load_table
from xcsgp.rundir.schema import ROWS_FILE

ON_THE_ROWS = "on the rows"


class TableSpace(InputSpace):
    """Every row is evaluated, but rows are no domain: what holds on them may fail on the next.

    So blocks are identified by form, and a point is just the number of a row.
    """

    is_domain = False
    certainty = ON_THE_ROWS

    def __init__(self, rows: Table, numbers: Points | None = None) -> None:
        super().__init__(Domain(()))
        self.rows, self.gappy = rows, rows.gappy
        self.points = np.arange(len(rows))[:, None] if numbers is None else numbers
        self.columns = ExactColumns(rows.cells, rows.columns)
        self.size, self.everything = len(rows), (1 << len(rows)) - 1

    def at(self, points: Points) -> TableSpace:
        return TableSpace(self.rows.take(np.searchsorted(self.points[:, 0], points[:, 0])), points)

    @property
    def knows_answers(self) -> bool:
        return True

    def expected(self, group: Group) -> int:
        if group not in self._expected:
            self._expected[group] = to_bits(
                (self.rows.labels == group.action) != (group.payoff == LOW)
            )
        return self._expected[group]

    def answers(self) -> NDArray[np.int64]:
        return self.rows.labels

    def table(self, bits: int) -> pd.DataFrame:
        return pd.DataFrame(self.rows.cells, self.points[:, 0] + 1)[self.flags(bits)]

    def describe(self, row: int) -> str:
        return f"row {self.points[row, 0] + 1}"


def space_of(run: Run) -> InputSpace:
    """Return a run's inputs: its table's rows, or else its domain."""
    if run.info.table is None:
        return InputSpace.of(run.info)
    return TableSpace(load_table(run.path.resolve().parent / ROWS_FILE, run.info.table.columns))

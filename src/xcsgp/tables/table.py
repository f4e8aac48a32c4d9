"""A table in memory: typed inputs, and a class for each row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.evaluator import Decimals
from xcsgp.rules.ruleset import Label
from xcsgp.rundir.schema import TableColumn

Cells = dict[str, NDArray[Any]]
"""By column: floats with NaN for a missing number, or strings with "" for a missing word."""


@dataclass(frozen=True)
class Table:
    cells: Cells
    labels: NDArray[np.int64]  # each row's place in `classes`
    classes: list[Label]
    label_name: str
    source: dict[str, Any] = field(default_factory=dict)
    """How the file was laid out, so that others like it can be read."""

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: NDArray[np.intp]) -> "Table":
        cells = {name: column[rows] for name, column in self.cells.items()}
        return replace(self, cells=cells, labels=self.labels[rows])


def holds_words(column: NDArray[Any]) -> bool:
    return column.dtype == object


class ExactColumns(Mapping[str, NDArray[Any] | Decimals]):
    """Cells as `matches` takes them. A column is converted when a condition first reads it."""

    def __init__(self, cells: Cells, described: list[TableColumn]) -> None:
        self.cells = cells
        self.stand_ins = {c.name: c.missing for c in described if c.missing is not None}
        self._converted: dict[str, Decimals] = {}

    def __getitem__(self, name: str) -> NDArray[Any] | Decimals:
        column = self.cells[name]
        if holds_words(column):
            return column
        if name not in self._converted:
            self._converted[name] = Decimals.of(
                np.where(np.isnan(column), self.stand_ins[name], column)
            )
        return self._converted[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)

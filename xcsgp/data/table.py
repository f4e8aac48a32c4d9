"""A table in memory: typed inputs, and a class for each row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.column import Column, Source
from xcsgp.language.columns import Dates, Decimals, Typed, Words

Label = str | int | float | bool
Cells = dict[str, NDArray[Any]]
"""By column: numbers with NaN, datetime64 with NaT, or words with None for a missing cell.

Numbers are float64, but in a `long` column they are Python's own.
"""

DATES = np.dtype("datetime64[us]")


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    cells: Cells
    labels: NDArray[np.int64]  # each row's place in `classes`
    classes: list[Label]
    label_name: str
    source: Source = field(default_factory=Source)
    weights: NDArray[np.float64] | None = None
    """How much each row matters, if they differ."""
    weight_name: str | None = None

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: NDArray[np.intp]) -> "Table":
        cells = {name: column[rows] for name, column in self.cells.items()}
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, cells=cells, labels=self.labels[rows], weights=weights)

    @property
    def row_weights(self) -> NDArray[np.float64]:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def gappy(self) -> list[str]:
        """The columns that have missing cells."""
        return [name for name, cells in self.cells.items() if missing_in(cells).any()]


def missing_in(cells: NDArray[Any]) -> NDArray[np.bool_]:
    unequal = cells != cells
    return unequal | np.equal(cells, np.array(None)) if cells.dtype == object else unequal


def no_cells(column: Column) -> NDArray[Any]:
    return np.empty(0, float if column.holds_numbers else object if column.holds_words else DATES)


class ExactColumns(Mapping[str, Typed]):
    """Cells as `matches` takes them. A column is converted when a condition first reads it."""

    def __init__(self, cells: Cells, columns: list[Column]) -> None:
        self.cells, self.columns = cells, {column.name: column for column in columns}
        self._converted: dict[str, Typed] = {}

    def __getitem__(self, name: str) -> Typed:
        if name not in self._converted:
            cells, column = self.cells[name], self.columns[name]
            if column.holds_words:
                self._converted[name] = Words(cells, column.categories if column.ordered else ())
            else:
                self._converted[name] = Decimals.of(cells) if column.holds_numbers else Dates(cells)
        return self._converted[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)
